"""Raven selection tables, for one recording or a sequence of them. BirdNET writes them too."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from tagstudio.formats.annotations.annotated import (
    Annotated,
    UnknownAudioError,
    base_name,
    by_recording,
    confidence_of,
    implied_name,
    recording_stem,
)
from tagstudio.formats.annotations.cells import Cells, number_text
from tagstudio.formats.annotations.columns import Columns, cell, check_width, data_rows, distinct
from tagstudio.formats.annotations.derived import OFFSET, anchored, current, titles_of
from tagstudio.formats.tables import Row, parse_table, whole_number, write_tabs
from tagstudio.formats.text import text_file
from tagstudio.segments import Segment

NEEDED = (("begin time (s)", "begin time"), ("end time (s)", "end time"))
ASSUMED_NYQUIST_HZ = 22_050
"""The top of a segment that has no band, in a recording of unknown rate. Raven needs one."""

_NUMBER = "Selection"
_HEADER = (
    *(_NUMBER, "View", "Channel", "Begin Time (s)", "End Time (s)"),
    *("Low Freq (Hz)", "High Freq (Hz)", "Annotation"),
)
_OFFSET_ROUNDING_S = 0.00051


def read_raven(path: Path, lines: list[str]) -> list[Annotated]:
    table = parse_table(path, lines, *NEEDED, plain_tabs=True)
    columns = Columns(table)
    begin, end = map(columns.take, NEEDED)
    low, high = (columns.take([f"{edge} freq (hz)", f"{edge} freq"]) for edge in ("low", "high"))
    number, view, channel, folder, name, offset = (
        columns.take([title])
        for title in ("selection", "view", "channel", "begin path", "begin file", "file offset (s)")
    )
    rows = data_rows(table, begin, end)
    numbers = (cell(row, column) for row in rows for column in (begin, end, low, high, offset))
    cells = Cells(path, numbers, table.separator)
    for row in rows:
        check_width(table, row, cells)
    rows = _merge_views(rows, view, [number, channel, begin, end])
    label = columns.take_label(rows)
    files = [cell(row, folder) or cell(row, name) for row in rows]
    several = len(set(files)) > 1
    in_order = all(whole_number(cell(row, number)) in (str(n), "") for n, row in enumerate(rows, 1))

    def segment_of(row: Row, file: str) -> Segment | None:
        begin_s, end_s = cells.span(row.line, cell(row, begin), cell(row, end))
        if several and not (file and cell(row, offset)):
            cause = "the table spans several recordings, but this row does not say where it is."
            raise cells.error(row.line, f"{cause} In Raven, add Begin File and {OFFSET}.")
        start_s = cells.seconds(row.line, OFFSET, cell(row, offset) or cell(row, begin))
        if abs(begin_s - start_s) <= _OFFSET_ROUNDING_S:  # Begin Time has more decimals
            start_s = begin_s
        lead_s = begin_s - start_s
        span_s = (start_s, max(start_s, round(end_s - lead_s, 9)) if lead_s else end_s)
        extra = anchored(columns.further(row, cells), span_s, lead_s)
        segment = Segment(
            *span_s,
            *cells.band(row.line, cell(row, low), cell(row, high)),
            label=cell(row, label),
            channel=cells.channel(row.line, cell(row, channel)),
            extra=extra if in_order else {_NUMBER: whole_number(cell(row, number))} | extra,
        )
        # BirdNET's row for a recording in which it found nothing.
        return None if segment.label == "nocall" and confidence_of(segment) == 1 else segment

    return by_recording(path, zip(files, map(segment_of, rows, files), strict=True))


def write_raven(path: Path, files: Sequence[Annotated]) -> None:
    """`files` is the whole sequence, also the recordings without segments, each with its length."""
    placed = [
        (file, segment, lead_s)
        for file, lead_s in zip(files, _leads_s(path, files), strict=False)
        for segment in file.segments
    ]
    extras = [current(segment, lead_s) for _, segment, lead_s in placed]
    numbers = _selection_numbers([segment for _, segment, _ in placed])
    where = _place_columns(path, files)
    further = [title for title in titles_of(extras) if title not in (_NUMBER, *where)]
    rows = [[*_HEADER, *where, *distinct(further, [*_HEADER, *where])]]
    for number, (file, segment, lead_s), extra in zip(numbers, placed, extras, strict=True):
        edges = (lead_s + segment.start_s, lead_s + segment.end_s, *_band_hz(segment, file.rate_hz))
        place = (base_name(file.file), number_text(segment.start_s), file.file)
        rows.append(
            [
                *(str(number), "Spectrogram 1", str((segment.channel or 0) + 1)),
                *map(number_text, edges),
                segment.label,
                *place[: len(where)],
                *(extra.get(title, "") for title in further),
            ]
        )
    with text_file(path) as output:
        write_tabs(output, rows)


def _merge_views(rows: list[Row], view: int | None, identity: list[int | None]) -> list[Row]:
    """One row per selection. Each view fills in its own measurements; the spectrogram's win."""
    merged: list[Row] = []
    seen: dict[tuple[str, ...], tuple[int, set[str]]] = {}
    for row in rows:
        key, shown = tuple(cell(row, column) for column in identity), cell(row, view).casefold()
        if key not in seen or shown in seen[key][1]:
            seen[key] = (len(merged), {shown})
            merged.append(row)
            continue
        index, views = seen[key]
        views.add(shown)
        first, second = (row, merged[index])[:: 1 if shown == "spectrogram 1" else -1]
        cells = [one or other for one, other in zip(first.cells, second.cells, strict=False)]
        merged[index] = replace(first, cells=cells)
    return merged


