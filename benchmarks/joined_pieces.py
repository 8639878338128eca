"""Synthetic pieces, joined from real excerpts with crossfades, whose sections are known."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import soxr

from benchmarks.harness import data_folder
from tagstudio.audio.decode import open_audio, read_mono

RATE_HZ = 16_000
KINDS = ("any songs", "one genre", "one artist")


@dataclass(frozen=True)
class Piece:
    samples: np.ndarray
    edges_s: np.ndarray
    letters: str


def pieces(kind: str, count: int, *, held_out: bool) -> Iterator[Piece]:
    """Of three to five excerpts each. A third of the artists are held out."""
    pools = [pool for pool in _pools(kind, held_out) if len(pool) >= 3]
    rng = np.random.default_rng([KINDS.index(kind), held_out])
    for _ in range(count):
        pool = pools[rng.integers(len(pools))]
        chosen = rng.permutation(len(pool))[: rng.integers(3, 6)]
        yield join([excerpt(pool[index]) for index in chosen], rng)


def looped_excerpts(count: int, *, held_out: bool) -> Iterator[np.ndarray]:
    """Pieces of 90 s with one section: the first 4 to 19 s of an excerpt, again and again."""
    rng, paths = np.random.default_rng(0), [*chain(*_pools(KINDS[0], held_out))]
    for index in rng.permutation(len(paths))[:count]:
        yield _stretch(excerpt(paths[index])[: round(rng.uniform(4, 19) * RATE_HZ)], 90, rng)


def join(excerpts: list[np.ndarray], rng: np.random.Generator) -> Piece:
    """Five to ten sections of 8 to 36 s, with crossfades of 0.5 to 3 s between them."""
    order = [0]
    for _ in range(rng.integers(4, 10)):
        order.append(rng.choice([n for n in range(len(excerpts)) if n != order[-1]]))
    lengths_s = np.where(rng.random(len(order)) < 0.2, 36, 19) - rng.uniform(0, 11, len(order))
    samples, edges_s = _stretch(excerpts[0], lengths_s[0], rng), [0.0]
    for number, seconds in zip(order[1:], lengths_s[1:], strict=True):
        fade_s = rng.uniform(0.5, 3)
        edges_s.append(len(samples) / RATE_HZ - fade_s / 2)
        samples = _crossfade(samples, _stretch(excerpts[number], seconds + fade_s, rng), fade_s)
    edges_s.append(len(samples) / RATE_HZ)
    return Piece(samples, np.array(edges_s), "".join("ABCDE"[number] for number in order))


@lru_cache(maxsize=300)
def excerpt(path: Path) -> np.ndarray:
    with open_audio(path) as reader:
        return read_mono(reader, 0, reader.info.frames, RATE_HZ)


def _stretch(samples: np.ndarray, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """A random part at a set level, with its own speed and tone, so that no repeat is a copy.

    An excerpt that is too short goes round again.
    """
    samples = soxr.resample(samples, 1, rng.uniform(0.99, 1.01), "LQ")
    count = round(seconds * RATE_HZ)
    while len(samples) < count:
        samples = _crossfade(samples, samples, 0.5)
    part = samples[rng.integers(len(samples) - count + 1) :][:count]
    part = part + np.float32(rng.uniform(-0.15, 0.15)) * np.roll(part, 1)
    return part * (0.08 / max(float(part.std()), 1e-6))


def _crossfade(first: np.ndarray, second: np.ndarray, seconds: float) -> np.ndarray:
    count = round(seconds * RATE_HZ)
    angles = np.linspace(0, np.pi / 2, count, dtype=np.float32)
    both = first[-count:] * np.cos(angles) + second[:count] * np.sin(angles)
    return np.concatenate([first[:-count], both, second[count:]])


def _pools(kind: str, held_out: bool) -> list[list[Path]]:
    pools = defaultdict(list)
    for name in ("music-4q", "magnatune"):
        with (data_folder() / name / "labels.csv").open(encoding="utf-8") as table:
            for row in csv.DictReader(table):
                if (zlib.crc32(row["group"].encode()) % 3 == 0) == held_out:
                    genres = [tag for tag in row["labels"].split(";") if tag.startswith("genre")]
                    keys = {"any songs": [""], "one genre": genres, "one artist": [row["group"]]}
                    for key in keys[kind]:
                        pools[name, key].append(data_folder() / name / row["file"])
    return list(pools.values())
