"""Tempo, key and chroma, through librosa. Meant for the worker process, as it is slow to start."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

PITCH_CLASSES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
CHROMA_STEP_S = 0.128

_RATE_HZ = 16_000
_CHROMA_HOP = round(CHROMA_STEP_S * _RATE_HZ)
_ONSET_HOP = 160
_MARGIN_S = 8 * CHROMA_STEP_S
_EXCERPT_S = 180
_LEAST_S = 4
_SILENT = 1e-4
# How well each degree of the scale fits a key, after Krumhansl and Kessler (1982).
_FIT = {
    "major": (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    "minor": (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}


@dataclass(frozen=True)
class TempoAndKey:
    """A tempo and a key. Zero and empty if the recording is too short, silent or has no beat."""

    tempo_bpm: float = 0.0
    key: str = ""


def tempo_and_key(path: Path, progress: Progress = SILENT) -> TempoAndKey:
    """Estimate the tempo and key from the middle three minutes."""
    from librosa.beat import beat_track
    from librosa.onset import onset_strength

    with open_audio(path) as reader:
        spare = max(reader.info.frames - _EXCERPT_S * reader.info.rate_hz, 0) // 2
        samples = read_mono(reader, spare, reader.info.frames - spare, _RATE_HZ, progress.check)
    if len(samples) < _LEAST_S * _RATE_HZ or np.abs(samples).max() < _SILENT:
        return TempoAndKey()
    onsets = onset_strength(y=samples, sr=_RATE_HZ, hop_length=_ONSET_HOP, n_fft=1024)
    _, beats_s = beat_track(onset_envelope=onsets, sr=_RATE_HZ, hop_length=_ONSET_HOP, units="time")
    # librosa's own figure comes in steps of several beats a minute. The beats' spacing is finer.
    gaps_s = np.sort(np.diff(beats_s))
    usual_s = gaps_s[len(gaps_s) // 8 : len(gaps_s) - len(gaps_s) // 8]
    tempo_bpm = round(60 / float(usual_s.mean()), 1) if len(usual_s) > 2 else 0.0
    return TempoAndKey(tempo_bpm, _key(_chroma(samples).mean(axis=0)))


def chromagram(path: Path, start_s: float, steps: int, progress: Progress = SILENT) -> Array:
    """(at most `steps`, 12), from C upwards, each step scaled to a peak of one."""
    with open_audio(path) as reader:
        edges_s = (start_s - _MARGIN_S, start_s + steps * CHROMA_STEP_S + _MARGIN_S)
        start, stop = (round(seconds * reader.info.rate_hz) for seconds in edges_s)
        samples = read_mono(reader, start, stop, _RATE_HZ, progress.check)
        left = int(np.ceil((reader.info.seconds - start_s) / CHROMA_STEP_S))
    return _chroma(samples)[round(_MARGIN_S / CHROMA_STEP_S) :][: min(steps, left)]


def _chroma(samples: Array) -> Array:
    import librosa

    with warnings.catch_warnings(action="ignore"):  # that silence has no tuning
        chroma = librosa.feature.chroma_cqt(
            y=samples,
            sr=_RATE_HZ,
            hop_length=_CHROMA_HOP,
            fmin=librosa.note_to_hz("C2"),
            n_octaves=5,
        )
    return np.asarray(chroma.T, np.float32)


def _key(profile: Array) -> str:
    fits = {
        f"{name} {mode}": np.corrcoef(profile, np.roll(weights, tonic))[0, 1]
        for mode, weights in _FIT.items()
        for tonic, name in enumerate(PITCH_CLASSES)
    }
    return max(fits, key=lambda key: fits[key])
