"""A long recording as the events in its windows, read a stretch at a time."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import Reader
from tagstudio.errors import FileError
from tagstudio.features.background import BandPower
from tagstudio.features.events import band_levels, events
from tagstudio.learners.witnesses import most_unlike
from tagstudio.parts import Array, Part
from tagstudio.project.cache import Cache
from tagstudio.workflows.sources import Source, audible, resampled

_WINDOWS_AT_ONCE = 128
_KEPT = 48


@dataclass(frozen=True, eq=False)
class Outline(Part, kind="outline"):
    """What stands for a recording of any length."""

    usual: Array
    """(3, bands): the levels of a typical window. The first row is the floor."""
    starts: Array
    """(windows,): the first frames of those least like each other, the most striking first"""
    events: Array
    """(windows, values)"""


class Scanner:
    def __init__(self, bands: BandPower, window_s: float, check: Callable[[], None]) -> None:
        self._bands, self._window_s, self._check = bands, window_s, check
        self._cache, self._key = Cache(), (bands.cache_key(), window_s)

    def size(self, source: Source) -> int:
        """Of a window, in frames."""
        first, last = source.extent
        return min(max(round(self._window_s * source.content.rate_hz), 1), last - first)

    def outline(self, source: Source) -> Outline | None:
        """`None` if nothing in it can be heard."""
        key = ("outline", *self._key, source.content.checksum, source.extent)
        return self._cache.fetch(key, lambda: self._outline(source))

    def stretches(self, source: Source, usual: Array) -> Iterator[tuple[Array, Array]]:
        """The first frames and the events of all audible windows, some at a time."""
        for starts, levels in self._levels(source):
            yield starts, events(levels, usual[0], self._bands)

    def _outline(self, source: Source) -> Outline | None:
        medians: list[Array] = []
        stride = 1
        for index, (_starts, levels) in enumerate(self._levels(source)):
            medians += [np.median(levels, axis=0)] * (index % stride == 0)
            if len(medians) > _WINDOWS_AT_ONCE:
                medians, stride = medians[::2], 2 * stride
        if not medians:
            return None
        usual = np.median(medians, axis=0)
        starts, kept = np.zeros(0, int), np.zeros((0, usual.size), np.float32)
        for more_starts, more in self.stretches(source, usual):
            starts, kept = np.append(starts, more_starts), np.vstack([kept, more])
            chosen = most_unlike(kept, _KEPT)
            starts, kept = starts[chosen], kept[chosen]
        return Outline(usual, starts, kept)

    def _levels(self, source: Source) -> Iterator[tuple[Array, Array]]:
        """Up to any damage, which training reports."""
        (first, last), size = source.extent, self.size(source)
        reader: Reader | None = None

        def measure(starts: list[int]) -> Array:
            nonlocal reader
            reader = reader or stack.enter_context(open_audio(source.path))
            heard = (audible(reader, (start, start + size), self._check) for start in starts)
            rates_hz = source.content.rate_hz, self._bands.rate_hz
            return np.array([band_levels(resampled(x, *rates_hz), self._bands) for x in heard])

        with suppress(FileError), ExitStack() as stack:
            for start in range(first, last, size * _WINDOWS_AT_ONCE):
                self._check()
                stop = min(start + size * _WINDOWS_AT_ONCE, last)
                starts = np.minimum(np.arange(start, stop, size), last - size)
                key = ("levels", *self._key, source.content.checksum, start, stop, size)
                levels = self._cache.fetch(key, partial(measure, starts.tolist()))
                if (sounding := ~np.isnan(levels[:, 0, 0])).any():
                    yield starts[sounding], levels[sounding]
