"""A survey's results as heat maps, plots and tables, each cell of which leads to its sounds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPointF
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QComboBox, QMenu, QStackedWidget, QWidget

from tagstudio.evaluation.tables import Sheet
from tagstudio.progress import Progress
from tagstudio.species import common_name
from tagstudio.survey.count_grid import NO_SITE
from tagstudio.survey.occupancy import MOST_OCCASION_DAYS, HistoryRule
from tagstudio.survey.queues import Scope
from tagstudio.survey.tallies import searched_in
from tagstudio.ui.review.activity_plot import ActivityPlot
from tagstudio.ui.review.detected_pane import source_buttons
from tagstudio.ui.review.heat_map import HeatMap
from tagstudio.ui.review.threshold_box import ThresholdBox
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Subset
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, boxed, column, row, shrinkable
from tagstudio.ui.widgets.export import ask_output, offer_table
from tagstudio.ui.widgets.fitting import snug
from tagstudio.ui.widgets.numbers import WholeNumberBox
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.plot import ChartView
from tagstudio.ui.widgets.table import SheetView
from tagstudio.workflows.scan_thresholds import ALL_LABELS
from tagstudio.workflows.survey_report import write_survey_report
from tagstudio.workflows.survey_summary import (
    VIEWS,
    SummaryView,
    SurveySummary,
    detections_in,
    summarise_survey,
    summary_view,
)

_BOXES = 0
"""In place of a scan's id"""
_Counted = tuple[SurveySummary, SummaryView, Sheet | None]


class SummaryPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._state = session, session.survey
        self.summary: SurveySummary | None = None
        self.shown: SummaryView | None = None
        self._counting: Job | None = None
        self._of_boxes = False
        self._last_heard: tuple[Scope | None, int] = (None, 0)
        self.source = shrinkable(basics.combo("What to count"))
        self.view = basics.combo("Show", ((title, key) for key, title in VIEWS.items()))
        self.species = shrinkable(basics.combo("Species"))
        self.site = shrinkable(basics.combo("Site"))
        self.threshold = ThresholdBox(self._state, "Threshold")
        self.as_table = basics.check_box("Table", "Show the numbers in rows that can be sorted.")
        self.days = WholeNumberBox(minimum=1, maximum=MOST_OCCASION_DAYS, suffix="-day occasions")
        self.days.setAccessibleName("Days in one occasion")
        self.confirmed_only = basics.check_box("Confirmed only", "A 1 needs a yes in Review.")
        self.note = shrinkable(basics.label(quiet=True, wrap=True))
        self.heat_map, self.activity = HeatMap(), ActivityPlot()
        self.curve, self.table = ChartView("Species Accumulation"), SheetView("Summary")
        self._views = QStackedWidget()
        for widget in (self.heat_map, self.activity, self.curve, self.table):
            self._views.addWidget(widget)
        self._results = Placeholder(self._views)
        offer_table(self, "Summary", lambda: self.shown.sheet() if self.shown else Sheet((), []))
        self.save_menu = QMenu(self)
        self.save_menu.aboutToShow.connect(self._fill_save_menu)
        save = basics.menu_button("Save", self.save_menu)
        choices = (self.view, (self.species, 3), (self.site, 2), (self.source, 2), self.threshold)
        tools = row(*choices, spacing=4)
        self._rule = boxed(row(self.days, self.confirmed_only, STRETCH))
        foot = row((self.note, 1), self.as_table, snug(save))
        content = boxed(column(tools, self._rule, (self._results, 1), foot, margin=4, spacing=4))
        self._placeholder = Placeholder(content, *source_buttons(actions))
        self.setLayout(column(self._placeholder))

        self.source.activated.connect(self._choose_source)
        for signal in (
            *(box.activated for box in (self.view, self.species, self.site)),
            *(self.as_table.toggled, self.confirmed_only.toggled, self.days.valueChanged),
            self._state.changed,
        ):
            signal.connect(self._count)
        session.boxes.changed.connect(self._follow_boxes)
        self.heat_map.cell_chosen.connect(self._open_cell)
        self.activity.hour_chosen.connect(self._open_hour)
        self.table.row_chosen.connect(self._open_row)
        self.curve.point_clicked.connect(self._open_day)

    def showEvent(self, event: QShowEvent) -> None:
        self._count()

    def export_report(self, *, positions: bool) -> None:
        session, collection = self._session, self._session.library.collection
        if not (self.summary and collection):
            return
        name = f"{collection.name} survey"
        if output := ask_output(self, "Export Report", name, "Web page", ".html", "survey report"):
            project, surveys = session.context.project, [self.summary.survey]

            def write(progress: Progress) -> None:
                write_survey_report(output.path, project, surveys, progress, positions=positions)

            session.context.export(output, write, "the report")

    def _fill_save_menu(self) -> None:
        menu, picture = self.save_menu, self._views.currentWidget() or self.table
        basics.empty_menu(menu)
        menu.addActions(picture.actions() + self.actions() * (picture is not self.table))
        menu.addSeparator()
        menu.addAction("Export Report…", lambda: self.export_report(positions=False))
        menu.addAction("Export Report with Positions…", lambda: self.export_report(positions=True))

    def _choose_source(self) -> None:
        self._of_boxes = (chosen := self.source.currentData()) == _BOXES
        scan = self._state.survey and self._state.survey.scan
        if self._of_boxes or (scan and scan.id == chosen):
            self._count()
        else:
            self._state.choose_scan(chosen)

    def _follow_boxes(self) -> None:
        listed = self.source.findData(_BOXES) >= 0
        if self.source.currentData() == _BOXES or listed != bool(self._session.boxes.label_counts):
            self._count()

    def _count(self) -> None:
        if not self.isVisible():
            self.summary = None  # it would keep an outdated survey in memory
            return
        session, loaded = self._session, self._state.survey
        sources = [(scan.name, scan.id) for scan in reversed(self._state.scans)]
        sources += [("Labelled boxes", _BOXES)] * bool(session.boxes.label_counts)
        of_boxes = bool(session.boxes.label_counts) and (self._of_boxes or not self._state.scans)
        scan = loaded.scan if loaded and not of_boxes else None
        _refill(self.source, sources, scan.id if scan else _BOXES)
        self.source.setVisible(len(sources) > 1)
        if not (scan or of_boxes):
            hint = "Label boxes, or scan the collection with a model, to count species here."
            loading = self._state.loading
            self._placeholder.say("Reading…" if loading else hint, buttons=not loading)
            self.summary = self.shown = None
            if self._counting:
                self._counting.cancel()
            return
        read, before, known = self._state.reader_of(scan), self.summary, session.library.recordings
        view, as_table = self.view.currentData(), self.as_table.isChecked()
        species, site = self.species.currentData(), self.site.currentData()
        rule = HistoryRule(self.days.value(), self.confirmed_only.isChecked())

        def count(_progress: Progress) -> _Counted:
            survey = read()
            summary = before if before and before.survey is survey else summarise_survey(survey)
            shown = summary_view(summary, view, known, species=species, site=site, rule=rule)
            return summary, shown, shown.sheet() if as_table else None

        self._counting = session.context.jobs.start(count, self._show, replacing=self._counting)

    def _show(self, counted: _Counted) -> None:
        summary, shown, sheet = counted
        self.summary, self.shown, tallies, survey = summary, shown, summary.tallies, summary.survey
        self._placeholder.say("")
        species = [("All species", None), *sorted((common_name(x), x) for x in tallies.labels)]
        _refill(self.species, species, self.species.currentData())
        sites = [("All sites", None), *((name or NO_SITE, name) for name in tallies.sites)]
        _refill(self.site, sites, self.site.currentData())
        self.threshold.setVisible(survey.scan is not None)
        chosen = self.species.currentData()
        self.threshold.show_label(chosen if chosen in survey.by_label else ALL_LABELS)
        self._rule.setVisible(self.view.currentData() == "history")
        is_colour_key = shown.grid and not (shown.history or shown.daylight)
        self.note.setText("" if sheet and is_colour_key else shown.note)
        self._results.say("" if tallies.labels else "Nothing was detected at this threshold.")
        if sheet:
            self.table.show_sheet(sheet)
            self._views.setCurrentWidget(self.table)
        elif shown.chart:
            self.curve.show_chart(shown.chart)
            self._views.setCurrentWidget(self.curve)
        elif shown.grid and shown.daylight:
            self.activity.show_activity(shown.title, shown.grid, shown.daylight)
            self._views.setCurrentWidget(self.activity)
        elif shown.grid:
            self.heat_map.show_grid(shown.grid, shown.history)
            self._views.setCurrentWidget(self.heat_map)

    def _open_cell(self, row_: int, column_: int) -> None:
        if grid := self.heat_map.cells.grid:
            self._open(grid.scope(row_, column_))

    def _open_hour(self, hour: int) -> None:
        if self.shown:
            self._open(replace(self.shown.scope, hour=hour))

    def _open_row(self, row_: int) -> None:
        if self.shown:
            self._open(self.shown.scope_of_row(row_))

    def _open_day(self, point: QPointF) -> None:
        if (chart := self.curve.chart) and 1 <= round(point.x()) <= len(chart.lines[0].x):
            self._open_row(round(point.x()) - 1)

    def _open(self, scope: Scope) -> None:
        """Review a scan's detections, or play boxes in turn. Of a zero, list what was searched."""
        if not self.summary:
            return
        session, survey = self._session, self.summary.survey
        if not (ids := searched_in(scope, survey.efforts)):
            session.context.say(f"Nothing was searched there: {scope}.")
        elif not self.summary.tallies.count(scope):
            session.library.subset_shown.emit(Subset(f"Searched for {scope}", ids, ids[0]))
        elif survey.scan:
            session.review.show_only(survey.scan.id, scope)
        else:
            found, (last, turn) = detections_in(survey, scope), self._last_heard
            turn = (turn + 1) % len(found) if last == scope else 0
            self._last_heard = (scope, turn)
            session.review.reveal(found[turn], play=True)


def _refill(box: QComboBox, items: list[tuple[str, Any]], current: object) -> None:
    """Leaves a list that the user has open alone, unless it has changed."""
    if items != [(box.itemText(n), box.itemData(n)) for n in range(box.count())]:
        basics.fill(box, items)
    box.setCurrentIndex(next((n for n, (_, data) in enumerate(items) if data == current), 0))
