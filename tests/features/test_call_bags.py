from dataclasses import replace

import numpy as np

from tagstudio.features.call_bags import call_bag, fit_codebook, fit_padded_bag
from tagstudio.predictors.instances import RankScale, instances_of
from tagstudio.progress import SILENT
from tagstudio.synthetic.birds import call
from tagstudio.synthetic.sounds import RATE_HZ, place
from tests.support import hiss

EMPTY = np.zeros((1, 3), np.float32)


def two_hoots():
    track = hiss(3, RATE_HZ, level=0.003)
    for at_s in (0.5, 2.0):
        place(track, 0.2 * call("low hooter"), at_s)
    return track


def some_bags():
    rng = np.random.default_rng(0)
    return [rng.normal(rng.normal(size=3), (0.1, 1, 3), (6, 3)).astype("f") for _ in range(30)]


def test_each_call_is_a_row_and_silence_is_the_empty_bag():
    front_end = call_bag(RATE_HZ)
    bag = front_end.frames(two_hoots())
    assert bag.shape[1] == 38 and ((bag[:, 0] > 0.4) & (bag[:, 0] < 0.8)).sum() == 2
    for length in (0, 1, RATE_HZ):
        np.testing.assert_array_equal(front_end.frames(np.zeros(length)), np.zeros((1, 38)))


def test_the_front_end_listens_with_its_own_detector():
    front_end = call_bag(RATE_HZ)
    *hidden, last = front_end.detector.biases
    deaf = replace(front_end.detector, biases=(*hidden, last - 1000))
    assert not replace(front_end, detector=deaf).frames(two_hoots()).any()


def test_ranks_ignore_units_and_tame_outliers():
    values = np.random.default_rng(0).lognormal(0, 1, (2000, 1)) * [1, 1e6, 0]
    scale = RankScale.of(values)
    ranks = scale.apply(values)
    np.testing.assert_allclose(ranks[:, 0], ranks[:, 1], atol=1e-4)
    np.testing.assert_allclose(ranks.std(axis=0), [1, 1, 0], atol=0.06)
    assert np.abs(scale.apply(values * 1e9)).max() < 1.74


def test_the_codebook_ignores_order_and_padding():
    bags = some_bags()
    codebook = fit_codebook([*bags, EMPTY], None, words=10, seed=0, progress=SILENT)
    vector = codebook.encode(bags[0])
    np.testing.assert_allclose(
        codebook.encode(np.vstack([EMPTY, bags[0][::-1]])), vector, atol=1e-5
    )
    np.testing.assert_allclose(np.square(vector[:10]).sum(), 1, rtol=1e-5)
    np.testing.assert_array_equal(codebook.encode(EMPTY), np.zeros(23))
    assert codebook.gain[0] > codebook.gain[1] > codebook.gain[2]


def test_a_codebook_of_empty_bags_still_encodes():
    codebook = fit_codebook([EMPTY] * 3, None, words=10, seed=0, progress=SILENT)
    assert np.isfinite(codebook.encode(some_bags()[0])).all()


def test_a_lone_call_is_kept_from_a_crowded_bag():
    encoder = fit_padded_bag(some_bags(), None, most_segments=4, seed=0, progress=SILENT)
    crowd = np.random.default_rng(1).normal(1, 0.05, (200, 3)).astype(np.float32)
    crowd[77] = (0, 1, 1)
    kept = encoder.encode(crowd).reshape(4, 3)
    assert (kept == crowd[77]).all(axis=1).any()
    np.testing.assert_array_equal(instances_of(encoder.encode(crowd[:2]).reshape(4, 3)), crowd[:2])
