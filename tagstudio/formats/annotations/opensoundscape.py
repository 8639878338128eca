"""OpenSoundscape's boxed annotations, and its tables of clips with a column for each class."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from tagstudio.formats.annotations.annotated import CONFIDENCE
from tagstudio.formats.annotations.cells import MISSING, rough_number, score_text
from tagstudio.formats.annotations.table_reader import TableReader
from tagstudio.formats.annotations.titles import OUR_COLUMNS, is_score_title, unit_in
from tagstudio.formats.tables import Row
from tagstudio.segments import Segment

LOWEST_SCORE = 0.1
"""A table of clips scores every class in every clip. Scores below this are no detections."""

_ROWS_JUDGED = 20
_TRUTHS = {"true": 1.0, "false": 0.0}
_NO_CLASS = OUR_COLUMNS | {"", "id", "index", "unnamed0", "duration", "snr", "fold", "group"}
_LISTED = re.compile(r"""'([^']*)'|"([^"]*)"|(?<![\w.])(\d+)""")


class BoxesReader(TableReader):
    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return {"starttime", "endtime", "lowf", "highf"} <= set(keys)

    def assign_others(self) -> None:
        self.columns.assign("low_hz", ["lowf"], "Hz")
        self.columns.assign("high_hz", ["highf"], "Hz")
        super().assign_others()


class ClipsReader(TableReader):
    """A class's cells are probabilities, logits or marks of 1 and 0. Or one column lists them."""

    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return {"file", "starttime", "endtime"} <= set(keys)

    def assign_others(self) -> None:
        super().assign_others()
        columns = self.columns
        labels = columns.values(columns.roles.get("label"))
        self.has_lists = {text[0] + text[-1] for text in labels} == {"[]"}
        self._classes = self._find_classes()
        self._marks = all(number in (0, 1) for number in self._numbers())
        self._logits = any(not 0 <= number <= 1 for number in self._numbers())
        columns.unassigned = sorted(set(columns.unassigned) - set(self._classes))

    def _find_classes(self) -> list[int]:
        """None in a table of boxes that happens to have these titles, and a few measures."""
        columns = self.columns
        if any(map(columns.has, ("label", "low_hz", "high_hz", "score"))):
            return []
        further = [index for index in columns.unassigned if columns.keys[index] not in _NO_CLASS]
        classes = [
            index
            for index in further
            if not _is_measure(columns.titles[index]) and _are_numbers(columns.values(index))
        ]
        return classes if 2 * len(classes) > len(further) else []

    def _numbers(self) -> Iterator[float]:
        values = (_value(text) for n in self._classes for text in self.columns.rows.column(n))
        return (value for value in values if value is not None)

    def is_of_whole_files(self) -> bool:
        """Without times, marks are a label table's and larger numbers could be anything."""
        timeless = not {"start", "end"} & self.columns.roles.keys()
        scored = bool(self._classes) and not (self._marks or self._logits)
        return (timeless and scored and self.columns.has("file")) or super().is_of_whole_files()

    def span(self, row: Row) -> tuple[float, float] | None:
        times = (self.columns.text(row, role).casefold() for role in ("start", "end"))
        return None if self._classes and MISSING.issuperset(times) else super().span(row)

    def segments(self, row: Row) -> list[Segment]:
        if self.has_lists:
            clip, names = self.segment(row), _LISTED.findall(self.label(row))
            return [replace(clip, label="".join(name)) for name in names]
        if not self._classes:
            return super().segments(row)
        clip, found, scored = self.segment(row), [], False
        for index in self._classes:
            if (text := row.cells[index]).casefold() in MISSING:
                continue
            title, scored = self.columns.titles[index], True
            if (value := _value(text)) is None:
                value = self.cells.number(row.line, f"“{title}”", text)
            # The tangent's form of the logistic function cannot overflow.
            score = (1 + math.tanh(value / 2)) / 2 if self._logits else value
            if score >= LOWEST_SCORE:
                extra = {} if self._marks else {CONFIDENCE: score_text(min(score, 1))}
                found.append(replace(clip, label=title, extra={**extra, **clip.extra}))
        if not scored:
            raise self.cells.error(row.line, "the clip has no scores. Predict on it again.")
        return found


def _value(text: str) -> float | None:
    value = rough_number(text)
    return _TRUTHS.get(text.casefold()) if value is None else value


def _are_numbers(texts: Iterator[str]) -> bool:
    first = list(islice(texts, _ROWS_JUDGED))
    return 2 * sum(_value(text) is not None for text in first) >= len(first)


def _is_measure(title: str) -> bool:
    units = unit_in(title, "start") or unit_in(title, "low_hz")
    return bool(units or is_score_title(title) or re.search(r"(?i)freq|\bdb\b|_db$", title))
