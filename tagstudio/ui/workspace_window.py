"""A window with the five workspaces, which is what the table of commands acts on."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from tagstudio.ui.docks import Docks
from tagstudio.ui.library.import_dialog import ImportDialog
from tagstudio.ui.library.pane import LibraryPane
from tagstudio.ui.panes import Panes
from tagstudio.ui.settings import Preferences, user_settings
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import apply_appearance
from tagstudio.ui.toolbar import TopBar
from tagstudio.ui.viewer.transport import Transport
from tagstudio.ui.widgets.banners import Banners
from tagstudio.ui.widgets.field_keys import FieldKeys
from tagstudio.ui.widgets.fitting import Overflow
from tagstudio.ui.widgets.focus_keeper import FocusKeeper
from tagstudio.ui.widgets.focus_order import focus_next
from tagstudio.ui.widgets.focus_ring import FocusRing
from tagstudio.ui.widgets.job_progress import JobProgress
from tagstudio.ui.widgets.tabs import FlatTabs


class WorkspaceWindow(QMainWindow):
    view_changed = Signal()
    """The workspace or the colours have changed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        last = str(user_settings().value("workspace"))
        self.workspace = last if last in ("calls", "live") else "browse"
        apply_appearance(Preferences.load().appearance)

    def add_panes(self, actions: Mapping[str, QAction]) -> None:
        session = self.session
        self.library = LibraryPane(session, actions)
        self.panes = Panes(session, actions, self.library.model)
        self.setCentralWidget(middle := Overflow(self.panes))
        self.banners = Banners(middle)
        self.view_changed.connect(self.banners.place_soon)
        self.panes.tab_changed.connect(self.banners.place_soon)
        self.top_bar = TopBar(session, actions, self.banners)
        self.addToolBar(self.top_bar)
        self.transport = Transport(session, actions)
        self.progress = JobProgress(session.context.jobs)
        self.statusBar().addWidget(self.transport, 2)
        self.statusBar().addPermanentWidget(self.progress, 4)
        # Or it would grow when a job begins, where the transport is hidden.
        self.statusBar().setFixedHeight(self.transport.sizeHint().height() + 5)
        self.docks = Docks(self, self.library, self.panes.side, self.workspace)
        FlatTabs(self.panes.side)
        self.panes.side_wanted.connect(self.docks.side.show)
        self.focus_ring = FocusRing(self)
        FieldKeys(self, self.library.table, self.library.filter)
        self._focus_keeper = FocusKeeper(self)  # after the ring, which must hear of its moves last
        session.context.jobs.delivered.connect(self._focus_keeper.enter_view)

    def show_workspace(self, name: str) -> None:
        self.workspace = name
        self.library.show_calls(name == "calls")
        self.docks.side.setWindowTitle(self.panes.show_workspace(name))
        self.docks.switch_to(name)
        self.top_bar.model_choice.setVisible(name != "live")
        self.transport.setVisible(name != "live")
        self.view_changed.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.UpdateRequest:
            return super().event(event)
        (repaint := self.session.context.jobs.repaint).claim()
        try:
            return super().event(event)
        finally:
            repaint.release()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return focus_next(self, forwards=forwards) or super().focusNextPrevChild(forwards)

    def follow_preferences(self) -> None:
        apply_appearance(Preferences.load().appearance)
        self.view_changed.emit()

    def focus_filter(self) -> None:
        self.docks.library.show()
        self.library.filter.setFocus()
        self.library.filter.selectAll()

    def focus_label_entry(self) -> None:
        self.show_workspace("calls" if self.workspace == "calls" else "browse")
        self.panes.focus_side(self.panes.tags, self.panes.tags.entry)

    def preview_table(self, path: Path) -> None:
        ImportDialog(self, self.session, path).open()

    def reset_layout(self) -> None:
        self.docks.reset()
        self.panes.reset_sizes()
