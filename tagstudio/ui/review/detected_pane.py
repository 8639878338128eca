"""What is here? The species that a source detected, each with its best example."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QPushButton, QStyledItemDelegate, QWidget

from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.species import common_name
from tagstudio.survey.results import LabelSummary
from tagstudio.ui.review.threshold_box import ThresholdBox
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import action_button, boxed, column, label, row, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.fitting import snug
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.table import SheetView
from tagstudio.ui.wording import count, duration
from tagstudio.workflows.scan_thresholds import ALL_LABELS

NO_SOURCE = "Scan with the chosen model, or open BirdNET's results, to see what they found here."
READING = "Reading the detections…"

_TITLES = ("Species", "Detections", "Best", "Sites", "Days", "Checked", "Confirmed", "Threshold")
_LEAST_NAME_PX = 170


def source_buttons(actions: Mapping[str, QAction]) -> list[QPushButton]:
    """The ways to a source of detections, for a pane that has none."""
    return [
        action_button(actions["scan"], primary=True),
        action_button(actions["ready_models"], "Choose a Model…"),
        action_button(actions["import_annotations"], "Import Results…"),
    ]


class _NameDelegate(QStyledItemDelegate):
    short = False
    """Whether scientific names are left out"""

    def displayText(self, value: Any, _locale: Any) -> str:
        return common_name(value) if self.short else str(value)


class DetectedPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._state, self._review = state, review = session.survey, session.review
        self._listed: list[LabelSummary] = []
        self._chosen: LabelSummary | None = None
        self.source = shrinkable(basics.combo("Whose detections"))
        self.common = ThresholdBox(state, "Threshold for all species")
        self.own = ThresholdBox(state, "Threshold for the chosen species")
        self.total = ElidedLabel(quiet=True)
        self.table = SheetView("Detected species")
        self._names = _NameDelegate(self.table)
        self.table.setItemDelegateForColumn(0, self._names)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.viewport().installEventFilter(self)
        self.name = ElidedLabel()
        self.reset = basics.button(
            "Reset",
            lambda: state.set_threshold(self._label, None),
            tip="Give this species the threshold of all the others.",
        )
        self.play = basics.button("Play Best", self._play, tip="A click on its row does so too.")
        self.check = basics.button(
            "Review", self._begin, tip="Go through this species' detections (Enter)."
        )
        confirm = basics.button(
            "Confirm Presence",
            lambda: review.begin("", "site"),
            primary=True,
            tip="Check the best detection of each species at each site, until one is right.",
        )
        scan = basics.tool_button(actions["scan"])
        buttons = (self.reset, self.play, self.check, confirm)
        content = column(
            row(
                (self.source, 2),
                scan,
                (self.total, 3),
                label("All species"),
                self.common,
                spacing=4,
            ),
            (self.table, 1),
            row((self.name, 1), self.own, *map(snug, buttons), spacing=4),
            margin=3,
            spacing=3,
        )
        self._placeholder = Placeholder(boxed(content), *source_buttons(actions))
        self.setLayout(column(self._placeholder))
        self.source.activated.connect(lambda: state.choose_scan(self.source.currentData()))
        self.table.selectionModel().selectionChanged.connect(self._follow_row)
        self.table.sheet_model.modelReset.connect(self._select_chosen)
        self.table.clicked.connect(self._play)
        self.table.activated.connect(self._begin)
        state.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_names()
        return False

    def _fit_names(self) -> None:
        """The names take the room that the numbers leave, and are shortened if they need more."""
        table = self.table
        numbers_px = table.horizontalHeader().length() - table.columnWidth(0)
        table.setColumnWidth(0, max(table.viewport().width() - numbers_px, _LEAST_NAME_PX))
        longest = max((each.label for each in self._listed), key=len, default="")
        self._names.short = table.fontMetrics().horizontalAdvance(longest) + 8 > table.columnWidth(
            0
        )

    @property
    def _label(self) -> str:
        return self._chosen.label if self._chosen else ""

    def _play(self) -> None:
        if self._chosen and self._chosen.example:
            self._review.reveal(self._chosen.example, play=True)

    def _begin(self) -> None:
        self._review.begin(self._label, "surest")

    def _follow_row(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        if (
            rows
            and (found := self._listed[self.table.sheet_model.order[rows[0].row()]])
            is not self._chosen
        ):
            self._chosen = found
            self._show_chosen()
            if found.example:
                self._review.reveal(found.example, play=False)

    def _select_chosen(self) -> None:
        if self._chosen in self._listed:
            place = self.table.sheet_model.order.index(self._listed.index(self._chosen))
            self.table.selectRow(place)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        state, survey = self._state, self._state.survey
        self._placeholder.say(
            "" if survey else READING if state.loading else NO_SOURCE, buttons=not state.loading
        )
        if not (survey and survey.scan):
            return
        basics.fill(self.source, ((scan.name, scan.id) for scan in state.scans), survey.scan.id)
        self.common.show_label(ALL_LABELS)
        self._listed = listed = state.detected
        self._chosen = next((each for each in listed if each.label == self._label), None)
        exceptions = survey.thresholds.exceptions
        self.table.show_sheet(Sheet(_TITLES, [_cells(s, s.label in exceptions) for s in listed]))
        species, detections = sum(s.count > 0 for s in listed), sum(s.count for s in listed)
        self._fit_names()
        self.total.setText(
            f"{count(species, 'species', 'species')} · {count(detections, 'detection')}"
            f" in {duration(survey.efforts.seconds.sum())}"
        )
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen, survey = self._chosen, self._state.survey
        hint = "Click a species to hear it" if self._listed else "Nothing reaches the threshold"
        if survey and (hidden := len(survey.by_label) - len(self._listed)):
            hint = f"{hidden:,}{' more' * bool(self._listed)} species below the threshold"
        self.name.setText(common_name(self._label) or hint)
        self.play.setEnabled(bool(chosen and chosen.example))
        self.reset.setEnabled(
            bool(chosen and survey and chosen.label in survey.thresholds.exceptions)
        )
        self.own.setEnabled(bool(chosen))
        self.own.show_label(self._label)


def _cells(found: LabelSummary, is_exception: bool) -> tuple[Cell, ...]:
    best = "" if found.best_score is None else found.best_score
    threshold = f"{found.threshold:.2f}" + " (own)" * is_exception
    counts = (found.sites, found.days, found.checked, found.confirmed)
    return (found.label, found.count, best, *counts, threshold)
