"""Run searches by example over recordings, on all cores, also for one long recording."""

import heapq
import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.detector import Call
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError, SettingError, WrongKindError
from tagstudio.models.model import Model
from tagstudio.parallel import CORES, single_threaded_blas
from tagstudio.parts import Array, Part
from tagstudio.pipeline.inputs import Span
from tagstudio.pipeline.scanner import Scanner, open_scanner
from tagstudio.progress import SILENT, Progress
from tagstudio.running.runner import run_on_files
from tagstudio.search.candidates import Candidates
from tagstudio.search.search import Search
from tagstudio.segments import Segment

_LEAST_STRETCH_BYTES, _MOST_STRETCH_BYTES = 4 << 20, 128 << 20
_STRETCHES_FOR_A_CLUSTER = 512
_NEAR_MISSES = 3


class Match(NamedTuple):
    start_s: float
    end_s: float
    low_hz: float
    high_hz: float
    label: str
    score: float

    def segment(self, channel: int | None = None) -> Segment:
        return Segment(self.start_s, self.end_s, self.low_hz, self.high_hz, self.label, channel)


@dataclass(frozen=True)
class Stretch:
    """A part of a recording, between two fractions of its length."""

    path: Path
    source: int
    """The caller's number for the recording"""
    start: float = 0.0
    stop: float = 1.0

    def span_s(self, reader: Reader) -> tuple[float, float]:
        seconds = reader.info.seconds
        return self.start * seconds, math.inf if self.stop >= 1 else self.stop * seconds


@dataclass(frozen=True)
class Selection:
    """Which candidates are kept. By default, those that reach their search's threshold."""

    top: int | None = None
    """Instead, this many of the best of each label"""
    near_misses: tuple[float, float] | None = None
    """A score and a length in seconds: also the best few from that score in each such window"""

    def __post_init__(self) -> None:
        if self.top is not None and not (hasattr(self.top, "__index__") and self.top >= 1):
            raise SettingError("--top must be a whole number from 1.")

    def of(self, search: Search, blocks: Iterator[Candidates]) -> list[Match]:
        kept: list[Match] = []
        for block in blocks:
            if self.top:
                kept = self.best(kept + _matches(search, block.best(self.top)))
            else:
                kept += _matches(search, block[self._mask(search, block)])
        return kept

    def best(self, matches: list[Match]) -> list[Match]:
        """The `top` of one label's. Of equal scores the earlier stays."""
        return heapq.nlargest(self.top or len(matches), matches, key=lambda match: match.score)

    def _mask(self, search: Search, block: Candidates) -> Array:
        mask = block.scores >= search.threshold
        if self.near_misses:
            least, window_s = self.near_misses
            rows = np.flatnonzero(~mask & (block.scores >= least))
            windows = block.start_s[rows] // window_s
            order = np.lexsort((-block.scores[rows], windows))
            ranks = np.arange(len(rows)) - np.searchsorted(windows[order], windows[order])
            mask[rows[order][ranks < _NEAR_MISSES]] = True
        return np.asarray(mask)


@dataclass(frozen=True)
class RecordingMatches:
    """What searches found in one recording."""

    matches: list[Match]
    """In order of time"""
    problems: list[FileError]
    """For each search that this audio cannot hold"""


def stretches(wholes: Sequence[Stretch], *, on_cluster: bool = False) -> list[Stretch]:
    """The same audio, with large files cut so that every core has its share."""
    sizes = [_size_bytes(each.path) * (each.stop - each.start) for each in wholes]
    share = sum(sizes) / (_STRETCHES_FOR_A_CLUSTER if on_cluster else 4 * CORES)
    share = min(max(share, _LEAST_STRETCH_BYTES), _MOST_STRETCH_BYTES)
    return [
        Stretch(each.path, each.source, start, stop)
        for each, size in zip(wholes, sizes, strict=True)
        for start, stop in pairwise(
            np.linspace(each.start, each.stop, int(size / share) + 2).tolist()
        )
    ]


def find_matches(
    searches: Sequence[Search],
    paths: Sequence[Path],
    selection: Selection,
    progress: Progress,
    *,
    channel: int | None = None,
    scheduler: str = "",
) -> Generator[RecordingMatches | FileError, None, None]:
    """One result for each file, in order. A file that fails yields its error."""
    # A cluster's workers have other working folders.
    wholes = [Stretch(path.absolute() if scheduler else path, n) for n, path in enumerate(paths)]
    items = stretches(wholes, on_cluster=bool(scheduler))
    work = partial(_search_stretch, searches, selection, channel)
    with closing(run_on_files(work, items, progress, scheduler=scheduler)) as results:
        for _, own in groupby(items, lambda item: item.source):
            parts = [next(results) for _ in own]
            if failures := [part for part in parts if isinstance(part, FileError)]:
                yield failures[0]
            else:
                done = [part for part in parts if isinstance(part, RecordingMatches)]
                yield RecordingMatches(
                    sorted(m for part in done for m in part.matches), done[0].problems
                )
        next(results, None)  # lets the runner report that it has finished


