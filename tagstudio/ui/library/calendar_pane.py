"""A calendar of site by day: what was recorded, with gaps, silent files and clipped files."""

from collections.abc import Mapping, Sized
from datetime import date
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QBrush, QColor, QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from tagstudio.ui.state.context import Change
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Subset
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row
from tagstudio.ui.widgets.cell_table import CellTable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.export import offer_picture, offer_table
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.table import Index, Role, RowModel
from tagstudio.ui.wording import NO_SITE, count, duration, tooltip
from tagstudio.workflows.recording_calendar import (
    RecordingCalendar,
    SiteDay,
    measure_recordings,
    read_calendar,
)

_MARKS = {"silent": "○", "clipped": "▲", "unreadable": "✕"}
_WIDEST_SITE_PX = 140
_UNDATED = (
    "No recording has a start time. Recorders put it in their files or names, and it can be typed "
    "in the Place panel."
)


class CalendarModel(RowModel):
    def __init__(self) -> None:
        super().__init__()
        self.calendar = RecordingCalendar()
        self.fullest_s = 1.0

    def show_calendar(self, calendar: RecordingCalendar) -> None:
        """The chosen cell stays, if the sites and days do."""
        same = (calendar.sites, calendar.days) == (self.calendar.sites, self.calendar.days)
        self.fullest_s = max([1.0, *(cell.seconds for cell in calendar.cells.values())])
        if same:
            self.calendar = calendar
            self.repaint_all()
        else:
            self.beginResetModel()
            self.calendar = calendar
            self.endResetModel()

    def rows(self) -> Sized:
        return self.calendar.sites

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.calendar.days)

    def place(self, index: Index) -> tuple[str, date]:
        return self.calendar.sites[index.row()], self.calendar.days[index.column()]

    def cell(self, index: Index) -> SiteDay | None:
        return self.calendar.cells.get(self.place(index))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        sites, days = self.calendar.sites, self.calendar.days
        if orientation == Qt.Orientation.Vertical:
            site = (sites[section] or NO_SITE) if section < len(sites) else ""
            texts: dict[int, str] = {Role.DisplayRole: site, Role.ToolTipRole: tooltip(site)}
            return texts.get(role)
        if section >= len(days) or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        day = days[section]
        if role == Role.ToolTipRole:
            return day.isoformat()
        new_month = not section or days[section - 1].replace(day=1) != day.replace(day=1)
        return f"{day:%b}" * new_month + f"\n{day.day}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole:
            return tooltip(self.describe(index))
        return self.describe(index) if role == Role.AccessibleTextRole else None

    def describe(self, index: Index) -> str:
        (site, day), cell = self.place(index), self.cell(index)
        what = (
            "nothing recorded, nor known to be planned"
            if cell is None
            else "a gap, with no recordings"
        )
        if cell and cell.ids:
            troubles = (f", {len(ids):,} {k}" for k in _MARKS if (ids := getattr(cell, k)))
            what = f"{count(len(cell.ids), 'recording')}, {duration(cell.seconds)}"
            what += "".join(troubles)
            what += ", under half of the usual time" * cell.short
        return f"{site or NO_SITE}, {day}: {what}"


