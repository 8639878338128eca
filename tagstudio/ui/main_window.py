"""The window, which only assembles the panes."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from tagstudio.ui.browse.pane import BrowseTabs
from tagstudio.ui.calls.pane import CallsTabs
from tagstudio.ui.commands.actions import Actions
from tagstudio.ui.evaluate.pane import EvaluatePane
from tagstudio.ui.evaluate.sweep_dialog import SweepDialog
from tagstudio.ui.library.import_dialog import ImportDialog
from tagstudio.ui.library.pane import LibraryPane
from tagstudio.ui.live.pane import LivePane
from tagstudio.ui.models.ready_dialog import ReadyDialog
from tagstudio.ui.side import SidePanels
from tagstudio.ui.state.session import Session, user_settings
from tagstudio.ui.tags.pane import TagsPane
from tagstudio.ui.theme import apply_appearance
from tagstudio.ui.toolbar import TopBar
from tagstudio.ui.train.pane import TrainPane
from tagstudio.ui.viewer.pane import ViewerPane
from tagstudio.ui.viewer.transport import Transport
from tagstudio.ui.welcome import WelcomePane
from tagstudio.ui.widgets.banners import Banners
from tagstudio.ui.widgets.basics import boxed, column
from tagstudio.ui.widgets.job_progress import JobProgress

_Area = Qt.DockWidgetArea
_SIZE = QSize(1500, 900)
_LIBRARY_SHARE = {"browse": 0.3, "calls": 0.16, "live": 0.2, "train": 0.26, "evaluate": 0.21}


class MainWindow(QMainWindow):
    # What the table of commands acts on.
    session: Session
    workspace: str
    library: LibraryPane
    viewer: ViewerPane
    tags: TagsPane
    calls: CallsTabs
    live: LivePane
    side: SidePanels
    train: TrainPane

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session
        self.workspace = "calls" if user_settings().value("workspace") == "calls" else "browse"
        self.appearance = str(user_settings().value("appearance", "system"))
        apply_appearance(self.appearance)
        self.commands = actions = Actions(self)

        self.welcome, self.library = WelcomePane(session, actions), LibraryPane(session, actions)
        self.viewer, self.calls = ViewerPane(session, actions), CallsTabs(session, actions)
        self.train, self.evaluate = TrainPane(session, actions), EvaluatePane(session, actions)
        self.live = LivePane(session, actions)
        self.side = SidePanels(session, actions, self.viewer.spectrogram)
        self.browse = BrowseTabs(session, actions, self.viewer.spectrogram, self.library.model)
        self.tags = self.side.tags
        self._ready_dialog: ReadyDialog | None = None
        self._listening = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._listening.addWidget(self.viewer)
        self._below = QStackedWidget()
        self._below.addWidget(self.browse)
        self._below.addWidget(self.calls)
        self._listening.addWidget(self._below)
        self._workspaces: dict[str, QWidget] = {
            "browse": self._listening,
            "calls": self._listening,
            "live": self.live,
            "train": self.train,
            "evaluate": self.evaluate,
        }
        self.centre = QStackedWidget()
        for pane in (self.welcome, self._listening, self.live, self.train, self.evaluate):
            self.centre.addWidget(pane)
        self.banners = Banners()
        self.setCentralWidget(boxed(column(self.banners, (self.centre, 1), spacing=0)))
        self.library_dock = self._dock("Library", self.library)
        self.side_dock = self._dock("Side", self.side)
        self.top_bar = TopBar(session, actions)
        self.addToolBar(self.top_bar)
        self.transport = Transport(session, actions)
        self.progress = JobProgress(session.context.jobs)
        self.statusBar().addWidget(self.transport, 2)
        self.statusBar().addPermanentWidget(self.progress, 3)
        actions.build_menus(
            [dock.toggleViewAction() for dock in (self.library_dock, self.side_dock)]
        )

        self._connect()
        self._restore_layout()
        session.start()
        self.library.table.setFocus()

    def show_workspace(self, name: str) -> None:
        if name != self.workspace:
            self._save_layout()
            self.workspace = name
            self._load_layout()
        main = self._workspaces[name]
        empty = main is self._listening and not self.session.library.collections
        self.centre.setCurrentWidget(self.welcome if empty else main)
        self._below.setCurrentWidget(self.calls if name == "calls" else self.browse)
        self.viewer.show_calls(name == "calls")
        self.top_bar.model_choice.setVisible(name != "live")
        self.transport.setVisible(name != "live")
        self.side_dock.setWindowTitle(self.side.show_workspace(name))
        self.commands.refresh()

    def set_appearance(self, name: str) -> None:
        self.appearance = name
        user_settings().setValue("appearance", name)
        self._apply_appearance()

    def focus_filter(self) -> None:
        self.library_dock.show()
        self.library.filter.setFocus()
        self.library.filter.selectAll()

    def focus_label_entry(self) -> None:
        self.show_workspace("calls" if self.workspace == "calls" else "browse")
        self.side.focus_tag_entry()

    def show_ready_models(self, name: str) -> None:
        self._ready_dialog = self._ready_dialog or ReadyDialog(self, self.session)
        self._ready_dialog.show_at(name)

    def preview_table(self, path: Path) -> None:
        ImportDialog(self, self.session, path).open()

    def sweep(self) -> None:
        dialog = SweepDialog(self, self.train.plan, self.train.recipe.currentData())
        if dialog.exec():
            self.session.experiments.cross_validate(dialog.plans)
            self.show_workspace("evaluate")
            self.evaluate.show_sweep_tab()

    def reset_layout(self) -> None:
        docks = [self.library_dock, self.side_dock]
        for dock, area in zip(
            docks, (_Area.LeftDockWidgetArea, _Area.RightDockWidgetArea), strict=True
        ):
            dock.setFloating(False)
            self.addDockWidget(area, dock)
            dock.show()
        widths = [round(self.width() * _LIBRARY_SHARE[self.workspace]), round(self.width() * 0.19)]
        self._listening.setSizes([600, 400])
        self.resizeDocks(docks, widths, Qt.Orientation.Horizontal)
        self.library_dock.setVisible(self.workspace != "live")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.session.open([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        settings = user_settings()
        settings.setValue("geometry", self.saveGeometry())
        self._save_layout()
        settings.setValue("workspace", self.workspace)
        settings.setValue("columns", self.library.table.horizontalHeader().saveState())
        if self.live.stage:
            self.live.stage.close()
        self.hide()  # first, as hiding a pane can start or cancel a job
        self.session.close()
        self.viewer.spectrogram.show_audio(None, None)

    def _dock(self, name: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(name, self)
        dock.setObjectName(name)
        dock.setWidget(content)
        return dock

    def _connect(self) -> None:
        session = self.session
        session.context.noticed.connect(self.banners.add)
        session.context.project_changed.connect(self._show_project)
        session.live.state_changed.connect(self._show_title)
        session.context.models_wanted.connect(self.show_ready_models)
        self.tags.bars.selectionModel().selectionChanged.connect(
            lambda: self.browse.taggram.show_labels(self.tags.bars.selected_labels())
        )
        session.library.collections_changed.connect(lambda: self.show_workspace(self.workspace))
        session.library.preview_wanted.connect(self.preview_table)
        session.library.relink_wanted.connect(self.commands["relink"].trigger)
        session.library.subset_shown.connect(self.library_dock.show)
        session.exchange.imported.connect(lambda: self.show_workspace("calls"))
        self.side.box_labels.labelled.connect(self.calls.focus_boxes)
        for signal in (
            session.library.selection_changed,
            session.player.audio_changed,
            session.player.state_changed,
            session.tagger.models_changed,
            session.tagger.scores_changed,
            session.evaluations.summaries_changed,
            self.tags.bars.selectionModel().selectionChanged,
            self.tags.bars.bar_model.modelReset,
            session.boxes.selection_changed,
            session.boxes.hotkeys_changed,
            session.review.queue_changed,
            session.live.state_changed,
            session.teacher.changed,
            self.calls.currentChanged,
            self.side.currentChanged,
        ):
            signal.connect(self._refresh_commands)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_changed)
        application.styleHints().colorSchemeChanged.connect(self._apply_appearance)

    def _refresh_commands(self) -> None:
        self.commands.refresh()

    def _focus_changed(self) -> None:
        self.commands.yield_space_to_buttons()

    def _apply_appearance(self) -> None:
        apply_appearance(self.appearance)
        self.commands.refresh()

    def _show_project(self) -> None:
        self.banners.clear()
        self._show_title()

    def _show_title(self) -> None:
        """It names the microphone, as the task bar is all that shows of a minimised window."""
        state = "● Microphone on — " if self.session.live.microphone_on else ""
        self.setWindowTitle(f"{state}{self.session.context.project.path.stem} — TagStudio")

    def _restore_layout(self) -> None:
        settings = user_settings()
        self.resize(self.screen().availableSize().boundedTo(_SIZE))
        if self.size() != _SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        header = self.library.table.horizontalHeader()
        for key, restore in (
            ("geometry", self.restoreGeometry),
            ("columns", header.restoreState),
        ):
            if isinstance(saved := settings.value(key), QByteArray):
                restore(saved)
        self._load_layout()

    def _save_layout(self) -> None:
        """Each workspace has its own."""
        user_settings().setValue(f"layout/{self.workspace}", self.saveState())

    def _load_layout(self) -> None:
        saved = user_settings().value(f"layout/{self.workspace}")
        if not (isinstance(saved, QByteArray) and self.restoreState(saved)):
            self.reset_layout()
