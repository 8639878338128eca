"""Segments as CSV in our own columns. `table_reader` reads them back."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.annotations.derived import updated_columns
from tagstudio.formats.annotations.titles import distinct
from tagstudio.formats.tables import with_further_columns, write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.segments import Segment

HEADER = ("file", "channel", "start", "end", "low_hz", "high_hz", "label")


def write_csv(path: Path, files: Sequence[Annotated]) -> None:
    further, rows = with_further_columns(
        (segment_cells(file.file, s), updated_columns(s)) for file in files for s in file.segments
    )
    with spreadsheet_file(path) as output:
        write_rows(output, chain([[*HEADER, *distinct(further, HEADER)]], rows))


def segment_cells(file: str, segment: Segment) -> list[str]:
    """The cells under `HEADER`."""
    return [
        file,
        "" if segment.channel is None else str(segment.channel + 1),
        number_text(segment.start_s),
        number_text(segment.end_s),
        number_text(segment.low_hz),
        number_text(segment.high_hz),
        segment.label,
    ]
