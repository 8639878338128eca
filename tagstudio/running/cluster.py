"""Run work on files on a Dask cluster, whose machines see the files at the same paths."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from tagstudio import __version__
from tagstudio.errors import FileError, NotInstalledError, TagStudioError
from tagstudio.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

_AHEAD = 1000
_PATIENCE_S = 15


def on_cluster(
    address: str, work: Callable[[T], R], items: Sequence[T], progress: Progress
) -> Iterator[R | FileError]:
    """As `each_file`. Dask repeats whatever a lost worker was doing."""
    try:
        import distributed
    except ImportError as error:
        raise NotInstalledError(
            'A cluster needs Dask. In TagStudio\'s folder, run: pip install ".[cluster]"'
        ) from error
    try:
        client = distributed.Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TagStudioError(f"No Dask scheduler answers at {address}: {error}") from error
    try:
        # As a task, a model travels once, and can be had again if its worker is lost.
        shared = client.submit(_checked, work, __version__, pure=False)
        pending: deque[Any] = deque()

        def results() -> Iterator[R | FileError]:
            for item in items:
                pending.append(client.submit(_attempt, shared, item, pure=False))
                if len(pending) > _AHEAD:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

        yield from progress.track(results(), len(items))
    except (distributed.KilledWorker, CancelledError) as error:
        raise TagStudioError(f"The cluster gave up ({error}). Run again with --resume.") from error
    finally:
        client.close()


def _checked(work: Callable[[T], R], version: str) -> Callable[[T], R]:
    if version != __version__:
        raise TagStudioError(f"A worker has TagStudio {__version__}, but this is {version}.")
    return work


def _attempt(work: Callable[[T], R], item: T) -> R | FileError:
    try:
        return work(item)
    except FileError as error:
        return error
