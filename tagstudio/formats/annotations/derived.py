"""Raven's columns that restate where a box is, and so go stale when it moves."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.tables import column_name
from tagstudio.segments import Segment

OFFSET = "File Offset (s)"

_LENGTH, _HEIGHT = "Delta Time (s)", "Delta Freq (Hz)"
_OF_THE_SEQUENCE = re.compile(r"(begin|end) sample \(samples\)|begin (file|path|time \(s\))")
_OF_THE_EDGES = re.compile(
    r"(begin|end) (clock time|date|date time|hour)|end (file|path)"
    r"|((beg|end) file samp|sample length) \(samples\)"
)
_INSTANT = re.compile(r"((center|peak|max|min|q1|q3) time|time \d+%) \(s\)")
_ROUNDING_S = 0.1  # Raven gives some instants to one decimal


def anchored(
    extra: Mapping[str, str], span_s: tuple[float, float], lead_s: float
) -> dict[str, str]:
    """Further columns as read, for a box at `span_s` in a file that has `lead_s` before it.

    Instants become times within the file. Clock times and sample numbers are kept together with
    the position for which they hold, which lets `current` tell whether the box has moved.
    """
    kept = _shifted(extra, -lead_s)
    if any(_OF_THE_EDGES.fullmatch(column_name(title)) for title in kept):
        kept |= {OFFSET: number_text(span_s[0]), _LENGTH: number_text(span_s[1] - span_s[0])}
    return kept


def current(segment: Segment, lead_s: float = 0.0) -> dict[str, str]:
    """Further columns to write: brought up to date where that is possible, and else emptied."""
    fresh = {OFFSET: number_text(segment.start_s), _LENGTH: number_text(segment.seconds)}
    moved = any(segment.extra.get(title) != text for title, text in fresh.items())
    low_hz, high_hz = segment.low_hz, segment.high_hz
    fresh[_HEIGHT] = "" if low_hz is None or high_hz is None else number_text(high_hz - low_hz)
    fresh = {column_name(title): text for title, text in fresh.items()}
    extra = {}
    for title, text in segment.extra.items():
        name = column_name(title)
        stale = _is_outside(text, segment) if _INSTANT.fullmatch(name) else False
        if stale or (moved and _OF_THE_EDGES.fullmatch(name)):
            text = ""
        extra[title] = fresh.get(name, text)
    return _shifted(extra, lead_s)


def titles_of(extras: Iterable[Mapping[str, str]]) -> list[str]:
    return list(dict.fromkeys(title for extra in extras for title in extra))


def _shifted(extra: Mapping[str, str], by_s: float) -> dict[str, str]:
    kept = {}
    for title, text in extra.items():
        name = column_name(title)
        if by_s and _INSTANT.fullmatch(name):
            with suppress(ValueError):
                text = number_text(float(text) + by_s)
        if not _OF_THE_SEQUENCE.fullmatch(name):
            kept[title] = text
    return kept


def _is_outside(text: str, segment: Segment) -> bool:
    try:
        return not segment.start_s - _ROUNDING_S <= float(text) <= segment.end_s + _ROUNDING_S
    except ValueError:
        return False
