"""Messages that float over the workspace. They move nothing, and keep clear of its controls."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QGuiApplication, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QLabel,
    QWidget,
)
from shiboken6 import isValid

from tagstudio.ui.state.context import Notice
from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, row, shrinkable
from tagstudio.ui.widgets.focus_order import CONTROLS, focus_inside, give_focus
from tagstudio.ui.wording import menu_text

_MOST_KEPT = 100
_LONGEST_TEXT = 600
_PLAIN_NOTICE_MS = 12_000
_WIDEST_PX = 760
_LONGEST_BESIDE_BUTTON = 160
_LONG_WORD = re.compile(r"\S{40}(?=\S)")
_COSTS = ((CONTROLS, 100), (QLabel | QHeaderView, 5), (QAbstractItemView, 1))
"""Of covering a pixel of each kind of widget. A picture costs nothing."""


class Banners(QWidget):
    """One shows whole: the newest error, or else the newest. A line below leads to the others."""

    changed = Signal()

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.shown: list[Banner] = []
        self._in_turn: list[Banner] = []
        self._over = over
        self.more = shrinkable(button("", self._turn, tip="Show the next message"))
        self.more.setStyleSheet("QPushButton { text-align: left; padding: 2px 12px }")
        self._layout = column(self.more, spacing=2)
        self._layout.setSizeConstraint(self._layout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._layout)
        self._came_from: QWidget | None = None
        self._placing = QTimer(self, singleShot=True, interval=0)
        self._placing.timeout.connect(self._place)
        over.installEventFilter(self)
        self.hide()

    def add(self, notice: Notice) -> None:
        for banner in [b for b in self.shown if notice.topic and b.notice.topic == notice.topic]:
            self.dismiss(banner)
        if not notice.text:
            return
        same = next((each for each in self.shown if each.notice.text == notice.text), None)
        if same:
            self._in_turn.remove(same)
        elif len(self.shown) == _MOST_KEPT:
            self.dismiss(min(self.shown, key=lambda each: each.stays))
        banner = same or Banner(notice, self)
        if not same:
            self.shown.append(banner)
            self._layout.insertWidget(0, banner)
        self._in_turn = sorted([banner, *self._in_turn], key=lambda each: not each.notice.is_error)
        announce(self._over, notice.text, urgent=notice.is_error)
        self.set_open(True)

    def dismiss(self, banner: "Banner") -> None:
        if banner in self.shown:
            self.shown.remove(banner)
            self._in_turn.remove(banner)
            if had_focus := banner.isAncestorOf(QApplication.focusWidget() or self):
                self._give_focus_back()
            banner.hide()
            banner.deleteLater()
            self.set_open(not self.isHidden())
            if had_focus and self.shown:
                give_focus(self._in_turn[0].last)  # so that a second Enter takes no unread offer

    def clear(self) -> None:
        for banner in list(self.shown):
            self.dismiss(banner)

    def set_open(self, is_open: bool) -> None:
        """Closed, the messages are out of the way, and kept."""
        for banner in reversed(self._in_turn):
            banner.setVisible(banner is self._in_turn[0])
        self.more.setVisible(len(self.shown) > 1)
        if is_open and self.shown:
            self._place()
            self.place_soon()  # what the message reports may be changing the panes
        self.setVisible(is_open and bool(self.shown))
        self.changed.emit()

    def take_focus(self) -> None:
        """Go to the front message's first offer. The focus returns when the last is dismissed."""
        if self.shown:
            if not self.has_focus():
                self._came_from = QApplication.focusWidget()
            self.set_open(True)
            give_focus(self._in_turn[0].first)

    def has_focus(self) -> bool:
        return self.isAncestorOf(QApplication.focusWidget() or self._over)

    def place_soon(self) -> None:
        if self.shown:
            self._placing.start()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.place_soon()
        return False

    def _turn(self) -> None:
        self._in_turn.append(self._in_turn.pop(0))
        announce(self._over, self._in_turn[0].notice.text)
        self.set_open(True)

    def _give_focus_back(self) -> None:
        back = self._came_from
        if back and isValid(back) and back.isVisible() and back.isEnabled():
            back.setFocus()
        else:
            focus_inside(self._over)

    def _name_the_next(self, width_px: int) -> None:
        if others := self._in_turn[1:]:
            text = f"{len(others)} more: {' '.join(others[0].notice.text[:_LONGEST_TEXT].split())}"
            self.more.setAccessibleName(text)
            cut = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width_px - 28)
            self.more.setText(menu_text(cut))

    def _place(self) -> None:
        """At the right, and as high as it can be while it covers the least."""
        room = self._over.rect().adjusted(2 * GAP, 0, -2 * GAP, 0)
        width = min(room.width(), _WIDEST_PX, max((b.unwrapped_px for b in self.shown), default=0))
        self._name_the_next(width)
        size = QSize(width, self._layout.totalHeightForWidth(width))
        costs, lowest = self._costs(), max(room.height() - size.height(), 0)
        tops = {0, lowest, *(min(max(area.bottom() + 2, 0), lowest) for area, _ in costs)}
        tops = {min(self.y(), lowest)} if self.underMouse() else tops
        places = [QRect(QPoint(room.right() + 1 - width, top), size) for top in sorted(tops)]
        self.setGeometry(min(places, key=lambda place: _cost_of(place, costs)))
        self.raise_()

    def _costs(self) -> list[tuple[QRect, int]]:
        over, costs = self._over, []
        for widget in over.findChildren(QWidget):
            cost = next((cost for kind, cost in _COSTS if isinstance(widget, kind)), 0)
            if cost and widget.isVisible() and not self.isAncestorOf(widget):
                costs.append((QRect(widget.mapTo(over, QPoint()), widget.size()), cost))
        if self.isHidden():  # or it would take the click that was meant for what is there
            costs.append((QRect(over.mapFromGlobal(QCursor.pos()), QSize(GAP, GAP)), 1))
        return costs