def _leads_s(path: Path, files: Sequence[Annotated]) -> Iterator[float]:
    """How much of the sequence comes before each recording, up to the last with a segment."""
    last = max((index for index, file in enumerate(files) if file.segments), default=0)
    lead_s = 0.0
    yield lead_s
    for file in files[:last]:
        if file.seconds is None:
            cause = (
                f"Times run on through all recordings, but the length of {file.file} is unknown."
            )
            raise UnknownAudioError(path, f"{cause} One table per recording needs no lengths.")
        lead_s += file.seconds
        yield lead_s


def _selection_numbers(segments: Sequence[Segment]) -> Iterator[int]:
    """Notebooks refer to selections by number, so imported ones are kept unless they clash."""
    texts = [segment.extra.get(_NUMBER, "") for segment in segments]
    given = [int(text) if text.isdecimal() and len(text) < 10 else 0 for text in texts]
    unused = count(max(given, default=0) + 1)
    spans: dict[int, tuple[float, float]] = {}
    taken = set()
    for number, segment in zip(given, segments, strict=True):
        span_s, key = (segment.start_s, segment.end_s), (number, segment.channel or 0)
        free = number and spans.setdefault(number, span_s) == span_s and key not in taken
        taken.add(key)
        yield number if free else next(unused)


def _place_columns(path: Path, files: Sequence[Annotated]) -> tuple[str, ...]:
    """None where the table's own name says all that is known about its one recording."""
    if any(base_name(file.file) != file.file for file in files):
        return ("Begin File", OFFSET, "Begin Path")
    named_apart = any(
        recording_stem(file.file) not in (file.file, recording_stem(implied_name(path)))
        for file in files
    )
    return ("Begin File", OFFSET) if len(files) > 1 or named_apart else ()


def _band_hz(segment: Segment, rate_hz: int | None) -> tuple[float, float]:
    low_hz, high_hz = segment.low_hz or 0.0, segment.high_hz
    if high_hz is None:
        high_hz = rate_hz / 2 if rate_hz else max(ASSUMED_NYQUIST_HZ, low_hz)
    if rate_hz:
        high_hz = min(high_hz, rate_hz / 2)
    return min(low_hz, high_hz), high_hz
