"""Noise-floor features: the steady background of a scene, which speech hardly changes."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.errors import DataError
from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.features.envelopes import column_quantile
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.spectra.stft import band_power, window_size

BANDS = 48
_HOP_S = 0.02
_KNEE_HZ = 100.0
_QUIETEST_SHARE = 0.05
_VIEWS = 100


@dataclass(frozen=True, eq=False)
class BandPower(FrontEnd, kind="band-power"):
    """A front end of power in 48 log-spaced bands, every 20 ms."""

    rate_hz: int
    hop: int
    filters: Array
    centres_hz: Array

    def frames(self, samples: Array) -> Array:
        """(frames, bands), relative to the window's mean, so that gain cancels."""
        power = band_power(samples, self.filters, self.hop)
        power = power[2:-2] if len(power) > 8 else power  # these lie partly outside the window
        return power / (power.mean() + np.float32(1e-30))


@dataclass(frozen=True, eq=False)
class NoiseFloor(Encoder, kind="background"):
    """An encoder of each band's noise floor."""

    centres_hz: Array

    def encode(self, frames: Array) -> Array:
        """(bands,): each band's 5th percentile of power, in dB relative to the bands' mean."""
        least = 1e-7 * np.median(frames.mean(axis=1)) + 1e-12
        floor_db = 10 * np.log10(column_quantile(frames, _QUIETEST_SHARE) + least)
        return (floor_db - floor_db.mean()).astype(np.float32)

    def views(self, frames: Array) -> Array:
        """(101, bands): the window, then cropped copies with speech, reverberation and hiss."""
        rng = np.random.default_rng(zlib.crc32(frames.tobytes()))
        changed = (self._augment(frames, rng) for _ in range(_VIEWS))
        return np.stack([self.encode(view) for view in (frames, *changed)])

    def _augment(self, frames: Array, rng: np.random.Generator) -> Array:
        length = max(len(frames) * 2 // 3, 1)
        view = frames[(start := rng.integers(len(frames) - length + 1)) : start + length]
        octaves = np.log2(self.centres_hz / 60)
        drift_db = np.interp(octaves, np.arange(0, 10, 1.5), rng.normal(0, 0.3, 7))
        view = view * 10 ** (drift_db / 10)
        if rng.random() < 0.5:
            view = view + _synthetic_speech(
                length, self.centres_hz, rng
            ) * view.mean() * 10 ** rng.uniform(-1, 1)
        if rng.random() < 0.75:
            view = _reverberate(view, self.centres_hz, rng)
        if rng.random() < 0.25:  # the input's own hiss, which a faint scene sinks into
            hiss = self.centres_hz + _KNEE_HZ
            view = view + hiss / hiss.mean() * frames.mean() * 10 ** rng.uniform(-6.5, -4.7)
        return view


def _synthetic_speech(frames: int, centres_hz: Array, rng: np.random.Generator) -> Array:
    """Synthetic speech-like power (frames, bands) with a mean of one: vowels, hisses and pauses."""
    syllables = frames // 8 + 2
    octaves, pitch = np.log2(centres_hz), np.log2(rng.uniform(90, 240))
    slope_db = -rng.uniform(4, 9) * np.maximum(octaves - 9, 0) - 30 * np.maximum(pitch - octaves, 0)
    formants = np.log2(rng.uniform((300, 900, 2200), (800, 2200, 3200), (syllables, 3)))
    peaks = np.exp(-0.5 * ((octaves[:, None, None] - formants) / 0.25) ** 2).sum(axis=2).T
    hissed = rng.random((syllables, 1)) < 0.2
    level_db = np.where(hissed, -18 - 10 * np.maximum(12 - octaves, 0), slope_db + 12 * peaks - 8)
    level_db += rng.normal(0, 5, (syllables, 1)) - 50 * (
        rng.random((syllables, 1)) < rng.uniform(0.05, 0.4)
    )
    position = np.arange(frames) / 8 + rng.random()
    envelope = np.sin(np.pi * (position % 1))[:, None] ** 2 + 0.003
    power = 10 ** (level_db[position.astype(int)] / 10) * envelope
    power *= rng.gamma(2, 0.5, power.shape)
    return power / power.mean()


def _reverberate(frames: Array, centres_hz: Array, rng: np.random.Generator) -> Array:
    """Add synthetic reverberation, which smears power in time and colours narrow bands most."""
    lags = np.subtract.outer(np.arange(len(frames)), np.arange(len(frames)))
    tail = np.where(lags > 0, 1e-6 ** (np.abs(lags) * _HOP_S / rng.uniform(0.2, 1.2)), 0)
    wet = tail @ frames / np.maximum(tail.sum(axis=1, keepdims=True), 1e-9)
    wet *= rng.gamma(shape := 2 + centres_hz / 150, 1 / shape, wet.shape)
    share = rng.uniform(0.2, 0.9)
    ripple_db = rng.normal(0, 7.5 / np.sqrt(4 + centres_hz / 30))
    return ((1 - share) * frames + share * wet) * 10 ** (ripple_db / 10)


def band_powers(rate_hz: int) -> BandPower:
    size = window_size(0.048, rate_hz)
    edges_hz = np.geomspace(_KNEE_HZ + 30, _KNEE_HZ + 0.47 * rate_hz, BANDS + 2) - _KNEE_HZ
    bins_hz = np.fft.rfftfreq(size, 1 / rate_hz)
    filters = np.stack([np.interp(bins_hz, edges_hz[n : n + 3], (0, 1, 0)) for n in range(BANDS)])
    return BandPower(rate_hz, round(_HOP_S * rate_hz), filters.astype(np.float32), edges_hz[1:-1])


def fit_background(
    _windows: Sequence[Array], front_end: FrontEnd | None, *, seed: int, progress: Progress
) -> NoiseFloor:
    if not isinstance(front_end, BandPower):
        raise DataError("This recipe needs audio, but the dataset is ready features.")
    return NoiseFloor(front_end.centres_hz)
