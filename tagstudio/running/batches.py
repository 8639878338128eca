"""Run work over many files, and hand results on a few at a time."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from tagstudio.errors import FileError
from tagstudio.parallel import CORES, thread_map
from tagstudio.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


def each_file(
    work: Callable[[T, Progress], R], items: Sequence[T], progress: Progress
) -> Iterator[R | FileError]:
    """The results in order, on all cores. A file that fails yields its error."""

    def attempt(item: T, share: Progress) -> R | FileError:
        try:
            return work(item, share)
        except FileError as error:
            return error

    count = len(items)
    if count >= 2 * CORES:
        yield from progress.track(thread_map(lambda x: attempt(x, progress.muted()), items), count)
        return
    # Too few files to keep every core busy, so the cores share each one.
    for index, item in enumerate(items):
        yield attempt(item, progress.part(index / count, (index + 1) / count))


def batches(items: Iterable[T], every_s: float = 0.25, most: float = math.inf) -> Iterator[list[T]]:
    """Whatever has arrived, a few times a second: one transaction and one repaint for each."""
    batch, due = [], -math.inf  # the first may be what the user is waiting for
    for item in items:
        batch.append(item)
        if time.monotonic() > due or len(batch) >= most:
            yield batch
            batch, due = [], time.monotonic() + every_s
    if batch:
        yield batch
