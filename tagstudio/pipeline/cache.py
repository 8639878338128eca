"""The feature cache: separate from projects, bounded, and safe to delete at any moment."""

import contextlib
import io
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tagstudio.errors import FileError
from tagstudio.files import cache_folder, replacing
from tagstudio.parts import ARCHIVE_ERRORS, Array, digest, read_archive, write_archive
from tagstudio.version import __version__

T = TypeVar("T")

LIMIT_BYTES = 5 << 30
_TRIMS_PER_FILLING = 20


class Cache:
    """Arrays and parts, by a key that must hold everything they depend on."""

    def __init__(self, folder: Path | None = None, limit_bytes: int = LIMIT_BYTES) -> None:
        self.folder = (folder or cache_folder()) / "features"
        self.limit_bytes = limit_bytes

    def __reduce__(self) -> tuple[type["Cache"], tuple[()]]:
        """A worker on another machine has its own."""
        return Cache, ()

    def fetch(self, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        name = digest((__version__, *key))
        path = self.folder / name[0] / name
        with contextlib.suppress(OSError, *ARCHIVE_ERRORS):  # not there, or damaged
            return _load(path)
        value = compute()
        with contextlib.suppress(OSError, FileError):  # a full disk only costs speed
            _store(path, value)
            # Listing the cache is slow, so an entry triggers it with a chance in proportion to
            # its size. That needs no counter shared between threads and processes.
            chance = max(path.stat().st_size, 4096) * _TRIMS_PER_FILLING / self.limit_bytes
            if int(name[-8:], 16) < chance * 16**8:
                self.trim(int(0.8 * self.limit_bytes))
        return value

    def trim(self, most_bytes: int) -> int:
        """Delete the least recently used entries beyond a size. Returns the bytes kept."""
        entries = []
        for path in self.folder.glob("*/*"):
            with contextlib.suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime, max(status.st_size, 4096), path))
        total_bytes = kept_bytes = 0
        for _used, size, path in sorted(entries, reverse=True):
            if (total_bytes := total_bytes + size) > most_bytes:
                path.unlink(missing_ok=True)
            else:
                kept_bytes = total_bytes
        return kept_bytes


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        value = _read_array(file) if file.peek(1).startswith(b"\x93") else read_archive(file)
    os.utime(path)
    return value


def _read_array(file: io.BufferedReader) -> Array:
    """As `np.load`, most of whose time for a small array goes to a header that many files share."""
    shape, fortran_order, dtype = _parsed_header(file.readline())
    file.readinto(data := bytearray(os.fstat(file.fileno()).st_size - file.tell()))
    return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran_order else "C")


@lru_cache(256)
def _parsed_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    np.lib.format.read_magic(stream := io.BytesIO(header))
    return np.lib.format.read_array_header_1_0(stream)


def _store(path: Path, value: object) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        if isinstance(value, np.ndarray):
            np.save(file, value, allow_pickle=False)
        else:
            write_archive(file, value)
