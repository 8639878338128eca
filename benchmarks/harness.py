"""What the benchmarks share: the data folder, a cold cache, timing, and the table they print."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

INPUTS = Path(tempfile.gettempdir(), "tagstudio-benchmark-inputs")
"""Kept between runs, since encoding audio takes longer than what is measured."""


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


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    """Of a process and of those that it started"""
    megabytes: float
    """The peak of the largest of them"""


def cost_of_python(*arguments: str | Path, log: Path | None = None) -> Cost:
    """Of a whole Python process (Unix only). What it prints goes to `log`, if that is given."""
    command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    logging = [(os.POSIX_SPAWN_OPEN, 1, log, flags, 0o600), (os.POSIX_SPAWN_DUP2, 1, 2)]
    child = os.posix_spawn(command[0], command, os.environ, file_actions=logging if log else [])
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}\n{log.read_text()[-2000:] if log else ''}")
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu_s, megabytes(usage.ru_maxrss))


def run_python(*arguments: str | Path) -> tuple[float, float]:
    """Wall-clock seconds and peak memory in MB of a whole Python process (Unix only)."""
    cost = cost_of_python(*arguments)
    return cost.wall_s, cost.megabytes


def megabytes(max_rss: int) -> float:
    return max_rss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    for cells in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print(flush=True)
