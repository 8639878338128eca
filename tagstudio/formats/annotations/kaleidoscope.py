"""Kaleidoscope's id.csv, cluster.csv and meta.csv, and the table that BirdNET writes for it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tagstudio.formats.annotations import ambiguity
from tagstudio.formats.annotations.annotated import joined_path
from tagstudio.formats.annotations.cells import MISSING, rough_number
from tagstudio.formats.annotations.rows import cell
from tagstudio.formats.annotations.table_reader import TableReader
from tagstudio.formats.tables import Row
from tagstudio.segments import Segment

_OF_BATS = frozenset({"autoid", "pulses", "fc"})
_OF_BIRDNET = frozenset(
    {"indir", "folder", "infile", "offset", "duration", "top1match", "top1dist", "manualid", ""}
)
_LARGEST_DISTANCE = 2.0


class KaleidoscopeReader(TableReader):
    FIRST_CHANNEL = 0

    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return "infile" in keys and not {"offset", "autoid", "manualid"}.isdisjoint(keys)

    def assign_times(self) -> None:
        self.columns.assign("start", ["offset"])
        self.columns.assign("duration", ["duration"])

    def assign_others(self) -> None:
        columns = self.columns
        self._root, self._manual = columns.take("indir"), columns.take("manualid")
        columns.assign("file", ["infile"])
        columns.assign("folder", ["folder"])
        self._of_bats = not _OF_BATS.isdisjoint(columns.keys)
        columns.assign("low_hz", ["fmin"], "kHz" if self._of_bats else "Hz")
        columns.assign("high_hz", ["fmax"], "kHz" if self._of_bats else "Hz")
        columns.assign("score", ["matchratio", "confidence"])
        if _OF_BIRDNET.issuperset(columns.keys):  # which puts its probability there
            columns.assign("score", ["top1dist"])
        # The automatic name stays a further column, so that a correction does not hide it.
        self._automatic = self._first("autoid", "top1match")
        self._distance = self._first("top1dist")
        self._counts = (self._first("matching"), self._first("pulses"))
        if self._automatic is not None or self._manual is not None:
            columns.assign("label", ["commonname"])
            columns.ignore("label")
        super().assign_others()

    def ambiguities(self) -> dict[str, str]:
        return ambiguity.check_unit(self.columns) | ambiguity.check_label(self.columns)

    def file(self, row: Row) -> str:
        name, folder = self.columns.text(row, "file"), self.columns.text(row, "folder")
        return name and joined_path(cell(row, self._root), folder, name)

    def segments(self, row: Row) -> list[Segment]:
        """One segment per manual name. Files that it calls noise have none."""
        if names := self._manual_names(row):
            segment = self.segment(row)
            return [replace(segment, label=name) for name in names]
        label = self.label(row)
        one_for_each_file = self._of_bats or not self.columns.has("start")
        if (self._of_bats and label.casefold() == "noise") or (one_for_each_file and not label):
            return []
        return [self.segment(row)]

    def span(self, row: Row) -> tuple[float, float] | None:
        start, duration = (self.columns.text(row, role) for role in ("start", "duration"))
        if all(text.casefold() in MISSING or rough_number(text) == 0 for text in (start, duration)):
            return None
        return super().span(row)

    def label(self, row: Row) -> str:
        return super().label(row) or cell(row, self._automatic)

    def score(self, row: Row) -> float | None:
        """An automatic name always has a score, so that it is not taken for a person's."""
        if self._manual_names(row) or not self.label(row):
            return None
        if (score := super().score(row)) is not None:
            return score
        matching, pulses = (rough_number(cell(row, column)) for column in self._counts)
        if matching is not None and pulses:
            return min(max(matching / pulses, 0.0), 1.0)
        if (distance := rough_number(cell(row, self._distance))) is not None:
            return min(max(1 - distance / _LARGEST_DISTANCE, 0.0), 1.0)
        return 0.0 if cell(row, self._automatic) else None

    def _manual_names(self, row: Row) -> list[str]:
        text = cell(row, self._manual)
        names = (name.strip() for name in re.split("[,;]", "" if text == "NA" else text))
        return list(dict.fromkeys(filter(None, names)))

    def _first(self, *names: str) -> int | None:
        return next(iter(self.columns.named(names)), None)
