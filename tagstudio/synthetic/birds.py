"""Synthetic calls of invented birds, near and far, over wind."""

import numpy as np

from tagstudio.parts import Array
from tagstudio.synthetic.sounds import RATE_HZ, SyntheticClip, noise, place, times, tone

SECONDS = 4.0
SPECIES = ("rising whistler", "falling whistler", "triller", "warbler", "low hooter")


def dawn(rng: np.random.Generator, index: int) -> SyntheticClip:
    """One or two species, or now and then none."""
    track = wind(rng, SECONDS)
    singers = {SPECIES[index % len(SPECIES)], *rng.choice(SPECIES, rng.integers(0, 2)).tolist()}
    heard = () if index % 12 == 11 else tuple(sorted(singers))
    for species in heard:
        level, pitch = 10 ** rng.uniform(-1.5, -0.4), rng.uniform(0.88, 1.12)
        for at_s in np.arange(rng.uniform(0.1, 0.8), SECONDS - 0.6, rng.uniform(0.8, 1.3)):
            place(track, level * call(species, pitch), at_s)
    return SyntheticClip(track, heard)


def wind(rng: np.random.Generator, seconds: float) -> Array:
    track = 0.06 * noise(rng, seconds, rng.uniform(150, 600), 1.6)
    track += 0.01 * noise(rng, seconds, 4000, 2)
    return track


def call(species: str, pitch: float = 1.0) -> Array:
    hz = pitch_track(species)
    loudness = np.sqrt(np.hanning(len(hz)))
    if species == "triller":
        loudness = loudness * np.sin(np.pi * (times(len(hz) / RATE_HZ) * 18 % 1)) ** 2
    return tone(pitch * hz, (1, 0.12)) * loudness


def pitch_track(species: str) -> Array:
    """The fundamental of its call in hertz, sample by sample."""
    t = times(0.5 if species in ("triller", "warbler") else 0.3)
    along = t / t[-1]
    hz: Array = {
        "rising whistler": 2400 + 1600 * along**2,
        "falling whistler": 4400 - 1600 * np.sqrt(along),
        "triller": 6200 - 1800 * (t * 18 % 1),
        "warbler": 3600 + 700 * np.sin(2 * np.pi * 9 * t),
        "low hooter": 700 + 90 * np.sin(np.pi * along),
    }[species]
    return hz
