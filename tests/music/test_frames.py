import tracemalloc

import numpy as np
import pytest

from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.music import frames as frames_module
from tagstudio.music.beats import track_beats
from tagstudio.music.frames import read_frames
from tagstudio.music.pitch import chroma
from tagstudio.parallel import using_cores
from tests.music.cadences import cadence, clicks, frames


@pytest.mark.parametrize("a4_hz", [429, 440, 451])
def test_tuning_and_chroma_agree_with_librosa(a4_hz):
    librosa = pytest.importorskip("librosa")
    samples = cadence("E♭ major", a4_hz=a4_hz, seconds=5)
    found, cents = frames(samples), 1200 * np.log2(a4_hz / 440)
    assert found.tuning_cents == pytest.approx(cents, abs=1)
    filters = librosa.filters.chroma(sr=16000, n_fft=4096, tuning=cents / 100)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, 2048), 4096)[::1600]
    theirs = np.abs(np.fft.rfft(windows * np.hanning(4096))) @ filters.T
    theirs /= theirs.max(axis=1, keepdims=True)
    assert np.corrcoef(chroma(found).ravel(), theirs.ravel())[0, 1] > 0.9


def test_frames_do_not_depend_on_where_the_stream_is_cut(monkeypatch):
    samples = cadence("G minor", seconds=11)
    usual = frames(samples)
    monkeypatch.setattr(frames_module, "_STEPS_AT_ONCE", 7)
    finer = frames(samples)
    for name in ("onsets", "peaks", "timbre_db"):
        np.testing.assert_allclose(getattr(finer, name), getattr(usual, name), atol=2e-3)


def test_memory_holds_frames_and_no_samples_and_stops_growing(monkeypatch):
    class Endless(Reader):
        def _decode(self, start, count):
            return np.zeros((1, count), np.float32)

        def close(self):
            pass

    monkeypatch.setattr(frames_module, "LONGEST_S", 400)
    tracemalloc.start()
    with using_cores(1):
        found = read_frames(Endless(None, AudioInfo(16000, 1, 16000 * 86_400, "")))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.seconds == 400
    assert peak_bytes < 0.6 * 400 * 16000 * 4


@pytest.mark.parametrize("tempo_bpm", [48, 96, 192])
def test_beats_lie_on_the_clicks_and_follow_the_given_tempo(tempo_bpm):
    beats_s = track_beats(frames(clicks(96)).onsets, tempo_bpm)
    assert 60 / np.diff(beats_s).mean() == pytest.approx(tempo_bpm, rel=0.01)
    assert beats_s[-1] - beats_s[0] > 17
    places = beats_s * max(tempo_bpm, 96) / 60
    assert np.abs(places - places.round()).max() < 0.06
