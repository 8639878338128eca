"""Slaney's mel scale, its filters and the cepstrum.

The tests hold these equal to librosa's. Importing librosa for them would add seconds to every
start.
"""

import numpy as np
from numpy.typing import ArrayLike

from tagstudio.parts import Array

_KNEE_HZ = 1000.0
_KNEE_MEL = 15.0
_LOG_STEP = np.log(6.4) / 27


def hz_to_mel(hz: ArrayLike) -> Array:
    ratio = np.asarray(hz, float) / _KNEE_HZ
    return _KNEE_MEL * np.minimum(ratio, 1) + np.log(np.maximum(ratio, 1)) / _LOG_STEP


def mel_to_hz(mel: ArrayLike) -> Array:
    above = np.asarray(mel, float) - _KNEE_MEL
    return _KNEE_HZ * (np.minimum(above, 0) / _KNEE_MEL + np.exp(_LOG_STEP * np.maximum(above, 0)))


def mel_filters(
    rate_hz: int, size: int, bands: int, *, low_hz: float = 0.0, high_hz: float | None = None
) -> Array:
    """float32 (bands, size // 2 + 1): triangles of equal area."""
    top_hz = rate_hz / 2 if high_hz is None else high_hz
    edges = mel_to_hz(np.linspace(hz_to_mel(low_hz), hz_to_mel(top_hz), bands + 2))[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hz = np.fft.rfftfreq(size, 1 / rate_hz)
    triangles = np.minimum((hz - low) / (centre - low), (high - hz) / (high - centre))
    return (np.maximum(triangles, 0) * 2 / (high - low)).astype(np.float32)


def cosine_basis(bands: int, count: int) -> Array:
    """float32 (bands, count): decibels per mel band times this are the first `count` MFCCs."""
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(count)))
    basis[:, 0] /= np.sqrt(2)
    return (basis * np.sqrt(2 / bands)).astype(np.float32)
