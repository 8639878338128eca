import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from tagstudio.learners.ridge import exact_ridge, landmark_ridge
from tagstudio.progress import SILENT

RIDGE = 0.2
GAMMA = 0.3


@pytest.fixture
def problem():
    """Labels with no, few and mostly unknown rows, and groups of several sizes."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 4))
    known = rng.random((60, 4)) >= [0, 0, 0.15, 0.7]
    targets = (np.sin(points) * known).astype(np.float32)
    return points, targets, known, rng.integers(25, size=60)


def test_exact_solution_equals_kernel_ridge_on_each_labels_known_rows(problem):
    points, targets, known, groups = problem
    gram = rbf_kernel(points, gamma=GAMMA).astype(np.float32)
    coefficients, _ = exact_ridge(gram, targets, known, groups, RIDGE, SILENT)
    for label, rows in enumerate(known.T):
        reference = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=GAMMA)
        reference.fit(points[rows], targets[rows, label])
        np.testing.assert_allclose(coefficients[rows, label], reference.dual_coef_, atol=1e-4)
        assert not coefficients[~rows, label].any()


def test_left_out_scores_equal_refitting_without_each_group(problem):
    points, targets, known, groups = problem
    gram = rbf_kernel(points, gamma=GAMMA).astype(np.float32)
    _, scores = exact_ridge(gram, targets, known, groups, RIDGE, SILENT)
    for label, rows in enumerate(known.T):
        for group in np.unique(groups[rows]):
            kept, held = rows & (groups != group), rows & (groups == group)
            reference = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=GAMMA)
            expected = reference.fit(points[kept], targets[kept, label]).predict(points[held])
            np.testing.assert_allclose(scores[held, label], expected, atol=1e-4)


def test_landmark_solution_equals_ridge_on_nystroem_features(problem):
    points, targets, known, groups = problem
    landmarks, folds = np.arange(0, 60, 4), groups % 3
    gram = rbf_kernel(points, points[landmarks], gamma=GAMMA).astype(np.float32)
    coefficients, scores = landmark_ridge(
        gram.copy(), landmarks, targets, known, folds, RIDGE, SILENT
    )
    design = Nystroem(gamma=GAMMA, n_components=15).fit(points[landmarks]).transform(points)

    def reference(rows, label):
        model = Ridge(alpha=RIDGE, fit_intercept=False)
        return model.fit(design[rows], targets[rows, label]).predict(design)

    for label, rows in enumerate(known.T):
        np.testing.assert_allclose(gram @ coefficients[:, label], reference(rows, label), atol=0.01)
        for fold in range(3):
            held = folds == fold
            expected = reference(rows & ~held, label)[held]
            np.testing.assert_allclose(scores[held, label], expected, atol=0.01)
