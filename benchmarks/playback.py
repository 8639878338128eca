"""A simulated phone, room and laptop, which share no code or method with any training.

The loudspeaker is a resonant circuit that distorts. The room is a box, by the image method. The
microphone hears a fan and its own noise, and has automatic gain and 16 bits.
"""

import itertools

import numpy as np
from scipy import signal

from tagstudio.parts import Array

RATE_HZ = 16_000
_SOUND_M_PER_S = 343
_REFLECTIONS = 12


def played(samples: Array, rng: np.random.Generator) -> Array:
    """Mono samples at `RATE_HZ`, as the laptop records them."""
    in_room = signal.fftconvolve(_loudspeaker(samples, rng), _box(rng))[: len(samples)]
    return _microphone(in_room / in_room.std(), rng).astype(np.float32)


def empty_room(count: int, rng: np.random.Generator) -> Array:
    """What the laptop hears with nothing playing, with a deviation of one."""
    times_s = np.arange(count) / RATE_HZ
    air = signal.lfilter([1], [1, -rng.uniform(0.8, 0.99)], rng.standard_normal(count))
    blades = np.sin(2 * np.pi * rng.uniform(300, 1500) * times_s)
    mains = signal.sawtooth(2 * np.pi * 100 * times_s, 0.4)
    noise = air / air.std() + rng.uniform(0, 0.15) * blades + rng.uniform(0, 0.5) * mains
    noise += rng.uniform(0.05, 0.3) * rng.standard_normal(count)
    return noise / noise.std()


def _loudspeaker(samples: Array, rng: np.random.Generator) -> Array:
    driver = signal.cheby1(3, 2, rng.uniform(250, 700), "highpass", fs=RATE_HZ, output="sos")
    sound = signal.sosfilt(driver, samples)
    for hz in rng.uniform(900, 6000, 3):
        sound += rng.uniform(-0.6, 1.5) * signal.lfilter(*signal.iirpeak(hz, 4, RATE_HZ), sound)
    sound /= np.abs(sound).max() + 1e-12
    return sound + 0.08 * sound**2 - 0.15 * sound**3


def _box(rng: np.random.Generator) -> Array:
    """The impulse response between two points 0.3 to 2 m apart."""
    size_m = rng.uniform([5, 5, 2.5], [10, 8, 3.5])
    listener = size_m * rng.uniform(0.42, 0.58, 3)
    angle = rng.uniform(0, 2 * np.pi)
    source = listener + rng.uniform(0.3, 2) * np.array([np.cos(angle), np.sin(angle), 0])
    cells = np.array(list(itertools.product(range(-_REFLECTIONS, _REFLECTIONS + 1), repeat=3)))
    images = cells * size_m + np.where(cells % 2, size_m - source, source)
    distances_m = np.linalg.norm(images - listener, axis=1)
    gains = (-rng.uniform(0.7, 0.9)) ** np.abs(cells).sum(axis=1) / distances_m
    return np.bincount((distances_m / _SOUND_M_PER_S * RATE_HZ).astype(int), gains)


def _microphone(sound: Array, rng: np.random.Generator) -> Array:
    sound = sound + empty_room(len(sound), rng) * 10 ** (-rng.uniform(12, 30) / 20)
    band = signal.butter(2, (rng.uniform(80, 200), 7000), "bandpass", fs=RATE_HZ, output="sos")
    sound = signal.sosfilt(band, sound)
    kept = np.exp(-1 / RATE_HZ)
    power, _ = signal.lfilter([1 - kept], [1, -kept], sound**2, zi=[sound.var()])
    sound /= power**0.25
    level = 10 ** (rng.uniform(-55, -20) / 20)
    return np.round(np.clip(sound * level / sound.std(), -1, 1) * 32767) / 32767
