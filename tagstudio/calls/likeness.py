"""The fingerprint of a call: blocks of values, scaled so that plain distance compares calls."""

import numpy as np

from tagstudio.calls.excerpt import Excerpt
from tagstudio.parts import Array

FINGERPRINT_VALUES = 65


def resampling(old: int, new: int) -> Array:
    """float32 (new, old) weights that average when shrinking and interpolate when stretching."""
    centres = (np.arange(new, dtype=np.float32)[:, None] + 0.5) * (old / new) - 0.5
    distances = np.abs(np.arange(old, dtype=np.float32) - centres)
    weights = np.maximum(1 - distances / max(old / new, 1), 0)
    return weights / weights.sum(axis=1, keepdims=True)


def likeness(excerpt: Excerpt) -> Array:
    from tagstudio.calls.grid import to_band

    band = excerpt.band
    energy = np.maximum(excerpt.power[:, band] - 3 * excerpt.noise[band], 0).sum(axis=0) + 1e-20
    places = np.minimum(to_band(excerpt.hz[band]) * 0.63, 63).astype(int)
    spectrum = np.sqrt(np.bincount(places, energy / energy.sum(), 64))
    return np.append(spectrum, 0.3 * np.log(excerpt.seconds)).astype(np.float32)
