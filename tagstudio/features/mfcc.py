"""MFCCs with their first and second deltas."""

from dataclasses import dataclass

import numpy as np

from tagstudio.features.base import FrontEnd
from tagstudio.parts import Array
from tagstudio.spectra.mel import cosine_basis, mel_filters
from tagstudio.spectra.stft import band_power, decibels, window_size

_FRAME_S = 0.023
_BANDS = 40
_COEFFICIENTS = 13

# The slope of a line, and the curvature of a parabola, fitted to nine frames.
_OFFSETS = np.arange(-4, 5, dtype=np.float32)
_DELTA_WEIGHTS = (_OFFSETS / 60, (3 * _OFFSETS**2 - 20) / 462)


@dataclass(frozen=True, eq=False)
class DeltaMfcc(FrontEnd, kind="delta-mfcc"):
    """A front end of MFCCs, which `expand` extends by their deltas."""

    rate_hz: int
    hop: int
    filters: Array
    coefficients: int

    def mfccs(self, samples: Array) -> Array:
        """(frames, coefficients), at the samples' own level."""
        basis = cosine_basis(len(self.filters), self.coefficients)
        return decibels(band_power(samples, self.filters, self.hop)) @ basis

    def frames(self, samples: Array) -> Array:
        return self.mfccs(at_standard_level(samples))

    def expand(self, frames: Array) -> Array:
        return with_deltas(frames)


def delta_mfcc(rate_hz: int) -> DeltaMfcc:
    """Half-overlapping frames of about 23 ms."""
    size = window_size(_FRAME_S, rate_hz)
    return DeltaMfcc(rate_hz, size // 2, mel_filters(rate_hz, size, _BANDS), _COEFFICIENTS)


def at_standard_level(samples: Array) -> Array:
    """The window scaled to -20 dBFS, so that features do not depend on the recorder's gain."""
    level = float(np.linalg.norm(samples)) / np.sqrt(max(len(samples), 1)).item()
    return samples * np.float32(0.1 / max(level, 1e-7))


def with_deltas(frames: Array) -> Array:
    """(frames, 3 * values): the frames, their slopes and their curvatures."""
    count, width = len(frames), len(_OFFSETS)
    padded = np.pad(frames, ((0, max(0, width - count)), (0, 0)), mode="edge")
    inner = len(padded) - width + 1
    parts = [frames]
    for weights in _DELTA_WEIGHTS:
        delta = np.zeros((inner, frames.shape[1]), np.float32)
        for offset, weight in enumerate(weights):
            delta += weight * padded[offset : offset + inner]
        parts.append(np.pad(delta, ((width // 2, width // 2), (0, 0)), mode="edge")[:count])
    return np.hstack(parts)
