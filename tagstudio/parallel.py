"""Spread work that releases the interpreter lock over all cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_WAIT_S = 0.05 if sys.platform == "win32" else None

_limit_lock = threading.Lock()
_limits: list[Any] = []


class _Allowance(threading.local):
    cores = 0
    """Zero where this thread does no part of a larger job"""
    abandoned: threading.Event | None = None


_allowance = _Allowance()


def thread_map(
    function: Callable[[T], R], items: Iterable[T], threads: int | None = None
) -> Generator[R, None, None]:
    """Like `map`, on one thread per core, and only a few items ahead of the consumer."""
    if threads is None and cores_here() == 1:
        yield from map(function, items)
        return
    threads = threads or cores_here()
    pending: deque[Future[R]] = deque()
    with single_threaded_blas():
        pool = ThreadPoolExecutor(
            threads, "tagstudio-map", _join, (abandoned := threading.Event(),)
        )
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 4 * threads:
                    yield _result(pending.popleft())
            while pending:
                yield _result(pending.popleft())
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def _result(future: Future[R]) -> R:
    """On Windows, Ctrl+C does not interrupt a wait, and is noticed only between two."""
    while not future.done():
        wait([future], _WAIT_S)
    return future.result()


def _join(abandoned: threading.Event) -> None:
    _allowance.cores, _allowance.abandoned = 1, abandoned


def is_abandoned() -> bool:
    """Whether this thread works for a `thread_map` that was interrupted or closed."""
    return _allowance.abandoned is not None and _allowance.abandoned.is_set()


def cores_here() -> int:
    """How many cores this thread may keep busy. One, if the others work on its siblings."""
    return _allowance.cores or CORES


def is_part_of_job() -> bool:
    """Whether this thread does one part of work that is spread over the cores already."""
    return bool(_allowance.cores)


@contextmanager
def using_cores(cores: int) -> Iterator[None]:
    before, _allowance.cores = _allowance.cores, min(cores, CORES)
    try:
        yield
    finally:
        _allowance.cores = before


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
