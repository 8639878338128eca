"""Decode a compressed file once, for several analyses that each open and read it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import Reader
from tagstudio.parts import Array

_BLOCK_FRAMES = 1 << 17
_KEPT_BYTES = 100 << 20
"""About five minutes of a song. Beyond that, blocks are decoded whenever they are read."""


class RememberingReader(Reader):
    """Keeps what another reader has decoded. The samples that it gives must not be changed."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader.path, reader.info)
        self.gaps, self._reader = reader.gaps, reader
        self._blocks: dict[int, Array] = {}
        self._room = _KEPT_BYTES // (4 * reader.info.channels * _BLOCK_FRAMES)

    def read(self, start: int, count: int) -> Array:
        if start < 0 or count < 1 or start + count > self.info.frames:
            return super().read(start, count)
        return self._decode(start, count)  # the blocks have been checked

    def _decode(self, start: int, count: int) -> Array:
        pieces = []
        for first in range(start - start % _BLOCK_FRAMES, start + count, _BLOCK_FRAMES):
            if first not in self._blocks and len(self._blocks) < self._room:
                size = min(_BLOCK_FRAMES, self.info.frames - first)
                self._blocks[first] = self._reader.read(first, size)
            low, high = max(start, first), min(start + count, first + _BLOCK_FRAMES)
            if first in self._blocks:
                pieces.append(self._blocks[first][:, low - first : high - first])
            else:
                pieces.append(self._reader.read(low, high - low))
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)

    def close(self) -> None:
        """Whoever opened the file closes it."""


_shared: ContextVar[tuple[Path, Callable[[], Reader]] | None] = ContextVar("shared", default=None)


@contextmanager
def decoding_once(path: Path) -> Iterator[None]:
    """Within, on this thread, `open_shared` gives the same reader for this file every time."""
    with ExitStack() as stack:
        opened = cache(lambda: RememberingReader(stack.enter_context(open_audio(path))))
        stack.callback(_shared.reset, _shared.set((path, opened)))
        yield


def open_shared(path: Path) -> Reader:
    """As `open_audio`, but the samples that it gives must not be changed."""
    shared = _shared.get()
    return shared[1]() if shared and shared[0] == path else open_audio(path)
