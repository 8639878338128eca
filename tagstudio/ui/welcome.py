"""What an empty project shows: the ways to begin."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.settings import recent_projects
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets.basics import STRETCH, action_button, button, column, label, row
from tagstudio.ui.wording import menu_text

_RECENT_SHOWN = 4


class WelcomePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        texts = (
            label("TagStudio", scale=2.4),
            label("Look at, listen to, label and tag music and field recordings."),
            label("Drop audio, a folder, a label table, a model or a project here.", quiet=True),
        )
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            text.setWordWrap(True)
        self.demo_button = action_button(actions["demo"], "Try the Demo (synthetic audio)")
        self._recent_title = label("Recent projects", quiet=True)
        self._recent = column(spacing=4)
        self.recent_buttons: list[QWidget] = []
        choices = column(
            action_button(actions["open"], "Open Audio or a Label Table…", primary=True),
            action_button(actions["open_folder"]),
            self.demo_button,
        )
        choices.addSpacing(GAP)
        choices.addLayout(column(self._recent_title, self._recent, spacing=4))
        middle = row(STRETCH, choices, STRETCH, margin=GAP)
        self.setLayout(column(STRETCH, *texts, middle, STRETCH, margin=4 * GAP))
        session.context.project_changed.connect(self._list_recent)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_recent()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(tint(colours().line, 1), 2, Qt.PenStyle.DashLine))
            edge = 2 * GAP
            painter.drawRoundedRect(self.rect().adjusted(edge, edge, -edge, -edge), 12, 12)

    def _list_recent(self) -> None:
        for old in self.recent_buttons:
            old.hide()
            old.deleteLater()
        others = [path for path in recent_projects() if path != self._session.context.project.path]
        self.recent_buttons = [
            button(menu_text(path.stem), partial(self._session.switch_project, path), tip=str(path))
            for path in others[:_RECENT_SHOWN]
        ]
        for each in self.recent_buttons:
            self._recent.addWidget(each)
        self._recent_title.setVisible(bool(others))
