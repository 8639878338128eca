"""Synthetic pieces, tagged by instrument and mood. Parts may be faint, so tags are not certain."""

import numpy as np

from tagstudio.parts import Array
from tagstudio.synthetic.sounds import SyntheticClip, noise, place, struck, times, tone

SECONDS = 5.0
_PARTS = ("bass", "drums", "flute", "organ", "plucked strings")
_MAJOR, _MINOR = (0, 2, 4, 7, 9, 12), (0, 3, 5, 7, 10, 12)


def piece(rng: np.random.Generator, index: int) -> SyntheticClip:
    lively = index % 2 == 0
    beat_s = 60 / rng.normal(128 if lively else 88, 14)
    scale = 220 * 2 ** ((rng.integers(-4, 5) + np.array(_MAJOR if lively else _MINOR)) / 12)
    parts = {_PARTS[index % len(_PARTS)], *rng.choice(_PARTS, rng.integers(1, 3)).tolist()}
    track = 0.01 * noise(rng, SECONDS, 2000, 3)
    for part in sorted(parts):
        level = 10 ** rng.uniform(-1, 0)
        step_s = beat_s * {"organ": 2, "flute": 1, "bass": 1}.get(part, 0.5)
        for step, at_s in enumerate(np.arange(0, SECONDS, step_s)):
            place(track, level * _note(rng, part, step, rng.choice(scale), step_s), at_s)
    mood = "mood: lively" if lively else "mood: calm"
    return SyntheticClip(track, (*(f"instrument: {part}" for part in sorted(parts)), mood))


def song(rng: np.random.Generator, index: int) -> Array:
    """Three pieces in a row, of one mood and leading part. The other parts come and go."""
    sections = [piece(rng, index).samples for _ in range(3)]
    return np.concatenate([section / np.abs(section).max() for section in sections])


def _note(rng: np.random.Generator, part: str, step: int, hz: float, seconds: float) -> Array:
    t = times(seconds)
    steady = np.full_like(t, hz)
    match part:
        case "drums" if step % 4 == 0:
            return struck(tone(50 + 90 * np.exp(-t * 30)), 0.12)
        case "drums":
            return struck(0.4 * noise(rng, seconds, 1800 if step % 4 == 2 else 7000, 0.9), 0.04)
        case "bass":
            return struck(tone(steady / 4, (1, 0.5, 0.25, 0.1)), 0.4)
        case "flute":
            vibrato = 1 + 0.008 * np.sin(2 * np.pi * 5.5 * t)
            return struck(0.6 * tone(4 * steady * vibrato, (1, 0.15, 0.05)), 2, 0.06)
        case "organ":
            stops = (1, 0.8, 0.1, 0.6, 0.1, 0.3, 0.05, 0.3)
            return struck(0.25 * (tone(steady, stops) + tone(steady * 1.5, stops)), 9, 0.02)
    return struck(0.6 * tone(2 * steady, tuple(1 / n for n in range(1, 11))), 0.09)
