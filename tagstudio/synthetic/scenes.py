"""Synthetic places. They draw on the same sounds in other proportions, and so get confused."""

import numpy as np

from tagstudio.parts import Array
from tagstudio.synthetic.birds import SPECIES, call
from tagstudio.synthetic.sounds import SyntheticClip, noise, place, struck, times, tone

SECONDS = 4.0
_CLIPS_PER_STAY = 3
# Typical amounts of: rumble, hiss, mains hum, voices, clinks and birds.
_SCENES = {
    "café": (0.3, 0.2, 0.1, 1.0, 0.8, 0.0),
    "office": (0.2, 0.25, 0.5, 0.3, 0.4, 0.0),
    "park": (0.4, 0.25, 0.0, 0.25, 0.0, 0.9),
    "rain": (0.4, 0.9, 0.0, 0.05, 0.3, 0.15),
    "street": (1.0, 0.4, 0.1, 0.4, 0.1, 0.2),
}
# Clear cases of them, with much of what marks each place, and few clinks, which resemble birds.
_WALK = {
    "street": (1.4, 0.5, 0.1, 0.3, 0.0, 0.0),
    "park": (0.3, 0.2, 0.0, 0.1, 0.0, 2.0),
    "rain": (0.4, 1.2, 0.0, 0.0, 0.1, 0.0),
    "café": (0.3, 0.2, 0.03, 1.8, 0.5, 0.0),
    "office": (0.2, 0.25, 0.7, 0.15, 0.1, 0.0),
}


def scene(rng: np.random.Generator, index: int) -> SyntheticClip:
    name = list(_SCENES)[index % len(_SCENES)]
    return SyntheticClip(_mix(rng, np.array(_SCENES[name]) * rng.lognormal(0, 0.55, 6)), (name,))


def walk(rng: np.random.Generator) -> Array:
    """Twelve seconds in each place, one after another."""
    stays = np.repeat([*_WALK.values()], _CLIPS_PER_STAY, axis=0)
    clips = [_mix(rng, amounts) for amounts in stays]
    return np.concatenate([clip / clip.std() for clip in clips])


def _mix(rng: np.random.Generator, amounts: Array) -> Array:
    rumble, hiss, hum, voices, clinks, birds = amounts
    t = times(SECONDS)
    swell = 1 + 0.5 * np.sin(2 * np.pi * rng.uniform(0.1, 0.4) * t + rng.uniform(0, 6))
    track = rumble * swell * noise(rng, SECONDS, 120, 1.3)
    track += 0.3 * hiss * noise(rng, SECONDS, 4000, 1.5)
    track += 0.3 * hum * tone(np.full_like(t, 100), (1, 0.4, 0.5, 0.2))
    for _ in range(rng.poisson(14 * voices)):
        hz = rng.uniform(110, 240) * (1 - 0.5 * times(0.2))
        vowel = tuple(rng.uniform(0.1, 1, 12) / np.arange(2, 14))
        place(track, struck(tone(hz, vowel), 0.3, 0.04), rng.uniform(0, SECONDS))
    for _ in range(rng.poisson(7 * clinks)):
        hz = np.full_like(times(0.15), rng.uniform(2000, 4500))
        place(track, struck(tone(hz, (1, 0.5)), 0.03), rng.uniform(0, SECONDS))
    for _ in range(rng.poisson(4 * birds)):
        place(track, 0.4 * call(rng.choice(SPECIES)), rng.uniform(0, SECONDS))
    return track
