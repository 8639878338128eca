from datetime import datetime

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.outputs import claim_output
from tagstudio.project import boxes
from tagstudio.project.recordings import Place, set_places
from tagstudio.segments import Segment
from tagstudio.ui import dialogs
from tagstudio.ui.calls.scan_dialog import ScanDialog
from tagstudio.ui.commands import find as commands
from tagstudio.ui.settings import Preferences
from tagstudio.ui.widgets.grid_delegate import button_areas
from tests.support import hiss, sine, write_wav
from tests.sweeps import sweep_box, write_examples, write_sweeps
from tests.ui.driving import (
    LEFT,
    PLAIN,
    banners,
    choose,
    click,
    click_button,
    click_row,
    drop,
    press,
    settle,
)

UPS = {"a.wav": [0.5, 1.5, 2.5, 3.5], "b.wav": [1, 4, 6]}


@pytest.fixture
def card(tmp_path, in_process):
    Preferences(tag_new_audio=False).save()
    for seed, (name, starts_s) in enumerate(UPS.items()):
        write_sweeps(tmp_path / "card" / name, starts_s, [5, 7], seed=seed)
    return tmp_path / "card"


@pytest.fixture
def searched(qtbot, card, window):
    """Two drawn boxes have been searched for."""
    drop(qtbot, window, card)
    window.show_workspace("calls")
    for start_s in UPS["a.wav"][:2]:
        window.session.boxes.draw(sweep_box(start_s, ""))
    settle(qtbot, window)
    window.session.boxes.select(list(window.session.boxes.in_view))
    click_button(window.panes.calls, "Find Like These")
    settle(qtbot, window)
    return window


def key(qtbot, window, keys):
    press(window, keys)
    settle(qtbot, window)


def shown(pane):
    return [(item.path.name, round(item.segment.start_s, 1)) for item in pane.grid.cells.items]


def verdicts(pane):
    return [item.verdict for item in pane.grid.cells.items]


def test_matches_come_best_first_and_lead_to_their_sound(qtbot, searched):
    pane, session = searched.panes.calls.matches, searched.session
    assert set(shown(pane)[:5]) == {(name, at) for name in UPS for at in UPS[name]} - {
        ("a.wav", 0.5),
        ("a.wav", 1.5),
    }
    assert pane.total.text().startswith("5 matches from 0.")
    outlined = {"a.wav": 2, "b.wav": 3}[shown(pane)[0][0]]
    assert len(searched.panes.viewer.overlay.matches.segments) == outlined
    ahead = pane._items(session.matches.next_page)
    assert ahead
    assert not any(
        pane.grid.cells.picture(i).image.isNull() for i in (*pane.grid.cells.items, *ahead)
    )
    click_row(pane.grid, row := shown(pane).index(("b.wav", 4)))
    with qtbot.waitSignal(
        session.player.state_changed, check_params_cb=lambda: session.player.playing
    ):
        pass
    assert session.library.current.path.name == "b.wav"
    assert searched.panes.viewer.highlight.getRegion() == pytest.approx((4, 4.1), abs=0.03)
    assert "b.wav" in pane.grid.cells.index(row).data(Qt.ItemDataRole.AccessibleTextRole)
    choose(pane.order, "Best per recording")
    settle(qtbot, searched)
    assert [{name for name, _ in shown(pane)[n : n + 2]} for n in (0, 2, 4)] == [set(UPS)] * 3
    places = {
        r.id: Place("Marsh", started=datetime(2026, 5, 1, 5)) for r in session.library.selected
    }
    session.context.edit("Place", lambda project: set_places(project, places))
    settle(qtbot, searched)
    item = pane.grid.cells.items[pane.grid.currentIndex().row()]
    assert (item.caption, item.note[:13]) == ("Marsh", "1 May 05:00:0")
    pane.slider.setValue(pane.slider.maximum())
    assert session.matches.total > 20
    assert pane.total.text().startswith(f"{session.matches.total} matches")


def test_the_keyboard_alone_answers_turns_pages_and_accepts(qtbot, searched):
    pane, project = searched.panes.calls.matches, searched.session.context.project
    first = shown(pane)
    viewer, library = searched.panes.viewer, searched.session.library
    for keys, row in (("Y", 1), ("N", 2), ("Backspace", 1)):
        viewer.spectrogram.setFocus()
        key(qtbot, searched, keys)
        assert (library.current.path.name, round(viewer.highlight.getRegion()[0], 1)) == first[row]
    assert verdicts(pane)[:3] == [PRESENT, None, None]
    assert len(boxes.boxes_in(project, 1)) == 2  # elsewhere Backspace deletes the chosen boxes
    for keys in ("Y", "Y", "Y", "Y", "Shift+N"):
        key(qtbot, searched, keys)
    assert set(verdicts(pane)) == {None}
    assert not set(shown(pane)) & set(first[:5])
    key(qtbot, searched, "Ctrl+Z")
    assert shown(pane) == first
    assert verdicts(pane)[4:6] == [PRESENT, None]
    key(qtbot, searched, "Ctrl+Z")
    click(pane.accept_button)
    assert pane.label.hasFocus()
    qtbot.keyClicks(pane.label, "up")
    key(qtbot, searched, "Return")
    assert "Labelled 7 boxes, 6 of them verified" in banners(searched)
    assert [box.segment.label for box in boxes.boxes_in(project, 1)] == ["up"] * 7
    key(qtbot, searched, "Ctrl+Z")
    assert [box.segment.label for box in boxes.boxes_in(project, 1)] == ["", ""]