def _cost_of(place: QRect, costs: list[tuple[QRect, int]]) -> int:
    covered = ((place & area, cost) for area, cost in costs)
    return sum(area.width() * area.height() * cost for area, cost in covered)


def _dismiss_and_run(dismiss: Callable[[], None], run: Callable[[], object]) -> None:
    dismiss()
    run()


class Banner(QWidget):
    def __init__(self, notice: Notice, owner: Banners) -> None:
        super().__init__()
        self.setAccessibleName(f"{'Error' if notice.is_error else 'Message'}: {notice.text}")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.notice, self._owner = notice, owner
        dismiss = partial(owner.dismiss, self)
        buttons = []
        for title, run in filter(None, (notice.offer, notice.other_offer)):
            buttons.append(button(title, partial(_dismiss_and_run, dismiss, run)))
        if notice.details:
            copy = partial(QGuiApplication.clipboard().setText, notice.details)
            buttons.append(button("Copy Details", copy))
        title, refuse = notice.refusal or ("Dismiss", lambda: None)
        self.last = button(title, partial(_dismiss_and_run, dismiss, refuse))
        self.first = next(iter(buttons), self.last)
        for each in (self.first, self.last):
            each.setAccessibleDescription(notice.text)
        breakable = _LONG_WORD.sub("\\g<0>\N{ZERO WIDTH SPACE}", notice.text[:_LONGEST_TEXT])
        text = shrinkable(label(breakable, wrap=True))
        text_px = self.fontMetrics().size(0, breakable).width()
        buttons_px = sum(each.sizeHint().width() + GAP for each in (*buttons, self.last))
        self.unwrapped_px = text_px + buttons_px + 3 * GAP
        if buttons[1:] or (buttons and len(breakable) > _LONGEST_BESIDE_BUTTON):
            layout = column(text, row(STRETCH, *buttons, self.last), spacing=GAP // 2)
        else:
            layout = row((text, 1), *buttons, self.last)
        layout.setContentsMargins(GAP + 4, 6, GAP, 6)
        self.setLayout(layout)
        self.stays = bool(notice.is_error or notice.offer or notice.lasting)
        self._expiry = QTimer(self, interval=_PLAIN_NOTICE_MS)
        self._expiry.timeout.connect(self._expire)

    def setVisible(self, visible: bool) -> None:
        """A plain message's time runs only while it is the one in front."""
        if not visible:
            self._expiry.stop()
        elif not (self.stays or self._expiry.isActive()):
            self._expiry.start()
        super().setVisible(visible)

    def event(self, event: QEvent) -> bool:
        """Esc dismisses it with no answer, and does not reach the window's command of that key."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            if event.type() == QEvent.Type.KeyPress:
                self._owner.dismiss(self)
            event.accept()
            return True
        return super().event(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        colour = colours().bad if self.notice.is_error else colours().accent
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(tint(colour, 1))
            for fill in (tint(colours().base, 1), tint(colour, 0.14)):
                painter.setBrush(fill)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)

    def _expire(self) -> None:
        """Not while someone is at the messages, since the next would take its place."""
        if not (self._owner.underMouse() or self._owner.has_focus()):
            self._owner.dismiss(self)
