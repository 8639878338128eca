from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.describe import descriptors, find_bag, fingerprint, thumbnail
from tagstudio.calls.fingerprint import FINGERPRINT_VALUES
from tagstudio.calls.measure import measure
from tagstudio.segments import Segment
from tagstudio.synthetic import birds
from tests.calls.sounds import RATE_HZ, scene, sweep

BOX = Segment(0.95, 1.35, 2000, 6000)


def recording(from_hz=3000, to_hz=5000, rate_hz=RATE_HZ, gain=1.0):
    call = sweep(from_hz, to_hz, 0.3, rate_hz)
    return ArrayReader(gain * scene(2, [(1, call)], rate_hz, 0.002), rate_hz)


def test_descriptors_describe_the_mask_and_not_the_box():
    values = descriptors(recording(), Segment(0.95, 1.35, 2500, 6000))
    assert values[:3] == pytest.approx([3, 5, 2], abs=0.45)
    assert values[3] == pytest.approx(0.3, abs=0.04)
    assert values[7] < 0.4 < descriptors(recording(4000, 4000), BOX)[7]
    assert values[22:].sum() == pytest.approx(1)


@pytest.mark.parametrize("describe", [descriptors, fingerprint, thumbnail])
def test_level_makes_no_difference(describe):
    loud, quiet = (describe(recording(gain=gain), BOX) for gain in (4, 1 / 16))
    np.testing.assert_allclose(loud, quiet, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("rate_hz", [16000, 48000, 192000])
def test_the_fingerprint_hardly_depends_on_the_rate(rate_hz):
    here = fingerprint(recording(), BOX)
    resampled = np.linalg.norm(fingerprint(recording(rate_hz=rate_hz), BOX) - here)
    assert resampled < 0.25 * np.linalg.norm(fingerprint(recording(5000, 3000), BOX) - here)


def test_the_nearest_fingerprint_is_of_the_same_synthetic_species():
    species, prints = np.repeat(birds.SPECIES, 4), []
    for seed, name in enumerate(species):
        call = 0.02 * (1 + seed % 3) * birds.call(name, 0.94 + 0.04 * (seed % 4))
        reader = ArrayReader(scene(2, [(1, call)], seed=seed), RATE_HZ)
        prints.append(fingerprint(reader, Segment(1, 1 + len(call) / RATE_HZ)))
    assert (species[cdist(prints, prints).argsort(axis=1)[:, 1]] == species).all()


def test_a_rising_call_rises_in_its_thumbnail():
    picture = thumbnail(recording(), BOX, 32)
    assert (picture.shape, picture.dtype, picture.max()) == ((32, 32), np.uint8, 255)
    assert np.median(picture) == 0
    assert picture[:, 10].argmax() > picture[:, 22].argmax()


def test_a_bag_has_a_row_for_each_call():
    call = sweep(3000, 5000, 0.3)
    assert find_bag(scene(3, [(0.5, call), (2, call)]), RATE_HZ).shape == (2, 38)
    assert find_bag(scene(3, []), RATE_HZ).shape == (0, 38)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("count", "gain"), [(1, 1), (100, 1), (44100, 1), (44100, 0)])
@given(
    start_s=st.floats(-1, 3),
    seconds=st.sampled_from([0, 0.001, 0.3, 1e6]),
    low_hz=st.sampled_from([None, 0, 3000, 50000]),
    height_hz=st.sampled_from([0, 1, 2000, 1e6]),
)
def test_any_box_gives_finite_values(count, gain, start_s, seconds, low_hz, height_hz):
    reader = ArrayReader(recording(gain=gain).read(0, count)[0], RATE_HZ)
    high_hz = None if low_hz is None else low_hz + height_hz
    box = Segment(start_s, start_s + seconds, low_hz, high_hz)
    for values, size in (
        (descriptors(reader, box), 38),
        (fingerprint(reader, box), FINGERPRINT_VALUES),
    ):
        assert (values.shape, values.dtype) == ((size,), np.float32)
        assert np.isfinite(values).all()
    assert np.isfinite([v for v in astuple(measure(reader, box)) if not isinstance(v, str)]).all()
    assert thumbnail(reader, box).shape == (64, 64)
