"""ROC and precision-recall curves, with a threshold that can be dragged along them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from tagstudio.dataset import UNKNOWN
from tagstudio.evaluation import charts
from tagstudio.evaluation.curves import Curve
from tagstudio.evaluation.measures import TOO_FEW
from tagstudio.evaluation.summary import Summary
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, boxed, column, row, yielding
from tagstudio.ui.widgets.plot import ChartView
from tagstudio.ui.wording import count, tooltip

_CLICK_REACH = 0.06


class Curves(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._evaluations, self._context = session.evaluations, session.context
        self._summaries: Sequence[Summary] = ()
        self.label = yielding(basics.combo("Label"))
        self.label.setMaxVisibleItems(24)
        self.label.activated.connect(self._draw)
        self.roc, self.precision_recall = ChartView("ROC"), ChartView("Precision-recall")
        self.handles = {}
        for view in (self.roc, self.precision_recall):
            self.handles[view] = handle = pg.TargetItem(
                size=15, symbol="o", pen=pg.mkPen("w", width=2), brush=charts.COLOURS[3]
            )
            handle.setZValue(10)
            view.plot.addItem(handle)
            handle.sigPositionChanged.connect(partial(self._dragging, view))
            handle.sigPositionChangeFinished.connect(self._store_shown)
            view.scene().sigMouseClicked.connect(partial(self._clicked, view))

        self.reading = yielding(basics.label(quiet=True, wrap=True))
        self.threshold = QDoubleSpinBox(decimals=3, maximum=1, singleStep=0.01)
        self.threshold.setKeyboardTracking(False)
        self.threshold.setAccessibleName("Threshold")
        self.threshold.valueChanged.connect(lambda value: self._choose(lambda _curve: value))
        self._dragged_to = 0.0
        self.precision = QDoubleSpinBox(minimum=0.05, maximum=1, singleStep=0.05, value=0.9)
        self.precision.setAccessibleName("Wanted precision")
        self.best_f = basics.button(
            "Best F",
            lambda: self._choose(Curve.best_f_threshold),
            tip="The threshold that balances precision and recall best.",
        )
        self.reach = basics.button(
            "Reach Precision",
            lambda: self._choose(lambda c: c.threshold_for_precision(self.precision.value())),
            tip="The lowest threshold at which this share of detections was right.",
        )
        self.reset = basics.button("Default", self._reset)
        self.threshold.setToolTip(tooltip("Stored in the model. Drag the red dot, or type."))
        self._one_label = boxed(row(basics.label("Threshold"), self.threshold))
        self._controls = boxed(
            row(self._one_label, self.best_f, self.reach, self.precision, self.reset, STRETCH)
        )
        self.setLayout(
            column(
                row(basics.label("Label"), (self.label, 1)),
                (row((self.roc, 1), (self.precision_recall, 1)), 1),
                self._controls,
                self.reading,
                margin=GAP,
            )
        )

    def show_summaries(self, summaries: Sequence[Summary]) -> None:
        self._summaries = summaries
        choices = [("All labels", None), *((name, name) for name in summaries[0].evaluation.labels)]
        basics.fill(self.label, choices, self.label.currentData())
        self._draw()

    def show_label(self, name: str) -> None:
        self.label.setCurrentIndex(self.label.findData(name))
        if self._summaries:
            self._draw()

    def _column(self) -> int | None:
        return self.label.currentIndex() - 1 if self.label.currentIndex() > 0 else None

    def _curve(self) -> Curve | None:
        return None if (index := self._column()) is None else self._summaries[0].curves[index]

    def _draw(self) -> None:
        name, evaluation = self.label.currentData(), self._summaries[0].evaluation
        self.roc.show_chart(charts.roc_chart(self._summaries, name))
        self.precision_recall.show_chart(charts.precision_recall_chart(self._summaries, name))
        adjustable = self._curve() is not None and not evaluation.single_label
        self._controls.setVisible(not evaluation.single_label)
        self._controls.setEnabled(name is None or adjustable)
        self._one_label.setVisible(name is not None)
        for handle in self.handles.values():
            handle.setVisible(adjustable)
        if adjustable:
            self._show_threshold(float(evaluation.thresholds[:, self._column()].mean()))
        elif name is None:
            buttons = "" if evaluation.single_label else " The buttons set every label's threshold."
            self.reading.setText(
                "Curves pool the folds, so areas differ from the summary's. "
                f"Click a faint line to pick its label.{buttons}"
            )
        else:
            hint = "Click a point of a curve to hear the recordings there."
            self.reading.setText(hint if self._curve() else f"{name}: {TOO_FEW}.")

    def _show_threshold(self, threshold: float) -> None:
        curve = self._curve()
        assert curve
        index, self._dragged_to = curve.index_at(threshold), threshold
        for view, handle in self.handles.items():
            x, y = charts.points(curve, roc=view is self.roc)
            with QSignalBlocker(handle):
                handle.setPos(float(x[index]), float(y[index]))
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(threshold)
        reached = np.float32(threshold) <= curve.thresholds[0]
        hits, wrong = (curve.hits[index], curve.false_alarms[index]) if reached else (0, 0)
        precision = f"precision {hits / (hits + wrong):.2f}, " if reached else ""
        stored = self._evaluations.chosen[0].model_id is not None
        self.reading.setText(
            f"Finds {hits} of {curve.hits[-1]}, with {count(int(wrong), 'false alarm')}: "
            f"{precision}recall {hits / curve.hits[-1]:.2f}. Click a curve to hear them. "
            + ("" if stored else "This evaluation has no model to store thresholds in.")
        )

    def _nearest(self, view: ChartView, curve: Curve, point: QPointF) -> tuple[float, int]:
        x, y = charts.points(curve, roc=view is self.roc)
        distances = np.hypot(x - point.x(), y - point.y())
        return float(distances.min()), int(distances.argmin())

    def _dragging(self, view: ChartView, handle: Any) -> None:
        if curve := self._curve():
            self._show_threshold(
                float(curve.thresholds[self._nearest(view, curve, handle.pos())[1]])
            )

    def _store_shown(self) -> None:
        self._choose(lambda _curve: self._dragged_to)

    def _affected(self) -> dict[str, Curve]:
        """The chosen label, or all that can be scored."""
        summary, name = self._summaries[0], self.label.currentData()
        pairs = zip(summary.evaluation.labels, summary.curves, strict=True)
        return {label: curve for label, curve in pairs if curve and name in (None, label)}

    def _choose(self, rule: Callable[[Curve], float | None]) -> None:
        found = {label: rule(curve) for label, curve in self._affected().items()}
        if chosen := {label: value for label, value in found.items() if value is not None}:
            self._evaluations.set_thresholds("Set Threshold", chosen)
        if missed := len(found) - len(chosen):
            which = count(missed, "label") if len(found) > 1 else next(iter(found))
            self._context.say(f"No threshold reaches that precision for {which}; left unchanged.")

    def _reset(self) -> None:
        self._evaluations.set_thresholds("Reset Threshold", dict.fromkeys(self._affected()))

    def _clicked(self, view: ChartView, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = view.plot.vb.mapSceneToView(event.scenePos())
        near = {label: self._nearest(view, c, point) for label, c in self._affected().items()}
        name = min(near, key=lambda label: near[label][0], default=None)
        if name is None or near[name][0] > _CLICK_REACH:
            return
        if self._column() is None:
            self.show_label(name)
            return
        evaluation, threshold = (
            self._summaries[0].evaluation,
            self._affected()[name].thresholds[near[name][1]],
        )
        scores, truth = evaluation.scores[:, self._column()], evaluation.truth[:, self._column()]
        rows = np.flatnonzero((scores >= threshold) & (truth != UNKNOWN))
        title = f"{name} at {threshold:.2f} or more, least sure first"
        self._evaluations.hear(title, rows[np.argsort(scores[rows])].tolist())
