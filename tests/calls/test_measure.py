import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import spectrogram
from scipy.stats import entropy

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.describe import thumbnail
from tagstudio.calls.measure import COLUMNS, measure, measurement_columns
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import SettingError
from tagstudio.segments import Segment
from tests.calls.sounds import scene, sweep
from tests.support import hiss, sine


def measured(call, box, rate_hz=44100, noise=1e-5):
    return measure(ArrayReader(scene(3, [(1, call)], rate_hz, noise), rate_hz), box)


@pytest.mark.parametrize(("rate_hz", "hz"), [(8000, 1000), (44100, 4000), (384000, 60000)])
def test_a_tone(rate_hz, hz):
    result = measured(sine(hz, 1, rate_hz), Segment(0.9, 2.1, hz / 2, 2 * hz), rate_hz)
    bin_hz = rate_hz / result.window_size
    assert (result.peak_hz, result.centre_hz) == pytest.approx((hz, hz), abs=bin_hz / 2)
    assert result.low_5_hz <= hz <= result.high_95_hz
    assert result.bandwidth_90_hz <= 2.001 * bin_hz
    assert result.duration_90_s == pytest.approx(0.9, abs=0.02)


SCALES = [
    (1000, 10, 8),
    (48_000, 10, 8),
    (2000, 30, 3),
    (44_100, 130, 1),
    (44_100, 4000, 0.1),
    (384_000, 4000, 0.1),
    (384_000, 45_000, 0.005),
    (500_000, 200_000, 0.002),
]
"""A sample rate, and a call's frequency and seconds"""


def alone(call, rate_hz):
    """Synthetic: the call, with as long a stretch of faint noise on each side."""
    seconds = len(call) / rate_hz
    return ArrayReader(scene(3 * seconds, [(seconds, call)], rate_hz, 1e-4), rate_hz)


@pytest.mark.parametrize(("rate_hz", "hz", "seconds"), SCALES)
def test_a_tone_is_measured_at_its_own_scale(rate_hz, hz, seconds):
    box = Segment(seconds, 2 * seconds, 0.7 * hz, 1.2 * hz)
    result = measure(alone(sine(hz, seconds, rate_hz), rate_hz), box)
    assert (result.peak_hz, result.centre_hz) == pytest.approx((hz, hz), rel=0.04)
    assert result.bandwidth_90_hz < 0.15 * hz
    assert result.duration_90_s == pytest.approx(0.9 * seconds, rel=0.15)


@pytest.mark.parametrize(("rate_hz", "hz", "seconds"), SCALES)
def test_a_sweep_is_measured_at_its_own_scale(rate_hz, hz, seconds):
    low_hz, height_hz = 0.6 * hz, 0.6 * hz
    t = np.arange(round(seconds * rate_hz)) / rate_hz
    call = np.sin(2 * np.pi * (low_hz * t + height_hz * t**2 / (2 * seconds)))
    result = measure(alone(call, rate_hz), Segment(seconds, 2 * seconds, low_hz, 2 * low_hz))
    expected_hz = low_hz + height_hz * np.array([0.05, 0.5, 0.95])
    found_hz = (result.low_5_hz, result.centre_hz, result.high_95_hz)
    assert found_hz == pytest.approx(expected_hz, abs=0.07 * height_hz)
    assert result.duration_90_s == pytest.approx(0.9 * seconds, rel=0.15)


@given(
    low_hz=st.floats(0, 4000),
    height_hz=st.floats(0, 5000),
    seconds=st.floats(0, 2),
    size=st.sampled_from([None, 16, 512]),
)
def test_every_frequency_lies_inside_its_box(low_hz, height_hz, seconds, size):
    box = Segment(0.2, 0.2 + seconds, low_hz, low_hz + height_hz)
    result = measure(ArrayReader(hiss(1, 8000), 8000), box, size)
    for hz in astuple(result)[:4]:
        assert box.low_hz <= hz <= box.high_hz
    assert np.isfinite(astuple(result)[:-1]).all()
    assert box.low_hz - 0.051 <= min(result.contour_hz()) <= result.contour_high_hz + 0.051


