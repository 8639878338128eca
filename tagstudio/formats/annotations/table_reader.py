"""Read a table of segments by the titles of its columns. Each tool's reader builds on this one."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import eq
from pathlib import Path

from tagstudio.formats.annotations import ambiguity
from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    SCIENTIFIC_NAME,
    WHOLE_FILE,
    Annotated,
    base_name,
    by_recording,
    joined_path,
)
from tagstudio.formats.annotations.cells import MISSING, CellParser, RowError, is_number, score_text
from tagstudio.formats.annotations.columns import Choices, Columns
from tagstudio.formats.annotations.rows import check_width, data_rows
from tagstudio.formats.annotations.titles import (
    LESSER_LABELS,
    NAMES,
    OFFSET_NAMES,
    SCIENTIFIC_NAMES,
    distinct,
    has_role,
    is_score_title,
)
from tagstudio.formats.tables import Row, Table
from tagstudio.segments import Segment

_MEASURED = ("start", "end", "duration", "low_hz", "high_hz", "score")
_BINOMIAL = re.compile(r"[A-Z][a-z]+( [a-z]+){1,2}")


class TableReader:
    """BirdNET's CSV, and any other table that has the usual names for the same things."""

    PLAIN_TABS = False
    FIRST_CHANNEL = 1

    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        """Whether a header, as `title_key` spells it, is one for this reader."""
        marks = [has_role(keys, "start"), has_role(keys, "start", OFFSET_NAMES)]
        ends = has_role(keys, "end") or has_role(keys, "duration")
        return all(marks) or (any(marks) and ends)

    def __init__(self, path: Path, table: Table, choices: Choices) -> None:
        self.path, self.table = path, table
        self.columns = columns = Columns(path, table, choices)
        self.assign_times()
        until = columns.roles.get("end" if columns.has("end") else "duration")
        columns.rows = data_rows(table, columns.roles.get("start"), until)
        self.assign_others()
        measured = (columns.rows.column(columns.roles[r]) for r in _MEASURED if columns.has(r))
        self.cells = CellParser(path, chain(*measured), table.separator)
        self._units_s = (columns.scale("start"), columns.scale("end"))
        self._units_hz = (columns.scale("low_hz"), columns.scale("high_hz"))
        self._further = self._further_titles()

    def assign_times(self) -> None:
        columns = self.columns
        columns.assign("start", NAMES["start"])
        columns.assign("start", OFFSET_NAMES)
        if columns.has("start") and not columns.has("duration"):
            columns.assign("end", NAMES["end"])
            if not columns.has("end"):
                columns.assign("duration", NAMES["duration"])
            if not columns.has("duration"):
                columns.assign("end", OFFSET_NAMES)
        elif "start" not in columns.roles:
            columns.assign("end", NAMES["end"])

    def assign_others(self) -> None:
        self._assign_file()
        for role in ("low_hz", "high_hz", "channel"):
            self.columns.assign(role, NAMES[role])
        self._assign_label()

    def ambiguities(self) -> dict[str, str]:
        """A sentence for each role whose column is ambiguous."""
        checks = (
            ambiguity.check_file,
            ambiguity.check_band,
            ambiguity.check_unit,
            ambiguity.check_label,
        )
        found = {} if self.is_of_whole_files() else ambiguity.check_time(self.columns)
        for check in checks:
            found |= check(self.columns)
        return found

    def is_of_whole_files(self) -> bool:
        """Whether it is a model's result for each recording, with nothing that could be a time."""
        columns = self.columns
        if {"start", "end"} & columns.roles.keys() or not all(map(columns.has, ("file", "label"))):
            return False
        score = self.score_column()
        numeric = {
            index for index in columns.unassigned if any(True for _ in columns.numbers(index))
        } - {score}
        return score is not None and all(columns.keys[n] in ("", "id", "rank") for n in numeric)

    def score_column(self) -> int | None:
        """The column with the score's role, or else a further one that holds probabilities."""
        columns = self.columns
        titled = (index for index in columns.unassigned if is_score_title(columns.titles[index]))
        return columns.roles.get("score", next(filter(columns.holds_probabilities, titled), None))

    def read(self) -> list[Annotated]:
        if found := self.ambiguities():
            raise self.columns.error(found)
        return by_recording(self.path, self._read_rows())

    def _read_rows(self) -> Iterator[tuple[str, list[Segment] | RowError]]:
        columns, first_cause, any_good = self.columns, "", False
        names_files = columns.has("file") and any(map(self.file, columns.rows))
        for row in columns.rows:
            file = self.file(row)
            try:
                check_width(self.table, row, self.cells)
                if names_files and not file:
                    cause = "it names no file. Fill in the file on every row."
                    raise self.cells.error(row.line, cause)
                for segment in (segments := self.segments(row)):
                    self.cells.checked(row.line, segment)
                yield file, segments
                any_good = True
            except RowError as error:
                first_cause = first_cause or error.cause
                yield file, error
        start = columns.roles.get("start")
        if first_cause and not any_good and set(map(is_number, columns.values(start))) == {False}:
            raise columns.error({"start": first_cause})

    def file(self, row: Row) -> str:
        name = self.columns.text(row, "file")
        bare = name and "/" not in name and "\\" not in name
        return joined_path(self.columns.text(row, "folder"), name) if bare else name

    def segments(self, row: Row) -> list[Segment]:
        """The row's segments. A row that only names a recording has none."""
        texts = (self.columns.text(row, role) for role in ("start", "end", "duration"))
        has_segment = self.label(row) or not MISSING.issuperset(map(str.casefold, texts))
        return [self.segment(row)] if has_segment else []

    def segment(self, row: Row) -> Segment:
        return Segment(*self.fields(row))

    def fields(
        self, row: Row
    ) -> tuple[float, float, float | None, float | None, str, int | None, dict[str, str]]:
        """The values of the row's `Segment`."""
        text, cells, span_s, score = self.columns.text, self.cells, self.span(row), self.score(row)
        extra = {} if score is None else {CONFIDENCE: score_text(score)}
        for index, title in self._further.items():
            value = row.cells[index]
            extra[title] = cells.with_point(value) if "," in value else value
        if not span_s:
            span_s, extra[WHOLE_FILE] = (0.0, 0.0), "yes"
        low_hz, high_hz = cells.band(
            row.line, text(row, "low_hz"), text(row, "high_hz"), self._units_hz
        )
        channel = cells.channel(row.line, text(row, "channel"), self.FIRST_CHANNEL)
        return span_s[0], span_s[1], low_hz, high_hz, self.label(row), channel, extra

    def span(self, row: Row) -> tuple[float, float] | None:
        """`None` for the whole of a recording whose length is not given."""
        columns, cells = self.columns, self.cells
        start = columns.text(row, "start") or ("" if columns.has("start") else "0")
        if (end := columns.text(row, "end")) or columns.has("end"):
            return cells.span(row.line, start, end, self._units_s)
        start_s = cells.seconds(row.line, "the start", start, self._units_s[0])
        if columns.has("duration"):
            duration = columns.text(row, "duration")
            seconds = cells.seconds(row.line, "the duration", duration, columns.scale("duration"))
            return start_s, round(start_s + seconds, 9)
        return (start_s, start_s) if columns.has("start") else None

    def label(self, row: Row) -> str:
        return self.columns.text(row, "label")

    def score(self, row: Row) -> float | None:
        text = self.columns.text(row, "score")
        return self.cells.probability(row.line, text, self.columns.scale("score")) if text else None

    def _assign_file(self) -> None:
        """Beside a column of names, a `path` holds either the whole path or the folder."""
        columns = self.columns
        known = columns.named(NAMES["file"]) if columns.is_open("file") else []
        if known:
            filled = list(filter(columns.filled, known))
            first, *others = list(filter(columns.names_audio, filled)) or filled or known
            column = columns.rows.column
            same = (n for n in others if all(map(eq, map(base_name, column(n)), column(first))))
            columns.set_role(
                "file", max([first, *same], key=lambda n: sum(map(len, columns.values(n))))
            )
        if (file := columns.roles.get("file")) is not None:
            paths = [n for n in columns.named(["path", "filepath"]) if not columns.names_audio(n)]
            folders = columns.named(NAMES["folder"]) + paths
            bare = ("/" not in name and "\\" not in name for name in columns.values(file))
            if folders and any(bare) and columns.is_open("folder"):
                columns.set_role("folder", folders[0])

    def _assign_label(self) -> None:
        """The first column with a usual name that is filled in."""
        columns = self.columns
        if not columns.is_open("label"):
            return
        usual = columns.named(NAMES["label"]) or columns.named(LESSER_LABELS)
        usual = [index for index in usual if index != self._scientific_column()] or usual
        for index in usual:
            columns.set_role("label", index)
            if columns.filled(index):
                break

    def _scientific_column(self) -> int | None:
        columns = self.columns
        if named := columns.named(SCIENTIFIC_NAMES):
            return named[0]
        if "commonname" in columns.keys and columns.filled(columns.keys.index("commonname")):
            for index in columns.named(["species", "speciesname"]):
                if columns.filled(index) and all(map(_BINOMIAL.fullmatch, columns.values(index))):
                    return index
        return None

    def _further_titles(self) -> dict[int, str]:
        """Only the column that is the score may keep a title that says so."""
        columns = self.columns
        titles = {index: columns.titles[index] for index in columns.unassigned}
        if (scientific := self._scientific_column()) is not None:
            titles[scientific] = SCIENTIFIC_NAME
        if columns.roles.get("score", 0) is None:
            scores = (index for index in columns.unassigned if is_score_title(titles[index]))
            titles |= dict.fromkeys(filter(columns.holds_probabilities, scores), "Rating")
        reserved = [CONFIDENCE] if columns.has("score") else []
        return dict(zip(titles, distinct(titles.values(), reserved), strict=True))


class OwnReader(TableReader):
    """Our own CSV, whose further columns may have any name at all."""

    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return {"file", "channel", "start", "end", "lowhz", "highhz", "label"} <= set(keys)

    def assign_others(self) -> None:
        self.columns.assign("file", ["file"])
        self.columns.assign("low_hz", ["lowhz"], "Hz")
        self.columns.assign("high_hz", ["highhz"], "Hz")
        self.columns.assign("label", ["label"])
        self.columns.ignore("folder")
        super().assign_others()
