"""Run work on files on a Dask cluster, whose machines see the files at the same paths."""

import pickle
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import distributed

from tagstudio.errors import KILLED_WORKER, FileError, TagStudioError
from tagstudio.progress import SILENT, Progress
from tagstudio.version import __version__

T = TypeVar("T")
R = TypeVar("R")

_AHEAD = 1000
_PATIENCE_S = 15
_POLL_S = 0.2


class _SharedWork(distributed.WorkerPlugin):
    """Takes the work, with its model, once to each worker, also to one that joins later."""

    def __init__(self, work: Callable[..., object]) -> None:
        self.pickled, self.version = pickle.dumps(work), __version__
        self.work: Callable[..., object] | None = None


def run_on_cluster(
    address: str,
    work: Callable[[T, Progress], R],
    items: Sequence[T],
    path_of: Callable[[T], Path],
    progress: Progress,
) -> Iterator[R | FileError]:
    """The results in order. Dask repeats whatever a lost worker was doing."""
    try:
        client = distributed.Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TagStudioError(f"No Dask scheduler answers at {address}: {error}") from error
    name = f"tagstudio-{uuid.uuid4().hex}"
    pending: deque[tuple[T, Any]] = deque()

    def oldest() -> R | FileError:
        item, future = pending.popleft()
        while True:
            progress.check()
            try:
                result: R = future.result(_POLL_S)
            except TimeoutError:
                continue
            except distributed.KilledWorker:
                return FileError(path_of(item), KILLED_WORKER)
            return result

    def results() -> Iterator[R | FileError]:
        for item in items:
            progress.check()
            pending.append((item, client.submit(_run_shared, name, item, pure=False)))
            if len(pending) > _AHEAD:
                yield oldest()
        while pending:
            yield oldest()

    with client:
        try:
            client.register_plugin(_SharedWork(work), name)
            yield from progress.track(results(), len(items))
        except CancelledError as error:
            cause = f"The cluster gave up ({error}). Run again with --resume."
            raise TagStudioError(cause) from error
        finally:
            with suppress(OSError, ValueError):  # the cluster may be gone
                client.cancel([future for _item, future in pending])
                client.unregister_worker_plugin(name)


def _run_shared(name: str, item: object) -> Any:
    shared: Any = distributed.get_worker().plugins[name]
    if shared.version != __version__:
        raise TagStudioError(f"A worker has TagStudio {__version__}, but this is {shared.version}.")
    shared.work = shared.work or pickle.loads(shared.pickled)
    return shared.work(item, SILENT)
