"""Statistics of values that change over time, such as the levels of frequency bands.

Every function takes (frames, values) with one frame or more. `differences` and `run_means` return
frames; the rest return a flat vector whose length does not depend on the number of frames.
"""

import numpy as np

from tagstudio.parts import Array

_QUANTILES = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])
_SPECTRUM_FRAMES = 1024
_RATE_EDGES = np.array([1, 3, 5, 8, 12, 18, 27, 41, 62, 94, 143, 218, 333, 513])
_LAG_EDGES = np.array(sorted(set(np.geomspace(4, 400, 24).astype(int))))


def differences(frames: Array, lag: int) -> Array:
    """Differences between frames `lag` apart. One row of zeros if there are too few frames."""
    return frames[lag:] - frames[:-lag] if len(frames) > lag else np.zeros_like(frames[:1])


def run_means(frames: Array, length: int) -> Array:
    """Means over consecutive runs of `length` frames, or over all if there are fewer."""
    length = min(length, len(frames))
    runs = frames[: len(frames) // length * length].reshape(-1, length, frames.shape[1])
    return runs.sum(axis=1) / length


def quantiles(frames: Array) -> Array:
    """Seven quantiles of each value, from 2% to 98%."""
    ranks = np.round(_QUANTILES * (len(frames) - 1)).astype(int)
    return np.sort(np.ascontiguousarray(frames.T))[:, ranks].ravel()


def column_quantile(frames: Array, share: float) -> Array:
    """(values,): `np.quantile(frames, share, axis=0)`, several times as fast by a full sort."""
    ordered = frames.T.copy()
    ordered.sort()
    below, fraction = divmod(share * (len(frames) - 1), 1)
    low, high = ordered[:, int(below)], ordered[:, min(int(below) + 1, len(frames) - 1)]
    return low + fraction * (high - low)


def deviation(frames: Array) -> Array:
    """`frames.std(axis=0)`, in half the time."""
    centred = frames - frames.sum(axis=0) / len(frames)
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(frames))


def log_deviation(frames: Array) -> Array:
    """The logarithm of each value's standard deviation."""
    return np.log(deviation(frames) + 0.01)


def log_covariance(frames: Array) -> Array:
    """The upper triangle of the covariance's matrix logarithm, where distances are Euclidean."""
    centred = frames - frames.mean(axis=0)
    covariance = centred.T @ centred / len(frames)
    if not np.isfinite(covariance).all():  # it has overflowed, which scoring will report
        return covariance[np.triu_indices(len(covariance))] * np.nan
    variances, axes = np.linalg.eigh(covariance)
    logarithm = (axes * np.log(np.maximum(variances, 0) + 0.01)) @ axes.T
    return logarithm[np.triu_indices(len(axes))]


def lag_correlation(frames: Array) -> Array:
    """The correlation of each value with each value of the frame before."""
    standard = (frames - frames.mean(axis=0)) / (frames.std(axis=0) + 0.01)
    return (standard[1:].T @ standard[:-1] / len(frames)).ravel()


def fluctuation_spectrum(frames: Array) -> Array:
    """Log power of each value's fluctuation, at periods from 2 to 1,024 frames."""
    density = np.add.reduceat(_mean_power(frames, _SPECTRUM_FRAMES), _RATE_EDGES[:-1], axis=1)
    return np.log(density / np.diff(_RATE_EDGES) + 1e-4).ravel()


def periodicity(frames: Array) -> Array:
    """The highest and lowest autocorrelation in ranges of lags from 4 to 400 frames.

    A steady beat has tall peaks whatever its exact tempo.
    """
    correlation = np.fft.irfft(_mean_power(frames, 2 * _SPECTRUM_FRAMES))[:, : _LAG_EDGES[-1]]
    correlation /= correlation[:, :1] + 1e-4
    extremes = [f.reduceat(correlation, _LAG_EDGES[:-1], axis=1) for f in (np.maximum, np.minimum)]
    return np.ravel(extremes)


def _mean_power(frames: Array, size: int) -> Array:
    """(values, size // 2 + 1): the power spectrum per frame, over runs of up to 1,024 frames."""
    runs = np.array_split((frames - frames.mean(axis=0)).T, -(-len(frames) // _SPECTRUM_FRAMES), 1)
    spectra = (np.fft.rfft(run, size, norm="forward") for run in runs)  # stays in float32
    return np.sum([np.abs(each) ** 2 for each in spectra], axis=0) * (size**2 / len(frames))
