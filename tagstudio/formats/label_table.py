"""The label table: a `file` and its `labels` on each row."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from tagstudio.audio.tags import DETAILS
from tagstudio.dataset import MAJORITY, Dataset, Example, Labels, Spellings, label_key
from tagstudio.errors import ColumnsError, FileError, SettingError
from tagstudio.formats.annotations.cells import rough_number
from tagstudio.formats.clock_cells import YEARS
from tagstudio.formats.label_columns import (
    PLACEMENT,
    LabelColumns,
    guess_columns,
    is_non_data_row,
    mark,
    parse_any_table,
    vote,
    vote_columns,
)
from tagstudio.formats.matching import match_files, resolve
from tagstudio.formats.positions import parse_degrees
from tagstudio.formats.tables import FILE_COLUMNS, Row, Table, read_table, whole_number
from tagstudio.formats.text import read_lines
from tagstudio.formats.vote_shares import (
    HOW_TO_WRITE,
    VOTES_TITLE,
    label_of,
    split_votes,
    voted_labels,
)
from tagstudio.music.keys import ENHARMONIC_KEYS, parse_key
from tagstudio.music.tempo_and_key import BY_PERSON, DOUBTFUL, ESTIMATED, Corrections

_FOLD_WORDS = {"training": "train", "testing": "test"}
_BESIDE_LABELS = ("rejected", "complete", VOTES_TITLE)
_EXPORTED = (
    *("source", "collection", "audio id", "started", "latitude"),
    *("longitude", "tempo bpm", "key", "seconds", "boxed", "problem"),
    *("tempo source", "key source", "a4 hz", "pitch hz"),
)


def read_label_table(path: Path, root: Path | None = None, group_column: str = "group") -> Dataset:
    """Read a label table. Its paths are relative to `root`, or else to its own folder."""
    table = read_any_table(path)
    return dataset_of(path, table, guess_columns(table, group_column), root)


def read_any_table(path: Path) -> Table:
    return parse_any_table(path, read_lines(path))


def dataset_of(
    path: Path,
    table: Table,
    columns: LabelColumns,
    root: Path | None = None,
    *,
    complete: bool = True,
) -> Dataset:
    """If `complete`, a label that a row does not list is absent from its recording."""
    root, spell, examples = root or path.parent, Spellings(), []
    own = _exported_columns(table, columns)
    marks = vote_columns(path, table, columns, own.values())
    if columns.labels is None and not marks:
        raise ColumnsError(
            path,
            "No header row names the columns “file” and “labels”, and no column holds only ones "
            "and zeros, or shares of the votes such as 0.4 or 40%. Title percentages without "
            f"a sign as in “calm (%)”. Its columns are: {', '.join(table.titles[:12])}.",
        )
    used = columns.used | set(marks) | set(own.values())
    if columns.labels is None:  # they spoke of a list of labels that has been deleted
        own = {name: index for name, index in own.items() if name not in _BESIDE_LABELS}
    sites: dict[str, str] = {}
    names = {n: spell(label_of(table.titles[n])) for n in marks}
    voted = set() if columns.labels is None else _voted_in(path, table, columns.labels)
    for row in table.rows:
        cells = _fit_to_header(path, table, row, columns.labels)
        if is_non_data_row(name := cells[columns.file], cells, table):
            continue
        if not name:
            raise FileError(path, f"Line {row.line} names no file.")
        labels = Labels(complete=complete)
        if columns.labels is not None:
            listed, shares = _split_votes(path, row.line, cells[columns.labels], voted, spell)
            labels = Labels(listed, complete=complete).with_votes(shares)
        if marks:
            votes = {names[n]: vote(cells[n], table.titles[n]) or 0.0 for n in marks}
            labels = _with_columns(labels, votes)
        group, fold, site = (
            "" if n is None else cells[n] for n in (columns.group, columns.fold, columns.site)
        )
        site = sites.setdefault(label_key(site), site)
        details = details_of(table, cells, used)
        example = Example(
            resolve(root, name), name, labels, group, _fold(fold), site, details, line=row.line
        )
        exported = {title: cells[index] for title, index in own.items()}
        examples.append(_with_exported(path, example, exported, spell) if own else example)
    if not examples:
        raise FileError(path, "The table has a header but no rows.")
    return assemble(dataset_name(path), path, root, examples)


def _exported_columns(table: Table, columns: LabelColumns) -> dict[str, int]:
    """Those that speak of labels, and in an exported library also those that are no catalogue."""
    names: tuple[str, ...] = () if columns.labels is None else _BESIDE_LABELS
    if "audio id" in table.header:
        names = (*_BESIDE_LABELS, *_EXPORTED)
    return {name: table.header.index(name) for name in names if name in table.header}


def _with_exported(
    path: Path, example: Example, cells: dict[str, str], spell: Spellings
) -> Example:
    labels = example.labels
    try:
        complete = _is_complete(cells["complete"]) if "complete" in cells else labels.complete
        started = _started(cells["started"]) if cells.get("started") else None
        latitude, longitude = (
            parse_degrees(cells[title], sides) if cells.get(title) else None
            for title, sides in (("latitude", "NS"), ("longitude", "EW"))
        )
        corrections = _corrections(cells)
    except (ValueError, SettingError) as error:
        raise FileError(path, f"Line {example.line} cannot be read. {error}") from error
    absent = (labels.absent | spell.split(cells.get("rejected", ""))) - labels.present
    _, shares = _split_votes(path, example.line, cells.get(VOTES_TITLE, ""), None, spell)
    # Whoever edits the lists of an exported table overrules the votes beside them.
    agreed = {n: s for n, s in shares.items() if (s >= MAJORITY) == (n in labels.present)}
    return replace(
        example,
        labels=Labels(labels.present, absent, complete, labels.votes).with_votes(agreed),
        started=started,
        position=None if latitude is None or longitude is None else (latitude, longitude),
        audio_id=cells.get("audio id", ""),
        corrections=corrections,
    )


def _corrections(cells: dict[str, str]) -> dict[str, float | str]:
    """Only what a person set. Estimates are made again from the audio."""

    def number(title: str) -> float:
        if (value := rough_number(cells[title] or "0")) is None:
            raise ValueError(f"Write {title.replace(' ', '_')} as a number, not “{cells[title]}”.")
        return value

    def by_person(what: str) -> bool:
        source = cells.get(f"{what} source", "")
        if source.casefold() not in ("", BY_PERSON, ESTIMATED, DOUBTFUL):
            raise ValueError(f"Write {what}_source as {BY_PERSON} or {ESTIMATED}, not “{source}”.")
        return source.casefold() == BY_PERSON

    found: dict[str, float | str] = {}
    if "tempo bpm" in cells and by_person("tempo"):
        found["tempo_bpm"] = number("tempo bpm")
    if "key" in cells and by_person("key"):
        key = cells["key"]
        found["key"] = key if key in ENHARMONIC_KEYS else parse_key(key) or key
    if cells.get("pitch hz"):
        found["pitch_hz"] = number("pitch hz")
    Corrections(**found).check()  # type: ignore[arg-type]
    return found


def _is_complete(text: str) -> bool:
    try:
        return bool(mark(text))
    except KeyError:
        raise ValueError(f"Write complete as yes or no, not “{text}”.") from None


def _started(text: str) -> datetime:
    with suppress(ValueError):
        if (started := datetime.fromisoformat(text)).year in YEARS:
            return started
    raise ValueError(f"Write started as 2026-05-01T04:30:00, not “{text}”.")


def _voted_in(path: Path, table: Table, column: int) -> set[str]:
    return voted_labels(_fit_to_header(path, table, row, column)[column] for row in table.rows)


def _split_votes(
    path: Path, line: int, text: str, voted: set[str] | None, spell: Spellings
) -> tuple[frozenset[str], dict[str, float]]:
    try:
        plain, shares = split_votes(text, voted)
    except ValueError as error:
        raise FileError(path, f"Line {line} has “{error}”. {HOW_TO_WRITE}") from error
    return spell.split(plain), {spell(name): share for name, share in shares.items()}


def _with_columns(listed: Labels, votes: dict[str, float]) -> Labels:
    """With the vote in each label's own column, which is NaN where that is unknown."""
    known = {name: share for name, share in votes.items() if not math.isnan(share)}
    labels = listed.with_votes(known)
    if labels.complete and len(known) == len(votes):
        return replace(labels, absent=labels.absent.intersection(labels.votes))
    return replace(labels, complete=False)


