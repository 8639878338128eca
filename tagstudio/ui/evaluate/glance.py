"""The result at a glance: the headline measure, the ROC curve and the confusion matrix."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from tagstudio.evaluation import charts, tables
from tagstudio.evaluation.confusions import confusions
from tagstudio.evaluation.measures import MEASURES
from tagstudio.evaluation.summary import Summary
from tagstudio.ui.evaluate.class_matrix import ClassMatrix
from tagstudio.ui.evaluate.curve_clicks import nearest_label, recordings_at
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import at_least, column, label, row, scrolling, shrinkable
from tagstudio.ui.widgets.plot import ChartView
from tagstudio.ui.wording import tooltip

_LEAST_PX = 250
_HINT = "Click a curve or a cell to hear it."
_OF_TAGS = " A mix-up is the row's label missed, and the column's wrongly given."


class Glance(QWidget):
    """Of several evaluations it overlays the curves, and shows the rest for the first."""

    def __init__(self, evaluations: Evaluations) -> None:
        super().__init__()
        self._evaluations = evaluations
        self.headline = label(scale=2.2)
        self.context, self.verdict = (shrinkable(label(wrap=True)) for _ in range(2))
        self.roc, self.matrix = ChartView("ROC"), ClassMatrix(abridged=True)
        self._hint = shrinkable(label(quiet=True, wrap=True))
        content = column(
            row(self.headline, (self.context, 1), spacing=2 * GAP),
            self.verdict,
            (row(*((at_least(each, _LEAST_PX), 1) for each in (self.roc, self.matrix))), 1),
            self._hint,
            margin=GAP,
        )
        self.setLayout(column(scrolling(content)))
        self.roc.point_clicked.connect(self._hear)
        self.matrix.cell_chosen.connect(evaluations.play_rows)
        evaluations.tests_changed.connect(self._show_verdict)

    def show_summaries(self, summaries: Sequence[Summary]) -> None:
        first = summaries[0]
        self.headline.setText(tables.headline(first))
        self.headline.setToolTip(tooltip(MEASURES[first.headline][1]))
        self.context.setText(tables.headline_context(first).replace(" · ", "\n", 1))
        self.context.setToolTip(tooltip(first.evaluation.split))
        self.roc.show_chart(charts.roc_chart(summaries))
        self.matrix.show_confusions(confusions(first.evaluation))
        self._hint.setText(_HINT + _OF_TAGS * (not first.evaluation.single_label))
        self._show_verdict()

    def _show_verdict(self) -> None:
        self.verdict.setVisible(several := len(self._evaluations.summaries) > 1)
        self.verdict.setText(self._evaluations.verdict(1) if several else "")

    def _hear(self, point: QPointF) -> None:
        summary = self._evaluations.summaries[0]
        found = nearest_label(summary, point, self.roc.marker.line, roc=True)
        if found is not None and (heard := recordings_at(summary, found, point, roc=True)):
            self._evaluations.play_rows(*heard)