class _CellPainter(QStyledItemDelegate):
    """Darker for more audio, hatched for a gap, and a mark for each kind of trouble."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, now = index.model(), colours()
        assert isinstance(model, CalendarModel)
        cell, area = model.cell(index), QRectF(option.rect).adjusted(1, 1, -1, -1)
        painter.save()
        if cell and cell.ids:
            painter.fillRect(area, tint(now.accent, 0.25 + 0.3 * cell.seconds / model.fullest_s))
            marks = "".join(mark for kind, mark in _MARKS.items() if getattr(cell, kind))
            font = painter.font()
            font.setPixelSize(
                max(int(min(area.height() - 3, area.width() / max(len(marks), 1), 13)), 5)
            )
            painter.setFont(font)
            painter.setPen(QColor(now.text))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, marks)
        if cell and (cell.short or not cell.ids):
            lacking = area.adjusted(0, 0, 0, -0.6 * area.height() * cell.short)
            painter.setBrushOrigin(QPointF(area.topLeft()))
            painter.fillRect(lacking, QBrush(QColor(now.bad), Qt.BrushStyle.BDiagPattern))
            painter.setPen(tint(now.bad, 0.6))
            painter.drawRect(lacking.adjusted(0, 0, -1, -1))
        painter.restore()


class _DayHeader(QHeaderView):
    """It has no margins, which would leave a narrow column no room for its month."""

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, QColor(colours().base))
        painter.setPen(QColor(colours().text))
        painter.setFont(self.font())
        text = self.model().headerData(section, self.orientation(), Role.DisplayRole)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


class CalendarPane(QWidget):
    day_wanted = Signal(str, date)
    """The site and day of a cell that was opened"""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._library, self._context = session.library, session.context
        self._reading: Job | None = None
        self._measuring: Job | None = None
        self._may_measure = True
        self.model = CalendarModel()
        self.table = table = CellTable("Calendar")
        table.setHorizontalHeader(_DayHeader(Qt.Orientation.Horizontal, table))
        table.setModel(self.model)
        table.setItemDelegate(_CellPainter(table))
        small = table.font()
        small.setPointSizeF(0.85 * small.pointSizeF())
        for header, least in ((table.horizontalHeader(), 20), (table.verticalHeader(), 15)):
            header.setFont(small)
            header.setMinimumSectionSize(least)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
        table.verticalHeader().setMaximumSectionSize(36)
        table.verticalHeader().setMaximumWidth(_WIDEST_SITE_PX)
        table.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.horizontalHeader().setMaximumSectionSize(90)
        table.clicked.connect(self._show_cell)
        table.activated.connect(self._open_cell)
        offer_table(table, "Calendar", lambda: self.model.calendar.sheet())
        offer_picture(table, "Calendar")

        self.summary = ElidedLabel(quiet=True)
        self.troubles = {
            kind: basics.button(
                "", partial(self._show_troubled, kind), tip=f"List the {kind} files"
            )
            for kind in _MARKS
        }
        deployments = basics.action_button(actions["import_deployments"], "Deployments…")
        ending = row((self.summary, 1), *self.troubles.values(), deployments, spacing=4)
        self._placeholder = Placeholder(
            boxed(column((table, 1), ending, spacing=4)),
            basics.action_button(actions["add_folder"]),
        )
        self.setLayout(column(self._placeholder, margin=GAP // 2))
        self._library.recordings_changed.connect(self._start_anew)
        self._library.details_changed.connect(self._start_anew)
        self._context.edited.connect(self._follow_edit)

    def showEvent(self, event: QShowEvent) -> None:
        self._start_anew()

    def hideEvent(self, event: QHideEvent) -> None:
        """Checking a season takes minutes, and goes on when the calendar is next shown."""
        if self._measuring:
            self._measuring.cancel()

    def _follow_edit(self, change: Change) -> None:
        if change.touches("deployments"):
            self._read()

    def _start_anew(self) -> None:
        self._may_measure = True
        self._read()

    def _read(self) -> None:
        if self.isVisible() and self._library.fully_loaded and not self._context.project.closed:
            known = list(self._library.recordings.values())
            read = partial(read_calendar, self._context.project, self._library.collection_id, known)
            self._reading = self._context.jobs.start(
                lambda _progress: read(), self._show, replacing=self._reading
            )

    def _show(self, calendar: RecordingCalendar) -> None:
        self.model.show_calendar(calendar)
        self._placeholder.say("" if calendar.days else _UNDATED)
        parts = [
            f"{count(len(calendar.sites), 'site')}, {count(len(calendar.days), 'day')}",
            duration(sum(cell.seconds for cell in calendar.cells.values())),
            f"▨ {count(calendar.gaps, 'gap')}",
            f"{calendar.undated:,} without a time" * bool(calendar.undated),
            f"{calendar.unmeasured:,} not checked yet" * bool(calendar.unmeasured),
        ]
        self.summary.setText(" · ".join(filter(None, parts)))
        for kind, button in self.troubles.items():
            button.setText(f"{_MARKS[kind]} {len(ids := calendar.troubled(kind)):,} {kind}")
            button.setVisible(bool(ids))
        if calendar.unmeasured and self._may_measure and self.isVisible():
            self._may_measure, known = False, list(self._library.recordings.values())
            self._measuring = self._context.jobs.start(
                partial(
                    measure_recordings, self._context.project, self._library.collection_id, known
                ),
                lambda _: self._read(),
                title="Checking for silence and clipping",
                lane=Lane.TAGGING,
                on_event=lambda _: self._read(),
                replacing=self._measuring,
            )

    def _show_cell(self, index: Index) -> None:
        if (cell := self.model.cell(index)) and cell.ids:
            first = (*cell.unreadable, *cell.silent, *cell.clipped, *cell.ids)[0]
            self._library.subset_shown.emit(Subset(self.model.describe(index), cell.ids, first))

    def _open_cell(self, index: Index) -> None:
        self._show_cell(index)
        if (cell := self.model.cell(index)) and cell.seconds:
            self.day_wanted.emit(*self.model.place(index))

    def _show_troubled(self, kind: str) -> None:
        ids = self.model.calendar.troubled(kind)
        self._library.subset_shown.emit(Subset(f"{kind.title()} recordings", ids))
