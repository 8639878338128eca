from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from tagstudio.ui.browse import tempo_and_key
from tests.music.cadences import cadence
from tests.support import write_wav
from tests.ui.driving import banners, cells, choose, click, drop, press, settle


@pytest.fixture
def baroque(qtbot, window, tmp_path):
    for name, key in (("a", "D minor"), ("b", "G major")):
        write_wav(tmp_path / "music" / f"{name}.wav", cadence(key, 100, 8, a4_hz=415))
    drop(qtbot, window, tmp_path / "music")
    window.show_workspace("browse")
    window.panes.browse.setCurrentWidget(window.panes.browse.chroma)
    settle(qtbot, window)
    return window


def listed(window, title):
    return cells(window.library.table, window.library.model.titles().index(title))


def type_in(qtbot, field, text):
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_a_tempo_is_halved_typed_and_tapped_and_the_beats_follow(qtbot, baroque, monkeypatch):
    bar, session = baroque.panes.browse.chroma.bar, baroque.session
    assert listed(baroque, "Tempo") == ["100", ""]
    click(bar.halve)
    settle(qtbot, baroque)
    assert listed(baroque, "Tempo")[0] == "50 ✓"
    assert np.diff(session.analysis.beats_s) == pytest.approx(1.2, abs=0.03)
    type_in(qtbot, bar.tempo, "3")
    assert ("from 10 to 600" in banners(baroque), round(bar.tempo.value())) == (True, 50)
    type_in(qtbot, bar.tempo, "128,5")
    assert session.library.current.tempo_bpm == 128.5
    qtbot.wait(1)
    press(baroque, "Ctrl+Z")
    assert round(session.library.current.tempo_bpm) == 50
    press(baroque, "Ctrl+Shift+Z")
    type_in(qtbot, bar.tempo, "700")
    assert session.library.current.tempo_bpm == 128.5
    place = bar.halve.mapTo(baroque, QPoint())
    bar.facts.setText("A sentence that wraps. " * 8)
    settle(qtbot, baroque)
    assert bar.halve.mapTo(baroque, QPoint()) == place
    type_in(qtbot, bar.tempo, "66")
    click(bar.double)
    assert listed(baroque, "Tempo")[0] == "132 ✓"

    clock = SimpleNamespace(monotonic=iter([0, 0.52, 0.98, 1.51, 2]).__next__)
    monkeypatch.setattr(tempo_and_key, "time", clock)
    for _ in range(5):
        press(baroque, "Alt+T")
    assert bar.facts.text().startswith("120 bpm")
    session.library.select([2])
    assert listed(baroque, "Tempo")[0] == "120 ✓"
    session.context.replay(forwards=False)
    assert listed(baroque, "Tempo")[0] == "132 ✓"


def test_pitch_is_set_for_a_selection_and_a_chosen_key_outlasts_it(qtbot, baroque, open_window):
    pane, session = baroque.panes.browse.chroma, baroque.session
    assert "C♯ minor at A = 440 Hz. At 415 Hz it is D minor." in pane.bar.facts.text()
    assert "A4 (Hz)" not in dict(baroque.library.listed_columns())
    session.library.select([1, 2])
    type_in(qtbot, pane.bar.pitch.lineEdit(), "415")
    baroque.commands["tempo_and_key"].trigger()
    baroque.library.filter.setText("tempo>90")
    search, table = baroque.library.search, baroque.library.table
    assert "being estimated" in search.problems.text() + search.understood.text()
    settle(qtbot, baroque)
    assert listed(baroque, "Key") == ["D minor", "G major"]
    baroque.library.filter.clear()
    session.library.select([1, 2])
    shown = {title: number for number, title in table.shown_columns().items()}
    assert (list(shown)[:3], "Artist" in shown) == (["Title", "Tempo", "Key"], False)
    key = shown["Key"]
    assert table.columnViewportPosition(key) + table.columnWidth(key) <= table.viewport().width()
    pitch = dict(baroque.library.listed_columns())["A4 (Hz)"](session.library.current)
    assert float(pitch) == pytest.approx(415, abs=1)
    session.analysis.measure_collection()
    assert "already estimated for 2 recordings" in banners(baroque)
    strongest = sorted(pane.strips.strips, key=lambda strip: -strip.values.mean())[:2]
    assert {strip.margin_text for strip in strongest} == {"D", "A"}
    choose(pane.bar.key, "F major")
    type_in(qtbot, pane.bar.pitch.lineEdit(), "392 Hz")
    assert listed(baroque, "Key") == ["F major ✓", "A♭ major"]
    exported = dict(baroque.library.listed_columns())
    assert [exported[t](session.library.current) for t in ("Key", "Key source")] == [
        "F major",
        "person",
    ]
    assert "Tempo source" not in exported

    baroque.close()
    again = open_window()
    assert listed(again, "Key") == ["F major ✓", "A♭ major"]
    again.panes.browse.chroma.bar.discard.trigger()
    assert listed(again, "Key") == ["C♯ minor", "A♭ major"]
