"""The clips that starter-music learns from, each with what is known of it and what was heard."""

import csv
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from zlib import crc32

import numpy as np
import soxr

from starters.material import RATE_HZ, clip, pieces, read, seconds_of
from starters.music_teachers import LABELS, Teachers, label_logits
from starters.scores import performances, play
from tagstudio.audio.tags import read_genres, read_tags
from tagstudio.dataset import Labels, vocabulary
from tagstudio.features.texture import texture
from tagstudio.formats.datasets import read_dataset
from tagstudio.parts import Array
from tagstudio.synthetic import rooms

CLASSICAL = "genre: Classical"
WINDOW_S = 5.0
TEXTURE = texture(RATE_HZ)
ORCHESTRAL = "wesnoth-1.16-music"
"""Its files state the genre Romantic Classical."""
NOT_CLASSICAL = (
    "amoebax-data",
    "fretsonfire-songs-muldjord",
    "fretsonfire-songs-sectoid",
    "frozen-bubble-data",
    "lincity-ng-data",
    "neverball-common",
    "singularity-music",
    "xmoto-data",
)
"""Model-labelled as having no classical music"""
UNLABELLED = ("colobot-common-sounds", "drascula-music", "hedgewars-data", "hyperrogue-music")

_CLIP_S = 20
_NEAR_CLASSICAL = {"genre: Stage & Screen", "genre: Easy Listening"}
_EMOTIFY = {"genre: Pop": "genre: Pop/Rock", "genre: Rock": "genre: Pop/Rock"}
_RARE = {
    "instrument: Harpsichord": (20, 3),
    "instrument: Flute": (25, 3),
    "instrument: Piano": (70, 2),
    "voice: Choir": (15, 4),
    "voice: Opera": (15, 5),
    "voice: Female": (140, 2),
}
"""How many clips are varied for each, and how often"""

Random = np.random.Generator


@dataclass(frozen=True)
class Clip:
    name: str
    source: str
    """music-4q, magnatune, games or synthetic"""
    group: str
    fold: int
    labels: Labels
    make: Callable[[Random], Array]
    altered: bool = False
    path: Path | None = None
    """Only if it is a published file as it stands"""
    instrument: str = ""
    """Of a synthetic performance"""


@dataclass(frozen=True, eq=False)
class Heard:
    samples: Array
    """float16"""
    teachers: Array
    """(patches, scores)"""
    texture: Array
    """(windows, features)"""


def clips(data: Path, work: Path) -> list[Clip]:
    songs = list(_songs(data))
    genres = frozenset(n for n in vocabulary(c.labels for c in songs) if n.startswith("genre: "))
    classical = Labels(frozenset({CLASSICAL}), genres - _NEAR_CLASSICAL - {CLASSICAL})
    songs += _magnatune(data, genres, classical)
    real = [*songs, *_games(work, classical)]
    return [*real, *_synthetic(work, classical), *_variations(songs), *_rarities(real, work)]


def hear(one: Clip, work: Path) -> Heard:
    """Computed once, and kept below `work`."""
    path = work / "music" / f"{one.name}.npz"
    if not path.exists():
        samples = one.make(np.random.default_rng(crc32(one.name.encode())))
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(
            path,
            samples=samples.astype(np.float16),
            teachers=_teachers(work).scores(samples),
            texture=np.concatenate([TEXTURE.frames(window) for window in windows(samples)]),
        )
    with np.load(path) as arrays:
        return Heard(**arrays)


def windows(samples: Array) -> list[Array]:
    size = round(WINDOW_S * RATE_HZ)
    starts = np.linspace(0, len(samples) - size, round(len(samples) / size)).astype(int)
    return [samples[start : start + size].astype(np.float32) for start in starts]


_teachers = cache(Teachers)


def _as_it_is(path: Path, _rng: Random) -> Array:
    return read(path)


def _songs(data: Path) -> Iterator[Clip]:
    with (data / "music-4q/all-tags.csv").open(encoding="utf-8") as file:
        classical = {row["Song"] for row in csv.DictReader(file) if "Classical" in row["GenresStr"]}
    songs = read_dataset(data / "music-4q/labels.csv").examples
    names = frozenset({CLASSICAL, *vocabulary(song.labels for song in songs)})
    for song in songs:
        present = song.labels.present | ({CLASSICAL} if song.path.stem in classical else set())
        labels, make = Labels(present, names - present), partial(_as_it_is, song.path)
        fold = int(song.fold)
        yield Clip(song.path.stem, "music-4q", song.group, fold, labels, make, path=song.path)


