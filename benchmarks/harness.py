"""What the benchmarks share: the data folder, a cold cache, timing, and the table they print."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def data_folder() -> Path:
    if "TAGSTUDIO_TEST_DATA" not in os.environ:
        sys.exit("Set TAGSTUDIO_TEST_DATA to the folder of datasets that docs/results.md lists.")
    return Path(os.environ["TAGSTUDIO_TEST_DATA"]).absolute()


@contextmanager
def fresh_home() -> Iterator[Path]:
    """A scratch folder that is also TagStudio's home, so that nothing is cached."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TAGSTUDIO_HOME"] = str(Path(folder, "home"))
        yield Path(folder)


def timed(
    work: Callable[[], T], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, T]:
    """The least seconds of some runs, by default of wall-clock time, and the last one's result."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return min(seconds), result


def run_python(*arguments: str | Path) -> tuple[float, float]:
    """Wall-clock seconds and peak memory in MB of a whole Python process (Unix only)."""
    start = time.perf_counter()
    child = os.posix_spawn(sys.executable, [sys.executable, *map(str, arguments)], os.environ)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"Failed: python {' '.join(map(str, arguments))}")
    return time.perf_counter() - start, megabytes(usage.ru_maxrss)


def megabytes(max_rss: int) -> float:
    return max_rss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)
