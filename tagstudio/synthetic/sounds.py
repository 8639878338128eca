"""The building blocks of synthetic audio."""

from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array

RATE_HZ = 22050


@dataclass(frozen=True, eq=False)
class SyntheticClip:
    samples: Array
    labels: tuple[str, ...]


def times(seconds: float) -> Array:
    return np.arange(round(seconds * RATE_HZ), dtype=np.float32) / RATE_HZ


def tone(hz: Array, harmonics: tuple[float, ...] = (1.0,)) -> Array:
    """A tone whose fundamental follows `hz`, sample by sample."""
    cycles = np.cumsum(hz, dtype=np.float64) / RATE_HZ
    phase = (2 * np.pi * (cycles - np.rint(cycles))).astype(np.float32)
    samples = np.zeros(len(hz), np.float32)
    for number, weight in enumerate(harmonics, 1):
        if number * hz.max() < RATE_HZ / 2:
            samples += weight * np.sin(number * phase)
    return samples


def noise(rng: np.random.Generator, seconds: float, centre_hz: float, octaves: float) -> Array:
    """Noise of unit power, in a bell `octaves` wide around `centre_hz`."""
    count = len(times(seconds))
    size = 1 << (count - 1).bit_length()
    hz = np.maximum(np.linspace(0, RATE_HZ / 2, size // 2 + 1, dtype=np.float32), 1)
    bell = np.exp(-0.5 * (np.log2(hz / centre_hz) / octaves) ** 2) / np.sqrt(hz)
    white = rng.standard_normal(2 * len(hz), np.float32).view(np.complex64)
    samples = np.fft.irfft(white * bell)[:count]
    return samples / samples.std()


def struck(samples: Array, decay_s: float, attack_s: float = 0.003) -> Array:
    """The samples with a rise, a decay, and an end that does not click."""
    t = np.arange(len(samples), dtype=np.float32) / RATE_HZ
    return samples * np.exp(-t / decay_s) * np.minimum(np.minimum(t / attack_s, t[::-1] / 0.01), 1)


def place(track: Array, sound: Array, at_s: float) -> None:
    start = round(at_s * RATE_HZ)
    room = track[start : start + len(sound)]
    room += sound[: len(room)]
