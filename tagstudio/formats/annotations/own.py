"""The columns that TagStudio adds to its tables, and by which it recognises them."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.tables import column_name
from tagstudio.segments import Segment

BOOKKEEPING = frozenset(
    {"collection", "site", "source", "score", "verified", "verdict", "clock", "audio id"}
)
"""Columns of our exports that a project computes itself, and so drops on import"""

_MEASURED = {"snr (db)", "window size (samples)"}
_MILLISECOND = timedelta(milliseconds=1)


def clock_text(started: datetime | None, at_s: float) -> str:
    """The time on the recorder's own clock, with its zone if that is known."""
    if started is None:
        return ""
    moment = started + _MILLISECOND * round(1000 * at_s)
    return moment.isoformat("T", "milliseconds" if moment.microsecond else "seconds")


def site_and_clock(site: str, started: datetime | None, at_s: float) -> dict[str, str]:
    """Those that are known, as further columns. Raven would work `Begin Clock Time` out anew."""
    columns = {"Site": site, "Clock": clock_text(started, at_s)}
    return {title: text for title, text in columns.items() if text}


def holds_our_boxes(titles: Iterable[str]) -> bool:
    """Whether it is our export of boxes, where the score is the call detector's."""
    names = set(map(column_name, titles))
    return names >= _MEASURED or names >= {"verified", "audio id"}


def stated_audio_id(file: Annotated) -> str:
    """The audio id in its first row, which only our own exports have."""
    columns = next((segment.extra for segment in file.segments), dict[str, str]())
    return next((text for title, text in columns.items() if column_name(title) == "audio id"), "")


def is_in_real_time(file: Annotated) -> bool:
    """Whether `export` or `predict` wrote it. Other tables use the stored file's time."""
    titles = next((list(segment.extra) for segment in file.segments), [])
    return "audio_id" in titles or titles[:1] == ["probability"]


def without_real_time_marks(segment: Segment) -> Segment:
    titles = {"probability": "Probability"}
    extra = {titles.get(k, k): text for k, text in segment.extra.items() if k != "audio_id"}
    return replace(segment, extra=extra)
