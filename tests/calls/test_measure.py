import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest

from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.measure import COLUMNS, measure, measurement_columns
from tagstudio.segments import Segment
from tests.calls.sounds import scene, sweep
from tests.support import sine


def measured(call, box, rate_hz=44100, noise=1e-5):
    return measure(ArrayReader(scene(3, [(1, call)], rate_hz, noise), rate_hz), box)


@pytest.mark.parametrize(("rate_hz", "hz"), [(8000, 1000), (44100, 4000), (384000, 60000)])
def test_a_tone(rate_hz, hz):
    result = measured(sine(hz, 1, rate_hz), Segment(0.9, 2.1, hz / 2, 2 * hz), rate_hz)
    bin_hz = rate_hz / result.window_size
    assert (result.peak_hz, result.centre_hz) == pytest.approx((hz, hz), abs=bin_hz / 2)
    assert result.low_5_hz <= hz <= result.high_95_hz
    assert result.bandwidth_90_hz <= 2.001 * bin_hz
    assert result.duration_90_s == pytest.approx(0.9, abs=0.01)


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
    result = measured(sweep(2000, 3000, 0.5, 44100), Segment(1, 1.5))
    columns = measurement_columns(result)
    values = [float(columns[title]) for title in COLUMNS.values()]
    assert values == pytest.approx(astuple(result), abs=0.051)
    assert (columns["Window Size (samples)"], columns["Window Type"]) == ("512", "Hann")
