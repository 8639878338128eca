"""Segments as CSV: our own columns, BirdNET's results, and the usual names for the same things."""

from collections.abc import Sequence
from pathlib import Path

from tagstudio.formats.annotations.annotated import Annotated, by_recording
from tagstudio.formats.annotations.cells import Cells, number_text
from tagstudio.formats.annotations.columns import Columns, cell, check_width, data_rows, distinct
from tagstudio.formats.annotations.derived import current, titles_of
from tagstudio.formats.tables import FILE_COLUMNS, Row, parse_table, write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.segments import Segment

HEADER = ("file", "channel", "start", "end", "low_hz", "high_hz", "label")


def _spellings(words: Sequence[str], endings: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"{word} {ending}".strip() for word in words for ending in ("", *endings))


_TIME = ("(s)", "s", "time", "time (s)")
_FREQUENCY = ("hz", "(hz)", "freq", "freq hz", "freq (hz)", "frequency")
NEEDED = (_spellings(["start", "onset"], _TIME), _spellings(["end", "stop", "offset"], _TIME))


def read_csv(path: Path, lines: list[str]) -> list[Annotated]:
    table = parse_table(path, lines, *NEEDED)
    columns = Columns(table)
    start, end = map(columns.take, NEEDED)
    low, high = (columns.take(_spellings([edge], _FREQUENCY)) for edge in ("low", "high"))
    file, channel = columns.take((*FILE_COLUMNS, "input")), columns.take(["channel"])
    rows = data_rows(table, start, end)
    label = columns.take_label(rows, preferred=["label"])
    numbers = (cell(row, column) for row in rows for column in (start, end, low, high))
    cells = Cells(path, numbers, table.separator)
    names_files = any(cell(row, file) for row in rows)

    def segment_of(row: Row) -> Segment | None:
        check_width(table, row, cells)
        if names_files and not cell(row, file):
            raise cells.error(row.line, "it names no file. Fill in the file on every row.")
        if not any(cell(row, column) for column in (start, end, label)):
            return None
        return Segment(
            *cells.span(row.line, cell(row, start), cell(row, end)),
            *cells.band(row.line, cell(row, low), cell(row, high)),
            label=cell(row, label),
            channel=cells.channel(row.line, cell(row, channel)),
            extra=columns.further(row, cells),
        )

    return by_recording(path, ((cell(row, file), segment_of(row)) for row in rows))


def write_csv(path: Path, files: Sequence[Annotated]) -> None:
    placed = [(file.file, segment, current(segment)) for file in files for segment in file.segments]
    further = titles_of(extra for _, _, extra in placed)
    rows = [[*HEADER, *distinct(further, HEADER)]]
    for file, segment, extra in placed:
        channel = "" if segment.channel is None else str(segment.channel + 1)
        edges = map(number_text, (segment.start_s, segment.end_s, segment.low_hz, segment.high_hz))
        rows.append([file, channel, *edges, segment.label, *(extra.get(t, "") for t in further)])
    with spreadsheet_file(path) as output:
        write_rows(output, rows)
