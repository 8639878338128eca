"""What a mouse does, done by keys."""

from collections import Counter

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu
from shiboken6 import isValid

from tests.ui.driving import cells, press, settle
from tests.ui.test_evaluate import show_tab


def focus(qtbot, widget):
    """Without a window manager, no window is active once a menu has closed."""
    QApplication.processEvents()
    widget.activateWindow()
    widget.setFocus()
    qtbot.waitUntil(widget.hasFocus)


def choose_from_menu(text):
    menu = QApplication.activePopupWidget()
    for _ in menu.actions():
        QTest.keyClick(menu, Qt.Key.Key_Down)
        if menu.activeAction().text() == text:
            return QTest.keyClick(menu, Qt.Key.Key_Return)
    raise AssertionError(text)


def test_keys_go_between_panes_and_arrange_them(qtbot, trained):
    panes, library = trained.panes, trained.docks.library
    trained.library.table.setFocus()
    assert not trained.focus_ring.isVisible()
    order = [panes.viewer, panes.browse, panes.side, trained.statusBar(), trained.top_bar, library]
    for pane in order:
        press(trained, "F6")
        assert pane.isAncestorOf(focus := QApplication.focusWidget())
        assert trained.focus_ring.isVisible()
        assert trained.focus_ring.geometry().contains(focus.mapTo(trained, focus.rect().center()))
    assert trained.library.table.hasFocus()

    visited, stops = [], []
    while not (visited and trained.library.table.hasFocus()):
        press(trained, "Tab")
        stops.append(QApplication.focusWidget())
        visited += [pane for pane in order if pane.isAncestorOf(QApplication.focusWidget())]
    assert list(dict.fromkeys(pane for pane in visited if pane is not library)) == order[:-1]
    for stop in (*reversed(stops[:-1]), trained.library.table):
        press(trained, "Shift+Tab")
        assert QApplication.focusWidget() is stop

    width_px, height_px = library.width(), panes.viewer.height()
    press(trained, "F9")
    qtbot.waitUntil(lambda: library.width() == width_px + 40)
    press(trained, "F6")
    press(trained, "Shift+F9")
    assert panes.viewer.height() == height_px - 40
    press(trained, "Shift+F6")
    trained.commands["move_pane"].trigger()
    assert trained.dockWidgetArea(library) == Qt.DockWidgetArea.RightDockWidgetArea
    trained.commands["float_pane"].trigger()
    assert library.isFloating()
    qtbot.waitUntil(trained.library.table.hasFocus)
    press(trained, "F6")
    qtbot.waitUntil(trained.isActiveWindow)


def test_keys_work_curves_cells_headers_and_menus(qtbot, trained):
    evaluation, pane = show_tab(qtbot, trained, "Result"), trained.panes.evaluate
    pane.glance.matrix.setFocus()
    for key in ("Down", "Right", "Return"):
        press(trained, key)
    assert trained.library.model.rowCount() == evaluation.outcomes()[1, 0, 0]

    show_tab(qtbot, trained, "Curves")
    (roc := pane.curves.roc).setFocus()
    for key in ("Up", "Up", "End", "Return"):  # where the curves of all labels meet
        press(trained, key)
    assert pane.curves.label.currentData() == evaluation.labels[-1]
    for key in ("Left", "End", "Return"):
        press(trained, key)
    assert np.allclose(roc.marker.point.toTuple(), 1)
    assert trained.library.model.rowCount() == 30
    press(trained, "Left")
    assert sum(roc.marker.point.toTuple()) < 2

    show_tab(qtbot, trained, "Labels")
    for reverse in (False, True):
        focus(qtbot, pane.labels)
        press(trained, "Alt+Down")
        choose_from_menu("Sort by Label")
        names = cells(pane.labels, 0)
        assert names == sorted(names, key=str.casefold, reverse=reverse)

    offered = []

    def read_menu():
        if menu := QApplication.activePopupWidget():
            offered.extend(action.text() for action in menu.actions())
            menu.close()

    (reading := QTimer(trained, interval=1, timeout=read_menu)).start()

    for widget in (pane.labels, pane.calibration):
        pane.tabs.setCurrentWidget(widget)
        focus(qtbot, widget)
        press(trained, "Shift+F10")
    reading.stop()
    assert {"Export Labels as CSV…", "Export Calibration as Figure…"} <= set(offered)


def test_the_focus_stays_in_its_pane_and_enter_presses_buttons(qtbot, trained):
    panes, pressed = trained.panes, []
    focus(qtbot, panes.tags.entry)
    press(trained, "Shift+F6")
    press(trained, "F6")
    assert panes.tags.bars.hasFocus()
    trained.show_workspace("live")
    settle(qtbot, trained)
    page = panes.teach.scenes
    assert trained.centralWidget().isAncestorOf(QApplication.focusWidget())
    for take_away in (page.correction.setDisabled, page.correction.setHidden):
        page.correction.setEnabled(True)
        focus(qtbot, page.correction)
        take_away(True)
        assert page.table.hasFocus()
    panes.teach.setCurrentWidget(panes.teach.sounds)
    assert panes.teach.sounds.table.hasFocus()
    panes.teach.setCurrentWidget(page)

    page.train.clicked.disconnect()
    page.train.clicked.connect(lambda: pressed.append("Train"))
    page.train.setEnabled(True)
    focus(qtbot, page.train)
    press(trained, "Return")
    assert pressed == ["Train"]

    trained.show_workspace("browse")
    focus(qtbot, tab_bar := panes.browse.tabBar())
    panes.hide()  # so that the search for a view passes a viewport, whose wrapper is short-lived
    assert trained.centralWidget().hasFocus()
    assert isValid(tab_bar)


def test_no_two_entries_of_a_menu_share_a_letter(window):
    for menu in (window.menuBar(), *window.menuBar().findChildren(QMenu)):
        hinted = [action.text().replace("&&", "").partition("&")[2] for action in menu.actions()]
        letters = Counter(rest[0].lower() for rest in hinted if rest)
        assert [rest for rest in hinted if rest and letters[rest[0].lower()] > 1] == []
