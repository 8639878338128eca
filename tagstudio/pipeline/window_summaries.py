"""A long recording as a short description of each window, read a stretch at a time."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.audio.remembering import open_shared
from tagstudio.errors import FileError
from tagstudio.features.base import front_end_at
from tagstudio.features.texture import texture
from tagstudio.learners.witnesses import farthest_points
from tagstudio.parts import Array, Part
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import InputFile, audible, resampled
from tagstudio.progress import SILENT, Progress

_WINDOWS_AT_ONCE = 128
_KEPT = 32
_VALUES_PER_BLOCK = 64


@dataclass(frozen=True, eq=False)
class RecordingSummary(Part, kind="outline"):
    """A typical window of a recording, and those of its windows that differ most."""

    usual: Array
    """(values,): a typical window"""
    starts: Array
    """(windows,): the first frames of those least like each other, the most striking first"""
    points: Array
    """(windows, values)"""


class WindowSummariser:
    """Describes windows with `auto`'s features, projected to a seventh of their size."""

    def __init__(self, rate_hz: int, window_s: float, check: Callable[[], None]) -> None:
        self._texture, self._window_s, self._check = front_end_at(texture, rate_hz), window_s, check
        self._cache, self._key = Cache(), (self._texture.cache_key(), window_s)
        widths = [len(block) for block in self._texture.describe(np.zeros(1, np.float32))]
        self._signs = np.random.default_rng(0).choice([-1, 1], sum(widths))
        self._slots = np.concatenate(
            [n * _VALUES_PER_BLOCK + np.arange(w) % _VALUES_PER_BLOCK for n, w in enumerate(widths)]
        )

    def size(self, input_file: InputFile) -> int:
        """Of a window, in frames."""
        first, last = input_file.extent
        return min(max(round(self._window_s * input_file.content.rate_hz), 1), last - first)

    def summarise(
        self, input_file: InputFile, _progress: Progress = SILENT
    ) -> RecordingSummary | None:
        """`None` if nothing in it can be heard."""
        key = ("outline", *self._key, input_file.content.key, input_file.extent)
        return self._cache.fetch(key, partial(self._summarise, input_file))

    def stretches(self, input_file: InputFile) -> Iterator[tuple[Array, Array]]:
        """The first frames and descriptions of the audible windows, up to any damage."""
        (first, last), size = input_file.extent, self.size(input_file)
        reader: Reader | None = None

        def measure(starts: list[int]) -> tuple[Array, Array]:
            nonlocal reader
            reader = reader or stack.enter_context(open_shared(input_file.path))
            heard = (
                (start, audible(reader, (start, start + size), self._check)) for start in starts
            )
            found = {at: self._describe(x, input_file.content.rate_hz) for at, x in heard if len(x)}
            return np.array(list(found)), np.array(list(found.values()), np.float32)

        with suppress(FileError), ExitStack() as stack:
            for start in range(first, last, size * _WINDOWS_AT_ONCE):
                self._check()
                stop = min(start + size * _WINDOWS_AT_ONCE, last)
                starts = np.minimum(np.arange(start, stop, size), last - size)
                key = ("stretch", *self._key, input_file.content.key, start, stop, size)
                stretch = self._cache.fetch(key, partial(measure, starts.tolist()))
                if len(stretch[0]):
                    yield stretch

    def _describe(self, samples: Array, rate_hz: int) -> Array:
        (vector,) = self._texture.frames(resampled(samples, rate_hz, self._texture.rate_hz))
        return np.bincount(self._slots, self._signs * vector)

    def _summarise(self, input_file: InputFile) -> RecordingSummary | None:
        count, sums = 0, np.zeros((2, self._slots.max() + 1))
        for _starts, points in self.stretches(input_file):
            count += len(points)
            sums += [np.median(points, axis=0) * len(points), points.std(axis=0) * len(points)]
        if not count:
            return None
        usual, spread = (sums / count).astype(np.float32)
        starts, kept = np.zeros(0, int), np.zeros((0, len(usual)), np.float32)
        for more, points in self.stretches(input_file):
            starts, kept = np.append(starts, more), np.vstack([kept, points])
            chosen = farthest_points((kept - usual) / (spread + 1e-6), _KEPT)
            starts, kept = starts[chosen], kept[chosen]
        return RecordingSummary(usual, starts, kept)
