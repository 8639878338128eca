"""Find a table's header and the reader for it, and show the table to a user who must choose."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations.batdetect2 import Batdetect2Reader
from tagstudio.formats.annotations.chirpity import ChirpityRavenReader, ChirpityReader
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.kaleidoscope import KaleidoscopeReader
from tagstudio.formats.annotations.opensoundscape import BoxesReader, ClipsReader
from tagstudio.formats.annotations.raven import RavenReader
from tagstudio.formats.annotations.rows import with_units_in_titles, without_row_names
from tagstudio.formats.annotations.table_reader import OwnReader, TableReader
from tagstudio.formats.annotations.titles import NAMES, NO_COLUMN, ROLES, has_role, title_key
from tagstudio.formats.annotations.unknown_tables import find_any_header, has_times
from tagstudio.formats.annotations.warbler import WarblerReader
from tagstudio.formats.tables import Row, describe_start, possible_headers, table_below
from tagstudio.formats.text import open_lines

_READERS: tuple[type[TableReader], ...] = (
    OwnReader,
    ChirpityRavenReader,
    RavenReader,
    WarblerReader,
    KaleidoscopeReader,
    ChirpityReader,
    Batdetect2Reader,
    BoxesReader,
    ClipsReader,
    TableReader,
)
"""The first that fits a header reads the table."""
_PREVIEWED_ROWS = 200


@dataclass(frozen=True)
class Preview:
    titles: list[str]
    rows: list[list[str]]
    """The first ones, as typed"""
    known: dict[str, tuple[str, str]]
    """Each role's title, or `none`, and its unit. A role whose column is ambiguous is left out."""


def open_table(path: Path, lines: Iterable[str], choices: Choices) -> TableReader:
    if known := _known_header(lines):
        reader, top, separator = known
    elif found := find_any_header(lines):
        top, separator = found
        # Scores for whole files are saved with no times at all.
        reader = ClipsReader if title_key(top.cells[0]) == "file" and not choices else TableReader
    else:
        raise FileError(
            path,
            "Not a table of times, Audacity labels, a Sonic Visualiser layer, JAMS or batdetect2's "
            f"JSON. {describe_start(lines)}",
        )
    table = table_below(path, lines, top, separator, plain_tabs=reader.PLAIN_TABS)
    opened = reader(path, with_units_in_titles(without_row_names(table)), choices)
    if not known and reader is ClipsReader and not opened.is_of_whole_files():
        return TableReader(path, opened.table, choices)
    return opened


def is_annotation_table(path: Path, head: list[str]) -> bool:
    known = _known_header(head)
    header = known[1:] if known else find_any_header(head)
    if header is None:
        return False
    keys = list(map(title_key, header[0].cells))
    # A label table may have times among its other columns.
    of_labels = "labels" in keys and has_role(keys, "file")
    if known and not (of_labels and known[0] in (ClipsReader, TableReader)):
        return True
    try:
        if of_labels:
            reader = open_table(path, head, {})
            return isinstance(reader, ClipsReader) and reader.has_lists
        table = table_below(path, head, *header)
        return has_times(table) or TableReader(path, table, {}).is_of_whole_files()
    except FileError:
        return False


def preview_table(path: Path) -> Preview:
    reader = open_table(path, open_lines(path), {})
    columns, ambiguities, known = reader.columns, reader.ambiguities(), {}
    for role in ROLES:
        index = reader.score_column() if role == "score" else columns.roles.get(role)
        if index is not None and (role != "file" or role not in ambiguities):
            unit = "" if role in ambiguities else columns.units.get(role, "")
            known[role] = (columns.titles[index], unit)
        elif role not in ambiguities:
            known[role] = (NO_COLUMN, "")
    if "file" in ambiguities and (folders := columns.named(NAMES["folder"])):
        known["folder"] = (columns.titles[folders[0]], "")
    rows = [row.cells[: len(columns.titles)] for row in columns.rows.head(_PREVIEWED_ROWS)]
    return Preview(columns.titles, rows, known)


def _known_header(lines: Iterable[str]) -> tuple[type[TableReader], Row, str] | None:
    for top, separator in possible_headers(lines):
        keys = list(map(title_key, top.cells))
        if len(keys) > 1 and (reader := next((r for r in _READERS if r.fits(keys)), None)):
            return reader, top, separator
    return None
