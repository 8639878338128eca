"""Detections per recorded hour, by site, hour and date, as a plot and a table."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QWidget

from tagstudio.evaluation.charts import COLOURS
from tagstudio.survey.tallies import GROUPINGS, NOT_RECORDED, Tally
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import colours
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import action_button, boxed, column, row, shrinkable
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.plot import Canvas
from tagstudio.ui.widgets.table import SheetView
from tagstudio.workflows.survey_summary import SurveySummary, summarise_survey


class TallyPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("Detections per recorded hour")
        self.plot = self.new_plot(0)
        self.plot.setMouseEnabled(False, False)
        self.plot.setLabel("left", "Per hour")
        self._legend = pg.LegendItem(verSpacing=-4)
        self.addItem(self._legend, 0, 1)
        self._legend.setMaximumHeight(80)
        self.ci.layout.setColumnStretchFactor(0, 1)
        self.ci.setContentsMargins(2, 0, 2, 0)
        self.shown: tuple[str, str, Sequence[Tally]] | None = None
        offer_picture(self, "Summary")
        self.restyle()

    def show_tallies(self, title: str, x_title: str, counted: Sequence[Tally]) -> None:
        self.shown = (title, x_title, counted)
        self.plot.clear()
        self._legend.clear()
        self.plot.setTitle(escape(title), color=colours().text, size="9pt")
        self.plot.titleLabel.setMinimumWidth(0)
        self.plot.setLabel("bottom", x_title)
        x = np.arange(len(counted))
        hours, verified, unverified = (
            np.array([getattr(t, n) for t in counted], float)
            for n in ("hours", "verified", "unverified")
        )
        verified, unverified = (
            counts / np.where(hours > 0, hours, np.inf) for counts in (verified, unverified)
        )
        missing = x[hours == 0]
        for name, item in (
            (
                "verified",
                pg.BarGraphItem(
                    x=x, height=verified, width=0.8, brush=COLOURS[0], pen=pg.mkPen(None)
                ),
            ),
            (
                "unverified",
                pg.BarGraphItem(
                    x=x,
                    y0=verified,
                    height=unverified,
                    width=0.8,
                    brush=COLOURS[1],
                    pen=pg.mkPen(None),
                ),
            ),
            (
                NOT_RECORDED,
                pg.ScatterPlotItem(
                    missing, 0 * missing, symbol="x", size=8, brush=colours().quiet, pen=None
                ),
            ),
        ):
            self.plot.addItem(item)
            self._legend.addItem(item, name)
        top = (
            max(float((verified + unverified).max(initial=0)), 1e-9)
            if (verified + unverified).any()
            else 1.0
        )
        self.plot.setRange(xRange=(-0.6, len(x) - 0.4), yRange=(-0.06 * top, 1.05 * top), padding=0)
        longest = max((self.fontMetrics().horizontalAdvance(t.bucket) for t in counted), default=0)
        every = 1 + len(x) * (longest + 12) // max(self.width() - 190, 100)
        self.plot.getAxis("bottom").setTicks(
            [[(n, t.bucket) for n, t in enumerate(counted)][::every]]
        )

    def restyle(self) -> None:
        super().restyle()
        self._legend.setLabelTextColor(colours().text)
        if self.shown:
            self.show_tallies(*self.shown)


class SummaryPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._counted: SurveySummary | None = None
        self._counting: Job | None = None
        self.source = shrinkable(basics.combo("What to count"))
        self.grouping = basics.combo("Count by", ((title, key) for key, title in GROUPINGS.items()))
        self.species = shrinkable(basics.combo("Species"))
        self.plot, self.table = TallyPlot(), SheetView("Summary")
        self._views = QStackedWidget()
        self._views.addWidget(self.table)
        self._views.addWidget(self.plot)
        self.save_menu = QMenu(self)
        self.save_menu.addActions([*self.table.actions(), *self.plot.actions()])
        save = QPushButton("Save")
        save.setMenu(self.save_menu)
        tools = row((self.source, 1), (self.species, 1), self.grouping, save, spacing=4)
        self._placeholder = Placeholder(
            boxed(column(tools, (self._views, 1), margin=4, spacing=4)),
            action_button(actions["scan"]),
        )
        self.setLayout(column(self._placeholder))
        self.source.activated.connect(self._count)
        self.grouping.activated.connect(self._count)
        self.species.activated.connect(self._draw)
        for signal in (
            session.survey.changed,
            session.boxes.changed,
        ):
            signal.connect(self._count)

    def showEvent(self, event: QShowEvent) -> None:
        self._count()

    def _count(self) -> None:
        session, collection = self._session, self._session.library.collection
        if not self.isVisible():
            return
        scans = {scan.id: scan for scan in reversed(session.survey.scans)}
        sources = [(scan.name, id_) for id_, scan in scans.items()]
        sources += [("Labelled boxes", 0)] if session.boxes.label_counts else []
        basics.fill(self.source, sources, self.source.currentData())
        self._placeholder.say(
            ""
            if sources
            else "Label boxes, or scan the collection with a model, to count species here."
        )
        if not (sources and collection):
            return
        read = session.survey.reader_of(scans.get(self.source.currentData()))
        grouping = self.grouping.currentData()
        self._counting = session.context.jobs.start(
            lambda _: summarise_survey(read(), grouping),
            self._show,
            replacing=self._counting,
        )

    def _show(self, counted: SurveySummary) -> None:
        self._counted = counted
        self.table.show_sheet(counted.sheet)
        choices = [
            ("All species, as a table", None),
            *((name, name) for name in counted.by_species),
        ]
        basics.fill(self.species, choices, self.species.currentData())
        self._draw()

    def _draw(self) -> None:
        name, counted = self.species.currentData(), self._counted
        self._views.setCurrentWidget(self.plot if name else self.table)
        for action in self.plot.actions():
            action.setEnabled(bool(name))
        if name and counted:
            threshold = (
                f", threshold {counted.thresholds[name]}" if name in counted.thresholds else ""
            )
            title = f"{name} ({counted.source}{threshold})"
            self.plot.show_tallies(title, GROUPINGS[counted.grouping], counted.by_species[name])
