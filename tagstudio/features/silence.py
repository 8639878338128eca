"""Remove digital silence: dropouts, a muted input or padding."""

import numpy as np

from tagstudio.features.band import measure_bandwidth
from tagstudio.parts import Array
from tagstudio.spectra.stft import power_blocks, window_size

_ZERO = 1e-9
"""Below the smallest step of 24 bits. Lossy decoders give such values in place of zeros."""
_SHORTEST_S = 0.01
_SHORTEST_SAMPLES = 64
_LONGEST_REST_S = 0.5
_EDGE_S = 0.002
_CUT_OFF = 0.25
_FRAME_S = 0.02


def repair_dropouts(samples: Array, rate_hz: int) -> Array:
    """Cut out digital silence. If the rest is steady noise, refill with noise of its spectrum.

    Without the refill, a scrap of noise would look like a short sound to a model.
    """
    left = without_silence(samples, rate_hz)
    if len(left) in (0, len(samples)) or np.abs(samples[[0, -1]]).max() < _ZERO:
        return left
    if measure_bandwidth(left, rate_hz).last_hz:
        return left
    size = window_size(_FRAME_S, rate_hz)
    if len(left) < 2 * size:
        edge = max(len(left) // 25, 8)
        return left if _fades(left, edge) or _fades(left[::-1], edge) else left[:0]
    power = np.concatenate(list(power_blocks(left, size, size // 4))).mean(axis=0)
    count = len(samples) - len(left)
    gains = np.sqrt(
        np.interp(np.fft.rfftfreq(count), np.fft.rfftfreq(size), power) / (3 / 8 * size)
    )
    white = np.random.default_rng(0).standard_normal(count)
    return np.append(left, np.fft.irfft(np.fft.rfft(white) * gains, count).astype(np.float32))


def without_silence(samples: Array, rate_hz: int) -> Array:
    """Mono samples with their digital silence cut out, which may leave none.

    A short rest that the sound fades into stays, as it is part of a rhythm.
    """
    shortest = max(round(_SHORTEST_S * rate_hz), _SHORTEST_SAMPLES)
    # Any run that counts holds one of these samples, and most audio needs no closer look.
    probes = samples[::_SHORTEST_SAMPLES]
    if len(probes) and np.abs(probes).min() >= _ZERO and probes.min() < probes.max():
        return samples
    zero = np.abs(samples) < _ZERO
    if zero.all() or (len(samples) > _SHORTEST_SAMPLES and samples.min() == samples.max()):
        return samples[:0]
    if np.count_nonzero(zero) < shortest:
        return samples
    runs = np.flatnonzero(np.diff(zero, prepend=False, append=False)).reshape(-1, 2)
    edge = max(round(_EDGE_S * rate_hz), 8)
    kept = np.ones(len(samples), bool)
    for start, stop in runs[runs[:, 1] - runs[:, 0] >= shortest].tolist():
        inside = start > 0 and stop < len(samples)
        short = stop - start < _LONGEST_REST_S * rate_hz
        kept[start:stop] = inside and short and _fades(samples[:start], edge)
    return samples[kept]


def _fades(samples: Array, edge: int) -> bool:
    return bool(samples[-edge:].std() < _CUT_OFF * samples[-25 * edge :].std())
