import numpy as np
import pytest
from scipy import ndimage, signal

from tagstudio.search.arrays import local_max, means, running_sum, smooth
from tagstudio.search.boxes import best_apart
from tagstudio.search.picture import BANDS, Resolution
from tagstudio.search.templates import Templates


@pytest.mark.parametrize("reach", [0, 1, 2, 7, 40])
def test_running_filters_equal_scipys(reach):
    values, size = np.random.default_rng(0).random((30, 3)), 2 * reach + 1
    for ours, theirs in (smooth, ndimage.uniform_filter1d), (local_max, ndimage.maximum_filter1d):
        np.testing.assert_allclose(ours(values, reach), theirs(values, size, 0, mode="nearest"))


def test_means_take_parts_of_rows_and_count_the_outside_as_zero():
    sums = running_sum(np.array([[1.0], [2], [6]]))
    assert means(sums, np.array([-1, 1, 2.5, 4])).ravel() == pytest.approx([0.5, 5 / 1.5, 2])


def test_overlaps_are_settled_as_by_taking_the_best_box_first():
    starts, lengths, scores = np.random.default_rng(0).random((3, 300)) * [[60], [2], [1]]
    ends, kept = starts + lengths, []
    for row in np.argsort(-scores):
        shared = np.minimum(ends[kept], ends[row]) - np.maximum(starts[kept], starts[row])
        if (shared <= 0.4 * np.minimum(lengths[kept], lengths[row])).all():
            kept.append(row)
    assert best_apart(starts, ends, scores).tolist() == sorted(kept, key=starts.__getitem__)


def test_a_templates_fit_is_its_cosine_with_the_picture():
    picture = 10 * np.random.default_rng(0).standard_normal((700, BANDS), np.float32)
    shape, scale = picture[300:315], Resolution(0.1, 0.02, 1000, 4000)
    templates = Templates(scale, (shape,), np.array([10.0]), np.array([[1000.0, 4000]]))
    energy = signal.correlate(picture**2, np.ones_like(shape), "valid")
    expected = signal.correlate(picture, shape, "valid") / np.sqrt(energy) / np.linalg.norm(shape)
    np.testing.assert_allclose(templates.fits(picture)[0, 0, 7:-7], expected[:, 0], atol=1e-3)
