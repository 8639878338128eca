"""The chosen evaluations side by side, with what was done to get each."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QSplitter

from tagstudio.evaluation.measures import AVERAGING, MEASURES
from tagstudio.evaluation.summary import Summary
from tagstudio.evaluation.tables import description, measures_table, titles
from tagstudio.ui.widgets.basics import named
from tagstudio.ui.widgets.table import SheetView

_AROUND_ROWS_PX = 72
"""For the header and the scroll bar"""


class Overview(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.table = SheetView("Measures")
        self.text = named(QPlainTextEdit(readOnly=True), "Data, split and settings")
        self.addWidget(self.table)
        self.addWidget(self.text)
        self.setStretchFactor(1, 1)

    def show_summaries(self, summaries: Sequence[Summary]) -> None:
        self.table.show_sheet(sheet := measures_table(summaries))
        rows_px = self.table.verticalHeader().length() + _AROUND_ROWS_PX
        self.setSizes([table_px := min(rows_px, self.height() * 2 // 3), self.height() - table_px])
        blocks = [
            "\n".join([name, *(f"{term}: {text}" for term, text in description(summary))])
            for name, summary in zip(titles(summaries), summaries, strict=True)
        ]
        meanings = [
            f"{title}: {text}" for title, text in MEASURES.values() if title in sheet.header
        ]
        blocks.append("\n".join(["Brackets hold 95% bootstrap intervals.", AVERAGING, *meanings]))
        self.text.setPlainText("\n\n".join(blocks))
