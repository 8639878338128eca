"""Mix sources into labelled soundscapes, and play them through synthetic rooms and devices.

Layers are added up as spectra, where a filter, a room and a change of speed cost little.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import fft

from starters.ambience import Random, between, high_pass, low_pass, uneven
from starters.material import RATE_HZ
from starters.soundscapes import EVERYDAY, HOLDS, SCENES, SOUNDS, SOUNDSCAPES, Layer
from starters.sources import Source
from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.parts import Array
from tagstudio.synthetic.rooms import at_level, room_response

_FILTERS_EACH = 160
_SPEEDS = np.array([54, 56, 60, 63, 64, 64, 64, 64, 66, 70, 72, 75]) / 64
_STEADY = {"rain", "sea_waves", "crickets", "wind", "engine", "train", "washing_machine"}
_BRIEF = set(EVERYDAY) - _STEADY
"""Kinds that are not looped to fill a mixture"""
_AUDIBLE_DB = -8
"""Against all other layers. Of a fainter one, it is left open whether its sound is present."""


@dataclass(frozen=True)
class Mixture:
    clean: Array
    heard: Array
    """The same through a room and devices. The networks take no account of its level."""
    scenes: Array
    """bool (SCENES,): the right answers"""
    sounds: Array
    """int8 (SOUNDS,): present, absent or unknown"""


def unmixed(kind: str, samples: Array) -> Mixture:
    """A published recording as it is, digital silence and all."""
    place = kind.removeprefix("place: ")
    scenes = np.isin(SCENES, SCENES if place == kind else place)
    return Mixture(
        at_level(samples, -26), samples, scenes, _sounds([kind], [Layer(())], np.ones(1))
    )


class Mixer:
    def __init__(self, sources: Iterable[Source], count: int, rng: Random) -> None:
        """Mixtures have `count` samples, a multiple of 128. A source may be given many times."""
        self._count, self._rng = count, rng
        self._sources = defaultdict(list)
        for source in sources:
            self._sources[source.kind].append(source.samples)
        hz = fft.rfftfreq(count, 1 / RATE_HZ).astype(np.float32)
        self._weighting = high_pass(hz, 200, 2)
        self._filters = {
            name: [make(hz, rng) for _ in range(_FILTERS_EACH)] for name, make in _FILTERS.items()
        }
        weights = np.array([each.weight for each in SOUNDSCAPES])
        self._shares = weights / weights.sum()

    def mixture(self) -> Mixture:
        rng = self._rng
        scape = SOUNDSCAPES[rng.choice(len(SOUNDSCAPES), p=self._shares)]
        layers = [layer for layer in scape.layers if rng.random() < layer.chance]
        kinds = [layer.kinds[rng.integers(len(layer.kinds))] for layer in layers]
        powers = np.array([10 ** (rng.uniform(*layer.level_db) / 10) for layer in layers])
        spectrum = np.zeros(len(self._weighting), np.complex64)
        for kind, layer, power in zip(kinds, layers, powers, strict=True):
            spectrum += self._spectrum(kind, layer.heard) * float(np.sqrt(power))
        sounds = _sounds(kinds, layers, powers)
        if empty := scape.scenes == ("quiet",):
            sounds[SOUNDS.index("quiet")] = PRESENT
        heard = self._recorded(spectrum) if rng.random() < 0.75 else fft.irfft(spectrum)
        clean = at_level(fft.irfft(spectrum), -60 if empty else -26)
        return Mixture(clean, at_level(heard, -26), np.isin(SCENES, scape.scenes), sounds)

    def _spectrum(self, kind: str, heard: str = "near") -> Array:
        """Of a random passage, a little faster or slower, with a weighted power of one."""
        rng, choices = self._rng, self._sources[kind]
        count = round(self._count * rng.choice(_SPEEDS))
        passage = _passage(choices[rng.integers(len(choices))], count, rng, loop=kind not in _BRIEF)
        spectrum = np.zeros(len(self._weighting), np.complex64)
        played = fft.rfft(passage)[: len(spectrum)]
        spectrum[: len(played)] = played
        return self._unit(self._through(spectrum, heard))

    def _recorded(self, spectrum: Array) -> Array:
        """Samples, as a recorder gets them on the spot or a laptop does from a loudspeaker."""
        rng = self._rng
        if rng.random() < 0.45:
            spectrum = self._unit(spectrum) + self._noise("rumble", -28, -8)
        if played := rng.random() < 0.5:
            spectrum = self._through(spectrum, "loudspeaker")
        if played or rng.random() < 0.2:
            spectrum = self._through(spectrum, "room")
        if rng.random() < 0.75:
            spectrum = self._unit(spectrum) + self._noise("room", -40, -10)
        samples = at_level(fft.irfft(self._through(spectrum, "microphone")), 0)
        return np.tanh(samples / rng.uniform(1.5, 6)) if rng.random() < 0.1 else samples

    def _noise(self, kind: str, low_db: float, high_db: float) -> Array:
        return self._spectrum(kind) * 10 ** (self._rng.uniform(low_db, high_db) / 20)

    def _through(self, spectrum: Array, name: str) -> Array:
        return spectrum * self._filters[name][self._rng.integers(_FILTERS_EACH)]

    def _unit(self, spectrum: Array) -> Array:
        return spectrum / np.float32(np.linalg.norm(spectrum * self._weighting) + 1e-20)


def _passage(samples: Array, count: int, rng: Random, *, loop: bool) -> Array:
    """So many float32 samples, around a moment that is likelier the louder it is."""
    spare = len(samples) - count
    if spare <= 0:
        filled = np.resize(samples, count) if loop else np.pad(samples, (0, -spare))
        return np.roll(filled, rng.integers(count if loop else 1 - spare)).astype(np.float32)
    energy = np.square(samples[::50], dtype=np.float32).cumsum()
    moment = 50 * np.searchsorted(energy, rng.random() * energy[-1])
    start = int(np.clip(moment - rng.uniform(0.1, 0.9) * count, 0, spare))
    return samples[start : start + count].astype(np.float32)


def _sounds(kinds: list[str], layers: list[Layer], powers: Array) -> Array:
    present, possible = set(), set()
    for kind, layer, power in zip(kinds, layers, powers, strict=True):
        surely, perhaps = HOLDS.get(kind, (None, ()))
        possible |= {surely, *perhaps}
        loud = power > (powers.sum() - power) * 10 ** (_AUDIBLE_DB / 10)
        if loud and layer.heard not in ("far", "wall"):
            present.add(surely)
    return np.array(
        [PRESENT if s in present else UNKNOWN if s in possible else ABSENT for s in SOUNDS], np.int8
    )


def _echoes(hz: Array, rng: Random, ring_s: tuple[float, float], db: tuple[float, float]) -> Array:
    response = room_response(RATE_HZ, rng, ring_s, db).astype(np.float32)
    return fft.rfft(response, 2 * len(hz) - 2)


def _far(hz: Array, rng: Random) -> Array:
    dull = low_pass(hz, between(rng, 300, 2500), rng.uniform(0.6, 1.3))
    return dull * _echoes(hz, rng, (0.3, 1.5), (-12, 0))


def _wall(hz: Array, rng: Random) -> Array:
    return low_pass(hz, between(rng, 60, 400), rng.uniform(0.7, 1.4)) * uneven(hz, rng, 3, 3)


def _loudspeaker(hz: Array, rng: Random) -> Array:
    return high_pass(hz, between(rng, 120, 900), rng.uniform(1.5, 4)) * uneven(hz, rng, 3, 3)


def _microphone(hz: Array, rng: Random) -> Array:
    gains = uneven(hz, rng, 3) * (np.maximum(hz, 50) / 1000) ** rng.normal(-0.06, 0.18)
    if rng.random() < 0.4:
        gains *= high_pass(hz, between(rng, 50, 300), rng.uniform(1, 4))
    if rng.random() < 0.25:
        gains *= low_pass(hz, between(rng, 3400, 7500), between(rng, 2, 16))
    return gains


_FILTERS = {
    "near": lambda hz, rng: uneven(hz, rng, 2),
    "far": _far,
    "wall": _wall,
    "room": lambda hz, rng: _echoes(hz, rng, (0.15, 1.0), (-12, 6)),
    "hall": lambda hz, rng: _echoes(hz, rng, (0.6, 2.8), (0, 15)),
    "loudspeaker": _loudspeaker,
    "microphone": _microphone,
}
