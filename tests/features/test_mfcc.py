from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.features.mfcc import delta_mfcc, with_deltas
from tagstudio.features.windows import evenly_spaced, window_spans
from tagstudio.features.words import fit_bag_of_words
from tagstudio.progress import SILENT
from tests.support import hiss, sine


@pytest.mark.parametrize("rate_hz", [8000, 16000, 22050])
def test_mfccs_and_deltas_equal_librosas(rate_hz):
    librosa = pytest.importorskip("librosa")
    samples = hiss(3, rate_hz) + sine(700, 3, rate_hz)
    samples[:rate_hz] = 0
    front_end = delta_mfcc(rate_hz)
    power = librosa.feature.melspectrogram(
        y=samples, sr=rate_hz, n_fft=2 * front_end.hop, hop_length=front_end.hop, n_mels=40
    )
    mfccs = librosa.feature.mfcc(S=librosa.power_to_db(power, top_db=None), n_mfcc=13)
    deltas = [librosa.feature.delta(mfccs, order=order) for order in (1, 2)]
    ours = with_deltas(front_end.mfccs(samples))
    assert ours.dtype == np.float32
    # Values reach 632, where float32 steps by 6e-5.
    np.testing.assert_allclose(ours, np.vstack([mfccs, *deltas]).T, atol=5e-4)


def test_frames_last_about_23_ms():
    assert 2 * delta_mfcc(44100).hop / delta_mfcc(44100).rate_hz == pytest.approx(0.023, abs=0.001)


@given(gain_db=st.floats(-40, 12), length=st.integers(1, 3000))
def test_frames_do_not_depend_on_gain(gain_db, length):
    front_end, samples = delta_mfcc(16000), hiss(1)[:length]
    frames = front_end.expand(front_end.frames(samples * np.float32(10 ** (gain_db / 20))))
    np.testing.assert_allclose(frames, front_end.expand(front_end.frames(samples)), atol=2e-3)


def test_the_bag_counts_nearest_words_in_per_cent():
    frames = np.random.default_rng(0).normal(3, [1, 10, 0], (900, 3)).astype(np.float32)
    bag = fit_bag_of_words(
        [frames], None, words=2000, dictionary_frames=400, seed=0, progress=SILENT
    )
    assert len(bag.dictionary) == 20
    distances = np.linalg.norm(((frames - bag.mean) / bag.spread)[:, None] - bag.dictionary, axis=2)
    counts = np.bincount(distances.argmin(axis=1), minlength=20)
    np.testing.assert_allclose(bag.encode(frames), counts / 9, atol=1e-5)


@given(frames=st.integers(1, 100_000), window_s=st.floats(0.05, 30))
def test_windows_cover_the_recording_at_one_length(frames, window_s):
    spans = window_spans(frames, 1000, window_s)
    assert (spans[0][0], spans[-1][1]) == (0, frames)
    assert len({stop - start for start, stop in spans}) == 1
    assert all(a[0] < b[0] <= a[1] for a, b in pairwise(spans))
    assert len(set(evenly_spaced(spans, 8))) == min(8, len(spans))
