"""Recognise the tables that TagStudio wrote, by their columns."""

from collections.abc import Iterable
from dataclasses import replace

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.tables import column_name
from tagstudio.segments import Segment

BOOKKEEPING = frozenset(
    {"collection", "site", "source", "score", "verified", "verdict", "clock", "audio id"}
)
"""What our exports say about a box, which a project works out anew"""

_MEASURED = {"snr (db)", "window size (samples)"}


def holds_our_boxes(titles: Iterable[str]) -> bool:
    """In such a table the score is the call detector's, and any label is a person's."""
    names = set(map(column_name, titles))
    return names >= _MEASURED or names >= {"verified", "audio id"}


def is_in_real_time(file: Annotated) -> bool:
    """True of `export` and `predict`. Other tables count as Raven does, through the stored file."""
    titles = next((list(segment.extra) for segment in file.segments), [])
    return "audio_id" in titles or titles[:1] == ["probability"]


def without_real_time_marks(segment: Segment) -> Segment:
    titles = {"probability": "Probability"}
    extra = {titles.get(k, k): text for k, text in segment.extra.items() if k != "audio_id"}
    return replace(segment, extra=extra)
