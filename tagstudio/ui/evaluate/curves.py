"""ROC and precision-recall curves, with a threshold that can be dragged along them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSignalBlocker
from PySide6.QtWidgets import QWidget

from tagstudio.evaluation import charts
from tagstudio.evaluation.curves import Curve
from tagstudio.evaluation.measures import TOO_FEW
from tagstudio.evaluation.summary import Summary
from tagstudio.ui.evaluate.curve_clicks import nearest_label, nearest_threshold, recordings_at
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, boxed, column, row, shrinkable
from tagstudio.ui.widgets.numbers import NumberBox
from tagstudio.ui.widgets.plot import ChartView
from tagstudio.ui.wording import count, tooltip


class Curves(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._evaluations, self._context = session.evaluations, session.context
        self._summaries: Sequence[Summary] = ()
        self.label = shrinkable(basics.combo("Label"))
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
            view.point_clicked.connect(partial(self._clicked, view))

        self.reading = shrinkable(basics.label(quiet=True, wrap=True))
        self.threshold = NumberBox(decimals=3, maximum=1, singleStep=0.01)
        self.threshold.setKeyboardTracking(False)
        self.threshold.setAccessibleName("Threshold")
        self.threshold.valueChanged.connect(lambda value: self._choose(lambda _curve: value))
        self._dragged_to = 0.0
        self.precision = NumberBox(minimum=0.05, maximum=1, singleStep=0.05, value=0.9)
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

    def show_label(self, name: str | None) -> None:
        """`None` is all labels."""
        self.label.setCurrentIndex(0 if name is None else self.label.findData(name))
        if self._summaries:
            self._draw()

    def _column(self) -> int | None:
        return self.label.currentIndex() - 1 if self.label.currentIndex() > 0 else None

    def _curve(self) -> Curve | None:
        return None if (index := self._column()) is None else self._summaries[0].pooled[index]

    def _draw(self) -> None:
        name, evaluation = self.label.currentData(), self._summaries[0].evaluation
        pooled = self._curve()
        adjustable = pooled is not None and not evaluation.single_label
        for view, draw in (
            (self.roc, charts.roc_chart),
            (self.precision_recall, charts.precision_recall_chart),
        ):
            chart = draw(self._summaries, name)
            if pooled and adjustable and len(evaluation.priors) > 1:
                track = charts.threshold_track(pooled, roc=view is self.roc)
                chart = replace(chart, lines=[*chart.lines, track])
            view.show_chart(chart)
        self._controls.setVisible(not evaluation.single_label)
        self._controls.setEnabled(name is None or adjustable)
        self._one_label.setVisible(name is not None)
        for handle in self.handles.values():
            handle.setVisible(adjustable)
        if adjustable and (index := self._column()) is not None:
            # Until a person sets one for all, each fold has its own model's threshold.
            (hits, _), (wrong, _) = evaluation.outcomes()[index].tolist()
            self._show_outcome(self._summaries[0].labels[index].threshold or 0.0, hits, wrong)
        elif name is None:
            buttons = "" if evaluation.single_label else " The buttons set every label's threshold."
            self.reading.setText(f"Click a faint line to pick its label.{buttons}")
        else:
            hint = "Click a point of a curve to hear the recordings there."
            self.reading.setText(hint if self._curve() else f"{name}: {TOO_FEW}.")

    def _show_outcome(self, threshold: float, hits: int, wrong: int) -> None:
        curve = self._curve()
        assert curve
        self._dragged_to, examples = threshold, int(curve.hits[-1])
        recall, precision = hits / examples, hits / (hits + wrong) if hits + wrong else None
        for view, point in (
            (self.roc, (wrong / int(curve.false_alarms[-1]), recall)),
            (self.precision_recall, (recall, 1.0 if precision is None else precision)),
        ):
            with QSignalBlocker(self.handles[view]):
                self.handles[view].setPos(*point)
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(threshold)
        stored = self._evaluations.chosen[0].model_id is not None
        folded = len(self._summaries[0].evaluation.priors) > 1
        self.reading.setText(
            f"Finds {hits} of {examples}, with {count(wrong, 'false alarm')}: "
            + ("" if precision is None else f"precision {precision:.3f}, ")
            + f"recall {recall:.3f}. Click a curve to hear them. "
            + ("The faint line shows one threshold for all folds. " if folded else "")
            + ("" if stored else "This evaluation has no model to store thresholds in.")
        )

    def _dragging(self, view: ChartView, handle: Any) -> None:
        if curve := self._curve():
            _, index = nearest_threshold(curve, handle.pos(), roc=view is self.roc)
            hits, wrong = int(curve.hits[index]), int(curve.false_alarms[index])
            self._show_outcome(float(curve.thresholds[index]), hits, wrong)

    def _store_shown(self) -> None:
        self._choose(lambda _curve: self._dragged_to)

    def _affected(self) -> dict[str, Curve]:
        """The labels whose thresholds a button sets: the chosen one, or all that can be scored."""
        summary, name = self._summaries[0], self.label.currentData()
        pairs = zip(summary.evaluation.labels, summary.pooled, strict=True)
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

    def _clicked(self, view: ChartView, point: QPointF) -> None:
        summary, roc = self._summaries[0], view is self.roc
        if (index := self._column()) is not None:
            if heard := recordings_at(summary, index, point, roc=roc):
                self._evaluations.play_rows(*heard)
        elif (index := nearest_label(summary, point, view.marker.line, roc=roc)) is not None:
            self.show_label(summary.evaluation.labels[index])
