"""The fingerprint of a call: blocks of values, scaled so that plain distance compares calls."""

import numpy as np

from tagstudio.calls.excerpt import Excerpt
from tagstudio.calls.grid import SILENCE, to_band
from tagstudio.parts import Array

FINGERPRINT_VALUES = 253

_NOISE_MULTIPLE = 2.0
_RUMBLE_HZ = 1000.0
_AUDIBLE_BANDS = 56
_ULTRASOUND_BANDS_PER_PLACE = 3
_PLACES = 72
_MODULATIONS = 13
_SLOPES = [(lag, shift) for lag in (1, 3) for shift in (-8, -4, -2, -1, 0, 1, 2, 4, 8)]
_SPACINGS = [(0, shift) for shift in (1, 2, 3, 4, 6, 8, 12)]


def resampling(old: int, new: int) -> Array:
    """float32 (new, old) weights that average when shrinking and interpolate when stretching."""
    centres = (np.arange(new, dtype=np.float32)[:, None] + 0.5) * (old / new) - 0.5
    distances = np.abs(np.arange(old, dtype=np.float32) - centres)
    weights = np.maximum(1 - distances / max(old / new, 1), 0)
    return weights / weights.sum(axis=1, keepdims=True)


def fingerprint_of(excerpt: Excerpt) -> Array:
    """float32 (FINGERPRINT_VALUES,) of how the energy above the noise is spread.

    In order: the spectrum, the spectrum of each quarter, the shape around the mean pitch, rates
    of modulation, slopes and harmonic spacings, and the lengths of the box and of the sound.
    """
    power, hz = excerpt.power[:, excerpt.band], excerpt.hz[excerpt.band].astype(np.float32)
    energy = np.maximum(power - _NOISE_MULTIPLE * excerpt.noise[excerpt.band], 0.001 * power)
    energy *= np.square(np.minimum(hz / _RUMBLE_HZ, 1))
    energy += SILENCE
    energy /= energy.sum()
    bands = to_band(hz)
    places = np.minimum(bands, _AUDIBLE_BANDS)
    places += (bands - places) / _ULTRASOUND_BANDS_PER_PLACE
    spectrum = energy.sum(axis=0)
    first, last = np.searchsorted(np.cumsum(energy.sum(axis=1)), [0.02, 0.98])
    sound = energy[first : last + 1]
    banded = energy @ _triangles(places, _PLACES)
    quarters = resampling(len(sound), 4) @ sound @ _triangles(places / 3, _PLACES // 3)
    shape = resampling(len(sound), 5) @ sound @ _triangles((bands - spectrum @ bands) / 1.8 + 4, 9)
    blocks = (
        1.5 * _root_shares(banded.sum(axis=0)),
        1.3 * _root_shares(quarters),
        0.6 * _root_shares(shape),
        1.2 * _root_shares(_modulations(np.sqrt(banded), excerpt.column_s)),
        1.3 * _self_overlaps(np.sqrt(energy)),
        0.5 * np.log([excerpt.seconds + 0.01, len(sound) * excerpt.column_s]),
    )
    return np.concatenate(blocks, axis=None, dtype=np.float32)


def _triangles(places: Array, count: int) -> Array:
    """float32 (len(places), count): each place shared between the two nearest whole numbers."""
    distances = np.abs(places.astype(np.float32)[:, None] - np.arange(count, dtype=np.float32))
    return np.maximum(1 - distances, 0)


def _root_shares(energies: Array) -> Array:
    """Of unit length, so that their Euclidean distance is Hellinger's."""
    return np.sqrt(energies / max(energies.sum(), SILENCE))


def _modulations(amplitudes: Array, column_s: float) -> Array:
    size = max(256, len(amplitudes))
    power = np.square(np.abs(np.fft.rfft(amplitudes[:, amplitudes.any(axis=0)], size, axis=0)))
    places = 2.7 * np.log2(1 + np.fft.rfftfreq(size, column_s) / 4)
    return power.sum(axis=1) @ _triangles(places, _MODULATIONS)


def _self_overlaps(amplitudes: Array) -> Array:
    """How well the picture matches itself moved by some frames and bins."""
    # Empty bins keep a shift from wrapping round to the next frame.
    padded = np.hstack([amplitudes, np.zeros((len(amplitudes), 12), np.float32)])
    flat = padded.ravel()
    steps = [lag * padded.shape[1] + shift for lag, shift in _SLOPES + _SPACINGS]
    return np.array([flat[step:] @ flat[:-step] for step in steps])
