"""Sequences that are too long for memory, kept in a temporary file."""

import marshal
import os
import tempfile
import weakref
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from tagstudio.errors import FileError

T = TypeVar("T")

ITEMS_IN_MEMORY = 20_000
_ITEMS_PER_CHUNK = 1000


class Spool:
    """Lists by key that can be extended, and then read any number of times.

    Items are built-in values: text, numbers, and tuples, lists and dicts of those. No file is made
    until there are more than `ITEMS_IN_MEMORY`, and it goes when the spool does.
    """

    def __init__(self) -> None:
        self._buffers: defaultdict[Hashable, list[Any]] = defaultdict(list)
        self._buffered = 0
        self._offsets: defaultdict[Hashable, array[int]] = defaultdict(lambda: array("q"))
        """The start and the end in the file of each chunk"""
        self._file: IO[bytes] | None = None

    def append(self, key: Hashable, item: object) -> None:
        self._buffers[key].append(item)
        self._buffered += 1
        if self._buffered > ITEMS_IN_MEMORY:
            self._flush()

    def extend(self, key: Hashable, items: Iterable[object]) -> None:
        for chunk in chunked(items):
            self._buffers[key] += chunk
            self._buffered += len(chunk)
            if self._buffered > ITEMS_IN_MEMORY:
                self._flush()

    def read(self, key: Hashable) -> Iterator[Any]:
        return chain.from_iterable(self._chunks(key))

    def _chunks(self, key: Hashable) -> Iterator[list[Any]]:
        offsets = self._offsets.get(key, ())
        for start, end in zip(offsets[::2], offsets[1::2], strict=True):
            assert self._file
            self._file.seek(start)
            yield marshal.loads(self._file.read(end - start))
        yield self._buffers.get(key, [])

    def _flush(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (see next line)
                weakref.finalize(self, self._file.close)
            end = self._file.seek(0, os.SEEK_END)
            for key, items in self._buffers.items():
                for chunk in map(marshal.dumps, chunked(items)):
                    self._offsets[key].extend((end, end := end + self._file.write(chunk)))
            self._file.flush()
        except OSError as error:
            cause = f"Temporary data could not be written: {error.strerror or error}."
            raise FileError(Path(tempfile.tempdir or "."), cause) from error
        self._buffers.clear()
        self._buffered = 0


def chunked(items: Iterable[T], size: int = _ITEMS_PER_CHUNK) -> Iterator[list[T]]:
    """Lists of `size` items. The last may be shorter."""
    items = iter(items)
    while chunk := list(islice(items, size)):
        yield chunk
