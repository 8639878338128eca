"""What an empty project shows: the three jobs, and the other ways to begin."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import (
    QAction,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QShowEvent,
)
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from tagstudio.ui.settings import demo_project, recent_projects
from tagstudio.ui.state.first_jobs import EXAMPLES
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colours, icon, tint
from tagstudio.ui.widgets.basics import (
    STRETCH,
    action_button,
    boxed,
    button,
    column,
    label,
    named,
    row,
    scrolling,
)
from tagstudio.ui.widgets.drops import accept_files, dropped_files
from tagstudio.ui.wording import menu_text

_RECENT_SHOWN = 4
_WIDEST_PX, _ICON_PX, _RECENT_NAME_PX = 820, 40, 140


class JobCard(QWidget):
    """One job, with a button for the user's own audio and one for an example."""

    def __init__(
        self,
        title: str,
        text: str,
        icon_name: str,
        start: QPushButton,
        show_example: Callable[[], object],
        take: Callable[[Sequence[Path]], object] | None = None,
    ) -> None:
        """`take` is given the files that are dropped on the card."""
        super().__init__()
        self._icon_name, self._take, self._drop_is_over = icon_name, take, False
        self.setAccessibleName(title)
        self.setAcceptDrops(take is not None)
        self.start_button = start
        self.example_button = button(
            "Try a Synthetic Example", show_example, tip="It opens the demo, a project of its own."
        )
        for each in (start, self.example_button):
            named(each, f"{title}: {each.text()}").setAccessibleDescription(text)
            each.setAutoDefault(True)  # so that Enter presses it
        start.setMinimumSize(self.example_button.sizeHint().width() + 2 * GAP, 4 * GAP)
        heading, about = label(title, scale=1.35), label(text, quiet=True, wrap=True)
        words = column(STRETCH, heading, about, STRETCH, spacing=4)
        layout = row((words, 1), column(start, self.example_button, spacing=4), spacing=2 * GAP)
        layout.setContentsMargins(_ICON_PX + 4 * GAP, 2 * GAP, 2 * GAP, 2 * GAP)
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        now = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edge, width = (now.accent, 2) if self._drop_is_over else (now.line, 1)
            painter.setPen(QPen(tint(edge, 1), width))
            painter.setBrush(tint(now.base, 1))
            half = width / 2
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(half, half, -half, -half), 8, 8)
            place = QRect(2 * GAP, (self.height() - _ICON_PX) // 2, _ICON_PX, _ICON_PX)
            icon(self._icon_name, now.accent).paint(painter, place)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self._show_drop(accept_files(event))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._show_drop(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._show_drop(False)
        if accept_files(event) and self._take:
            self._take(dropped_files(event))

    def _show_drop(self, is_over: bool) -> None:
        self._drop_is_over = is_over
        self.update()


class WelcomePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, jobs = session, session.first_jobs
        self.cards = {
            command: JobCard(
                title,
                text,
                icon_name,
                action_button(actions[command], verb, primary=True),
                partial(session.open_demo, EXAMPLES[command]),
                partial(session.open, job=job) if job else None,
            )
            for command, title, text, icon_name, verb, job in (
                (
                    "tag_music",
                    "Tag music",
                    "See the genres, moods and instruments of every song in a folder, and search "
                    "by them.",
                    *("music-note-eighth", "Choose a Folder…", jobs.tag_music),
                ),
                (
                    "survey",
                    "Survey recordings",
                    "Open a recorder's card, or a folder of them, and get the first calls boxed. "
                    "Then scan for species.",
                    *("bird", "Choose a Card…", jobs.survey),
                ),
                (
                    "listen_live",
                    "Listen live",
                    "Name the place and the sounds that the microphone hears. Nothing is recorded.",
                    *("microphone-outline", "Start Listening", None),
                ),
            )
        }
        self.demo_button = action_button(actions["demo"], "Try the Demo (synthetic audio)")
        self._recent_title = label("Recent projects", quiet=True)
        self._recent = QGridLayout()
        self._recent.setSpacing(4)
        self.recent_buttons: list[QWidget] = []
        hint = "Drop a folder on a job, or audio, a label table, a model or a project anywhere."
        heading = row(label("TagStudio", scale=2), STRETCH, self.demo_button)
        page = boxed(
            column(
                heading,
                *self.cards.values(),
                row(
                    (label(hint, quiet=True, wrap=True), 1),
                    action_button(actions["open"], "Open a File…"),
                ),
                row(self._recent_title, self._recent, STRETCH),
                spacing=3 * GAP // 2,
            )
        )
        page.setMaximumWidth(_WIDEST_PX)
        centred = row(STRETCH, (page, 1000), STRETCH, spacing=0)
        area = scrolling(column(STRETCH, centred, STRETCH, margin=2 * GAP, spacing=0))
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(area))
        session.context.project_changed.connect(self._list_recent)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_recent()
        if not event.spontaneous():
            self.cards["tag_music"].start_button.setFocus()

    def _list_recent(self) -> None:
        for old in self.recent_buttons:
            old.hide()
            old.deleteLater()
        offered = (self._session.context.project.path, demo_project())
        others = [path for path in recent_projects() if path not in offered]
        self.recent_buttons = [self._recent_button(path) for path in others[:_RECENT_SHOWN]]
        for number, each in enumerate(self.recent_buttons):
            self._recent.addWidget(each, *divmod(number, 2))
        self._recent_title.setVisible(bool(others))

    def _recent_button(self, path: Path) -> QWidget:
        name = self.fontMetrics().elidedText(
            path.stem, Qt.TextElideMode.ElideRight, _RECENT_NAME_PX
        )
        switch = partial(self._session.switch_project, path)
        return named(button(menu_text(name), switch, tip=str(path)), f"Open {path.stem}")
