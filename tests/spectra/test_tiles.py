import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.audio.decode import open_audio, probe
from tagstudio.spectra.mosaic import CoarseTile, assemble, automatic_range_db, to_rows
from tagstudio.spectra.scales import SCALES, FrequencyAxis
from tagstudio.spectra.tiles import (
    FLOOR_DB,
    STEP_DB,
    TileCache,
    TileKey,
    TileSource,
    compute_coarse_tile,
    compute_tile,
)
from tests.support import hiss, sine, write_wav


def picture_of(path, start, stop, pixels, channel=None, cache=None):
    picture, cache = TileSource(path, channel, 512), cache or TileCache()
    with open_audio(path) as reader:
        for key in assemble(cache, picture, start, stop, pixels).missing:
            cache.put(key, compute_tile(reader, key))
    mosaic = assemble(cache, picture, start, stop, pixels)
    assert not mosaic.missing
    return mosaic


def level_db(mosaic):
    return FLOOR_DB + STEP_DB * mosaic.steps


def test_tiles_join_into_one_stft_up_to_the_last_column(tmp_path):
    librosa = pytest.importorskip("librosa")
    samples = hiss(5.3)
    mosaic = picture_of(write_wav(tmp_path / "a.wav", samples), 0, len(samples), 700)
    padded = np.pad(samples, (192, 512))
    stft = librosa.stft(padded, n_fft=512, hop_length=128, center=False)[:, : mosaic.steps.shape[1]]
    assert mosaic.column_samples == 128
    assert mosaic.stop >= len(samples)
    np.testing.assert_allclose(level_db(mosaic), 20 * np.log10(np.abs(stft) / 128), atol=0.31)


@pytest.mark.parametrize("pixels", [2, 40, 900])
def test_a_short_call_keeps_its_level_and_place_at_any_zoom(tmp_path, pixels):
    samples = hiss(120, level=1e-4)
    samples[1_500_000:1_500_800] += sine(4000, 0.05, level=1)
    mosaic = picture_of(write_wav(tmp_path / "a.wav", samples), 0, len(samples), pixels)
    row, column = np.unravel_index(mosaic.steps.argmax(), mosaic.steps.shape)
    assert level_db(mosaic).max() == pytest.approx(0, abs=0.4)
    assert row * 16000 / 512 == 4000
    assert abs((column + 0.5) * mosaic.column_samples - 1_500_400) <= mosaic.column_samples
    assert (mosaic.low.min(), mosaic.high.max()) == (samples.min(), samples.max())


def test_a_channel_is_shown_alone(tmp_path):
    path = write_wav(tmp_path / "a.wav", np.column_stack([sine(1000, 1), sine(3000, 1)]))
    peaks = [picture_of(path, 0, 16000, 99, c).steps[:, 20].argmax() * 16000 / 512 for c in (0, 1)]
    assert peaks == [1000, 3000]


@pytest.mark.parametrize("pixels", [160, 1300])
def test_another_level_stands_in_until_tiles_arrive(tmp_path, pixels):
    path, cache = write_wav(tmp_path / "a.wav", sine(2000, 10)), TileCache()
    picture_of(path, 0, 160_000, 640, cache=cache)
    rough = assemble(cache, TileSource(path, None, 512), 1000, 159_000, pixels)
    assert rough.missing
    assert (rough.steps.argmax(axis=0) == 64).all()


def test_the_cache_stays_within_its_limit(tmp_path):
    cache, picture = (
        TileCache(200_000),
        TileSource(write_wav(tmp_path / "a.wav", hiss(1)), None, 512),
    )
    with open_audio(picture.path) as reader:
        for index in range(10):
            cache.put(key := TileKey(picture, 2, index), compute_tile(reader, key))
    assert [i for i in range(10) if cache.get(TileKey(picture, 2, i))] == [7, 8, 9]


@given(scale=st.sampled_from(SCALES[:3]), rows=st.integers(16, 900), bin_=st.integers(3, 511))
def test_a_thin_line_survives_on_any_axis(scale, rows, bin_):
    steps = np.zeros((513, 2), np.uint8)
    steps[bin_] = 200
    axis = FrequencyAxis(scale, 8000)
    drawn = to_rows(steps, axis.hz(np.linspace(0, 1, rows + 1)) / 8000 * 512)[:, 0]
    assert drawn.max() >= 100
    assert drawn[min(int(axis.height(bin_ / 512 * 8000) * rows), rows - 1)] > 0


def test_automatic_contrast_follows_a_quiet_recording(tmp_path):
    samples = hiss(4, level=0.02) + sine(3000, 4)
    loud, quiet = (
        automatic_range_db(picture_of(write_wav(tmp_path / "a.wav", s), 0, 64000, 500).steps)
        for s in (samples, samples / 100)
    )
    assert loud[1] == pytest.approx(-6, abs=1)
    np.testing.assert_allclose(np.subtract(loud, quiet), 40, atol=1)


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_a_coarse_tile_shows_when_and_how_high_until_the_tiles_are_there(tmp_path, suffix):
    samples = np.concatenate([sine(1000, 10), sine(3000, 10)]) + hiss(20, level=0.02)
    soundfile.write(path := tmp_path / f"a.{suffix}", samples, 16000)
    picture, info = TileSource(path, None, 512), probe(path)
    coarse = CoarseTile(compute_coarse_tile(picture, info, lambda: None), info.frames)
    assert not assemble(TileCache(), picture, 0, info.frames, 200).covered
    mosaic = assemble(TileCache(), picture, 0, info.frames, 200, coarse)
    assert mosaic.covered
    assert mosaic.missing
    peaks_hz = mosaic.steps.argmax(axis=0) * 16000 / 512
    assert (set(peaks_hz[5:55]), set(peaks_hz[100:140])) == ({1000}, {3000})


def test_a_dense_picture_reaches_the_brightest_colour_and_plain_noise_does_not():
    steps = np.random.default_rng(0).integers(185, 215, (300, 200), np.uint8)
    peak_db = -150 + 0.6 * 214
    assert automatic_range_db(steps, dense=True) == pytest.approx((peak_db - 28, peak_db))
    assert automatic_range_db(steps)[1] > peak_db + 20