def test_answers_outlast_other_recordings_workspaces_and_reopening(qtbot, searched, open_window):
    pane = searched.panes.calls.matches
    for row, verdict in ((0, PRESENT), (6, ABSENT)):
        button = button_areas(pane.grid.visualRect(pane.grid.cells.index(row)))[verdict]
        QTest.mouseClick(pane.grid.viewport(), LEFT, PLAIN, button.center())
    settle(qtbot, searched)
    before, answered = verdicts(pane), [shown(pane)[0], shown(pane)[6]]
    searched.session.library.select([2])
    for workspace in ("browse", "calls"):
        searched.show_workspace(workspace)
        settle(qtbot, searched)
    assert verdicts(pane) == before
    searched.close()
    again = open_window()
    again.panes.show_matches()
    click_button(pane := again.panes.calls.matches, "Continue the Last Search")
    settle(qtbot, again)
    assert answered[0] not in shown(pane)
    choose(pane.order, "Answered")
    settle(qtbot, again)
    assert (shown(pane), verdicts(pane)) == (answered, [PRESENT, ABSENT])


def test_a_kept_search_scans_and_its_file_serves_another_project(
    qtbot, searched, card, monkeypatch
):
    session, saved = searched.session, card.parent / "up.tsmodel"
    qtbot.keyClicks(searched.panes.calls.matches.label, "up")
    monkeypatch.setattr(commands, "ask_output", lambda *_: claim_output(saved, "model"))
    for name in ("save_search", "keep_search", "scan"):
        searched.commands[name].trigger()
        settle(qtbot, searched)
    click_button(searched.findChild(ScanDialog), "Scan")
    settle(qtbot, searched)
    searched.panes.calls.setCurrentWidget(searched.panes.calls.review)
    settle(qtbot, searched)
    assert sorted(round(item.start_s, 1) for item in session.review.queue.items) == sorted(
        [*UPS["a.wav"], *UPS["b.wav"]]
    )

    searched.panes.calls.setCurrentWidget(searched.panes.calls.boxes)
    session.library.select([1])
    settle(qtbot, searched)
    session.boxes.draw(Segment(4.2, 4.4, 2000, 6000))  # nothing but noise
    settle(qtbot, searched)
    searched.panes.calls.boxes.table.selectAll()
    searched.commands["accept_guess"].trigger()
    settle(qtbot, searched)
    assert [box.segment.label for box in session.boxes.in_view.values()] == ["up", "up", ""]
    assert "no guess for 1 chosen box" in banners(searched)

    session.switch_project(card.parent / "other.tagstudio")
    drop(qtbot, searched, card / "b.wav")
    table = write_examples(
        card.parent / "notes.csv", [("card/a.wav", at, "up") for at in (0.5, 1.5)]
    )
    for path in (saved, table):
        monkeypatch.setattr(dialogs, "ask_files", lambda *_, path=path: [path])
        searched.commands["find_from_file"].trigger()
        settle(qtbot, searched)
        pane = searched.panes.calls.matches
        assert sorted(shown(pane)[:3]) == [("b.wav", at) for at in UPS["b.wav"]]
        assert (pane.label.text(), pane.total.text()[:9]) == ("up", "3 matches")


def test_a_marked_passage_is_found_in_other_pieces_with_its_time(qtbot, card, window):
    def tune(*notes):
        return np.concatenate([sine(220 * 2 ** (n / 12), 0.25) * np.hanning(4000) for n in notes])

    theme, rng = (0, 4, 7, 12, 7, 4, 14, 2), np.random.default_rng(0)
    for name, before in (("one", 8), ("other", 24)):
        notes = tune(*rng.integers(0, 24, before), *theme, *rng.integers(0, 24, 12))
        write_wav(
            card.parent / "music" / f"{name}.wav", notes + hiss(len(notes) / 16000, level=0.003)
        )
    drop(qtbot, window, card.parent / "music")
    window.session.player.mark((2, 4))
    key(qtbot, window, "Ctrl+Shift+K")
    first_two = window.panes.browse.matches.grid.cells.items[:2]
    (best,) = (item for item in first_two if item.path.name == "other.wav")
    assert (best.segment.start_s, best.segment.end_s) == pytest.approx((6, 8), abs=0.3)
    assert best.segment.high_hz is None
    assert "with starter-" in window.panes.browse.matches.status.text()


def test_an_unusable_example_is_named(qtbot, card, window):
    drop(qtbot, window, write_wav(card / "silent.wav", hiss(3, level=0)))
    window.show_workspace("calls")
    window.session.boxes.draw(Segment(1, 1.5, 1000, 2000))
    key(qtbot, window, "F")
    assert "The example at 1 to 1.5 s of silent.wav" in banners(window)
    assert window.session.matches.find is None
