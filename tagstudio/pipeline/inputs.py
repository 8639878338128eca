"""Recordings as the models see them: identified by content, and read one window at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import probe, read_mono
from tagstudio.audio.identity import audio_id
from tagstudio.audio.reader import ArrayReader, Reader
from tagstudio.audio.remembering import open_shared
from tagstudio.audio.tags import read_tags
from tagstudio.errors import FileError
from tagstudio.features.band import fill_missing_band
from tagstudio.features.base import FrontEnd
from tagstudio.features.silence import repair_dropouts
from tagstudio.features.variations import varied
from tagstudio.features.windows import window_spans
from tagstudio.formats.clips import source_id
from tagstudio.formats.matrices import is_matrix, read_matrix
from tagstudio.parts import Array, Part, digest
from tagstudio.pipeline.cache import Cache

Span = tuple[int, int]

_HASHED_BYTES, _BLOCK_BYTES = 64 << 20, 1 << 18
_CACHED_UP_TO_S = 1800
"""Scanning a longer recording would push much else out of the cache."""


@dataclass(frozen=True)
class Content(Part, kind="content"):
    """What a file holds. A matrix of ready features has rows for frames, and a rate of zero."""

    fingerprint: int
    """Of the sound alone, so that a copy has it too, whatever its name, date and tags"""
    checksum: int
    """Changes with any edit. Models of format 1 hold it as fingerprint."""
    rate_hz: int
    frames: int
    values: int
    artist: str
    cut_short: bool = False
    cut_from: int = 0
    """For a clip that we exported, its source's fingerprint"""

    @property
    def key(self) -> tuple[int, int, int]:
        """For the cache. The name, too, can decide how a triggered recording is read."""
        return self.checksum, self.rate_hz, self.frames

    @property
    def origin(self) -> int:
        """The same for a recording and for our clips of it"""
        return self.cut_from or self.fingerprint


@dataclass(frozen=True, eq=False)
class Traits(Part, kind="traits"):
    """What a few seconds from the middle of a recording show of where it came from."""

    signature: Array
    true_rate_hz: int
    """Less than the file's, if it was resampled from a lower rate"""


@dataclass(frozen=True)
class InputFile:
    """A recording or a matrix of ready features, or a passage of one."""

    path: Path
    content: Content
    span_s: tuple[float, float] | None = None
    """Only this passage is analysed."""
    narrowed_to_hz: int = 0
    """It is heard as if it had been recorded at this rate."""
    widened_from_hz: int = 0
    """It was recorded at this rate, and is heard with noise in the band that it lacks."""
    variation: str = ""
    """It is heard changed in one of the `VARIATIONS`."""
    traits: Traits | None = field(default=None, compare=False)
    """Kept here once they are known, since training asks for them again and again"""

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

    def in_seconds(self, spans: Sequence[Span]) -> Array:
        """(spans, 2). NaN for ready features, which have no time."""
        return np.array(spans) / (self.content.rate_hz or np.nan)

    def spans(self, window_s: float, overlap_s: float = 0) -> list[Span]:
        if not self.is_audio:
            return [(0, self.content.frames)]
        first, last = self.extent
        spans = window_spans(last - first, self.content.rate_hz, window_s, overlap_s)
        return [(first + start, first + stop) for start, stop in spans]


def identify(path: Path, cache: Cache) -> InputFile:
    """Find out what a file holds. It is read only if it is new or has changed."""
    try:
        status = path.stat()
        key = ("identity", str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ino)
        return InputFile(path, cache.fetch(key, lambda: _examine(path, status.st_mtime_ns)))
    except OSError as error:
        raise FileError(path, error) from error


def fingerprint_of(path: Path) -> int:
    """A file's fingerprint alone, which is far quicker than `identify`."""
    if is_matrix(path):
        return identify(path, Cache()).content.fingerprint
    return int(audio_id(path)[:16], 16)


