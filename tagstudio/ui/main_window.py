"""The main window, which connects the session, the panes and the commands."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from tagstudio.errors import DamagedError
from tagstudio.networks.birdnet import BIRDNET
from tagstudio.ui.calls.columns_dialog import ColumnsDialog
from tagstudio.ui.commands.actions import Actions
from tagstudio.ui.models.changes_dialog import ChangesDialog
from tagstudio.ui.models.ready_dialog import ReadyDialog
from tagstudio.ui.project.recovery_dialog import RecoveryDialog
from tagstudio.ui.settings import user_settings
from tagstudio.ui.state.session import Session
from tagstudio.ui.warm_up import WarmUp
from tagstudio.ui.widgets.drops import accept_files, dropped_files
from tagstudio.ui.workspace_window import WorkspaceWindow
from tagstudio.workflows.annotation_import import Imported


class MainWindow(WorkspaceWindow):
    def __init__(self, session: Session, *, plots_later: bool = False) -> None:
        super().__init__(session)
        self._before_demo = self.workspace
        self.setAcceptDrops(True)
        self.commands = Actions(self)
        self.add_panes(self.commands)
        self.commands.build_menus(self.docks.toggles())
        self.panes.plots_held = plots_later
        self._connect()
        session.start()
        self._refresh_commands_as_needed()
        self.warm_up = WarmUp(self) if plots_later else None
        (
            self.panes.live.listen_button if self.workspace == "live" else self.library.table
        ).setFocus()

    @cached_property
    def ready_dialog(self) -> ReadyDialog:
        return ReadyDialog(self, self.session)

    @cached_property
    def changes_dialog(self) -> ChangesDialog:
        return ChangesDialog(self, self.session.retrain_report)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if accept_files(event):
            self.session.open(dropped_files(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.docks.save()
        own = self._before_demo if self.session.demo.is_open else self.workspace
        user_settings().setValue("workspace", own)
        self.hide()  # first, as hiding a pane can start or cancel a job
        self.session.close()
        self.panes.release()

    def _connect(self) -> None:
        session = self.session
        session.context.noticed.connect(self.banners.add)
        session.context.project_changed.connect(self._show_project)
        session.live.state_changed.connect(self._show_title)
        session.context.models_wanted.connect(self._show_ready_models)
        session.library.collections_changed.connect(lambda: self.show_workspace(self.workspace))
        session.retrain_report.wanted.connect(lambda: self.changes_dialog.show())
        session.importer.preview_wanted.connect(self.preview_table)
        session.library.relink_wanted.connect(self.commands["relink"].trigger)
        session.library.subset_shown.connect(self.docks.library.show)
        session.importer.annotations_imported.connect(self._show_imported)
        session.importer.cards_added.connect(self._show_calendar)
        session.importer.effort_wanted.connect(self.commands["effort"].trigger)
        session.importer.columns_wanted.connect(self._ask_columns)
        session.context.recovery_wanted.connect(self._offer_recovery)
        session.importer.audio_opened.connect(self._show_opened_audio)
        session.demo.view_wanted.connect(self._show_view)
        session.demo.left.connect(lambda: self.show_workspace(self._before_demo))
        session.first_jobs.view_wanted.connect(self._show_view)
        session.first_jobs.command_wanted.connect(self._run_command)
        session.first_jobs.preview_wanted.connect(
            lambda: self.panes.finder.previewing.setChecked(True)
        )
        session.review.scanned.connect(self._show_detected)
        session.review.wanted.connect(self._show_review)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.applicationStateChanged.connect(self._on_activated)
        application.focusChanged.connect(self._focus_changed)
        application.styleHints().colorSchemeChanged.connect(self.follow_preferences)

    def _refresh_commands_as_needed(self) -> None:
        session, bars = self.session, self.panes.tags.bars
        for signal in (
            session.context.edited,
            session.library.selection_changed,
            session.player.audio_changed,
            session.player.state_changed,
            session.tagger.models_changed,
            session.tagger.scores_changed,
            session.evaluations.summaries_changed,
            bars.selectionModel().selectionChanged,
            bars.bar_model.modelReset,
            session.boxes.selection_changed,
            session.boxes.hotkeys_changed,
            session.sections.changed,
            session.matches.opened,
            session.review.queue_changed,
            session.live.state_changed,
            session.recorder.changed,
            session.retrain_report.changed,
            session.teacher.changed,
            self.panes.tab_changed,
            self.view_changed,
            self.banners.changed,
        ):
            signal.connect(self._refresh_commands)
        session.context.jobs.delivered.connect(self._refresh_commands_if_due)
        self._refresh_commands()

    def _refresh_commands(self) -> None:
        """One result of a job may send a dozen of these signals. Once is enough, at its end."""
        self._commands_due = self.session.context.jobs.delivering
        if not self._commands_due:
            self.commands.refresh()

    def _refresh_commands_if_due(self) -> None:
        if self._commands_due:
            self._refresh_commands()

    def _on_activated(self, state: Qt.ApplicationState) -> None:
        """Check the file in view, since a memory card may have been swapped meanwhile."""
        if state == Qt.ApplicationState.ApplicationActive and self.isVisible():
            self.session.player.check_file()

    def _focus_changed(self) -> None:
        self.commands.yield_space_to_buttons()

    def _run_command(self, id_: str) -> None:
        self.commands.refresh()
        self.commands[id_].trigger()

    def _show_ready_models(self, name: str) -> None:
        self.ready_dialog.show_at(name or BIRDNET.name * self.library.model.of_field)

    def _show_view(self, workspace: str, tab: str) -> None:
        """`tab` is the name of one of the panes of Calls, or empty."""
        self.show_workspace(workspace)
        if tab:
            self.panes.calls.setCurrentWidget(pane := getattr(self.panes.calls, tab))
            if tab in ("matches", "review"):
                pane.grid.setFocus()

    def _show_opened_audio(self) -> None:
        """Live lists no recordings, and the program may have started there."""
        if self.workspace == "live" and not self.session.live.listening:
            self.show_workspace("browse")

    def _show_imported(self, result: Imported) -> None:
        self.show_workspace("calls")
        calls = self.panes.calls
        calls.setCurrentWidget(calls.detected if result.detections else calls.boxes)

    def _show_detected(self) -> None:
        self.panes.calls.setCurrentWidget(self.panes.calls.detected)

    def _show_review(self) -> None:
        self._show_view("calls", "review")

    def _show_calendar(self) -> None:
        self._show_view("calls", "calendar")

    def _ask_columns(self, path: Path) -> None:
        dialog = ColumnsDialog(self, self.session.context.jobs, path)
        dialog.chosen.connect(self.session.importer.import_with_columns)
        dialog.open()

    def _offer_recovery(self, error: DamagedError) -> None:
        def recovered() -> None:
            if self.session.switch_project(dialog.target):
                self.session.context.say(dialog.outcome, lasting=True)

        dialog = RecoveryDialog(self, error)
        dialog.accepted.connect(recovered)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _show_project(self) -> None:
        if self.session.demo.is_open:
            self._before_demo = self.workspace
        self.banners.clear()
        self._show_title()

    def _show_title(self) -> None:
        """Set the title. It says when the microphone is on, which shows even when minimised."""
        state = "● Microphone on — " if self.session.live.microphone_on else ""
        self.setWindowTitle(f"{state}{self.session.context.project.path.stem} — TagStudio")
