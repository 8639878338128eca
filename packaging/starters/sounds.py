"""starter-sounds: ESC-50, speech, music and quiet, each also in synthetic rooms at any level."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from starters.material import RATE_HZ, clip, package, pieces, read, seconds_of
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.formats.datasets import read_dataset
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.pipeline.train import Plan
from tagstudio.synthetic import rooms

PLAN = Plan("auto", {"loudness": True, "components": 36, "landmarks": 2200})
VOICES = (
    "asterisk-core-sounds-en-g722",
    "asterisk-core-sounds-fr-g722",
    "asterisk-core-sounds-it-g722",
)
ACTORS = ("fillets-ng-data-cs", "fillets-ng-data-nl")
WORDS = "ktuberling-data"
MUSIC = ("wesnoth-1.16-music", "singularity-music", "supertux-data", "neverball-common")

_CLIP_S = 5
_COUNT = _CLIP_S * RATE_HZ
_AUDIBLE_DB, _QUIET_DB = (-56, -15), (-85, -61)

Random = np.random.Generator


@dataclass(frozen=True)
class _Sound:
    label: str
    group: str
    fold: int
    make: Callable[[Random], Array]


def dataset(data: Path, work: Path) -> Dataset:
    """Every version of a sound has the same group, and so the same fold."""
    published = read_dataset(data / "esc50/labels.csv").examples
    sounds = [*_everyday(published), *_speech(work), *_music(data, work), *_quiet(published)]

    def example(numbered: tuple[int, _Sound]) -> Example:
        number, sound = numbered
        make = partial(sound.make, np.random.default_rng(number))
        path = clip(work / "sounds" / f"{number}.flac", make)
        labels = Labels(frozenset({sound.label}), complete=True)
        return Example(path, path.name, labels, sound.group, str(sound.fold))

    return Dataset(
        "ESC-50, speech, music and quiet", (*published, *thread_map(example, enumerate(sounds)))
    )


def _in_a_room(samples: Array, rng: Random) -> Array:
    samples = np.pad(samples[:_COUNT], (0, max(_COUNT - len(samples), 0)))
    if rng.random() < 0.75:
        samples = rooms.reverberated(samples, RATE_HZ, rng)
    samples = rooms.coloured(samples, RATE_HZ, rng)
    samples = rooms.mixed(samples, rooms.room_tone(_COUNT, RATE_HZ, rng), rng.uniform(5, 45))
    return rooms.at_level(samples, rng.uniform(*_AUDIBLE_DB))


def _everyday(published: tuple[Example, ...]) -> Iterator[_Sound]:
    def make(path: Path, rng: Random) -> Array:
        # Before a microphone, a sound falls anywhere in the window.
        return _in_a_room(np.roll(read(path), rng.integers(_COUNT)), rng)

    for example in published * 2:
        (label,) = example.labels.present
        yield _Sound(label, example.group, int(example.fold), partial(make, example.path))


def _speech(work: Path) -> Iterator[_Sound]:
    speakers = defaultdict(list)
    for name in VOICES:
        files = package(work, name)
        speakers[name] = [
            p for p in files if p.stat().st_size > 16_000 and "silence" not in p.parts
        ]
    for name in ACTORS:  # `let-m-oko.ogg` is said by the character m
        for path in package(work, name):
            if (parts := path.stem.split("-"))[1:2] in (["m"], ["v"]) and seconds_of(path):
                speakers[f"{name} {parts[1]}"].append(path)
    for path in package(work, WORDS):
        speakers[f"{WORDS} {path.parent.name[:2]}"].append(path)

    def make(files: list[Path], rng: Random) -> Array:
        said = [np.zeros(0, np.float32)]
        while sum(map(len, said)) < 2 * _COUNT:
            pause = np.zeros(round(rng.exponential(0.25) * RATE_HZ), np.float32)
            said += [read(files[rng.integers(len(files))]), pause]
        samples = np.concatenate(said)[rng.integers(_COUNT) :][:_COUNT]
        return _in_a_room(samples, rng) if rng.random() < 0.8 else samples

    for number, (name, files) in enumerate(speakers.items()):
        for _ in range(8 if name.startswith(WORDS) else 40):
            yield _Sound("speech", name, number % 5 + 1, partial(make, files))


def _music(data: Path, work: Path) -> Iterator[_Sound]:
    def make(path: Path, rng: Random) -> Array:
        samples = read(path, _CLIP_S, rng.uniform(0.1, 0.9))
        return _in_a_room(samples, rng) if rng.random() < 0.6 else samples

    for song in read_dataset(data / "music-4q/labels.csv").examples[::3]:
        yield _Sound("music", song.group, int(song.fold) % 5 + 1, partial(make, song.path))
    for number, name in enumerate(MUSIC):
        for path in pieces(work, name):
            yield _Sound("music", name, number + 1, partial(make, path))


def _quiet(published: tuple[Example, ...]) -> Iterator[_Sound]:
    """Also real sounds too faint to hear, so that quiet is a level and not a kind of noise."""

    def tone(rng: Random) -> Array:
        level_db = rng.uniform(*_QUIET_DB) if rng.random() < 0.8 else rng.choice([-100, -400])
        return rooms.at_level(rooms.room_tone(_COUNT, RATE_HZ, rng), level_db)

    def faint(path: Path, rng: Random) -> Array:
        heard = rooms.mixed(_in_a_room(read(path), rng), rooms.room_tone(_COUNT, RATE_HZ, rng), 0)
        return rooms.at_level(heard, rng.uniform(*_QUIET_DB) - 3)

    for number in range(150):
        yield _Sound("quiet", f"room tone {number}", number % 5 + 1, tone)
    for example in published[::20]:
        yield _Sound("quiet", example.group, int(example.fold), partial(faint, example.path))
