"""What a room and a microphone do to a sound, for training models that must not mind."""

import numpy as np

from tagstudio.parts import Array


def rms(samples: Array) -> float:
    return float(np.sqrt(np.mean(np.square(samples, dtype=np.float64)))) + 1e-12


def at_level(samples: Array, level_db: float) -> Array:
    """Scaled to an RMS in dB of full scale."""
    return (samples * (10 ** (level_db / 20) / rms(samples))).astype(np.float32)


def mixed(samples: Array, other: Array, below_db: float) -> Array:
    """With `other`, of the same length, so many dB below it."""
    return samples + at_level(other, 20 * np.log10(rms(samples)) - below_db)


def room_response(
    rate_hz: int,
    rng: np.random.Generator,
    ring_s: tuple[float, float] = (0.15, 1.0),
    echo_db: tuple[float, float] = (-12, 6),
) -> Array:
    """An impulse response, drawn from ranges of decay time and of echo over direct sound.

    Treble dies away sooner.
    """
    decay_s = rng.uniform(*ring_s)
    times_s = np.arange(round(decay_s * rate_hz)) / rate_hz
    noise = rng.standard_normal(len(times_s))
    bass = np.convolve(noise, np.hanning(9) / 4, "same")
    bands = ((bass, decay_s), (noise - bass, decay_s * 0.6))
    tail = np.sum([band * 1000 ** (-times_s / s) for band, s in bands], axis=0)
    response: Array = tail * (10 ** (rng.uniform(*echo_db) / 20) / np.linalg.norm(tail))
    response[0] += 1
    return response


def reverberated(samples: Array, rate_hz: int, rng: np.random.Generator) -> Array:
    """In a room that rings for 0.15 to 1 s, from near or far."""
    response = room_response(rate_hz, rng)
    size = 1 << (len(samples) + len(response)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)]
    return (wet * (rms(samples) / rms(wet))).astype(np.float32)


def coloured(samples: Array, rate_hz: int, rng: np.random.Generator, spread_db: float = 3) -> Array:
    """Through a microphone whose response wanders by a few dB from octave to octave."""
    octaves = np.log2(np.maximum(np.fft.rfftfreq(len(samples), 1 / rate_hz), 30) / 30)
    gain_db = np.interp(octaves, np.arange(11), rng.normal(0, spread_db, 11))
    return np.fft.irfft(np.fft.rfft(samples) * 10 ** (gain_db / 20), len(samples)).astype(
        np.float32
    )


def room_tone(count: int, rate_hz: int, rng: np.random.Generator) -> Array:
    """Hiss between white and brown, sometimes with mains hum."""
    hz = np.maximum(np.fft.rfftfreq(count, 1 / rate_hz), 40)
    hiss = np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) * hz ** rng.uniform(-1, 0), count)
    tone = coloured(hiss, rate_hz, rng)
    if rng.random() < 0.3:
        phase = 2 * np.pi * rng.choice([50, 60]) * np.arange(count) / rate_hz
        hum = np.sum([rng.random() / n * np.sin(n * phase) for n in range(1, 6)], axis=0)
        tone = mixed(tone, hum, rng.uniform(0, 20))
    return tone
