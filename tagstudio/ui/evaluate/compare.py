"""The paired test of the first chosen evaluation against another, overall and by label."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QTabWidget, QWidget

from tagstudio.evaluation import differences
from tagstudio.evaluation.paired import PairedTest, disputed_rows
from tagstudio.evaluation.summary import Summary
from tagstudio.evaluation.tables import titles
from tagstudio.ui.evaluate.curve_clicks import REACH
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row, shrinkable
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.plot import ChartView
from tagstudio.ui.widgets.table import SheetView
from tagstudio.ui.widgets.tabs import FlatTabs
from tagstudio.ui.wording import CONTROL_KEY, tooltip

_LEAST_PX = 260
_CHOOSE_TWO = (
    f"{CONTROL_KEY}+click a second evaluation of the same recordings, to test the difference."
)


class Compare(QWidget):
    def __init__(self, evaluations: Evaluations) -> None:
        super().__init__()
        self._evaluations = evaluations
        self._test: PairedTest | None = None
        self.other = shrinkable(basics.combo("Compare with"))
        self.sentence = shrinkable(basics.label(wrap=True))
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setToolTip(tooltip(differences.CAVEAT))
        self.copy = basics.button(
            "Copy Text", lambda: QApplication.clipboard().setText(self.sentence.text())
        )
        self.measures, self.labels = SheetView("Differences"), SheetView("Differences by label")
        self.chart = ChartView("AUC by label")
        self._choice = boxed(row(basics.label("Against"), (self.other, 1)))
        self._views = basics.named(QTabWidget(documentMode=True), "Comparison by label")
        self._views.setTabPosition(QTabWidget.TabPosition.South)
        FlatTabs(self._views)
        self._views.addTab(self.labels, "Labels as a Table")
        self._views.addTab(self.chart, "Labels as a Plot")
        views = row(basics.at_least(self._views, _LEAST_PX))
        result = column(row((self.sentence, 1), self.copy), self.measures, (views, 1))
        self.placeholder = Placeholder(basics.scrolling(result))
        self.setLayout(column(self._choice, (self.placeholder, 1), margin=GAP))
        self.other.activated.connect(self._show_test)
        self.labels.row_chosen.connect(self._hear)
        self.chart.point_clicked.connect(self._hear_nearest)
        evaluations.tests_changed.connect(self._show_test)

    def show_summaries(self, summaries: Sequence[Summary]) -> None:
        others = [(name, number) for number, name in enumerate(titles(summaries))][1:]
        basics.fill(self.other, others, self.other.currentData())
        self._choice.setVisible(len(others) > 1)
        self._show_test()

    def _show_test(self) -> None:
        number = self.other.currentData()
        if number is None or number >= len(self._evaluations.summaries):
            self.placeholder.say(_CHOOSE_TWO)
            return
        test, text = self._evaluations.tests.get(number), self._evaluations.verdict(number)
        if not isinstance(test, PairedTest):
            self.placeholder.say(text)
            return
        self._test = test
        self.placeholder.say("")
        self.sentence.setText(text)
        self.measures.show_sheet(differences.difference_table(test))
        self.measures.fit_rows()
        self.labels.show_sheet(differences.label_difference_table(test))
        self.chart.show_chart(differences.difference_chart(test))

    def _hear_nearest(self, point: QPointF) -> None:
        assert self._test
        distances = [
            np.hypot(each.auc.second - point.x(), each.auc.first - point.y())
            if each.auc
            else np.inf
            for each in differences.by_evidence(self._test)
        ]
        if min(distances) <= REACH:
            self._hear(int(np.argmin(distances)))

    def _hear(self, row: int) -> None:
        assert self._test
        label, summaries = (
            differences.by_evidence(self._test)[row].label,
            self._evaluations.summaries,
        )
        rows = disputed_rows(
            summaries[0].evaluation, summaries[self.other.currentData()].evaluation, label
        )
        self._evaluations.play_rows(f"{label}, where the two disagree most first", rows.tolist())
