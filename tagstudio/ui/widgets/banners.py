"""Messages above the workspace, which never block it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.state.context import Notice
from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets.basics import button, column, label, row, shrinkable

_MOST_BANNERS = 3
_LONGEST_TEXT = 600
_PLAIN_NOTICE_MS = 12_000


class Banners(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Banner] = []
        self._layout = column(spacing=1)
        self.setLayout(self._layout)

    def add(self, notice: Notice) -> None:
        for banner in [b for b in self.shown if notice.topic and b.notice.topic == notice.topic]:
            self.dismiss(banner)
        if not notice.text or any(banner.notice.text == notice.text for banner in self.shown):
            return
        if len(self.shown) == _MOST_BANNERS:
            self.dismiss(min(self.shown, key=lambda banner: banner.notice.is_error))
        self.shown.append(banner := Banner(notice, self))
        self._layout.addWidget(banner)
        if not (notice.is_error or notice.offer or notice.lasting):
            QTimer.singleShot(_PLAIN_NOTICE_MS, banner, partial(self.dismiss, banner))

    def dismiss(self, banner: "Banner") -> None:
        if banner in self.shown:
            self.shown.remove(banner)
            banner.hide()
            banner.deleteLater()

    def clear(self) -> None:
        for banner in list(self.shown):
            self.dismiss(banner)


def _dismiss_and_run(dismiss: Callable[[], None], run: Callable[[], object]) -> None:
    dismiss()
    run()


class Banner(QWidget):
    def __init__(self, notice: Notice, owner: Banners) -> None:
        super().__init__()
        self.setAccessibleName("Error" if notice.is_error else "Message")
        self.notice = notice
        dismiss = partial(owner.dismiss, self)
        buttons = []
        for title, run in filter(None, (notice.offer, notice.other_offer)):
            buttons.append(button(title, partial(_dismiss_and_run, dismiss, run)))
        if notice.details:
            copy = partial(QGuiApplication.clipboard().setText, notice.details)
            buttons.append(button("Copy Details", copy))
        text = shrinkable(label(notice.text[:_LONGEST_TEXT], wrap=True))
        offers = (row if notice.other_offer else column)(*buttons)
        title, refuse = notice.refusal or ("Dismiss", lambda: None)
        last = button(title, partial(_dismiss_and_run, dismiss, refuse))
        self.setLayout(row((text, 1), offers, last, margin=GAP))

    def paintEvent(self, _event: QPaintEvent) -> None:
        colour = colours().bad if self.notice.is_error else colours().accent
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tint(colour, 0.14))
            painter.fillRect(0, 0, 3, self.height(), tint(colour, 1))
