"""What a Raven user reaches for: stacked channels, columns, and a menu on each box."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QInputDialog

from tagstudio.outputs import claim_output
from tagstudio.segments import Segment
from tagstudio.ui.calls import export_dialog
from tests.support import hiss, sine, write_wav
from tests.ui.driving import (
    banners,
    cells,
    choose,
    click_row,
    drag,
    drop,
    point_in,
    press,
    settle,
)

NAME = "POND_20260501_235958.wav"


@pytest.fixture
def calls(qtbot, window, tmp_path):
    """Synthetic stereo: 2 kHz on the left at 1 s, and 5 kHz on the right at 3 s. Two boxes."""
    samples = np.column_stack([hiss(6, level=1e-3), hiss(6, level=1e-3, seed=1)])
    samples[16_000:32_000, 0] += sine(2000, 1)
    samples[48_000:64_000, 1] += sine(5000, 1)
    drop(qtbot, window, write_wav(tmp_path / "card" / NAME, samples))
    press(window, "Ctrl+2")
    for box in (Segment(1, 2, 1500, 2500), Segment(3, 4, 4500, 5500, channel=1)):
        window.session.boxes.draw(box)
    settle(qtbot, window)
    return window


def extras(window, title):
    return [box.segment.extra.get(title, "") for box in window.session.boxes.in_view.values()]


def entry(menu, text):
    menu.aboutToShow.emit()
    menus = [menu, *(action.menu() for action in menu.actions() if action.menu())]
    return next(a for each in menus for a in each.actions() if a.text().startswith(text))


def add_column(window, title):
    entry(window.panes.calls.boxes.columns_menu, "Add Column").trigger()
    dialog = next(each for each in window.findChildren(QInputDialog) if each.isVisible())
    dialog.setTextValue(title)
    dialog.accept()


def type_into(qtbot, window, row, column, text):
    table = window.panes.calls.boxes.table
    click_row(table, row, column)
    qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.indexWidget(table.currentIndex())
    qtbot.keyClicks(editor, text)
    window.session.boxes.reload()  # as when a measurement arrives
    settle(qtbot, window)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    settle(qtbot, window)


def test_the_spectrogram_has_half_of_the_smallest_window_beside_its_waveform(qtbot, calls):
    calls.resize(1280, 720)
    settle(qtbot, calls)
    picture, table = calls.panes.viewer.spectrogram, calls.panes.calls.boxes.table
    assert (calls.height(), picture.waveform.isVisible()) == (720, True)
    assert picture.view.height() >= 360
    assert table.viewport().height() >= 3 * table.rowHeight(0)
    assert not picture.display.outlines


def test_stacked_channels_each_show_their_own_sound_and_boxes(qtbot, calls):
    viewer = calls.panes.viewer
    picture = viewer.spectrogram
    choose(viewer.channel, "Stacked")
    settle(qtbot, calls)
    left, right = picture.channel_plots
    assert left.view.height() == pytest.approx(right.view.height(), abs=3)

    def level_db(plot, at_s, hz):
        point = point_in(picture, plot.view, at_s, hz / 8000)
        return picture.reading_at(picture.mapToScene(point))[2]

    assert min(level_db(left, 1.5, 2000), level_db(right, 3.5, 5000)) > -30
    assert max(level_db(right, 1.5, 2000), level_db(left, 3.5, 5000)) < -60
    drag(picture, left.view, (4.5, 0.2), (5.5, 0.8))
    settle(qtbot, calls)
    channels = [box.segment.channel for box in calls.session.boxes.in_view.values()]
    assert channels == [None, 1, 0]
    assert [each.channel for each in viewer.overlay.layer.segments] == [None, 1]
    left.view.setRange(xRange=(1, 3), yRange=(0.1, 0.6), padding=0)
    assert right.view.viewRange() == [[1, 3], [0.1, 0.6]]
    choose(viewer.channel, "Mix")
    assert (picture.channel_plots, len(viewer.overlay.layer.segments)) == ([right], 3)


def test_a_right_click_on_a_box_chooses_it_and_offers_its_commands(qtbot, calls):
    picture, boxes = calls.panes.viewer.spectrogram, calls.session.boxes
    boxes.set_hotkey(0, "wren")

    def right_click(at_s, height):
        at = point_in(picture, picture.view, at_s, height)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at + QPoint(1, 1))
        QApplication.sendEvent(picture.viewport(), event)
        return QApplication.activePopupWidget()

    entry(menu := right_click(1.5, 0.25), "Label “wren”").trigger()
    entry(menu, "&Zoom").trigger()
    menu.close()
    settle(qtbot, calls)
    assert [box.segment.label for box in boxes.in_view.values()] == ["wren", ""]
    assert 0.5 < picture.span_s[0] < 1 < 2 < picture.span_s[1] < 2.5
    picture.show_all()
    before = picture.grab().toImage()
    entry(menu := right_click(5, 0.9), "Peak Frequency Contours").trigger()
    menu.close()
    assert picture.grab().toImage() != before


def test_the_choice_of_columns_is_kept_and_old_boxes_get_new_measurements(qtbot, calls):
    pane, project = calls.panes.calls.boxes, calls.session.context.project
    entry(pane.columns_menu, "Peak Freq Contour").toggle()
    entry(pane.columns_menu, "Delta Freq").toggle()
    with project.writing() as db:
        db.execute("UPDATE boxes SET measures = ?", (json.dumps([0] * 8),))
    calls.session.library.recordings_changed.emit()
    settle(qtbot, calls)
    titles = list(pane.model.titles())
    shown = [title for n, title in enumerate(titles) if not pane.table.isColumnHidden(n)]
    assert {"Peak Freq Contour (Hz)", "Delta Time (s)", "Channel"} <= set(shown)
    assert "Delta Freq (Hz)" not in shown
    assert "2000.0;2000.0" in cells(pane.table, titles.index("Peak Freq Contour (Hz)"))[0]


def test_own_columns_are_typed_undone_and_kept_through_export_and_import(
    qtbot, calls, open_window, tmp_path, monkeypatch
):
    boxes = calls.session.boxes
    add_column(calls, "Score")
    assert "would be misread on import" in banners(calls)
    add_column(calls, "Gap (s)")
    add_column(calls, "Notes")
    calls.activateWindow()
    settle(qtbot, calls)
    type_into(qtbot, calls, 0, 1, "0.25")
    type_into(qtbot, calls, 1, 2, "=far, <b>echo</b>")
    type_into(qtbot, calls, 0, 0, "wren")
    assert boxes.label_counts == {"wren": 1}
    for change, notes in (
        (lambda: boxes.rename_column("Notes", "Remarks"), ["", ""]),
        (lambda: press(calls, "Ctrl+Z"), ["", "=far, <b>echo</b>"]),
        (lambda: boxes.delete_column("Notes"), ["", ""]),
        (lambda: press(calls, "Ctrl+Z"), ["", "=far, <b>echo</b>"]),
    ):
        change()
        settle(qtbot, calls)
        assert extras(calls, "Notes") == notes
    boxes.reshape(first := next(iter(boxes.in_view.values())), replace(first.segment, end_s=2.5))
    settle(qtbot, calls)

    table = (tmp_path / "card" / NAME).with_suffix(".Table.1.selections.txt")
    monkeypatch.setattr(export_dialog, "ask_output", lambda *_: claim_output(table, "boxes"))
    dialog = export_dialog.ExportDialog(calls, calls.session)
    choose(dialog.scope, "All boxes")
    dialog.accept()
    settle(qtbot, calls)
    with table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [(r["Channel"], r["Channel Mix"], r["Site"], r["Clock"]) for r in rows] == [
        ("1", "yes", "POND", "2026-05-01T23:59:59"),
        ("2", "", "POND", "2026-05-02T00:00:01"),
    ]
    assert (float(rows[0]["Delta Time (s)"]), float(rows[0]["Delta Freq (Hz)"])) == (1.5, 1000)

    other = open_window(tmp_path / "other.tagstudio")
    drop(qtbot, other, tmp_path / "card")
    assert extras(other, "Notes") == ["", "=far, <b>echo</b>"]
    assert extras(other, "Gap (s)") == ["0.25", ""]
    assert [box.segment.channel for box in other.session.boxes.in_view.values()] == [None, 1]
    assert "Notes" in other.panes.calls.boxes.model.annotations


def test_the_first_drag_after_a_menu_draws_a_box(qtbot, calls):
    picture, boxes = calls.panes.viewer.spectrogram, calls.session.boxes
    before, at = len(boxes.in_view), point_in(picture, picture.view, 5, 0.9)
    qtbot.mousePress(picture.viewport(), Qt.MouseButton.RightButton, pos=at)  # no release follows
    if menu := QApplication.activePopupWidget():
        menu.close()
    assert not picture.scene().clickEvents
    qtbot.mouseRelease(calls, Qt.MouseButton.RightButton)
    drag(picture, picture.view, (5, 0.7), (5.5, 0.9))
    settle(qtbot, calls)
    assert len(boxes.in_view) == before + 1
