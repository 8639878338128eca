import numpy as np
import pytest

from tagstudio.features.summaries import fit_summary
from tagstudio.learners.fusion import KernelFusion
from tagstudio.progress import SILENT


def fitted(windows):
    return fit_summary(windows, None, seed=0, progress=SILENT)


def accuracy(windows, classes):
    """On the second half, after training on the first."""
    half = len(windows) // 2
    encoder = fitted(windows[:half])
    vectors = np.array([encoder.encode(frames) for frames in windows])
    learner = KernelFusion().fit(vectors[:half], classes[:half], blocks=encoder.blocks)
    return (learner.predict(vectors[half:]) == classes[half:]).mean()


@pytest.mark.parametrize("values", [1, 12, 100])
@pytest.mark.parametrize("rows", [1, 2, 50])
def test_any_matrix_gives_a_finite_vector_of_the_declared_blocks(values, rows):
    rng = np.random.default_rng(0)
    windows = rng.normal(size=(6, rows, values)).astype(np.float32)
    windows[..., -1] = 7
    encoder = fitted(list(windows))
    for length in (1, 3, 2000):
        vector = encoder.encode(rng.normal(size=(length, values)).astype(np.float32))
        assert vector.shape == (sum(encoder.blocks),)
        assert vector.dtype == np.float32
        assert np.isfinite(vector).all()


def test_single_rows_are_learned_whatever_the_units_and_outliers():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 1, 4))
    classes = (rows[:, 0, 0] > 0).astype(int)
    skewed = (np.exp(5 * rows) * [1e-4, 1, 1e3, 1e6]).astype(np.float32)
    assert accuracy(list(skewed), classes) > 0.9


@pytest.mark.parametrize("values", [3, 60])
def test_frames_that_differ_only_in_their_order_are_told_apart(values):
    rng = np.random.default_rng(0)
    classes = np.tile([0, 1], 15)
    walks = rng.normal(size=(30, 80, values)).cumsum(axis=1).astype(np.float32)
    windows = [rng.permutation(w) if kind else w for w, kind in zip(walks, classes, strict=True)]
    assert accuracy(windows, classes) == 1