def read_catalogue(path: Path) -> list[tuple[int, str, dict[str, str]]]:
    """The line, the file and the other columns of each row of a table that has a `file` column."""
    table = read_table(path, FILE_COLUMNS)
    column = next(table.header.index(name) for name in FILE_COLUMNS if name in table.header)
    rows = ((row.line, _fit_to_header(path, table, row, None)) for row in table.rows)
    return [
        (line, cells[column], details_of(table, cells, {column}))
        for line, cells in rows
        if not is_non_data_row(cells[column], cells, table)
    ]


def details_of(table: Table, cells: list[str], used: set[int]) -> dict[str, str]:
    """The filled cells of the other columns, by their titles or by their names in `DETAILS`."""
    columns = enumerate(zip(table.header, table.titles, cells, strict=False))
    return {
        name if name in DETAILS else title: text
        for index, (name, title, text) in columns
        if text and title and index not in used
    }


def assemble(name: str, source: Path, root: Path, examples: Iterable[Example]) -> Dataset:
    """The dataset of the rows in `source`, whose files lie below `root`."""
    matched = match_files(root, list(examples))
    return Dataset(name, _merge_rows(source, matched), str(source.resolve()))


def dataset_name(table: Path) -> str:
    folder = table.resolve().parent.name
    return folder if table.stem.casefold() == "labels" else f"{folder} {table.stem}"


