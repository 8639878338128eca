"""Segments as CSV in our own columns. `table_reader` reads them back."""

from collections.abc import Sequence
from pathlib import Path

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.annotations.derived import current, titles_of
from tagstudio.formats.annotations.titles import distinct
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file

HEADER = ("file", "channel", "start", "end", "low_hz", "high_hz", "label")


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
