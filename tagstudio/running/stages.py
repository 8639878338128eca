"""Work on files with a middle stage that costs little more for many files than for one."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from tagstudio.errors import FileError
from tagstudio.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

MOST_TOGETHER = 32
_GROUP_BYTES = 8 << 20
_PACKING = 8
"""A lossy file holds about so many times the audio of a lossless one of its size."""
_LOSSLESS = (".wav", ".flac", ".aif", ".aiff", ".npy")


@dataclass(frozen=True)
class Stages(Generic[T, R]):
    """Work for `run_on_files`, which gives a worker several small files to do together."""

    first: Callable[[T, Progress], Any]
    together: Callable[[list[Any]], Sequence[Any]]
    """One value for each of those that `first` gave"""
    last: Callable[[T, Any], R]

    def __call__(self, item: T, progress: Progress) -> R:
        return self.last(item, self.together([self.first(item, progress)])[0])

    def finish(self, items: Sequence[T], begun: Sequence[Any]) -> list[R | FileError]:
        """From what `first` gave or raised for each item."""
        values = iter(self.together([each for each in begun if not isinstance(each, FileError)]))
        return [
            each if isinstance(each, FileError) else self.last(item, next(values))
            for item, each in zip(items, begun, strict=True)
        ]


def count_together(paths: Iterable[Path]) -> int:
    """How many of the first files make a short task together.

    It goes by size and not by the clock, since which rows share a matrix product decides their last
    bits, and a command should give the same bytes each time.
    """
    count = total_bytes = 0
    for path in paths:
        with suppress(OSError, ValueError):  # whoever opens it says what is wrong
            packing = 1 if path.suffix.lower() in _LOSSLESS else _PACKING
            total_bytes += packing * path.stat().st_size
        if total_bytes > _GROUP_BYTES:
            break
        count += 1
    return count