def _examine(path: Path, modified_ns: int) -> Content:
    if is_matrix(path):
        matrix = read_matrix(path)
        # Empty bags are equal without being copies of one recording.
        identity = digest(matrix if matrix.any() else (matrix, str(path.absolute())))
        fingerprint = int(identity[:16], 16)
        return Content(fingerprint, fingerprint, 0, len(matrix), matrix.shape[1], "")
    info = probe(path)
    with path.open("rb") as file:
        hashed = hashlib.sha256()
        while file.tell() < _HASHED_BYTES and (block := file.read(_BLOCK_BYTES)):
            hashed.update(block)
        if file.read(1):  # too long to read: any later edit shows in the date
            hashed.update(f"{info.frames} {modified_ns}".encode())
    return Content(
        fingerprint=fingerprint_of(path),
        checksum=int(hashed.hexdigest()[:16], 16),
        rate_hz=info.rate_hz,
        frames=info.frames,
        values=0,
        artist=read_tags(path).get("artist", ""),
        cut_short=info.cut_short,
        cut_from=int(source_id(path) or "0", 16),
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
        self.check = check
        self._front_end_key = front_end and front_end.cache_key()

    def key(self, input_file: InputFile, span: Span) -> tuple[object, ...]:
        band = (input_file.narrowed_to_hz, input_file.widened_from_hz)
        key = (self._front_end_key, input_file.content.key, span, band)
        return (*key, input_file.variation) if input_file.variation else key

    def load(
        self, input_file: InputFile, spans: Sequence[Span], *, expanded: bool = True
    ) -> Iterator[Array]:
        """(frames, values) for each span; none for digital silence. The file is opened once."""
        if (front_end := self.front_end) is None:
            yield self.cache.fetch(
                self.key(input_file, spans[0]), lambda: read_matrix(input_file.path)
            )
            return
        reader: Reader | None = None
        with ExitStack() as stack:

            def compute() -> Array:
                nonlocal reader
                reader = reader or stack.enter_context(open_shared(input_file.path))
                samples = audible(reader, span, self.check)
                in_band = _in_band(input_file, samples, front_end.rate_hz)
                return frames_of(front_end, *varied(*in_band, input_file.variation))

            keep = input_file.seconds <= _CACHED_UP_TO_S or not self._scanning
            for span in spans:
                self.check()
                frames = (
                    self.cache.fetch(self.key(input_file, span), compute) if keep else compute()
                )
                yield front_end.expand(frames) if expanded and len(frames) else frames


def audible(reader: Reader, span: Span, check: Callable[[], None] = lambda: None) -> Array:
    """Mono samples at the file's own rate, without digital silence."""
    rate_hz = reader.info.rate_hz
    return repair_dropouts(read_mono(reader, *span, rate_hz, check), rate_hz)


def frames_of(front_end: FrontEnd, samples: Array, rate_hz: int) -> Array:
    """A front end's frames of mono samples, not yet expanded. No samples give no frames."""
    if not len(samples):
        return np.zeros((0, 0), np.float32)
    return front_end.frames(resampled(samples, rate_hz, front_end.rate_hz))


def resampled(samples: Array, rate_hz: int, to_hz: int) -> Array:
    if rate_hz == to_hz or not len(samples):
        return samples
    return read_mono(ArrayReader(samples, rate_hz), 0, len(samples), to_hz)


def _in_band(input_file: InputFile, samples: Array, analysis_hz: int) -> tuple[Array, int]:
    rate_hz = input_file.content.rate_hz
    if input_file.narrowed_to_hz:
        return resampled(samples, rate_hz, input_file.narrowed_to_hz), input_file.narrowed_to_hz
    if input_file.widened_from_hz:
        wide = resampled(samples, rate_hz, analysis_hz)
        return fill_missing_band(wide, analysis_hz, input_file.widened_from_hz), analysis_hz
    return samples, rate_hz