@pytest.mark.parametrize("size", [128, 1000])
def test_a_fixed_window_gives_the_values_of_scipys_spectrogram(size):
    samples = sweep(1000, 3000, 1, 8000) * np.hanning(8000) + hiss(1, 8000, 1e-4)
    samples = samples[: len(samples) // size * size]
    box = Segment(size / 32_000, len(samples) / 8000 - size / 32_000, 1500, 3500)
    result = measure(ArrayReader(samples, 8000), box, size)
    hz, _, power = spectrogram(samples, 8000, "hann", size, size // 2, detrend=False)
    inside = (hz >= 1500) & (hz <= 3500)
    hz, power = hz[inside], power[inside]
    shares = np.cumsum(power.sum(axis=1)) / power.sum()
    expected = [hz[power.max(axis=1).argmax()], *(hz[shares >= q][0] for q in (0.5, 0.05, 0.95))]
    assert astuple(result)[:4] == pytest.approx(expected)
    assert measurement_columns(box, result)["Window Size (samples)"] == str(size)

    levels_db = 10 * np.log10([power.max(), power.mean(), power.mean(axis=1).sum() * 8000 / size])
    found_db = (result.peak_density_db, result.mean_density_db, result.inband_power_db)
    assert found_db == pytest.approx(levels_db, abs=0.01)
    entropies = (entropy(power.sum(axis=1), base=2), entropy(power, base=2).mean())
    found_bits = (result.aggregate_entropy_bits, result.mean_entropy_bits)
    assert found_bits == pytest.approx(entropies, abs=0.002)
    contour_hz = hz[power.argmax(axis=0)]
    assert result.contour_hz() == pytest.approx(contour_hz, abs=0.051)
    assert (result.contour_low_hz, result.contour_high_hz) == (min(contour_hz), max(contour_hz))
    assert result.contour_slope_hz_per_ms == pytest.approx(np.diff(contour_hz).mean() / (size / 16))


@pytest.mark.parametrize(("rate_hz", "size"), [(8000, 256), (48_000, 4096), (48_000, None)])
def test_inband_power_is_a_tones_mean_square_under_any_window(rate_hz, size):
    reader = ArrayReader(sine(1234, 3, rate_hz, level=0.1), rate_hz)
    result = measure(reader, Segment(1, 2, 500, 2000), size)
    assert result.inband_power_db == pytest.approx(10 * np.log10(0.1**2 / 2), abs=0.02)


def test_digital_silence_has_finite_measurements():
    result = measure(ArrayReader(np.zeros(8000, np.float32), 8000), Segment(0, 1))
    assert np.isfinite(astuple(result)[:-1]).all()
    assert (result.aggregate_entropy_bits, result.mean_entropy_bits) == pytest.approx((0, 0))


@pytest.mark.parametrize("size", [0, 8, 511, 1 << 21])
def test_an_impossible_window_is_refused(size):
    with pytest.raises(SettingError, match="even number of samples"):
        FindSettings(window_size=size)
    with pytest.raises(SettingError, match="even number of samples"):
        measure(ArrayReader(hiss(1), 16000), Segment(0, 1), size)


def test_a_low_call_rises_in_its_thumbnail():
    picture = thumbnail(alone(sweep(20, 45, 3, 2000), 2000), Segment(3, 6, 18, 47))
    assert picture[:, 16].argmax() > picture[:, 48].argmax() + 15


@pytest.mark.parametrize(("low_hz", "high_hz"), [(18, 45), (110, 157)])
def test_real_whale_calls_are_resolved(real_data, low_hz, high_hz):
    with open_audio(real_data / "soundscapes/bowhead-array.flac") as reader:
        for start_s in range(0, 96, 4):
            result = measure(reader, Segment(start_s, start_s + 1.5, low_hz, high_hz, channel=0))
            assert low_hz <= result.peak_hz <= high_hz
            assert result.bandwidth_90_hz > 0


def test_an_even_sweep_spreads_its_energy_evenly():
    t = np.arange(44100) / 44100
    result = measured(np.sin(2 * np.pi * (2000 * t + 2000 * t**2)), Segment(1, 2, 1000, 8000))
    quantiles_hz = (result.low_5_hz, result.centre_hz, result.high_95_hz, result.bandwidth_90_hz)
    assert quantiles_hz == pytest.approx((2200, 4000, 5800, 3600), abs=87)


def test_the_centre_is_a_median_and_the_peak_is_one_cell():
    call = sine(2000, 1, 44100, 0.2)
    call[:4410] += sine(6000, 0.1, 44100, 0.4)
    result = measured(call, Segment(1, 2))
    assert (result.centre_hz, result.peak_hz) == pytest.approx((2000, 6000), abs=87)
    assert measured(call, Segment(1, 2, 1000, 3000)).peak_hz == pytest.approx(2000, abs=44)


@pytest.mark.parametrize("level", [0.01, 0.1])
def test_signal_to_noise_ratio(level):
    result = measured(sine(4000, 1, 44100, level), Segment(1, 2, 3000, 5000), noise=0.01)
    noise_in_band = 0.01**2 * 2000 / 22050
    assert result.snr_db == pytest.approx(10 * np.log10(level**2 / 2 / noise_in_band), abs=1)


def test_a_long_box_is_measured_in_little_memory():
    reader = ArrayReader(np.tile(sine(1000, 1, 16000), 600), 16000)
    measure(reader, Segment(0, 1))
    tracemalloc.start()
    result = measure(reader, Segment(0, 600))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 8e6
    assert (result.peak_hz, result.duration_90_s) == pytest.approx((1000, 540), rel=0.01)


def test_columns_hold_every_value_and_the_window():
    result = measured(sweep(2000, 3000, 0.5, 44100), Segment(1, 2))
    columns = measurement_columns(Segment(1, 2), result)
    values = [float(columns[title]) for title in COLUMNS.values()]
    assert values == pytest.approx(astuple(result)[:-1], abs=0.051)
    assert (columns["Window Size (samples)"], columns["Window Type"]) == ("512", "Hann")
    assert (columns["Delta Time (s)"], columns["Delta Freq (Hz)"]) == ("1.0000", "")
    assert list(columns)[7:10] == ["Window Size (samples)", "Window Type", "Window Overlap (%)"]
