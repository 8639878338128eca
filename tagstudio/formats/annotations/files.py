"""Recognise an annotation file by its content, and list the formats that can be written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations import audacity, batdetect2, csv_table, jams, raven, svl
from tagstudio.formats.annotations.annotated import Annotated, implied_name
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.table_files import is_annotation_table, open_table
from tagstudio.formats.tables import TABLE_SUFFIXES
from tagstudio.formats.text import open_lines, read_head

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


def read_annotations(path: Path, columns: Choices | None = None) -> list[Annotated]:
    """As `open_annotations`, with each recording's segments in memory as a tuple."""
    return [replace(f, segments=tuple(f.segments)) for f in open_annotations(path, columns)]


def open_annotations(path: Path, columns: Choices | None = None) -> list[Annotated]:
    """One entry per recording, in the file's order, and at least one.

    The whole file is checked first. Its segments are spooled, and can be read more than once.
    `columns` overrides what a table's titles say, and settles an `AnnotationColumnsError`.
    Formats that have no columns ignore it.
    """
    lines = open_lines(path)
    if not any(line.strip() for line in lines):  # what Audacity writes for an empty track
        return [Annotated(implied_name(path), ())]
    if reader := _reader_without_columns(path, lines):
        return reader(path, lines)
    return open_table(path, lines, columns or {}).read()


def is_annotation_file(path: Path) -> bool:
    """Judged from the suffix and the first lines alone. Its columns may have to be chosen."""
    try:
        lines = read_head(path) if path.suffix.lower() in ANNOTATION_SUFFIXES else []
    except FileError:
        return False
    return bool(_reader_without_columns(path, lines)) or is_annotation_table(path, lines)


def _reader_without_columns(
    path: Path, lines: Iterable[str]
) -> Callable[[Path, Iterable[str]], list[Annotated]] | None:
    first = next((line.lstrip()[0] for line in lines if line.strip()), "")
    if first == "<" and svl.is_svl(lines):
        return svl.read_svl
    text = "".join(lines) if first in ("{", "[") else ""
    if jams.is_jams(text):
        return jams.read_jams
    if batdetect2.is_batdetect2(text):
        return batdetect2.read_batdetect2
    # Before the tables, as a label can read as a header.
    return audacity.read_audacity if audacity.is_audacity(path, lines) else None
