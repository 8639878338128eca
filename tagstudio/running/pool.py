"""Worker processes that are lent to jobs, and kept for a minute in case another job follows."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tagstudio.running.worker import Worker

_KEPT_S = 60

_lock = threading.Lock()
_idle: list[Worker] = []
_timers: list[threading.Timer] = []


@contextmanager
def borrowed_workers(count: int) -> Iterator[list[Worker]]:
    """No other job uses them meanwhile, so jobs do not wait for each other."""
    with _lock:
        workers = [_idle.pop() if _idle else Worker(one_core=True) for _ in range(count)]
    try:
        yield workers
    finally:
        with _lock:
            _idle.extend(workers)
            _cancel_timer()
            if not sys.is_finalizing():  # no thread can start then
                _timers.append(timer := threading.Timer(_KEPT_S, close_idle_workers))
                timer.daemon = True
                timer.start()


@atexit.register
def close_idle_workers() -> None:
    with _lock:
        _cancel_timer()
        while _idle:
            _idle.pop().close()


def _cancel_timer() -> None:
    while _timers:
        _timers.pop().cancel()


if hasattr(os, "register_at_fork"):  # a script's forked child cannot talk to its parent's workers
    os.register_at_fork(after_in_child=_idle.clear)
