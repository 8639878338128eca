"""The noise floor: what each band falls back to between calls, over the seconds around."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.parts import Array

STEP_FRAMES = 50
REACH_FRAMES = 300
"""How far to each side of a frame its floor looks"""

_CELL_FRAMES = 5
_QUIET_SHARE = 0.2
_RANGE_DB = 75


def floor_and_peak(levels: Array) -> tuple[Array, Array]:
    """Each band's quiet and loudest level in dB, both (bands, frames - 2 * REACH_FRAMES).

    `levels` is (bands, frames), a multiple of `STEP_FRAMES` long.
    """
    cells = sum(levels[:, i::_CELL_FRAMES] for i in range(_CELL_FRAMES)) / np.float32(_CELL_FRAMES)
    width = 2 * REACH_FRAMES // _CELL_FRAMES
    ranked = np.sort(sliding_window_view(cells, width, axis=1)[:, :: STEP_FRAMES // _CELL_FRAMES])
    quiet, peak = ranked[..., int(_QUIET_SHARE * width)], ranked[..., -1]
    # Digital silence, and bands that a codec emptied, would make any leakage look loud.
    quiet = np.maximum(quiet, peak.max(axis=0) - _RANGE_DB)
    return _between_steps(quiet), _between_steps(peak)


def _between_steps(values: Array) -> Array:
    along = (np.arange(STEP_FRAMES, dtype=np.float32) + 0.5) / STEP_FRAMES
    return (values[:, :-1, None] + np.diff(values)[..., None] * along).reshape(len(values), -1)
