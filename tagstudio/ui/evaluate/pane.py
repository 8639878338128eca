"""The chosen evaluations, one view to a tab. A tab is drawn when it is looked at."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from tagstudio.dataset import UNKNOWN
from tagstudio.evaluation import charts, tables
from tagstudio.evaluation.summary import Summary
from tagstudio.ui.evaluate.compare import Compare
from tagstudio.ui.evaluate.confusion import Confusion
from tagstudio.ui.evaluate.curves import Curves
from tagstudio.ui.evaluate.glance import Glance
from tagstudio.ui.evaluate.overview import Overview
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import (
    action_button,
    boxed,
    column,
    menu_button,
    named,
    row,
)
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.plot import ChartView
from tagstudio.ui.widgets.table import SheetView
from tagstudio.ui.widgets.tabs import FlatTabs
from tagstudio.ui.wording import tooltip


class EvaluatePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._evaluations, self._report_action = session.evaluations, actions["export_report"]
        self.overview, self.curves = Overview(), Curves(session)
        self.glance, self.compare = Glance(session.evaluations), Compare(session.evaluations)
        self.confusion = Confusion(session.evaluations)
        self.labels, self.mistakes = SheetView("Labels"), SheetView("Surest mistakes")
        self.calibration, self.sweep = ChartView("Calibration"), ChartView("Sweep")
        self._sweep_or_hint = Placeholder(self.sweep, action_button(actions["sweep"]))
        self.tabs = named(QTabWidget(documentMode=True), "Views of the evaluation")
        FlatTabs(self.tabs, padding_px=2)  # nine of them must fit a small screen
        self.tabs.tabBar().setExpanding(True)
        self._painters: list[Callable[[Sequence[Summary]], None]] = []
        self._compares: list[bool] = []
        for title, widget, painter, compares in (
            ("Result", self.glance, self.glance.show_summaries, False),
            ("Measures", self.overview, self.overview.show_summaries, True),
            ("Compare", self.compare, self.compare.show_summaries, True),
            ("Curves", self.curves, self.curves.show_summaries, True),
            ("Confusion", self.confusion, self.confusion.show_summaries, False),
            ("Labels", self.labels, self._show_labels, False),
            ("Mistakes", self.mistakes, self._show_mistakes, False),
            ("Calibration", self.calibration, self._show_calibration, True),
            ("Sweep", self._sweep_or_hint, self._show_sweep, True),
        ):
            self.tabs.addTab(widget, title)
            self._painters.append(painter)
            self._compares.append(compares)
        self._drawn: set[int] = set()
        self.title = ElidedLabel(scale=1.15)
        self.export_menu = QMenu(self)
        self._separator = self.export_menu.addSeparator()
        self.export_menu.aboutToShow.connect(self._fill_export_menu)
        export = menu_button("Export", self.export_menu)
        self.placeholder = Placeholder(
            boxed(column(row((self.title, 1), export), (self.tabs, 1), spacing=4)),
            action_button(actions["cross_validate"], primary=True),
        )
        self.setLayout(column(self.placeholder, margin=GAP // 2))

        self.tabs.currentChanged.connect(self._draw)
        self.labels.row_chosen.connect(self._show_curves_of)
        self.calibration.point_clicked.connect(self._hear_band)
        self.sweep.point_clicked.connect(self._show_swept)
        self.mistakes.row_chosen.connect(self._hear_mistake)
        self._evaluations.summaries_changed.connect(self._redraw)
        self._evaluations.thresholds_changed.connect(self._redraw)
        self._draw()

    def show_sweep_tab(self) -> None:
        self.tabs.setCurrentWidget(self._sweep_or_hint)

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def _redraw(self) -> None:
        self._drawn.clear()
        self._draw()

    def _draw(self) -> None:
        summaries, tab = self._evaluations.summaries, self.tabs.currentIndex()
        if not summaries:
            waiting = bool(self._evaluations.entries)
            hint = "See how well a recipe does on recordings that it was not trained on."
            self.placeholder.say("Loading…" if waiting else hint, buttons=not waiting)
            return
        self.placeholder.say("")
        several = self._compares[tab] and len(summaries) > 1
        name = self._evaluations.chosen[0].name
        self.title.setText(f"{len(summaries)} evaluations side by side" if several else name)
        if not several:
            self.title.setToolTip(tooltip(self._evaluations.details(self._evaluations.chosen[0])))
        if self.isVisible() and tab not in self._drawn:
            self._drawn.add(tab)
            self._painters[tab](summaries)

    def _show_labels(self, summaries: Sequence[Summary]) -> None:
        self.labels.show_sheet(tables.label_table(summaries[0]))

    def _show_mistakes(self, summaries: Sequence[Summary]) -> None:
        self.mistakes.show_sheet(tables.mistakes_table(summaries[0].evaluation))

    def _show_calibration(self, summaries: Sequence[Summary]) -> None:
        self.calibration.show_chart(charts.calibration_chart(summaries))

    def _show_sweep(self, summaries: Sequence[Summary]) -> None:
        if chart := charts.sweep_chart(summaries):
            self.sweep.show_chart(chart)
        hint = "Choose evaluations that differ in one numeric setting, or run a sweep."
        self._sweep_or_hint.say("" if chart else hint)

    def _show_curves_of(self, label_index: int) -> None:
        self.tabs.setCurrentWidget(self.curves)
        labels = self._evaluations.summaries[0].evaluation.labels
        self.curves.show_label(labels[label_index] if label_index < len(labels) else None)

    def _hear_mistake(self, number: int) -> None:
        rows = [mistake.row for mistake in self._evaluations.summaries[0].evaluation.mistakes()]
        once = list(dict.fromkeys(rows))
        self._evaluations.play_rows("Surest mistakes", once, once.index(rows[number]))

    def _hear_band(self, point: QPointF) -> None:
        evaluation, band = (
            self._evaluations.summaries[0].evaluation,
            min(max(int(10 * point.x()), 0), 9),
        )
        inside = (np.minimum((10 * evaluation.scores).astype(int), 9) == band) & (
            evaluation.truth != UNKNOWN
        )
        title = f"A label at {band / 10:.1f} to {(band + 1) / 10:.1f}"
        self._evaluations.play_rows(title, np.flatnonzero(inside.any(axis=1)).tolist())

    def _show_swept(self, point: QPointF) -> None:
        """The evaluation under the click becomes the first, and its result is shown."""
        summaries, ids = self._evaluations.summaries, [e.id for e in self._evaluations.chosen]
        if (setting := charts.swept_setting(summaries)) and (chart := self.sweep.chart):
            x = np.array([summary.evaluation.settings[setting] for summary in summaries], float)
            nearest = np.abs((np.log10(x) if chart.log_x else x) - point.x()).argmin()
            self._evaluations.choose([ids.pop(nearest), *ids])
            self.tabs.setCurrentWidget(self.glance)

    def _fill_export_menu(self) -> None:
        """Whatever the visible plots and tables offer in their own menus."""
        # PySide's `clear` would destroy the actions, which belong to those widgets.
        for action in self.export_menu.actions():
            self.export_menu.removeAction(action)
        tab = self.tabs.currentWidget()
        for widget in (tab, *tab.findChildren(QWidget)):
            if widget.isVisible():
                self.export_menu.addActions(widget.actions())
        self.export_menu.addActions([self._separator, self._report_action])