def _magnatune(data: Path, genres: frozenset[str], classical: Labels) -> Iterator[Clip]:
    """Its one genre for each song says nothing of the others, except of Classical."""
    for song in read_dataset(data / "magnatune/labels.csv").examples:
        present = genres & {_EMOTIFY.get(name, name) for name in song.labels.present}
        labels = classical if CLASSICAL in present else Labels(present, frozenset({CLASSICAL}))
        make, fold = partial(_as_it_is, song.path), int(song.fold)
        yield Clip(song.path.stem, "magnatune", song.group, fold, labels, make, path=song.path)


def _games(work: Path, classical: Labels) -> Iterator[Clip]:
    def make(path: Path, at: float, rng: Random) -> Array:
        return _half_encoded(read(path, _CLIP_S, at), rng)

    for number, name in enumerate((ORCHESTRAL, *NOT_CLASSICAL, *UNLABELLED)):
        for piece, path in enumerate(pieces(work, name)):
            labels, group = Labels(), name
            if name in NOT_CLASSICAL:
                labels = Labels(absent=frozenset({CLASSICAL}))
            elif name == ORCHESTRAL and "Romantic Classical" in read_genres(path):
                labels, group = classical, read_tags(path)["artist"]
            count = min(int(seconds_of(path) / 35), 5 if name == ORCHESTRAL else 2)
            for part in range(count):
                excerpt = partial(make, path, (part + 0.5) / count)
                yield Clip(
                    f"{name}-{piece}-{part}", "games", group, number % 5 + 1, labels, excerpt
                )


def _synthetic(work: Path, classical: Labels) -> Iterator[Clip]:
    def make(score: Path, instrument: str, rng: Random) -> Array:
        return _half_encoded(play(work, score, instrument, _CLIP_S / 2, rng), rng)

    for number, (composer, score, instrument) in enumerate(performances()):
        played, fold = partial(make, score, instrument), crc32(composer.encode()) % 5 + 1
        name = f"synthetic-{number}"
        yield Clip(name, "synthetic", composer, fold, classical, played, instrument=instrument)


def _half_encoded(samples: Array, rng: Random) -> Array:
    """Half of the clips are encoded like the published songs, or the codec would give them away."""
    if rng.random() < 0.5:
        return samples
    with tempfile.TemporaryDirectory() as folder:
        return read(clip(Path(folder, "a.opus"), lambda: samples))


def _varied(samples: Array, rng: Random) -> Array:
    """Played faster or slower, and through other equipment."""
    samples = soxr.resample(samples, RATE_HZ * 2 ** (rng.uniform(-3, 3) / 12), RATE_HZ, "MQ")
    samples = samples[rng.integers(RATE_HZ) :][: 15 * RATE_HZ]
    if rng.random() < 0.3:
        samples = rooms.reverberated(samples, RATE_HZ, rng)
    return rooms.coloured(samples, RATE_HZ, rng, spread_db=2)


def _variations(songs: Sequence[Clip]) -> Iterator[Clip]:
    def make(song: Clip, rng: Random) -> Array:
        return _varied(song.make(rng), rng)

    for take in range(4):
        for song in songs:
            if take < (4 if CLASSICAL in song.labels.present else 1 + (song.source == "magnatune")):
                name, again = f"{song.name}-varied-{take}", partial(make, song)
                yield replace(song, name=name, make=again, altered=True, path=None)


def _rarities(real: Sequence[Clip], work: Path) -> Iterator[Clip]:
    """More variations where the teachers hear a rare label, most of them over other music."""
    scores = [hear(each, work).teachers for each in real]
    ends = np.cumsum([len(each) for each in scores])
    logits = np.array([x.mean(0) for x in np.split(label_logits(np.vstack(scores)), ends[:-1])])
    wordless = logits[:, list(LABELS).index("voice: Singing")] < -2

    def make(one: Clip, rng: Random) -> Array:
        samples = _varied(hear(one, work).samples.astype(np.float32), rng)
        if rng.random() < 0.35:
            return samples
        others = [c for c, free in zip(real, wordless, strict=True) if free and c.fold == one.fold]
        other = hear(others[rng.integers(len(others))], work).samples.astype(np.float32)
        return rooms.mixed(samples, np.resize(other, len(samples)), rng.uniform(2, 12))

    for label, (count, takes) in _RARE.items():
        column = list(LABELS).index(label)
        for row, take in product(np.argsort(-logits[:, column])[:count], range(takes)):
            one = real[row]
            name, again = f"{one.name}-rare-{column}-{take}", partial(make, one)
            yield replace(one, name=name, labels=Labels(), make=again, altered=True, path=None)
