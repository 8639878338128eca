"""Audacity label tracks: start, end and text, each perhaps followed by a line with its band."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    Annotated,
    is_audio_name,
    one_recording,
    only_recording,
)
from tagstudio.formats.annotations.cells import CellParser, RowError, number_text
from tagstudio.formats.annotations.chirpity import with_scores_apart
from tagstudio.formats.tables import Row, is_remark, split_tabs, write_tabs
from tagstudio.formats.text import HEADER_WITHIN_LINES, text_file
from tagstudio.segments import Segment

_BAND = "\\"
_UNDEFINED_HZ = -1.0
_TIME = re.compile(r"-?\d+([.,]\d+)*([eE][-+]?\d+)?")
_PROBABILITY = re.compile(r"0[.,]\d+|1[.,]0+")


def is_audacity(path: Path, lines: Iterable[str]) -> bool:
    """Whether the first line below any titles begins with times, not with a numbered file."""
    rows = list(_without_remarks(split_tabs(path, list(islice(lines, HEADER_WITHIN_LINES)), 0, 2)))
    if not rows or not _TIME.fullmatch(rows[0].cells[0]):
        return False
    start, end, *rest = rows[0].cells
    if _has_more_columns(list(filter(None, rest))):
        return False
    return bool(_TIME.fullmatch(end)) or ("." in start and "," not in start)


def read_audacity(path: Path, lines: Iterable[str]) -> list[Annotated]:
    rows = split_tabs(path, lines, 0, 4)
    times = (
        text
        for row in _without_remarks(rows)
        for text in row.cells[: 3 if row.cells[0] == _BAND else 2]
    )
    cells = CellParser(path, filter(_TIME.fullmatch, times))

    def segments() -> Iterator[Segment | RowError]:
        for label, *bands in _labels_with_bands(_without_remarks(rows)):
            try:
                yield cells.checked(label.line, _segment(label, bands, cells))
            except RowError as error:
                yield error

    return [with_scores_apart(path, one_recording(path, segments()))]


def write_audacity(path: Path, files: Sequence[Annotated]) -> None:
    segments = only_recording(path, files).segments

    def rows() -> Iterator[list[str]]:
        for segment in segments:
            yield [number_text(segment.start_s), number_text(segment.end_s), segment.label]
            if (band := (segment.low_hz, segment.high_hz)) != (None, None):
                yield [_BAND, *[number_text(_UNDEFINED_HZ if hz is None else hz) for hz in band]]

    with text_file(path) as output:
        write_tabs(output, rows())


def _labels_with_bands(rows: Iterable[Row]) -> Iterator[list[Row]]:
    group: list[Row] = []
    for row in rows:
        if group and row.cells[0] != _BAND:
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _segment(row: Row, bands: list[Row], cells: CellParser) -> Segment:
    start, end, *words = row.cells
    if start == _BAND:
        raise cells.error(row.line, "a band comes before any label. Put it below its label.")
    if not end or not (_TIME.fullmatch(end) or any(words)):  # a point, with no end of its own
        end, words = start, [end, *words]
    extra = {}
    if _PROBABILITY.fullmatch(words[1]):  # BirdNET's fourth column
        extra[CONFIDENCE] = words.pop(1).replace(",", ".")
    label = " ".join(filter(None, words))
    start_s, end_s, low_hz, high_hz = *cells.span(row.line, start, end), None, None
    for band in bands:
        low_hz, high_hz = cells.band(band.line, band.cells[1], band.cells[2])
    return Segment(start_s, end_s, low_hz, high_hz, label, None, extra)


def _has_more_columns(words: list[str]) -> bool:
    """A band or a file after the times makes a table without a header, and no label."""
    if len(words) > 1 and _PROBABILITY.fullmatch(words[1]):
        words = [words[0], *words[2:]]
    return len(words) > 1 and any(_TIME.fullmatch(word) or is_audio_name(word) for word in words)


def _without_remarks(rows: Iterable[Row]) -> Iterator[Row]:
    return (
        r
        for r in rows
        if r.cells[0][:1].isdecimal() or r.cells[0] == _BAND or not is_remark(r.cells)
    )
