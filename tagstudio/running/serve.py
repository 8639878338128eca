"""The inside of a worker process: it reads requests from its input, and answers on its output."""

import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from tagstudio.errors import TagStudioError
from tagstudio.progress import Progress, Step

SERVE_OPTION = "--serve-as-worker"
"""Makes the desktop build, which has no `python -c`, call `serve`."""

_STEP_EVERY_S = 0.05


class Pickled:
    """A value whose arrays go to the pipe from where they are, and stay where they arrive.

    Copying a large model would hold the interpreter lock, and so the window, for a tenth of a
    second. The arrays must not change until the value has been sent.
    """

    def __init__(self, value: object) -> None:
        self._arrays: list[pickle.PickleBuffer] = []
        self._rest = pickle.dumps(
            value, pickle.HIGHEST_PROTOCOL, buffer_callback=self._arrays.append
        )

    def load(self) -> Any:
        return pickle.loads(self._rest, buffers=self._arrays)


@dataclass(frozen=True)
class Request:
    """What needs imports is pickled apart, so that the thread of the pipe imports nothing."""

    arguments: Pickled
    share: tuple[float, float, str, str]
    """The caller's part of its job, as in `Progress`"""
    function: Pickled | None = None
    """If there is none, it is the last request's, and so are the folder and the environment."""
    folder: str = ""
    environment: dict[str, str] = field(default_factory=dict)


def read_messages(pipe: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    """Until the other process ends, which `None` then says."""
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
            while True:
                messages.put(pickle.load(pipe))
    finally:
        messages.put(None)


def serve() -> None:
    """The command line holds how far to lower the priority, and modules to import at once."""
    niceness, *modules = (argument for argument in sys.argv[1:] if argument != SERVE_OPTION)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(int(niceness))
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):  # a library that prints must not garble the answers
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    requests = queue.SimpleQueue[Request]()
    threading.Thread(target=_read_requests, args=(incoming, requests), daemon=True).start()
    for module in modules:
        importlib.import_module(module)
    lock, last_step = threading.Lock(), (0.0, "")

    def reply(kind: str, value: object) -> None:
        message = Pickled((kind, value))
        with lock, suppress(OSError):  # the caller has ended
            pickle.dump(message, outgoing, pickle.HIGHEST_PROTOCOL)
            outgoing.flush()

    def send(event: object) -> None:
        nonlocal last_step
        if isinstance(event, Step):
            if time.monotonic() - last_step[0] < _STEP_EVERY_S and event.stage == last_step[1]:
                return
            last_step = (time.monotonic(), event.stage)
        reply("event", event)

    function: Callable[..., object]
    while request := requests.get():
        try:
            if request.function:
                os.chdir(request.folder)
                os.environ.clear()
                os.environ.update(request.environment)
                function = request.function.load()
            progress = Progress(send, lambda: False, *request.share)
            reply("result", function(*request.arguments.load(), progress))
        except TagStudioError as error:
            reply("error", error)
        except Exception as error:
            failure = RuntimeError(f"{type(error).__name__}: {error}")
            failure.add_note(traceback.format_exc())
            reply("error", failure)


def _read_requests(pipe: IO[bytes], requests: "queue.SimpleQueue[Request]") -> None:
    read_messages(pipe, requests)
    os._exit(0)  # the program that started this one has ended
