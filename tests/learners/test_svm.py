import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from tagstudio.dataset import UNKNOWN
from tagstudio.errors import SettingError
from tagstudio.learners.base import Task
from tagstudio.learners.svm import KernelMachines, MultiKernelSvm
from tagstudio.predictors.kernels import KERNELS, KernelMix, gram_matrices

REFERENCE_KERNELS = {
    "linear": {"metric": "linear"},
    "quadratic": {"metric": "poly", "degree": 2, "gamma": 1, "coef0": 1},
    "cubic": {"metric": "poly", "degree": 3, "gamma": 1, "coef0": 1},
    "rbf": {"metric": "rbf", "gamma": 1},
    "sigmoid": {"metric": "sigmoid", "gamma": 1, "coef0": 0},
}


def tagged(rows):
    """Three tags: a half-space, a shell and a saddle."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 4)).astype(np.float32)
    scores = np.column_stack([x[:, 0] - 0.7, np.square(x).sum(axis=1) - 4, x[:, 1] * x[:, 2]])
    return x, (scores + rng.normal(0, 0.2, scores.shape) > 0).astype(np.int8)


def machines_for(x, y, kernels=tuple(KERNELS), cost=1.0, landmarks=1000):
    return KernelMachines(x, y, kernels=kernels, cost=cost, landmarks=landmarks, seed=0)


@pytest.mark.parametrize("name", KERNELS)
def test_kernels_match_scikit_learns(name):
    x = tagged(30)[0].astype(float) / 2
    (gram,) = gram_matrices((name,), x[:10], x)
    np.testing.assert_allclose(gram, pairwise_kernels(x[:10], x, **REFERENCE_KERNELS[name]))


@pytest.mark.parametrize("cost", [0.1, 3.0])
@pytest.mark.parametrize("kernels", [("linear",), ("rbf",), ("quadratic", "cubic", "rbf")])
def test_scores_match_an_svc_per_label_on_its_known_rows(kernels, cost):
    x, y = tagged(200)
    y[:40, 1] = UNKNOWN
    machines = machines_for(x[:150], y[:150], kernels, cost)
    machines.solver.tolerance = 1e-4
    model = machines.fit(y[:150])
    scaled = (x - model.mean) * model.scale
    gram = model.mix.combine(gram_matrices(kernels, scaled, scaled))
    for label, scores in enumerate(model.apply(x).T):
        known = np.flatnonzero(y[:150, label] != UNKNOWN)
        svc = SVC(C=cost, kernel="precomputed", class_weight="balanced")
        reference = svc.fit(gram[np.ix_(known, known)], y[known, label])
        assert np.abs(scores - reference.decision_function(gram[:, known])).mean() < 0.01


def test_odd_kernels_get_weight_for_a_half_space_and_none_for_a_saddle():
    x, y = tagged(300)

    def odd_share(label):
        predictor = MultiKernelSvm().fit(x, y[:, [label]]).predictor_
        (mix,) = (part for part in predictor.walk() if isinstance(part, KernelMix))
        assert mix.weights.min() >= 0
        assert mix.weights.sum() == pytest.approx(1)
        return mix.weights[np.isin(mix.names, ["linear", "sigmoid"])].sum()

    assert odd_share(0) > 0.3
    assert odd_share(2) < 0.01


def test_a_groups_labels_have_no_effect_on_its_out_of_fold_scores():
    x, y = tagged(120)
    groups, machines = np.arange(120) % 4, machines_for(x, y)
    flipped = np.where(groups[:, None] == 0, 1 - y, y)
    before, after = (
        machines.out_of_fold(Task(x, targets, False, groups, x[:0], (4,)), seed=0).vectors
        for targets in (y, flipped)
    )
    np.testing.assert_array_equal(before[groups == 0], after[groups == 0])
    assert np.abs(before - after)[groups != 0].mean() > 0.1


def test_a_large_task_is_scored_on_only_as_many_folds_as_the_mlp_needs():
    x, y = tagged(12_000)
    task = Task(x, y, False, np.arange(12_000) % 40, x[:0], (4,))
    scored = machines_for(x, y, landmarks=40).out_of_fold(task, seed=0)
    assert 5000 <= len(scored.vectors) < 8000
    assert roc_auc_score(scored.targets, scored.vectors) > 0.95


def test_memorised_noise_does_not_make_probabilities_sure():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(300, 100)), rng.integers(2, size=(200, 3))
    probabilities = MultiKernelSvm(cost=10).fit(x[:200], y).predict_proba(x[200:])
    assert np.abs(probabilities - 0.5).mean() < 0.08


def test_landmarks_are_nearly_as_good_as_all_rows():
    x, y = tagged(900)
    exact, approximate = (
        roc_auc_score(
            y[500:], machines_for(x[:500], y[:500], landmarks=count).fit(y[:500]).apply(x[500:])
        )
        for count in (500, 100)
    )
    assert approximate > max(exact - 0.01, 0.95)


def test_memory_is_linear_in_the_rows():
    def peak_bytes(rows):
        x, y = tagged(rows)
        tracemalloc.start()
        MultiKernelSvm(landmarks=50, hidden_units=0).fit(x, y).predict_proba(x)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    assert peak_bytes(4000) < 4.5 * peak_bytes(1000)


def test_an_unknown_kernel_is_named():
    with pytest.raises(SettingError, match="laplace"):
        MultiKernelSvm(("laplace",)).fit(*tagged(20))
