"""Recognise an annotation file by its content, and list the formats that can be written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations import audacity, csv_table, jams, raven, svl
from tagstudio.formats.annotations.annotated import Annotated, implied_name
from tagstudio.formats.tables import FILE_COLUMNS, TABLE_SUFFIXES, beginning, find_header
from tagstudio.formats.text import read_head, read_text, split_lines

ANNOTATION_SUFFIXES = TABLE_SUFFIXES | {".jams", ".json", ".svl", ".xml"}


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    """What follows the recording's name"""
    many_files: bool
    """Whether one file can hold the segments of several recordings"""
    write: Callable[[Path, Sequence[Annotated]], None]


FORMATS = {
    "raven": Format("Raven selection table", ".Table.1.selections.txt", True, raven.write_raven),
    "audacity": Format("Audacity labels", ".txt", False, audacity.write_audacity),
    "csv": Format("CSV", ".csv", True, csv_table.write_csv),
    "jams": Format("JAMS", ".jams", False, jams.write_jams),
    "svl": Format("Sonic Visualiser layer", ".svl", False, svl.write_svl),
}


def read_annotations(path: Path) -> list[Annotated]:
    """One entry per recording, in the file's order, and at least one."""
    lines = split_lines(read_text(path))
    if not any(line.strip() for line in lines):  # what Audacity writes for an empty track
        return [Annotated(implied_name(path), ())]
    reader = _reader(path, lines)
    if reader is None:
        raise FileError(
            path,
            "Not a Raven table, Audacity labels, a Sonic Visualiser layer, JAMS, or a CSV with "
            f"the columns “start” and “end”. {beginning(lines)}",
        )
    return reader(path, lines)


def is_annotation_file(path: Path) -> bool:
    """Judged from the suffix and the first lines alone."""
    try:
        lines = split_lines(read_head(path)) if path.suffix.lower() in ANNOTATION_SUFFIXES else []
    except FileError:
        return False
    reader = _reader(path, lines)
    if reader is csv_table.read_csv:  # a label table may have times among its other columns
        return not find_header(lines, FILE_COLUMNS, ["labels"])
    return reader is not None


def _reader(path: Path, lines: list[str]) -> Callable[[Path, list[str]], list[Annotated]] | None:
    text = "".join(lines)
    if svl.is_svl(text):
        return svl.read_svl
    if jams.is_jams(text):
        return jams.read_jams
    if audacity.is_audacity(path, lines):  # before the tables, as a label can read as a header
        return audacity.read_audacity
    if find_header(lines, *raven.NEEDED):
        return raven.read_raven
    return csv_table.read_csv if find_header(lines, *csv_table.NEEDED) else None
