"""What the mouse does on the pictures of Browse and Live, by keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tagstudio.ui.settings import Preferences
from tagstudio.ui.state.live_slots import SCENE, SOUNDS
from tests.support import sine, write_wav
from tests.ui.driving import drop, press, settle


def test_keys_scroll_move_the_playhead_and_mark_a_passage(qtbot, window, tmp_path):
    Preferences(tag_new_audio=False).save()
    drop(qtbot, window, write_wav(tmp_path / "a.wav", sine(440, 3)))
    player, picture = window.session.player, window.panes.viewer.spectrogram
    player.mark((1, 2))
    window.session.boxes.tag_passage("tone")
    settle(qtbot, window)
    for widget in (picture, window.panes.browse.taggram.strips):
        player.mark(None)
        player.seek(0)
        picture.show_span(0, 1)
        widget.setFocus()
        for keys in ("Ctrl+Right", "Shift+Right", "Shift+Right", "Shift+Right", "Shift+Left"):
            press(window, keys)
        assert player.range_s == pytest.approx((0.02, 0.06), abs=1e-3)
        press(window, "End")
        assert picture.span_s[1] == pytest.approx(player.info.seconds)
        press(window, "Home")
        press(window, "PgDown")
        assert picture.span_s == pytest.approx((1, 2))
    strips = window.panes.browse.taggram.strips
    strips.show_strips(strips.strips * 40)
    QApplication.processEvents()
    for keys in ("Tab", "Shift+Backtab"):
        press(window, keys)
    assert (strips.hasFocus(), strips.visibleRegion().boundingRect().top()) == (True, 0)
    controls = window.panes.viewer.controls
    low_db, high_db = controls.contrast.value()
    QTest.keyClick(controls.contrast, Qt.Key.Key_Right)
    assert picture.display.range_db == (low_db + 3, high_db)


def test_arrows_go_from_dot_to_dot_and_select_several(qtbot, trained):
    pane, library = trained.panes.browse.map, trained.session.library
    ids, profiles = trained.session.tagger.scores.known()
    pane._laid_out = (trained.session.tagger.entry, ids.tobytes())  # spares the layout's process
    trained.panes.browse.setCurrentWidget(pane)
    grid = np.column_stack(np.divmod(np.arange(len(ids)), 5)) / 6
    pane._show(ids, profiles, grid)
    library.select([int(ids[0])])
    pane.canvas.setFocus()
    for keys, rows in (("Right", [5]), ("Up", [6]), ("Shift+Left", [1, 6]), ("Left", [1, 6])):
        press(trained, keys)
        assert library.selection == ids[rows].tolist(), keys
    assert library.current.display_name in pane.hint.text()
    settle(qtbot, trained)
    press(trained, "Return")
    assert trained.session.player.playing


def test_arrows_read_the_ribbon_out(window):
    window.show_workspace("live")
    live, ribbon = window.session.live, window.panes.live.ribbon
    for slot, label, at_s in ((SCENE, "park", 8), (SCENE, "bus", 20), (SOUNDS, "dog", 12)):
        live.ribbons[slot].extend(label, 0, 2 * at_s)
    readings = []
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left, Qt.Key.Key_Down):
        QTest.keyClick(ribbon, key)
        readings.append(ribbon.reading)
    assert readings == [
        "Scene: bus, 0:08 to 0:20",
        "Scene: park, 0:00 to 0:08",
        "Sounds: dog, 0:00 to 0:12",
    ]
