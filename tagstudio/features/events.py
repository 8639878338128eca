"""A quick description of what happens in each window of a long recording, to search it by."""

import numpy as np

from tagstudio.features.background import BandPower
from tagstudio.parts import Array
from tagstudio.spectra.stft import band_power

_QUANTILES = (0.5, 0.85, 1.0)
_RARITIES = np.array([0.3, 2.0, 9.0])[:, None]
"""For each quantile, the higher the further steady noise may rise by chance"""


def band_levels(samples: Array, bands: BandPower) -> Array:
    """(3, bands) in natural-log power: the median, a high quantile and the peak. NaN if silent."""
    if not len(samples):
        return np.full((len(_QUANTILES), len(bands.filters)), np.nan, np.float32)
    power = band_power(samples, bands.filters, bands.hop)
    if len(power) > 8:
        power = (power[2:-4] + power[3:-3] + power[4:-2]) / 3
    levels = np.quantile(power, _QUANTILES, axis=0)
    return np.log(levels + 1e-8 * levels.max() + 1e-30).astype(np.float32)


def events(levels: Array, floor: Array, bands: BandPower) -> Array:
    """(windows, values): how far `levels` stand above the recording's floor. Zeros for noise."""
    bins = np.maximum(bands.filters.sum(axis=1), 1)
    chance = np.log(1.2 + np.sqrt(2 * _RARITIES / bins) + _RARITIES / bins)
    excess = np.maximum(levels - floor - chance, 0)
    padded = np.pad(np.log1p(excess), ((0, 0), (0, 0), (1, 1)), mode="edge")
    blurred = (padded[..., :-2] + 2 * padded[..., 1:-1] + padded[..., 2:]) / 4
    return blurred.reshape(len(levels), -1).astype(np.float32)
