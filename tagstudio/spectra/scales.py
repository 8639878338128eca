"""Frequency axes: where each frequency lies, from 0 at the bottom to 1 at the top."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tagstudio.parts import Array
from tagstudio.spectra import constant_q
from tagstudio.spectra.mel import hz_to_mel, mel_to_hz
from tagstudio.spectra.notes import STANDARD_A4_HZ, note_at, note_hz

CONSTANT_Q = "constant-Q"

_LOWEST_LOG_HZ = 20.0
_Warp = Callable[[ArrayLike], Array]
_WARPS: dict[str, tuple[_Warp, _Warp]] = {
    "linear": (np.asarray, np.asarray),
    "log": (lambda hz: np.log(np.maximum(hz, _LOWEST_LOG_HZ)), np.exp),
    "mel": (hz_to_mel, mel_to_hz),
    CONSTANT_Q: (note_at, note_hz),
}
SCALES = tuple(_WARPS)


@dataclass(frozen=True)
class FrequencyAxis:
    scale: str
    top_hz: float
    """Half the sample rate"""
    a4_hz: float = STANDARD_A4_HZ
    """The tuning by which notes are named"""

    def height(self, hz: ArrayLike) -> Array:
        low, high = self._ends
        return np.asarray((self._warp(hz) - low) / (high - low))

    def hz(self, height: ArrayLike) -> Array:
        low, high = self._ends
        return np.asarray(_WARPS[self.scale][1](low + np.asarray(height) * (high - low)))

    def _warp(self, hz: ArrayLike) -> Array:
        return np.asarray(_WARPS[self.scale][0](hz), float)

    @property
    def _ends(self) -> tuple[Array, Array]:
        if self.scale == CONSTANT_Q:
            top_hz = constant_q.highest_hz(2 * self.top_hz)
            return self._warp(constant_q.BINS_HZ[0]), self._warp(top_hz)
        return self._warp(0.0), self._warp(self.top_hz)
