"""Notes of the equal-tempered scale, by their MIDI numbers: 60 is middle C, and 69 is A4."""

import numpy as np
from numpy.typing import ArrayLike

from tagstudio.parts import Array

PITCH_CLASSES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
STANDARD_A4_HZ = 440.0


def note_hz(note: ArrayLike, a4_hz: float = STANDARD_A4_HZ) -> Array:
    return np.asarray(a4_hz * 2 ** ((np.asarray(note) - 69) / 12))


def note_at(hz: ArrayLike, a4_hz: float = STANDARD_A4_HZ) -> Array:
    """The note's number, with a fraction between notes."""
    return np.asarray(69 + 12 * np.log2(np.maximum(hz, 1e-3) / a4_hz))


def note_name(note: int) -> str:
    """Such as `F♯3`."""
    return f"{PITCH_CLASSES[note % 12]}{note // 12 - 1}"
