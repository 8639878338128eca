"""Audacity label tracks: start, end and text, each perhaps followed by a line with its band."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    Annotated,
    is_audio_name,
    one_recording,
    only_recording,
)
from tagstudio.formats.annotations.cells import Cells, RowError, number_text
from tagstudio.formats.annotations.chirpity import with_scores_apart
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
    start, end, *rest = rows[0].cells
    if _has_more_columns(list(filter(None, rest))):
        return False
    return bool(_TIME.fullmatch(end)) or ("." in start and "," not in start)


def read_audacity(path: Path, lines: list[str]) -> list[Annotated]:
    rows = _without_remarks(split_tabs(path, lines, width=4))
    times = (text for row in rows for text in row.cells[: 3 if row.cells[0] == _BAND else 2])
    cells = Cells(path, filter(_TIME.fullmatch, times))
    labels: list[list[Row]] = []
    for row in rows:
        if labels and row.cells[0] == _BAND:
            labels[-1].append(row)
        else:
            labels.append([row])
    segments, problems = [], []
    for label, *bands in labels:
        try:
            segment = _label(label, cells)
            for band in bands:
                low_hz, high_hz = cells.band(band.line, band.cells[1], band.cells[2])
                segment = replace(segment, low_hz=low_hz, high_hz=high_hz)
            segments.append(segment)
        except RowError as error:
            problems.append(error.cause)
    return [one_recording(path, with_scores_apart(segments), problems)]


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
    if start == _BAND:
        raise cells.error(row.line, "a band comes before any label. Put it below its label.")
    if not end or not (_TIME.fullmatch(end) or any(words)):  # a point, with no end of its own
        end, words = start, [end, *words]
    extra = {}
    if _PROBABILITY.fullmatch(words[1]):  # BirdNET's fourth column
        extra[CONFIDENCE] = words.pop(1).replace(",", ".")
    label = " ".join(filter(None, words))
    return Segment(*cells.span(row.line, start, end), label=label, extra=extra)


def _has_more_columns(words: list[str]) -> bool:
    """A band or a file after the times makes a table without a header, and no label."""
    if len(words) > 1 and _PROBABILITY.fullmatch(words[1]):
        words = [words[0], *words[2:]]
    return len(words) > 1 and any(_TIME.fullmatch(word) or is_audio_name(word) for word in words)


def _without_remarks(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.cells[0][:1].isdecimal() or not is_remark(row.cells)]
