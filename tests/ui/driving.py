"""Working the window as a person would."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from tagstudio.ui.widgets.banners import Banners

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def settle(qtbot, window):
    """Wait until no job is left, nor starts in answer to another."""
    jobs, quiet = window.session.context.jobs, 0
    while quiet < 3:
        quiet = 0 if jobs.active else quiet + 1
        qtbot.waitUntil(lambda: not jobs.active, timeout=90_000)
        qtbot.wait(4)


def drop(qtbot, window, *paths, onto=None):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    at = QPointF(600, 300)
    for kind, place in ((QDragEnterEvent, at.toPoint()), (QDropEvent, at)):  # as older Qt has them
        QApplication.sendEvent(
            onto or window, kind(place, Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        )
    settle(qtbot, window)


def press(window, keys):
    QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))


def click(widget):
    assert widget.isVisible()
    assert widget.isEnabled()
    QTest.mouseClick(widget, LEFT, pos=QPoint(10, widget.height() // 2))


def click_button(parent, text):
    """Among the messages, it first turns to the one that has the button."""
    for _ in parent.shown if isinstance(parent, Banners) else ():
        if not any(b.text() == text and b.isVisible() for b in parent.findChildren(QPushButton)):
            click(parent.more)
    click(next(b for b in parent.findChildren(QPushButton) if b.text() == text and b.isVisible()))


def click_row(view, row, column=0, modifier=PLAIN):
    view.scrollTo(index := view.model().index(row, column))
    view.setFocus()
    QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())


def choose(box, text):
    index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
    assert index >= 0
    box.setCurrentIndex(index)
    box.activated.emit(index)


def open_review(qtbot, window, species="All", order="Surest"):
    pane = window.panes.calls.review
    window.panes.calls.setCurrentWidget(pane)
    for box, text in ((pane.order, order), (pane.species, species)):
        choose(box, text)
        settle(qtbot, window)
    return pane


def cells(view, column):
    return [view.model().index(row, column).data() for row in range(view.model().rowCount())]


def banners(window):
    return "\n".join(banner.notice.text for banner in window.banners.shown)


def point_in(canvas, view, x, y):
    return canvas.mapFromScene(view.mapViewToScene(QPointF(x, y)))


def click_plot(canvas, view, x, y):
    QTest.mouseMove(canvas.viewport(), point := point_in(canvas, view, x, y))
    QTest.mouseClick(canvas.viewport(), LEFT, PLAIN, point)


def drag(canvas, view, start, end, modifier=PLAIN):
    """Between two points in a plot's own units."""
    window, viewport = canvas.window().windowHandle(), canvas.viewport()
    first, last = (
        viewport.mapTo(canvas.window(), point_in(canvas, view, *p)) for p in (start, end)
    )
    for point in (first + QPoint(1, 1), first):
        QTest.qWait(15)  # pyqtgraph drops moves that come too quickly
        QTest.mouseMove(window, point)
    QTest.mousePress(window, LEFT, modifier, first)
    for point in ((first + last) / 2, last):
        QTest.qWait(15)
        event = _move(viewport, viewport.mapFrom(canvas.window(), point), modifier)
        QApplication.sendEvent(viewport, event)
    QTest.mouseRelease(window, LEFT, modifier, last)


def _move(widget, point, modifier):
    kind, where = QMouseEvent.Type.MouseMove, QPointF(widget.mapToGlobal(point))
    return QMouseEvent(kind, QPointF(point), where, Qt.MouseButton.NoButton, LEFT, modifier)
