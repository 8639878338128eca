"""Read a table of segments by the titles of its columns. Each tool's reader builds on this one."""

import re
from collections.abc import Sequence
from pathlib import Path

from tagstudio.formats.annotations import doubts
from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    SCIENTIFIC_NAME,
    WHOLE_FILE,
    Annotated,
    base_name,
    by_recording,
    joined_path,
)
from tagstudio.formats.annotations.cells import MISSING, Cells, RowError, is_number, score_text
from tagstudio.formats.annotations.columns import Choices, Columns
from tagstudio.formats.annotations.rows import cell, check_width, data_rows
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
        numbers = (columns.text(row, role) for row in columns.rows for role in _MEASURED)
        self.cells = Cells(path, filter(is_number, numbers), table.separator)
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

    def doubts(self) -> dict[str, str]:
        """A sentence for each role that the titles leave open, though the table may have it."""
        checks = (doubts.file_doubts, doubts.band_doubts, doubts.unit_doubts, doubts.label_doubts)
        found = {} if self.is_of_whole_files() else doubts.time_doubts(self.columns)
        for check in checks:
            found |= check(self.columns)
        return found

    def is_of_whole_files(self) -> bool:
        """Whether it is a model's result for each recording, with nothing that could be a time."""
        columns = self.columns
        if {"start", "end"} & columns.roles.keys() or not all(map(columns.has, ("file", "label"))):
            return False
        score = self.score_column()
        numeric = {index for index in columns.left if columns.numbers(index)} - {score}
        return score is not None and all(columns.keys[n] in ("", "id", "rank") for n in numeric)

    def score_column(self) -> int | None:
        """The one that has the role, or else a further column that is plainly a model's score."""
        columns = self.columns
        titled = (index for index in columns.left if is_score_title(columns.titles[index]))
        return columns.roles.get("score", next(filter(columns.holds_probabilities, titled), None))

    def read(self) -> list[Annotated]:
        if found := self.doubts():
            raise self.columns.error(found)
        rows, start = self.columns.rows, self.columns.roles.get("start")
        files = list(map(self.file, rows))
        names_files, good, problems = any(files), [], []
        for row, file in zip(rows, files, strict=True):
            try:
                check_width(self.table, row, self.cells)
                if names_files and not file:
                    cause = "it names no file. Fill in the file on every row."
                    raise self.cells.error(row.line, cause)
                good.append((file, self.segments(row)))
            except RowError as error:
                problems.append((file, error.cause))
        starts = self.columns.values(start)
        if problems and not good and starts and not any(map(is_number, starts)):
            raise self.columns.error({"start": problems[0][1]})
        return by_recording(self.path, good, problems)

    def file(self, row: Row) -> str:
        name = self.columns.text(row, "file")
        bare = name and "/" not in name and "\\" not in name
        return joined_path(self.columns.text(row, "folder"), name) if bare else name

    def segments(self, row: Row) -> list[Segment]:
        """None, for a row that only says that its recording was looked at."""
        texts = (self.columns.text(row, role) for role in ("start", "end", "duration"))
        timeless = all(text.casefold() in MISSING for text in texts)
        return [] if timeless and not self.label(row) else [self.segment(row)]

    def segment(self, row: Row) -> Segment:
        columns, span_s, score = self.columns, self.span(row), self.score(row)
        extra = {} if score is None else {CONFIDENCE: score_text(score)}
        extra |= {title: self.cells.with_point(row.cells[n]) for n, title in self._further.items()}
        edges = (columns.text(row, "low_hz"), columns.text(row, "high_hz"))
        return Segment(
            *(span_s or (0.0, 0.0)),
            *self.cells.band(row.line, *edges, (columns.scale("low_hz"), columns.scale("high_hz"))),
            label=self.label(row),
            channel=self.cells.channel(row.line, columns.text(row, "channel"), self.FIRST_CHANNEL),
            extra=extra if span_s else extra | {WHOLE_FILE: "yes"},
        )

    def span(self, row: Row) -> tuple[float, float] | None:
        """`None` for the whole of a recording whose length is not given."""
        columns, cells = self.columns, self.cells
        start = columns.text(row, "start") if columns.has("start") else "0"
        if columns.has("end"):
            scales = (columns.scale("start"), columns.scale("end"))
            return cells.span(row.line, start, columns.text(row, "end"), scales)
        start_s = cells.seconds(row.line, "the start", start, columns.scale("start"))
        if columns.has("duration"):
            duration = columns.text(row, "duration")
            seconds = cells.seconds(row.line, "the duration", duration, columns.scale("duration"))
            return start_s, round(start_s + seconds, 9)
        return (start_s, start_s) if columns.has("start") else None

    def label(self, row: Row) -> str:
        return self.columns.text(row, "label")

    def score(self, row: Row) -> float | None:
        text = self.columns.text(row, "score")
        return self.cells.probability(row.line, text, self.columns.scale("score"))

    def _assign_file(self) -> None:
        """Beside a column of names, a `path` holds either the whole path or the folder."""
        columns = self.columns
        known = columns.named(NAMES["file"]) if columns.is_open("file") else []
        if known:
            filled = list(filter(columns.filled, known))
            first, *others = list(filter(columns.names_audio, filled)) or filled or known
            names = [cell(row, first) for row in columns.rows] if others else []
            same = (n for n in others if [base_name(cell(r, n)) for r in columns.rows] == names)
            columns.give("file", max([first, *same], key=lambda n: len("".join(columns.values(n)))))
        if (file := columns.roles.get("file")) is not None:
            paths = [n for n in columns.named(["path", "filepath"]) if not columns.names_audio(n)]
            folders = columns.named(NAMES["folder"]) + paths
            bare = any("/" not in name and "\\" not in name for name in columns.values(file))
            if folders and bare and columns.is_open("folder"):
                columns.give("folder", folders[0])

    def _assign_label(self) -> None:
        """The first column with a usual name that is filled in."""
        columns = self.columns
        if not columns.is_open("label"):
            return
        usual = columns.named(NAMES["label"]) or columns.named(LESSER_LABELS)
        usual = [index for index in usual if index != self._scientific_column()] or usual
        for index in usual:
            columns.give("label", index)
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
        titles = {index: columns.titles[index] for index in columns.left}
        if (scientific := self._scientific_column()) is not None:
            titles[scientific] = SCIENTIFIC_NAME
        if columns.roles.get("score", 0) is None:
            scores = (index for index in columns.left if is_score_title(titles[index]))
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
