"""A process for training, evaluation and librosa's analyses.

Some of scipy and every pure-Python loop hold the interpreter lock, which would freeze a window
even from a thread. A process also makes Cancel immediate: it is simply ended.
"""

import importlib
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Protocol, TypeVar

from tagstudio.errors import Cancelled, TagStudioError
from tagstudio.progress import Progress, Step

T = TypeVar("T")

TRAINING_MODULES = ("tagstudio.pipeline.evaluate", "tagstudio.learners.fusion")

_POLL_S = 0.05


class Run(Protocol):
    """Where heavy work is done: `run_here`, or a worker's `run`."""

    def __call__(self, function: Callable[[Progress], T], progress: Progress) -> T: ...


def run_here(function: Callable[[Progress], T], progress: Progress) -> T:
    return function(progress)


class Worker:
    """Runs one function at a time, for whichever thread asks."""

    def __init__(self, *modules: str) -> None:
        """`modules` are imported as soon as the process starts."""
        self._modules = modules
        self._turn = threading.Lock()
        self._process: BaseProcess | None = None

    def warm_up(self) -> None:
        """Start the process and its imports ahead of need."""
        if self._turn.acquire(blocking=False):
            try:
                self._start()
            finally:
                self._turn.release()

    def run(self, function: Callable[[Progress], T], progress: Progress) -> T:
        """`function(progress)`, with its progress, result or error passed on."""
        while not self._turn.acquire(timeout=_POLL_S):
            progress.check()
        try:
            self._start()
            share = (progress.start, progress.stop, progress.stage, progress.prefix)
            self._pipe.send((function, share))
            while True:
                progress.check()
                if not self._pipe.poll(_POLL_S):
                    continue
                kind, value = self._pipe.recv()
                if kind == "result":
                    progress.check()
                    return value
                if kind == "error":
                    raise value
                progress.send(value)
        except Cancelled:
            self._end()
            raise
        except (EOFError, ConnectionError) as error:
            self._end()
            raise TagStudioError(
                "The background process ended unexpectedly, most likely for lack of memory. Close "
                "other programs or choose a smaller recipe, and try again."
            ) from error
        finally:
            self._turn.release()

    def close(self) -> None:
        with self._turn:
            self._end()

    def _start(self) -> None:
        if self._process and self._process.is_alive():
            return
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, self._modules), daemon=True)
        process.start()
        self._process = process
        far_end.close()

    def _end(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _serve(pipe: Connection, modules: tuple[str, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)  # the window and the sound come first
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for module in modules:
        importlib.import_module(module)
    lock, last_step = threading.Lock(), (0.0, "")

    def send(event: object) -> None:
        nonlocal last_step
        with lock:
            if isinstance(event, Step):
                if time.monotonic() - last_step[0] < _POLL_S and event.stage == last_step[1]:
                    return
                last_step = (time.monotonic(), event.stage)
            pipe.send(("event", event))

    while True:
        try:
            function, share = pipe.recv()
        except EOFError:
            return
        pipe.send(_outcome(function, Progress(send, lambda: False, *share)))


def _outcome(function: Callable[[Progress], Any], progress: Progress) -> tuple[str, object]:
    try:
        return "result", function(progress)
    except TagStudioError as error:
        return "error", error
    except Exception as error:
        failure = RuntimeError(f"{type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
        return "error", failure


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
