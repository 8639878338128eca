"""Synthetic backgrounds, of which the real recordings hold too few: rooms, cabins and traffic."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from starters.material import RATE_HZ
from tagstudio.parts import Array
from tagstudio.synthetic.rooms import at_level, mixed, room_tone

Random = np.random.Generator

COUNT = 1 << 17
"""Samples in each, about eight seconds"""
_HZ = fft.rfftfreq(COUNT, 1 / RATE_HZ).astype(np.float32)
_TIMES_S = np.arange(COUNT, dtype=np.float32) / RATE_HZ


def uneven(hz: Array, rng: Random, spread_db: float, per_octave: int = 1) -> Array:
    """Gains at `hz` that wander at random."""
    knots = rng.normal(0, spread_db, 10 * per_octave)
    places = per_octave * np.log2(np.maximum(hz, 20) / 20)
    return 10 ** (np.interp(places, np.arange(len(knots)), knots).astype(np.float32) / 20)


def low_pass(hz: Array, corner_hz: float, order: float) -> Array:
    return (1 + (hz / float(corner_hz)) ** float(2 * order)) ** -0.5


def high_pass(hz: Array, corner_hz: float, order: float) -> Array:
    return (1 + (float(corner_hz) / np.maximum(hz, 1)) ** float(2 * order)) ** -0.5


def between(rng: Random, low: float, high: float) -> float:
    """Uniform on a log scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def room(rng: Random) -> Array:
    """An empty room: hiss, and often ventilation, mains hum, or a laptop's fan with its whine."""
    sound = room_tone(COUNT, RATE_HZ, rng)
    if rng.random() < 0.5:
        sound = mixed(sound, rumble(rng), rng.uniform(-15, 10))
    if rng.random() < 0.5:
        fan = _noise(rng, _band(between(rng, 300, 3500), rng.uniform(0.7, 2)), 2)
        sound = mixed(sound, fan, rng.uniform(-8, 15))
    for _ in range(rng.poisson(0.8)):
        hz = rng.choice([50, 60, 100, 120, between(rng, 80, 900), between(rng, 900, 6000)])
        whine = _harmonics(rng, hz * (1 + _wander(rng, 1, 0.001)), int(rng.integers(1, 9)))
        sound = mixed(sound, whine, rng.uniform(-6, 25) + 10 * (hz > 200))
    return sound


def rumble(rng: Random) -> Array:
    """The bass of a building or a town, which stock recordings have had filtered out."""
    return _noise(rng, low_pass(_HZ, between(rng, 30, 160), rng.uniform(1.2, 3)), 2)


def cabin(rng: Random) -> Array:
    """Inside a bus or a tram: rolling, an engine or a motor's whine, jolts and rattles."""
    rolling = low_pass(_HZ, between(rng, 40, 250), rng.uniform(0.9, 1.6))
    rolling += between(rng, 0.01, 0.25) * _band(between(rng, 300, 1100), rng.uniform(0.5, 1))
    sound = _noise(rng, rolling, 3.5) * np.exp(_wander(rng, 0.5, 0.2) + _wander(rng, 7, 0.12))
    speed = np.exp(_wander(rng, rng.uniform(0.2, 0.6), rng.uniform(0.01, 0.2)))
    if rng.random() < 0.55:
        engine = _harmonics(rng, between(rng, 20, 60) * speed, 14)
        sound = mixed(sound, engine * np.exp(_wander(rng, 1, 0.3)), rng.uniform(-8, 8))
    for _ in range(rng.poisson(1.2)):
        whine = _harmonics(rng, between(rng, 200, 1600) * speed, int(rng.integers(1, 4)))
        sound = mixed(sound, whine * np.exp(_wander(rng, 2, 0.6)), rng.uniform(14, 32))
    if rng.random() < 0.6:
        jolts = _noise(rng, low_pass(_HZ, between(rng, 80, 500), 2), 4)
        sound = mixed(sound, jolts * _knocks(rng, between(rng, 0.5, 4), 0.07), rng.uniform(2, 14))
    for _ in range(rng.integers(1, 4)):
        rattle = _noise(rng, _band(between(rng, 600, 5000), rng.uniform(0.4, 1.2)), 6)
        knocks = _knocks(rng, between(rng, 2, 25), between(rng, 0.004, 0.03))
        sound = mixed(sound, rattle * knocks * np.exp(_wander(rng, 2, 0.9)), rng.uniform(16, 38))
    return sound


