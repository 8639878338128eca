import numpy as np
import pytest

from tagstudio.audio.reader import ArrayReader
from tagstudio.spectra.constant_q import BINS_HZ, PERIODS, bin_at, highest_hz
from tagstudio.spectra.notes import note_at, note_hz, note_name
from tagstudio.spectra.tiles import FLOOR_DB, STEP_DB, TileKey, TileSource, compute_tile


def level_db(samples, rate_hz, level, index=0):
    reader = ArrayReader(samples, rate_hz)
    key = TileKey(TileSource(reader.path, None, None), level, index)
    return FLOOR_DB + STEP_DB * compute_tile(reader, key).steps


def tone(hz, seconds, rate_hz):
    return np.sin(2 * np.pi * hz * np.arange(seconds * rate_hz) / rate_hz)


@pytest.mark.parametrize("rate_hz", [8000, 44_100, 96_000])
def test_every_bin_equals_the_sum_that_defines_it(rate_hz):
    samples = np.random.default_rng(0).normal(0, 0.1, 4 * rate_hz)
    index = 2 * rate_hz // 256
    found, centre = level_db(samples, rate_hz, 0, index)[:, 0], index * 256
    errors_db = []
    for row in np.flatnonzero(highest_hz(rate_hz) >= BINS_HZ):
        half = int(PERIODS / 2 * rate_hz / BINS_HZ[row])
        periods = np.arange(-half, half + 1) * BINS_HZ[row] / rate_hz
        window = np.cos(np.pi * periods / PERIODS) ** 2
        value = samples[centre - half : centre + half + 1] @ (window * np.exp(2j * np.pi * periods))
        errors_db.append(found[row] - 20 * np.log10(2 * abs(value) / window.sum()))
    assert np.median(np.abs(errors_db)) < 0.25
    assert np.quantile(np.abs(errors_db), 0.97) < 1


def test_bass_notes_a_whole_tone_apart_are_two_lines():
    low_hz, between_hz, high_hz = note_hz([28, 29, 30])
    levels = level_db(tone(low_hz, 6, 44_100) + tone(high_hz, 6, 44_100), 44_100, 10)[:, 128]
    low, between, high = levels[np.rint(bin_at([low_hz, between_hz, high_hz])).astype(int)]
    assert (low, high) == pytest.approx((0, 0), abs=0.7)
    assert between < -25


@pytest.mark.parametrize("level", [9, 14, 21])
def test_a_note_keeps_its_level_and_place_at_any_zoom(level):
    samples = np.zeros(1_200_000)
    samples[1_046_000:1_050_000] = tone(880, 0.25, 16_000)
    index = 1_047_000 >> level >> 8
    levels = level_db(samples, 16_000, level, index)
    row, column = np.unravel_index(levels.argmax(), levels.shape)
    assert levels.max() == pytest.approx(0, abs=0.4)
    assert BINS_HZ[row] == pytest.approx(880)
    assert 1_046_000 >> level <= 256 * index + column <= 1_050_000 >> level


def test_notes_are_named_by_the_tuning():
    assert [note_name(round(float(note_at(261.6, a4)))) for a4 in (440, 415)] == ["C4", "C♯4"]
