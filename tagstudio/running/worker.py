"""A worker process, which runs one function at a time.

Decoders, parts of SciPy and every Python loop hold the interpreter lock, so threads neither use
all cores nor keep a window moving. A process also makes Cancel immediate: it is simply ended.
It is started as a program of its own, since `multiprocessing` would run the user's script again.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from tagstudio.errors import TagStudioError
from tagstudio.progress import Progress
from tagstudio.running.serve import SERVE_OPTION, Pickled, Request, read_messages

T = TypeVar("T")

TRAINING_MODULES = ("tagstudio.pipeline.evaluate", "tagstudio.learners.fusion")

_POLL_S = 0.05
_RELAYS_END_S = 1.0
_ONE_CORE = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_KEEP_FREED_MEMORY = {
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}
"""Linux would hand each file's arrays back, and fetching them anew takes a quarter of the time."""
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_LOW_PRIORITY = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
"""Both are for Windows. Elsewhere a worker lowers its own priority."""
_START = "import sys; sys.path[:] = {!r}; from tagstudio.running.serve import serve; serve()"


class WorkerDiedError(TagStudioError):
    """A worker process ended in the middle of its work."""


class Run(Protocol):
    """Where heavy work is done: `run_here`, or a worker's `run`."""

    def __call__(self, function: Callable[[Progress], T], progress: Progress) -> T: ...


def run_here(function: Callable[[Progress], T], progress: Progress) -> T:
    return function(progress)


class Worker:
    """Serves whichever thread asks. The process starts when it is needed, and ends with ours."""

    low_priority = False
    """The window sets this for all workers, so that drawing and sound come first."""

    def __init__(self, *modules: str, one_core: bool = False) -> None:
        """`modules` are imported at the start. `one_core` is for a worker with siblings."""
        self._modules, self._one_core = modules, one_core
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._sent: Pickled | None = None

    @property
    def pid(self) -> int | None:
        """`None` unless the process is running."""
        process = self._process
        return process.pid if process and process.poll() is None else None

    def warm_up(self) -> None:
        """Start the process and its imports ahead of need."""
        if self._turn.acquire(blocking=False):
            try:
                self._start()
            finally:
                self._turn.release()

    def run(self, function: Callable[[Progress], T], progress: Progress) -> T:
        """`function(progress)`, with its progress, result or error passed on."""
        result: T = self.call(Pickled(function), (), progress)
        return result

    def call(self, function: Pickled, arguments: tuple[object, ...], progress: Progress) -> Any:
        """As `run`, with arguments before `progress`, of a pickled function that is sent once."""
        while not self._turn.acquire(timeout=_POLL_S):
            progress.check()
        try:
            self._start()
            share = (progress.start, progress.stop, progress.stage, progress.prefix)
            request = Request(Pickled(arguments), share)
            if function is not self._sent:
                request = Request(request.arguments, share, function, _folder(), self._variables())
            self._requests.put(request)
            kind, value = self._outcome(progress)
            self._sent = function if kind == "result" else None
        except BaseException:
            self._end()
            raise
        finally:
            self._turn.release()
        if kind == "error":
            raise value
        progress.check()
        return value

    def close(self) -> None:
        with self._turn:
            self._end()

    def _outcome(self, progress: Progress) -> tuple[str, Any]:
        while True:
            progress.check()
            try:
                reply = self._replies.get(timeout=_POLL_S)
            except queue.Empty:
                continue
            if reply is None:
                raise WorkerDiedError(
                    "The background process ended unexpectedly, most likely for lack of memory. "
                    "Close other programs or choose a smaller recipe, and try again."
                )
            kind, value = reply.load()
            if kind != "event":
                return kind, value
            progress.send(value)

    def _variables(self) -> dict[str, str]:
        return os.environ | (_ONE_CORE | _KEEP_FREED_MEMORY if self._one_core else {})

    def _start(self) -> None:
        if self.pid:
            return
        self._end()
        frozen = getattr(sys, "frozen", False)
        start = [SERVE_OPTION] if frozen else ["-c", _START.format(_import_paths())]
        self._process = process = subprocess.Popen(
            [sys.executable, *start, str(5 * self.low_priority), *self._modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._variables(),
            creationflags=_NO_CONSOLE | (_LOW_PRIORITY if self.low_priority else 0),
        )
        # Pipes block, so each has a thread, and the caller stays free to notice Cancel.
        self._requests = queue.SimpleQueue[Request | None]()
        self._replies = queue.SimpleQueue[Pickled | None]()
        self._relays = (
            threading.Thread(target=_write_requests, args=(process.stdin, self._requests)),
            threading.Thread(target=read_messages, args=(process.stdout, self._replies)),
        )
        for relay in self._relays:
            relay.daemon = True
            relay.start()

    def _end(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._requests.put(None)
            for relay in self._relays:
                relay.join(_RELAYS_END_S)
            self._process, self._sent = None, None


def _write_requests(pipe: Any, requests: "queue.SimpleQueue[Request | None]") -> None:
    with suppress(OSError), pipe:  # the reader of replies reports a worker that has ended
        while request := requests.get():
            pickle.dump(request, pipe, pickle.HIGHEST_PROTOCOL)
            pipe.flush()


def _import_paths() -> list[str]:
    return [os.path.abspath(path) for path in sys.path]  # noqa: PTH100


def _folder() -> str:
    """The working folder, which relative paths mean, unless it has been deleted."""
    try:
        return os.getcwd()  # noqa: PTH109
    except FileNotFoundError:
        return os.sep
