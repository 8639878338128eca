"""The recordings that starter-scenes and starter-sounds are mixed from, each of one kind.

A kind is a class of ESC-50, `place: ` and a label of `places`, or one of those named here.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from starters import ambience
from starters.material import RATE_HZ, package, read, seconds_of
from tagstudio.formats.datasets import read_dataset
from tagstudio.networks.yamnet import YAMNET
from tagstudio.parts import Array
from tagstudio.synthetic.rooms import at_level

_PROMPTS = tuple(f"asterisk-core-sounds-{language}-g722" for language in ("en", "fr", "it", "ru"))
_ACTORS = ("fillets-ng-data-cs", "fillets-ng-data-nl")
_WORDS, _TOWN = "ktuberling-data", "lincity-ng-data"
_TOWN_KINDS = {
    "Trafic": "place: street",
    "MarketFull|MarketMed": "place: cafe",
    "ParklandPlane|Green[13]": "birds",
    "ResidentialHigh[23]|ResidentialMed[23]|School[13]|MarketLow": "passers-by",
    "SportsCroud": "cheering",
}
_SYNTHETIC = {
    "room": (ambience.room, 400),
    "rumble": (ambience.rumble, 60),
    "cabin": (ambience.cabin, 300),
    "road": (ambience.traffic, 200),
}
_INDOORS = {
    *("breathing", "brushing_teeth", "can_opening", "clock_alarm", "clock_tick", "coughing"),
    *("door_wood_creaks", "door_wood_knock", "drinking_sipping", "keyboard_typing", "mouse_click"),
    *("sneezing", "snoring", "water_drops"),
}
_FOLDS = 5
_PAUSE = 3200

HELD_OUT = 1
"""The fold that the starters are scored on, before they learn from it too"""


@dataclass(frozen=True, eq=False)
class Source:
    kind: str
    fold: int
    """0 for what is never held out"""
    samples: Array
    """float16 at `RATE_HZ`, with no silence at either end"""
    path: Path | None = None
    """Its file in a published dataset"""


def gather(data: Path, work: Path) -> list[Source]:
    rng = np.random.default_rng(0)
    voices = list(_voices(work, rng))
    sources = [*_published(data), *_birds(data), *_town(work), *voices]
    for kind, (make, count) in _SYNTHETIC.items():
        sources += [_source(kind, 0, make(rng)) for _ in range(count)]
    talkers = [voice.samples for voice in voices if voice.fold != HELD_OUT]
    sources += [_source("babble", 0, ambience.babble(talkers, rng)) for _ in range(250)]
    return [*sources, *_real_rooms(sources)]


def _source(kind: str, fold: int, samples: Array, path: Path | None = None) -> Source:
    heard = np.flatnonzero(np.abs(samples) >= 3e-4 * np.abs(samples).max())
    trimmed = at_level(samples[heard[0] : heard[-1] + 1], -10)
    return Source(kind, fold, trimmed.astype(np.float16), path)


def _published(data: Path) -> Iterator[Source]:
    for name, prefix in (("esc50", ""), ("places", "place: ")):
        for each in read_dataset(data / name / "labels.csv").examples:
            (label,) = each.labels.present
            yield _source(prefix + label, int(each.fold), read(each.path), each.path)
    for name in ("music-4q", "magnatune"):
        for song in read_dataset(data / name / "labels.csv").examples:
            yield _source("music", int(song.fold), read(song.path, 7), song.path)


def _birds(data: Path) -> Iterator[Source]:
    """Field recordings in which YAMNet hears birds, and not insects."""
    columns = [YAMNET.labels(YAMNET.path).index(label) for label in ("Bird", "Insect")]
    clips = [example.path for example in read_dataset(data / "nips4b/labels.csv").examples]
    for path in [*clips, *sorted((data / "soundscapes").glob("S4A*"))]:
        if seconds_of(path) > 3:
            bird, insect = YAMNET.outputs(samples := read(path)).mean(axis=0)[columns]
            if bird > max(0.15, 2 * insect):
                yield _source("birds", 0, samples, path)


def _real_rooms(sources: list[Source]) -> Iterator[Source]:
    """The pauses of indoor recordings, joined at random: real rooms through real microphones."""
    rng, fade = np.random.default_rng(0), np.sqrt(np.hanning(_PAUSE))
    for source in (each for each in sources if each.kind in _INDOORS):
        if len(source.samples) < 3 * RATE_HZ:
            continue
        pieces = sliding_window_view(source.samples.astype(np.float32), _PAUSE)[::160]
        powers = pieces.var(axis=1)
        pauses = pieces[(powers < 2 * np.quantile(powers, 0.1)) & (powers > 1e-7)]
        if len(pauses) > 100 and powers.max() > 20 * np.quantile(powers, 0.1):
            sound = np.zeros(ambience.COUNT)
            for start in range(0, len(sound) - _PAUSE, _PAUSE // 2):
                sound[start : start + _PAUSE] += fade * pauses[rng.integers(len(pauses))]
            yield _source("room", source.fold, sound)


def _town(work: Path) -> Iterator[Source]:
    for path in package(work, _TOWN):
        for pattern, kind in _TOWN_KINDS.items():
            if re.match(pattern, path.name):
                yield _source(kind, 0, read(path))


def _voices(work: Path, rng: np.random.Generator) -> Iterator[Source]:
    """Ten seconds of talk at a time. All that one speaker says is in one fold."""
    speakers = defaultdict(list)
    for name in _PROMPTS:
        files = package(work, name)
        speakers[name] = [
            p for p in files if p.stat().st_size > 16_000 and "silence" not in p.parts
        ]
    for name in _ACTORS:  # `let-m-oko.ogg` is said by the character m
        for path in package(work, name):
            if (parts := path.stem.split("-"))[1:2] in (["m"], ["v"]) and path.stat().st_size:
                speakers[f"{name} {parts[1]}"].append(path)
    for path in package(work, _WORDS):
        speakers[f"{_WORDS} {path.parent.name[:2]}"].append(path)
    for number, (name, files) in enumerate(speakers.items()):
        for _ in range(5 if name.startswith(_WORDS) else 30):
            said = [np.zeros(0, np.float32)]
            while sum(map(len, said)) < 10 * RATE_HZ:
                if seconds_of(path := files[rng.integers(len(files))]):
                    pause = np.zeros(round(rng.exponential(0.2) * RATE_HZ), np.float32)
                    said += [read(path, 10), pause]
            yield _source("speech", number % _FOLDS + 1, np.concatenate(said))
