"""Recordings as the models see them: identified by content, and read one window at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tagstudio.audio.decode import open_audio, probe, read_mono
from tagstudio.audio.reader import Reader
from tagstudio.audio.tags import read_tags
from tagstudio.errors import FileError
from tagstudio.features.base import FrontEnd
from tagstudio.features.windows import window_spans
from tagstudio.formats.matrices import is_matrix, read_matrix
from tagstudio.parts import Array, Part, digest
from tagstudio.project.cache import Cache

Span = tuple[int, int]

_HASHED_BYTES = 64 << 20
_CACHED_UP_TO_S = 1800
"""Scanning a longer recording would push much else out of the cache."""


@dataclass(frozen=True)
class Content(Part, kind="content"):
    """What a file holds. A matrix of ready features has rows for frames, and a rate of zero."""

    fingerprint: int
    rate_hz: int
    frames: int
    values: int
    artist: str
    cut_short: bool = False


@dataclass(frozen=True)
class Source:
    path: Path
    content: Content
    span_s: tuple[float, float] | None = None
    """Only this passage is analysed."""

    @property
    def is_audio(self) -> bool:
        return self.content.rate_hz > 0

    @property
    def seconds(self) -> float:
        return self.extent_s[1] - self.extent_s[0]

    @property
    def extent_s(self) -> tuple[float, float]:
        """Zeros for ready features, which have no time."""
        (start, stop), rate_hz = self.extent, self.content.rate_hz
        return (start / rate_hz, stop / rate_hz) if rate_hz else (0.0, 0.0)

    @property
    def extent(self) -> Span:
        """The frames of the passage, or of the whole file. Never empty."""
        frames = self.content.frames
        if not (self.span_s and self.is_audio):
            return 0, frames
        start, stop = (round(seconds * self.content.rate_hz) for seconds in self.span_s)
        start = min(max(start, 0), frames - 1)
        return start, min(max(stop, start + 1), frames)

    def spans(self, window_s: float) -> list[Span]:
        if not self.is_audio:
            return [(0, self.content.frames)]
        first, last = self.extent
        spans = window_spans(last - first, self.content.rate_hz, window_s)
        return [(first + start, first + stop) for start, stop in spans]


def identify(path: Path, cache: Cache) -> Source:
    """Reads the file only if it is new or has changed."""
    try:
        status = path.stat()
        key = ("content", str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ino)
        return Source(path, cache.fetch(key, lambda: _examine(path, status.st_mtime_ns)))
    except OSError as error:
        raise FileError(path, error) from error


def _examine(path: Path, modified_ns: int) -> Content:
    if is_matrix(path):
        matrix = read_matrix(path)
        # Empty bags are equal without being copies of one recording.
        identity = digest(matrix if matrix.any() else (matrix, str(path.absolute())))
        return Content(int(identity[:16], 16), 0, len(matrix), matrix.shape[1], "")
    info = probe(path)
    with path.open("rb") as file:
        hashed = hashlib.sha256(file.read(_HASHED_BYTES))
        if file.read(1):  # too long to read: any later edit shows in the date
            hashed.update(f"{info.frames} {modified_ns}".encode())
    artist = read_tags(path).get("artist", "")
    return Content(
        int(hashed.hexdigest()[:16], 16), info.rate_hz, info.frames, 0, artist, info.cut_short
    )


class FrameLoader:
    """Frames of windows, from the cache where it has them."""

    def __init__(
        self,
        front_end: FrontEnd | None,
        cache: Cache,
        check: Callable[[], None],
        *,
        scanning: bool = False,
    ) -> None:
        """`scanning` is for when every window of a recording is read."""
        self._scanning = scanning
        self.front_end = front_end
        self.cache = cache
        self._check = check
        self._front_end_key = front_end and front_end.cache_key()

    def key(self, source: Source, span: Span) -> tuple[object, ...]:
        return (self._front_end_key, source.content.fingerprint, span)

    def load(self, source: Source, spans: Sequence[Span]) -> Iterator[Array]:
        """(frames, values) for each span. The file is opened at most once."""
        if (front_end := self.front_end) is None:
            yield self.cache.fetch(self.key(source, spans[0]), lambda: read_matrix(source.path))
            return
        reader: Reader | None = None
        with ExitStack() as stack:

            def compute() -> Array:
                nonlocal reader
                reader = reader or stack.enter_context(open_audio(source.path))
                return front_end.frames(read_mono(reader, *span, front_end.rate_hz, self._check))

            keep = source.seconds <= _CACHED_UP_TO_S or not self._scanning
            for span in spans:
                self._check()
                frames = self.cache.fetch(self.key(source, span), compute) if keep else compute()
                yield front_end.expand(frames)
