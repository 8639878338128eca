"""A box on a spectrogram, or a stretch of time, with its label."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from operator import attrgetter


@dataclass(frozen=True)
class Segment:
    """Times are seconds within the segment's own file. A point in time has no length."""

    start_s: float
    end_s: float
    low_hz: float | None = None
    """`None` where no band was given"""
    high_hz: float | None = None
    label: str = ""
    channel: int | None = None
    """From 0. `None` is the mix of all channels."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """Further columns of the table that it came from, kept as text and in their order"""

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


segment_fields = attrgetter(*(each.name for each in fields(Segment)))
"""As `astuple`, without its deep copy"""
