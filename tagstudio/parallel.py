"""Spread work that releases the interpreter lock over all cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_THREAD_NAME = "tagstudio-map"

_limit_lock = threading.Lock()
_limits: list[Any] = []


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on one thread per core, and only a few items ahead of the consumer."""
    if in_thread_map():
        yield from map(function, items)
        return
    pending: deque[Future[R]] = deque()
    with single_threaded_blas():
        pool = ThreadPoolExecutor(CORES, thread_name_prefix=_THREAD_NAME)
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 4 * CORES:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def in_thread_map() -> bool:
    """Whether the other cores are busy with this call's siblings already."""
    return threading.current_thread().name.startswith(_THREAD_NAME)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep matrix products on their caller's thread, so that threads do not fight for cores.

    The limit holds for the whole process, so overlapping users share a stack of them.
    """
    with _limit_lock:
        _limits.append(_controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _limit_lock:
            _limits.pop().restore_original_limits()


@cache
def _controller(_scipy_loaded: bool) -> ThreadpoolController:
    """A controller sees only the libraries loaded so far, and SciPy brings its own BLAS."""
    import numpy  # noqa: F401

    return ThreadpoolController()
