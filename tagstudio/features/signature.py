"""Audio fingerprints that survive re-encoding, resampling and changes of gain.

A signature holds the fine structure of one long spectrum. That is particular to a waveform, and
survives lossy coding and the few hundredths of a second that encoders add.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import soxr

from tagstudio.parts import Array

EXCERPT_S = 6
"""Of the middle of a recording"""

_BITS = 1024
_BANDS = 16
SIGNATURE_BYTES = _BITS // 8 + _BANDS

_RATE_HZ = 8000
_SHORTEST_S = 0.2
_LEAST_AGREEMENT = 0.4
"""Unrelated sounds agree by 0 ± 0.03."""
_DEPTH_DB = 30
_MOST_DIFFERENCE_DB = 6
_ROWS_AT_ONCE = 512


def signature(samples: Array, rate_hz: int) -> Array:
    """uint8 (SIGNATURE_BYTES,): sign bits, then band levels. Zeros if there is too little audio."""
    if np.count_nonzero(np.abs(samples) > 1e-9) < _SHORTEST_S * rate_hz:
        return np.zeros(SIGNATURE_BYTES, np.uint8)
    size = EXCERPT_S * _RATE_HZ
    slow = soxr.resample(samples, rate_hz, _RATE_HZ)[:size]
    before = (size - len(slow)) // 2
    centred = np.pad(slow, (before, size - len(slow) - before))
    power = np.abs(np.fft.rfft(centred * _tukey_window(size))) ** 2
    top = int(0.4 * min(rate_hz, _RATE_HZ) * EXCERPT_S)
    bins = np.linspace(top / 30, top, _BITS).astype(int)
    bands = np.add.reduceat(power[:top], bins[:: _BITS // _BANDS]) + 1e-30
    below_db = np.minimum(10 * np.log10(bands.max() / bands), _DEPTH_DB)
    sign_bits = np.packbits(power[bins] > power[bins + 2])
    return np.concatenate([sign_bits, 1 + below_db.round().astype(np.uint8)])


def matching_pairs(these: Array, those: Array) -> Iterator[tuple[int, int]]:
    """Yield the index pairs of the signatures in `these` and `those` that are the same sound."""
    if not (len(these) and len(those)):
        return
    signs = _signs(those)
    for first in range(0, len(these), _ROWS_AT_ONCE):
        alike = _signs(these[first : first + _ROWS_AT_ONCE]) @ signs.T > _LEAST_AGREEMENT * _BITS
        for row in np.flatnonzero(alike.any(axis=1)).tolist():
            # Clean tones of any pitch share the fine structure that their edges make.
            others = np.flatnonzero(alike[row])
            gaps_db = np.abs(those[others, -_BANDS:].astype(int) - these[first + row, -_BANDS:])
            same = others[gaps_db.max(axis=1) <= _MOST_DIFFERENCE_DB]
            yield from ((first + row, other) for other in same.tolist())


@cache
def _tukey_window(size: int) -> Array:
    fade = np.clip(6 * np.minimum(np.arange(size), np.arange(size)[::-1]) / size, 0, 1)
    return np.sin(fade * np.pi / 2) ** 2


def _signs(signatures: Array) -> Array:
    bits = np.unpackbits(signatures[:, :-_BANDS], axis=1).astype(np.float32)
    return (2 * bits - 1) * (signatures[:, -1:] > 0)
