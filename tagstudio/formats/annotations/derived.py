"""Raven's columns that are derived from a box's position, and go stale when it moves."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.tables import column_name
from tagstudio.segments import Segment

OFFSET = "File Offset (s)"

_LENGTH, _HEIGHT = "Delta Time (s)", "Delta Freq (Hz)"
_KINDS = {
    **{title: re.escape(column_name(title)) for title in (OFFSET, _LENGTH, _HEIGHT)},
    "sequence": r"(begin|end) sample \(samples\)|begin (file|path|time \(s\))",
    "edge": r"(begin|end) (clock time|date|date time|hour)|end (file|path)"
    r"|((beg|end) file samp|sample length) \(samples\)",
    "instant": r"((center|peak|max|min|q1|q3) time|time \d+%) \(s\)",
}
_ROUNDING_S = 0.1  # Raven gives some instants to one decimal


def imported_columns(
    extra: Mapping[str, str], span_s: tuple[float, float], lead_s: float
) -> Mapping[str, str]:
    """Further columns as read, for a box at `span_s` in a file that has `lead_s` before it.

    Instants become times within the file. Clock times and sample numbers are kept together with
    the position for which they hold, which lets `updated_columns` tell whether the box has moved.
    """
    if not (kinds := _kinds(tuple(extra))):
        return extra
    kept = _shifted(extra, kinds, -lead_s)
    if "edge" in kinds.values():
        kept |= {OFFSET: number_text(span_s[0]), _LENGTH: number_text(span_s[1] - span_s[0])}
    return kept


def updated_columns(segment: Segment, lead_s: float = 0.0) -> Mapping[str, str]:
    """Further columns to write: brought up to date where that is possible, and else emptied."""
    if not (kinds := _kinds(tuple(segment.extra))):
        return segment.extra
    fresh = {OFFSET: number_text(segment.start_s), _LENGTH: number_text(segment.seconds)}
    moved = any(segment.extra.get(title) != text for title, text in fresh.items())
    low_hz, high_hz = segment.low_hz, segment.high_hz
    fresh[_HEIGHT] = "" if low_hz is None or high_hz is None else number_text(high_hz - low_hz)
    extra = dict(segment.extra)
    for title, kind in kinds.items():
        stale = (
            _is_outside(extra[title], segment) if kind == "instant" else moved and kind == "edge"
        )
        extra[title] = fresh.get(kind, "" if stale else extra[title])
    return _shifted(extra, kinds, lead_s)


@lru_cache(maxsize=256)
def _kinds(titles: tuple[str, ...]) -> dict[str, str]:
    """The derived columns among these, each with its key in `_KINDS`."""
    return {
        title: kind
        for title in titles
        for kind, pattern in _KINDS.items()
        if re.fullmatch(pattern, column_name(title))
    }


def _shifted(extra: Mapping[str, str], kinds: Mapping[str, str], by_s: float) -> dict[str, str]:
    kept = dict(extra)
    for title, kind in kinds.items():
        if kind == "sequence":
            del kept[title]
        elif by_s and kind == "instant":
            with suppress(ValueError):
                kept[title] = number_text(float(kept[title]) + by_s)
    return kept


def _is_outside(text: str, segment: Segment) -> bool:
    try:
        return not segment.start_s - _ROUNDING_S <= float(text) <= segment.end_s + _ROUNDING_S
    except ValueError:
        return False
