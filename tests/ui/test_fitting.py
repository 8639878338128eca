"""The window fits its screen, and its controls stay where they are."""

import json
import subprocess
import sys
import threading

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QTabBar, QWidget

from tagstudio.ui.library.columns import TAGS
from tagstudio.ui.state.context import Notice
from tagstudio.ui.toolbar import WORKSPACES
from tagstudio.ui.widgets import banners as banners_module
from tests.support import sine, write_wav
from tests.ui.driving import LEFT, PLAIN, banners, choose, click, drop, press, settle

_SCREENS = ((2560, 1440), (1600, 900), (1366, 768), (1280, 720), (960, 540), (911, 512))
_ON_EACH_SCREEN = """
import os, sys
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget
from tagstudio.ui.docks import Docks

def show(screen):
    window = QMainWindow()
    window.setScreen(screen)
    window.setCentralWidget(QWidget())
    docks = Docks(window, QWidget(), QWidget(), "browse")
    window.showNormal()
    application.processEvents()
    print(window.screen().name(), window.screen().availableGeometry().contains(window.geometry()))
    return docks

os.chdir(sys.argv[1])  # the colon of a drive would end the option
application = QApplication(["", "-platform", "offscreen:configfile=screens.json"])
shown = [show(s) for s in sorted(application.screens(), key=lambda s: s.geometry().x())]
shown[0].save()
"""


def place_of(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def places(window):
    """Of the docks and of every control on show, but for those of the banners."""
    QApplication.processEvents()
    kinds = QAbstractButton | QComboBox | QLineEdit | QTabBar
    controls = (each for each in window.findChildren(QWidget) if isinstance(each, kinds))
    return {
        each: place_of(each)
        for each in (*controls, window.docks.library, window.docks.side)
        if each.isVisible() and not window.banners.isAncestorOf(each)
    }


def moved(before, window):
    now = places(window)
    return [
        each.accessibleName() or each
        for each in before
        if now.get(each, before[each]) != before[each]
    ]


def test_the_first_window_fits_any_screen_and_so_does_one_saved_on_a_monitor_that_is_gone(tmp_path):
    def fits(sizes, first_x):
        screens = [
            {"name": f"{w}x{h}", "x": first_x + 3000 * n, "y": 0, "width": w, "height": h}
            for n, (w, h) in enumerate(sizes)
        ]
        (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
        command = [sys.executable, "-c", _ON_EACH_SCREEN, tmp_path]
        return subprocess.check_output(command, text=True).splitlines()

    assert fits(_SCREENS, 5000) == [f"{w}x{h} True" for w, h in _SCREENS]
    assert fits([(1366, 768)], 0) == ["1366x768 True"]


def test_no_workspace_makes_a_small_window_grow(qtbot, trained):
    trained.resize(960, 500)
    for name in WORKSPACES:
        trained.show_workspace(name)
        QApplication.processEvents()
        assert trained.size().toTuple() == (960, 500), name
        if name in ("browse", "live"):
            assert not trained.centralWidget().horizontalScrollBar().maximum()
            assert not trained.centralWidget().verticalScrollBar().maximum()
    trained.show_workspace("browse")
    table = trained.library.table
    QApplication.processEvents()
    assert table.columnViewportPosition(TAGS) + table.columnWidth(TAGS) <= table.viewport().width()


def test_controls_stay_put_through_notices_jobs_recordings_and_tabs(qtbot, trained):
    session, tabs = trained.session, trained.panes.browse
    before = places(trained)
    session.context.say("A message of several lines. " * 10, ("Open", print))
    assert not moved(before, trained)
    assert not [
        each for each, place in before.items() if place.intersects(place_of(trained.banners))
    ]
    trained.banners.clear()
    session.library.select(list(session.library.recordings)[:2])
    session.library.add_labels("a long label " * 10, [])
    session.player.mark((0.5, 1.5))
    assert not moved(before, trained)
    tabs.setCurrentWidget(tabs.matches)
    assert not moved(before, trained)

    trained.show_workspace("live")
    before, done = places(trained), threading.Event()
    session.context.jobs.start(lambda _: done.wait(5), bool, title="A long title " * 20)
    qtbot.waitUntil(trained.progress.isVisible)
    shifted = moved(before, trained)
    done.set()
    assert not shifted


def test_messages_are_announced_hidden_and_dismissed_by_keyboard(window, monkeypatch):
    monkeypatch.setattr(banners_module, "announce", lambda _, text, urgent: said.append(urgent))
    said, focused = [], QApplication.focusWidget()
    window.session.context.say("First", lasting=True)
    window.session.context.noticed.emit(Notice("Second", is_error=True))
    assert (said, QApplication.focusWidget()) == ([False, True], focused)
    click(window.top_bar.messages)
    assert (window.banners.isVisible(), banners(window)) == (False, "First\nSecond")
    press(window, "F8")
    for left in ("First", ""):
        assert window.banners.isVisible()
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Escape)
        assert banners(window) == left
    assert QApplication.focusWidget() is focused
    assert not window.top_bar.messages.isVisible()


def test_one_message_shows_whole_and_the_others_wait_their_turn(window):
    messages, taken = window.banners, []
    window.session.context.noticed.emit(Notice("Broken", is_error=True))
    for text in "ABCD":
        window.session.context.say(text, ("Open", lambda text=text: taken.append(text)))
    height_px, seen = messages.height(), []
    assert messages.more.text().startswith("4 more")
    for _ in range(6):
        seen += [each.notice.text for each in messages.shown if each.isVisible()]
        click(messages.more)
    assert (seen, height_px < 70) == (["Broken", *"DCBA", "Broken"], True)
    press(window, "F8")
    assert (QApplication.focusWidget().text(), window.focus_ring.isVisible()) == ("Open", True)
    press(window, "Return")
    assert (taken, banners(window)) == (["D"], "Broken\nA\nB\nC")


def test_the_channel_selector_shows_the_whole_name_of_its_channel(qtbot, window, tmp_path):
    drop(qtbot, window, write_wav(tmp_path / "a.wav", np.tile(sine(440, 0.2), (2, 1)).T))
    drop(qtbot, window, write_wav(tmp_path / "b.wav", np.tile(sine(440, 0.2), (12, 1)).T))
    library, box = window.session.library, window.panes.viewer.channel
    library.select([max(library.recordings)])
    settle(qtbot, window)
    choose(box, "Channel 12")
    arrow_px = 20
    assert box.width() >= box.fontMetrics().horizontalAdvance("Channel 12") + arrow_px


def test_docks_follow_the_windows_width_until_one_is_dragged(window):
    dock, handle = window.docks.library, window.windowHandle()
    window.resize(1600, 720)
    QTest.qWait(10)
    assert dock.width() == 480
    edge = dock.geometry().topRight() + QPoint(3, 200)
    QTest.mouseMove(handle, edge)
    QTest.mousePress(handle, LEFT, PLAIN, edge)
    QTest.mouseMove(handle, edge := edge - QPoint(100, 0))
    QTest.qWait(10)
    QTest.mouseRelease(handle, LEFT, PLAIN, edge)
    window.resize(1400, 720)
    for name in ("live", "browse"):
        window.show_workspace(name)
    QTest.qWait(10)
    assert dock.width() == 380
