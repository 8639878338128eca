"""Audacity label tracks: start, end and text, each perhaps followed by a line with its band."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    Annotated,
    implied_name,
    only_recording,
)
from tagstudio.formats.annotations.cells import Cells, number_text
from tagstudio.formats.tables import Row, is_remark, split_tabs, write_tabs
from tagstudio.formats.text import HEADER_WITHIN_LINES, text_file
from tagstudio.segments import Segment

_BAND = "\\"
_UNDEFINED_HZ = -1.0
_TIME = re.compile(r"-?\d+([.,]\d+)*([eE][-+]?\d+)?")
_PROBABILITY = re.compile(r"0[.,]\d+|1[.,]0+")


def is_audacity(path: Path, lines: list[str]) -> bool:
    """Whether the first line below any titles begins with times, not with a numbered file."""
    rows = _without_remarks(split_tabs(path, lines[:HEADER_WITHIN_LINES], width=2))
    if not rows or not _TIME.fullmatch(rows[0].cells[0]):
        return False
    start, end = rows[0].cells[:2]
    return bool(_TIME.fullmatch(end)) or ("." in start and "," not in start)


def read_audacity(path: Path, lines: list[str]) -> list[Annotated]:
    rows = _without_remarks(split_tabs(path, lines, width=4))
    times = (text for row in rows for text in row.cells[: 3 if row.cells[0] == _BAND else 2])
    cells = Cells(path, filter(_TIME.fullmatch, times))
    segments: list[Segment] = []
    for row in rows:
        if row.cells[0] != _BAND:
            segments.append(_label(row, cells))
        elif segments:
            low_hz, high_hz = cells.band(row.line, *row.cells[1:3])
            segments[-1] = replace(segments[-1], low_hz=low_hz, high_hz=high_hz)
        else:
            raise cells.error(row.line, "a band comes before any label. Put it below its label.")
    return [Annotated(implied_name(path), tuple(segments))]


def write_audacity(path: Path, files: Sequence[Annotated]) -> None:
    rows = []
    for segment in only_recording(path, files).segments:
        rows.append([number_text(segment.start_s), number_text(segment.end_s), segment.label])
        band = (segment.low_hz, segment.high_hz)
        if band != (None, None):
            rows.append([_BAND, *(number_text(_UNDEFINED_HZ if hz is None else hz) for hz in band)])
    with text_file(path) as output:
        write_tabs(output, rows)


def _label(row: Row, cells: Cells) -> Segment:
    start, end, *words = row.cells
    if not end or not (_TIME.fullmatch(end) or any(words)):  # a point, with no end of its own
        end, words = start, [end, *words]
    extra = {}
    if _PROBABILITY.fullmatch(words[1]):  # BirdNET's fourth column
        extra[CONFIDENCE] = words.pop(1).replace(",", ".")
    label = " ".join(filter(None, words))
    return Segment(*cells.span(row.line, start, end), label=label, extra=extra)


def _without_remarks(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.cells[0][:1].isdecimal() or not is_remark(row.cells)]
