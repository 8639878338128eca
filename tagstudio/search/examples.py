"""The boxes that a search starts from, and what can be wrong with one."""

from dataclasses import dataclass

from tagstudio.audio.reader import Reader
from tagstudio.errors import TagStudioError
from tagstudio.segments import Segment

MOST_EXAMPLES = 20
LONGEST_S = 600.0


class ExampleError(TagStudioError):
    """An example cannot be searched for. The message names it."""


@dataclass(frozen=True)
class SoundExample:
    """A box in an open file. Without a band, the band is estimated from the sound."""

    reader: Reader
    segment: Segment

    @property
    def name(self) -> str:
        """As in `"wren" at 1.5 to 2.25 s of dawn.wav`"""
        box, file = self.segment, self.reader.path.name
        name = f"at {box.start_s:.10g} to {box.end_s:.10g} s"
        return (f'"{box.label}" ' if box.label else "") + name + (f" of {file}" if file else "")

    @property
    def span_s(self) -> tuple[float, float]:
        """The part of the box that is in the file"""
        return max(self.segment.start_s, 0), min(self.segment.end_s, self.reader.info.seconds)

    def error(self, cause: str) -> ExampleError:
        return ExampleError(f"The example {self.name} {cause}.")

    def check(self) -> None:
        """Raise `ExampleError` unless most of the box is in the file."""
        box, info = self.segment, self.reader.info
        if not box.seconds * info.rate_hz >= 4:
            raise self.error("has no length. Draw a box around the sound")
        if not self.span_s[1] - self.span_s[0] >= box.seconds / 2:
            raise self.error(f"is outside its file, which lasts {info.seconds:g} s")
        if box.seconds > LONGEST_S:
            raise self.error(f"is longer than {LONGEST_S / 60:g} minutes. Mark a part of it")
        if box.channel is not None and not 0 <= box.channel < info.channels:
            raise self.error(f"is on channel {box.channel + 1}, which its file does not have")
        if box.low_hz is not None and box.low_hz >= info.rate_hz / 2:
            raise self.error(f"is above {info.rate_hz / 2:g} Hz, the Nyquist frequency of its file")