def model_matches(
    model: Model, paths: Sequence[Path], least: float | None, scheduler: str, progress: Progress
) -> Iterator[list[Match] | FileError]:
    """A saved search's matches in each file, and with `least` its best near misses too."""
    selection = Selection(near_misses=None if least is None else (least, model.window_s))
    for found in find_matches(model.searches, paths, selection, progress, scheduler=scheduler):
        if isinstance(found, FileError):
            yield found
        else:
            yield found.problems[0] if found.problems else found.matches


def window_scores(
    searches: Sequence[Search], path: Path, spans: Sequence[Span], progress: Progress
) -> Array:
    """(spans, searches): the best score among the candidates whose middles lie in each span."""
    scores = np.zeros((len(spans), len(searches)), np.float32)
    with open_scanner(path, len(searches)) as scanner:
        starts_s, ends_s = np.array(spans).T / scanner.reader.info.rate_hz
        firsts = [0, *(np.flatnonzero(starts_s[1:] > ends_s[:-1]) + 1), len(spans)]
        for column, search in enumerate(searches):
            for first, last in pairwise(firsts):
                span_s = starts_s[first], ends_s[last - 1]
                for block in scanner.candidates(search, span_s, None, progress.muted()):
                    middles_s = (block.start_s + block.end_s) / 2
                    # A window overlaps no more than the one before it.
                    latest = np.searchsorted(starts_s, middles_s, "right") - 1
                    for rows in (latest, np.maximum(latest - 1, 0)):
                        inside = middles_s < ends_s[rows]
                        np.maximum.at(scores[:, column], rows[inside], block.scores[inside])
    return scores


@dataclass(frozen=True, eq=False)
class SearchDetector(Part, kind="search-detector"):
    """Searches as a `Detector`. A sensitivity of one half is their own threshold."""

    searches: tuple[Search, ...]

    def find_calls(
        self,
        reader: Reader,
        settings: FindSettings,
        *,
        span_s: tuple[float, float] | None = None,
        channel: int | None = None,
        progress: Progress = SILENT,
    ) -> Iterator[Call]:
        found, count = [], len(self.searches)
        scanner = Scanner(reader, searches=count)
        start_s, end_s = span_s or (0, math.inf)
        with single_threaded_blas():  # its products are small, and more threads only spin
            for index, search in enumerate(self.searches):
                own, reach_s = search.threshold, 3 * search.seconds
                least = np.interp(settings.sensitivity, (0, 0.5, 1), ((1 + own) / 2, own, own / 2))
                share = progress.part(index / count, (index + 1) / count)
                around_s = max(start_s - reach_s, 0), end_s + reach_s
                for block in scanner.candidates(search, around_s, channel, share):
                    kept = (block.scores >= float(least)) & (block.high_hz > settings.low_hz)
                    kept &= block.low_hz < (settings.high_hz or math.inf)
                    kept &= block.end_s - block.start_s >= (settings.least_s or 0)
                    kept &= (block.end_s > start_s) & (block.start_s < end_s)
                    found += _matches(search, block[kept])
        return (Call(match.segment(channel), match.score) for match in sorted(found))


def search_detector(model: Model) -> SearchDetector:
    if not model.searches:
        raise SettingError("Only a saved search can box sounds. This model scores whole windows.")
    return SearchDetector(model.searches)


def _search_stretch(
    searches: Sequence[Search],
    selection: Selection,
    channel: int | None,
    stretch: Stretch,
    progress: Progress,
) -> RecordingMatches:
    found, count = RecordingMatches([], []), len(searches)
    with open_scanner(stretch.path, count) as scanner:
        for index, search in enumerate(searches):
            share = progress.part(index / count, (index + 1) / count)
            blocks = scanner.candidates(search, stretch.span_s(scanner.reader), channel, share)
            try:
                found.matches.extend(selection.of(search, blocks))
            except WrongKindError as error:
                found.problems.append(error)
    return found


def _matches(search: Search, block: Candidates) -> list[Match]:
    rows = np.column_stack([block.start_s, block.end_s, block.low_hz, block.high_hz, block.scores])
    return [Match(a, b, low, high, search.label, score) for a, b, low, high, score in rows.tolist()]


def _size_bytes(path: Path) -> int:
    with suppress(OSError, ValueError):  # whoever opens it says what is wrong
        return path.stat().st_size
    return 0
