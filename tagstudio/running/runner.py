"""The one way to run a job over many files: here, in worker processes, or on a cluster."""

import math
import queue
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

from tagstudio.errors import KILLED_WORKER, FileError, NotInstalledError, SettingError
from tagstudio.parallel import CORES, is_part_of_job, thread_map, using_cores
from tagstudio.progress import Progress, Step
from tagstudio.running.pool import borrowed_workers
from tagstudio.running.serve import Pickled
from tagstudio.running.stages import MOST_TOGETHER, Stages, count_together
from tagstudio.running.worker import Worker, WorkerDiedError

T = TypeVar("T")
R = TypeVar("R")

_SMALL_BYTES, _FEW = 1 << 20, 4
"""So little is done before a process has started."""
_CHUNK_S = 0.05
"""Quick files go to a worker several at a time, since each trip costs a little."""
_MOST_WORKERS = 32


def run_on_files(
    work: Callable[[T, Progress], R],
    items: Sequence[T],
    progress: Progress,
    *,
    path_of: Callable[[Any], Path] = lambda item: getattr(item, "path", item),
    scheduler: str = "",
) -> Generator[R | FileError, None, None]:
    """`work(item, progress)` for each item, in order. A file that fails yields its error.

    `work` must be picklable, and is sent to each process once. An item is a path or has one,
    unless `path_of` says how to get it. `scheduler` is the address of a Dask cluster.
    Closing the generator ends the work.
    """
    attempt = partial(_attempt, work)
    if not isinstance(scheduler, str):
        raise SettingError("Give the scheduler's address, such as `client.scheduler.address`.")
    if scheduler:
        try:
            from tagstudio.running.cluster import run_on_cluster
        except ImportError as error:
            raise NotInstalledError(
                "A cluster needs Dask, which the desktop application does not have. In "
                "TagStudio's Python environment, run: pip install distributed"
            ) from error
        yield from run_on_cluster(scheduler, attempt, items, path_of, progress)
    elif len(items) <= 1 or is_part_of_job() or _is_small(items, path_of):
        for index, item in enumerate(items):
            yield attempt(item, progress.part(index / len(items), (index + 1) / len(items)))
            progress.advance((index + 1) / len(items))
    else:
        with borrowed_workers(min(CORES, len(items), _MOST_WORKERS)) as workers:
            yield from _Job(work, items, path_of, workers, progress).results()


def run_named(
    work: Callable[[Path, str, Progress], R],
    files: Mapping[Path, str],
    scheduler: str,
    progress: Progress,
) -> Generator[R | FileError, None, None]:
    """`work(path, name, progress)` for each file, whose result goes under that name."""
    # A cluster's workers have other working folders.
    items = [(path.absolute() if scheduler else path, name) for path, name in files.items()]
    spread = partial(_with_name, work)
    return run_on_files(spread, items, progress, path_of=itemgetter(0), scheduler=scheduler)


def _with_name(
    work: Callable[[Path, str, Progress], R], item: tuple[Path, str], progress: Progress
) -> R:
    return work(*item, progress)


def or_raise(results: Iterable[R | FileError]) -> Iterator[R]:
    """For a job that cannot do without any of its files."""
    for result in results:
        if isinstance(result, FileError):
            raise result
        yield result


def _is_small(items: Sequence[T], path_of: Callable[[T], Path]) -> bool:
    with suppress(OSError):
        return len(items) <= _FEW and sum(path_of(x).stat().st_size for x in items) < _SMALL_BYTES
    return True


def _attempt(work: Callable[[T, Progress], R], item: T, progress: Progress) -> R | FileError:
    try:
        return work(item, progress)
    except FileError as error:
        return error


def _run_chunk(
    work: Callable[[T, Progress], R], items: Sequence[T], cores: int, progress: Progress
) -> tuple[list[R | FileError], float]:
    """The results, and the seconds that each took."""
    began, share = time.perf_counter(), progress if len(items) == 1 else progress.muted()
    with using_cores(cores):
        if isinstance(work, Stages):
            results = work.finish(items, [_attempt(work.first, item, share) for item in items])
        else:
            results = [_attempt(work, item, share) for item in items]
    return results, (time.perf_counter() - began) / len(items)


class _Job(Generic[T, R]):
    """A thread for each worker hands it chunks of items."""

    def __init__(
        self,
        work: Callable[[T, Progress], R],
        items: Sequence[T],
        path_of: Callable[[T], Path],
        workers: list[Worker],
        progress: Progress,
    ) -> None:
        self._items, self._path_of, self._progress = items, path_of, progress
        self._free = queue.SimpleQueue[Worker]()
        for worker in workers:
            worker.warm_up()
            self._free.put(worker)
        self._workers = len(workers)
        self._function = Pickled(partial(_run_chunk, work))
        self._item_s, self._has_stages = math.inf, isinstance(work, Stages)
        self._done = 0
        self._ahead: dict[int, float] = {}
        """How much is done of each chunk that has not been handed on, by its first item"""

    def results(self) -> Iterator[R | FileError]:
        with closing(thread_map(self._run, self._chunks(), self._workers)) as chunks:
            for results in chunks:
                self._ahead.pop(self._done, None)
                self._done += len(results)
                self._report()
                yield from results

    def _chunks(self) -> Iterator[range]:
        start, count = 0, len(self._items)
        while start < count:
            size = (count - start) // (4 * self._workers)
            if self._has_stages:  # the first results come soon, as someone may be waiting
                ahead = self._items[start : start + min(size, start, MOST_TOGETHER)]
                size = count_together(map(self._path_of, ahead))
            else:
                size = min(int(_CHUNK_S / self._item_s), size)
            yield range(start, start := start + max(size, 1))

    def _run(self, chunk: range, tries: int = 2) -> list[R | FileError]:
        """A file is blamed only if it ends two workers, as others can end one too."""

        def follow(event: object) -> None:
            if isinstance(event, Step):
                self._ahead[chunk.start] = event.fraction
                self._report()

        # The last few files cannot keep every core busy, so each may use several.
        last = len(self._items) - chunk.start < CORES
        cores = max(2, CORES // self._workers) if last else max(1, CORES // self._workers)
        share = Progress(follow, self._progress.is_cancelled)
        worker = self._free.get()
        try:
            items = [self._items[index] for index in chunk]
            results, item_s = worker.call(self._function, (items, cores), share)
            self._item_s = max(item_s, 1e-4)
            return list(results)
        except WorkerDiedError:
            self._ahead.pop(chunk.start, None)
        finally:
            self._free.put(worker)
        if len(chunk) == 1 and tries == 1:
            return [FileError(self._path_of(self._items[chunk.start]), KILLED_WORKER)]
        tries -= len(chunk) == 1
        return [result for index in chunk for result in self._run(range(index, index + 1), tries)]

    def _report(self) -> None:
        ahead = sum(share for start, share in self._ahead.copy().items() if start >= self._done)
        self._progress.advance((self._done + ahead) / len(self._items))