def traffic(rng: Random) -> Array:
    """Beside a road: the hum of a town, and the tyres and engines of cars that pass."""

    def road() -> Array:
        tyres = _band(rng.uniform(750, 1200), rng.uniform(0.55, 0.9))
        hiss = between(rng, 0.02, 0.2) * low_pass(_HZ, 2500, 1.5)
        bass = between(rng, 1, 10) * low_pass(_HZ, between(rng, 50, 130), 1.4)
        return _noise(rng, tyres + hiss + bass, 1.5)

    sound = road() * np.exp(_wander(rng, 0.5, 0.2))
    for _ in range(rng.integers(1, 4)):
        away = (_TIMES_S - rng.uniform(0, 8)) / rng.uniform(0.5, 2.5)
        car = road()
        if rng.random() < 0.5:
            hz = between(rng, 25, 90) * np.exp(_wander(rng, 0.5, 0.1) - 0.04 * np.tanh(away))
            car = mixed(car, _harmonics(rng, hz, 10), rng.uniform(0, 14))
        sound = mixed(sound, car / np.sqrt(1 + away**2), rng.uniform(-14, 4))
    return sound


def babble(voices: Sequence[Array], rng: Random) -> Array:
    """From 4 to 30 people who talk at once, each at a pitch and a distance of their own."""
    sound = np.zeros(COUNT, np.float32)
    for _ in range(round(between(rng, 4, 30))):
        voice = voices[int(rng.integers(len(voices)))]
        places = rng.integers(len(voice)) + np.arange(COUNT) * between(rng, 0.82, 1.15)
        said = voice.take(places.astype(int), mode="wrap").astype(np.float32)
        sound += at_level(said, rng.normal(0, 4))
    dull = low_pass(_HZ, between(rng, 900, 4000), 1) * high_pass(_HZ, between(rng, 100, 300), 1)
    return fft.irfft(fft.rfft(sound) * dull)


def _band(centre_hz: float, octaves: float) -> Array:
    return np.exp(-0.5 * (np.log2(np.maximum(_HZ, 1) / float(centre_hz)) / float(octaves)) ** 2)


def _noise(rng: Random, gains: Array, spread_db: float) -> Array:
    white = rng.standard_normal(2 * len(_HZ), np.float32).view(np.complex64)
    return at_level(fft.irfft(white * gains * uneven(_HZ, rng, spread_db, 3)), 0)


def _wander(rng: Random, rate_hz: float, spread: float) -> Array:
    """A curve through so many random values a second."""
    knots = rng.normal(0, spread, int(_TIMES_S[-1] * rate_hz) + 3)
    return np.interp(_TIMES_S * rate_hz + rng.random(), np.arange(len(knots)), knots)


def _harmonics(rng: Random, hz: Array, count: int) -> Array:
    phase = (np.cumsum(hz) / RATE_HZ % 1 * 2 * np.pi).astype(np.float32)
    heard = [n for n in range(1, count + 1) if n == 1 or n * hz.max() < RATE_HZ / 2]
    return np.sum([rng.lognormal(0, 0.8) / n * np.sin(n * phase) for n in heard], axis=0)


def _knocks(rng: Random, rate_hz: float, decay_s: float) -> Array:
    """An envelope of knocks at random times."""
    envelope = np.zeros(COUNT, np.float32)
    decay = np.exp(-_TIMES_S[: round(5 * decay_s * RATE_HZ)] / decay_s)
    for start in rng.integers(COUNT - len(decay), size=1 + rng.poisson(8 * rate_hz)):
        envelope[start : start + len(decay)] += rng.lognormal(0, 0.7) * decay
    return envelope
