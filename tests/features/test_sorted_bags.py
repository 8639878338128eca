import numpy as np
import pytest
import scipy.fft
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

from tagstudio.features.sorted_bags import fit_sorted_bags, mel_and_mfcc
from tagstudio.progress import SILENT
from tagstudio.spectra.mel import mel_filters


def encoder_for(*windows):
    return fit_sorted_bags(windows, None, bag_frames=20, seed=0, progress=SILENT)


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def test_frames_are_mfccs_and_mel_bands_of_128_ms_every_20_ms():
    samples, front_end = noise(8000), mel_and_mfcc(16000)
    samples *= 0.1 / np.sqrt(np.mean(samples**2))
    _, _, spectra = scipy.signal.stft(samples, nperseg=2048, noverlap=2048 - 320, padded=False)
    bands = 10 * np.log10(mel_filters(16000, 2048, 40) @ np.abs(1024 * spectra) ** 2).T
    reference = np.hstack([scipy.fft.dct(bands, norm="ortho")[:, :13], bands])
    np.testing.assert_allclose(front_end.expand(front_end.frames(samples)), reference, atol=1e-2)


def test_level_makes_no_difference():
    samples, front_end = np.pad(noise(8000), 8000), mel_and_mfcc(44100)
    np.testing.assert_allclose(
        front_end.frames(samples / 100), front_end.frames(samples), atol=1e-2
    )


def test_vector_is_the_mean_and_deviation_of_sorted_half_overlapping_bags():
    frames = noise(55, 3)
    bags = np.stack([np.sort(frames[start : start + 20].T) for start in (0, 10, 20, 30)])
    expected = np.append(bags.mean(axis=0), bags.std(axis=0))
    np.testing.assert_allclose(encoder_for(frames).encode(frames), expected, atol=1e-6)


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(5000), noise(1), noise(3), noise(700)])
def test_short_and_silent_windows_give_a_whole_vector(samples):
    front_end = mel_and_mfcc(16000)
    vector = encoder_for(noise(50, 53)).encode(front_end.expand(front_end.frames(samples)))
    assert vector.shape == (2 * 20 * 53,)
    assert np.isfinite(vector).all()


def test_single_rows_of_ready_features_are_used_as_they_are():
    row = noise(1, 259)
    np.testing.assert_array_equal(encoder_for(row).encode(row), np.append(row, 0 * row))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(trained=st.integers(1, 60), rows=st.integers(1, 60), values=st.integers(1, 3000))
def test_any_matrix_gives_a_vector_of_one_bounded_width(trained, rows, values):
    encoder = encoder_for(noise(trained, values))
    vector = encoder.encode(noise(rows, values))
    assert vector.dtype == np.float32
    assert len(vector) == 2 * values * len(encoder.ranks) <= max(4400, 2 * values)
    assert (np.diff(vector[: len(vector) // 2].reshape(values, -1)) >= 0).all()