def _merge_rows(source: Path, examples: Iterable[Example]) -> tuple[Example, ...]:
    """One example per file: a file on several rows has the labels of them all."""
    merged: dict[tuple[Path, str], Example] = {}
    for example in examples:
        first = merged.setdefault((example.path, example.audio_id), example)
        if first is example:
            continue
        for key in PLACEMENT:
            one, other = getattr(first, key), getattr(example, key)
            if one and other and one != other:
                cause = f"{example.name} has two values of {key}: {one} and {other}. Keep one."
                raise FileError(source, cause)
            first = replace(first, **{key: one or other})
        present = first.labels.present | example.labels.present
        absent = (first.labels.absent | example.labels.absent) - present
        both = (first.labels, example.labels)
        votes = {name: max(each.share(name) for each in both) for one in both for name in one.votes}
        labels = Labels(present, absent, any(each.complete for each in both)).with_votes(votes)
        merged[example.path, example.audio_id] = replace(first, labels=labels)
    return tuple(merged.values())


def _fit_to_header(path: Path, table: Table, row: Row, label_column: int | None) -> list[str]:
    """The row's cells, one per column. Further cells can only be an unquoted list of labels."""
    width = len(table.header)
    if not any(row.cells[width:]):
        return row.cells
    if table.separator == ";" and label_column == width - 1:
        return [*row.cells[:label_column], ";".join(row.cells[label_column:])]
    raise FileError(
        path,
        f"Line {row.line} has {len(row.cells)} cells, but the header has {width}. "
        f"Put quotes around a cell that contains “{table.separator}”.",
    )


def _fold(text: str) -> str:
    return _FOLD_WORDS.get(text.casefold(), whole_number(text).casefold())
