import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QStyleOptionViewItem

from tagstudio.music.sections import between
from tagstudio.project import boxes
from tagstudio.ui.browse.section_band import section_colours
from tests.music.pieces import BEAT_S, piece
from tests.support import write_wav
from tests.ui.driving import LEFT, PLAIN, choose, click_button, click_row, drop, press, settle

SECTION_S = 24 * BEAT_S


@pytest.fixture
def pane(qtbot, window, tmp_path):
    drop(qtbot, window, write_wav(tmp_path / "song.wav", piece("ABA")))
    window.commands["show_sections"].trigger()
    settle(qtbot, window)
    return window.panes.browse.structure


def rows(pane):
    return pane.table.sheet_model.sheet.rows


def form(pane):
    return " ".join(row[0] for row in rows(pane))


def test_sections_are_found_and_edited_by_mouse_and_keys(qtbot, window, pane):
    session, band = window.session, pane.band
    assert form(pane) == "A B A"
    beats_s = window.panes.viewer.spectrogram.time_axis.beats_s
    assert np.median(np.diff(beats_s)) == pytest.approx(BEAT_S, abs=0.011)

    start, end = (QPoint(round(band.x_of(s)), 9) for s in (session.sections.sections[1][0], 15))
    QTest.mousePress(band, LEFT, PLAIN, start)
    QTest.mouseMove(band, end)
    QTest.mouseRelease(band, LEFT, PLAIN, end)
    beat = np.abs(beats_s - 15).argmin()
    assert session.sections.sections[1].start_s == pytest.approx(beats_s[beat])
    press(window, ".")
    assert session.sections.sections[0].end_s == pytest.approx(beats_s[beat + 1])
    assert pane.status.text().startswith("Edited by you")

    session.player.seek(19)
    press(window, "S")
    assert form(pane) == "A B C A"
    click_row(pane.table, 0)
    press(window, "F2")
    qtbot.keyClicks(pane.name, "Sung, s.m.p")
    qtbot.keyClick(pane.name, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: form(pane) == "Sung, s.m.p B C Sung, s.m.p")
    click_row(pane.table, 2)
    click_button(pane, "Merge")
    assert form(pane) == "Sung, s.m.p B Sung, s.m.p"
    assert not list(boxes.boxes_in(session.context.project, 1))

    window.commands["discard_sections"].trigger()
    assert form(pane) == "A B A"
    for expected in ("Sung, s.m.p B Sung, s.m.p", "Sung, s.m.p B C Sung, s.m.p", "A B C A"):
        press(window, "Ctrl+Z")
        assert form(pane) == expected

    window.panes.browse.setCurrentWidget(window.panes.browse.taggram)
    press(window, "S")
    assert not len(window.panes.viewer.spectrogram.time_axis.beats_s)
    window.commands["show_sections"].trigger()
    assert form(pane) == "A B C A"


def test_the_similarity_picture_shows_a_repeat_and_plays_either_moment(qtbot, window, pane):
    picture, player = pane.similarity, window.session.player
    choose(pane.aspect, "Timbre and")
    settle(qtbot, window)
    repeat, other = (picture.point_of(5 + n * SECTION_S, 5).toPoint() for n in (2, 1))
    image = picture.grab().toImage()
    assert image.pixelColor(repeat).lightness() > image.pixelColor(other).lightness() + 80
    for keys, at_s in ((PLAIN, 5 + 2 * SECTION_S), (Qt.KeyboardModifier.ShiftModifier, 5)):
        QTest.mouseClick(picture, LEFT, keys, repeat)
        assert player.playing
        assert player.position_s == pytest.approx(at_s, abs=0.5)


def test_a_letter_keeps_its_colour_and_names_get_others():
    def fills(*names):
        found = section_colours(between(range(len(names) + 1), names))
        return {name: fill.name() for name, fill in zip(names, found, strict=True)}

    assert fills(*"BCD").items() < fills(*"ABCD").items() < fills(*"ABCED").items()
    assert len(set(fills(*"ABCDE", "Intro", "Verse", "Chorus", "Coda").values())) == 9


def test_tags_that_do_not_fit_are_left_out_whole(qtbot, window, pane, monkeypatch):
    tags = ", ".join(["Instrumental"] * 6)
    monkeypatch.setattr(pane, "_cells", lambda section: (section.name, "0:00", "0:10", tags))
    window.session.sections.changed.emit()
    settle(qtbot, window)
    table, option = pane.table, QStyleOptionViewItem()
    option.rect = table.visualRect(index := table.model().index(0, 3))
    table.itemDelegateForColumn(3).initStyleOption(option, index)
    assert option.rect.right() <= table.viewport().width()
    assert option.text.endswith("Instrumental, …")
