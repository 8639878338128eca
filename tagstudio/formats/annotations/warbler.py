"""warbleR's selection tables, saved from R: seconds, kHz, and `NA` for an empty cell."""

from collections.abc import Sequence

from tagstudio.formats.annotations.table_reader import TableReader
from tagstudio.formats.tables import Row


class WarblerReader(TableReader):
    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return {"soundfiles", "start", "end"} <= set(keys)

    def assign_others(self) -> None:
        self.columns.assign("file", ["soundfiles"])
        self.columns.assign("low_hz", ["bottomfreq"], "kHz")
        self.columns.assign("high_hz", ["topfreq"], "kHz")
        super().assign_others()

    def label(self, row: Row) -> str:
        label = super().label(row)
        return "" if label == "NA" else label
