import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from tagstudio.project import boxes, scans
from tagstudio.ui.calls.scan_dialog import ScanDialog
from tagstudio.ui.settings import Preferences
from tagstudio.ui.state import first_jobs as first_jobs_state
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.workflows import first_jobs
from tests.support import hiss, write_wav
from tests.ui.audit import audit
from tests.ui.driving import banners, click, click_button, drop, settle


@pytest.fixture
def answer(monkeypatch, in_process):
    """Sets the folder that the dialog gives."""

    def set_folder(folder):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))

    return set_folder


def copies(table, folder, number):
    folder.mkdir()
    for path in sorted(table.parent.glob("*.wav"))[:number]:
        shutil.copy(path, folder)
    return folder


def test_music_is_tagged_by_keyboard_alone_and_a_card_stays_apart_from_it(
    qtbot, window, answer, music_table, birds_table, tmp_path
):
    session = window.session
    Preferences(tag_new_audio=False).save()
    answer(copies(music_table, tmp_path / "songs", 2))
    assert not audit(window.panes.welcome)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    settle(qtbot, window)
    assert (window.workspace, session.tagger.entry.origin) == ("browse", "starter-music")
    assert len(session.tagger.scores) == 2
    assert not session.library.vocabulary()

    answer(copies(birds_table, tmp_path / "card", 1))
    window.commands["survey"].trigger()
    settle(qtbot, window)
    assert (session.library.collection.name, session.tagger.entry) == ("Field recordings", None)
    assert window.panes.calls.boxes.isVisible()
    assert session.boxes.in_view


def test_a_card_gets_its_first_calls_boxed_and_no_species_unasked(
    qtbot, window, birds_table, tmp_path, monkeypatch, in_process
):
    session = window.session
    monkeypatch.setattr(first_jobs, "_FIRST_S", 6)
    card = copies(birds_table, tmp_path / "card", 2)
    write_wav(card / "synthetic-birds_20260430_230000.wav", 0 * hiss(0.5))
    drop(qtbot, window, card, onto=window.panes.welcome.cards["survey"])
    project, id_ = session.context.project, session.library.collection_id
    assert window.panes.calls.gallery.isVisible()
    assert session.boxes.in_view  # though the first recording is silent
    found = boxes.boxes_in(project, id_)
    assert len({box.recording_id for box in found}) == 1
    assert not any(box.verified or box.segment.label for box in found)
    assert not (session.tagger.entry or scans.list_scans(project, id_))
    assert f"Boxed {len(found)} sounds in 2 of 3 recordings" in banners(window)
    assert "get BirdNET" in banners(window)
    click_button(window.banners, "Box the Rest")
    settle(qtbot, window)
    assert len({box.recording_id for box in boxes.boxes_in(project, id_)}) == 2

    # The starter of birds stands in for an installed BirdNET.
    stand_in = type("Network", (), {"name": "starter-birds"})
    monkeypatch.setattr(first_jobs_state, "BIRDNET", stand_in)
    session.first_jobs.survey([card])
    settle(qtbot, window)
    click_button(window.banners, "Scan with BirdNET…")
    qtbot.waitUntil(lambda: window.findChild(ScanDialog) is not None, timeout=30_000)
    window.findChild(ScanDialog).reject()
    settle(qtbot, window)
    assert not (len(session.tagger.scores) or scans.list_scans(project, id_))
    session.first_jobs.survey([card])
    settle(qtbot, window)
    assert "names the species" in banners(window)
    session.review.scan()
    settle(qtbot, window)
    assert "names the species" not in banners(window)


def test_dead_ends_offer_a_next_step_and_a_microphone_names_the_room(
    qtbot, window, answer, speaker, tmp_path
):
    cards, live = window.panes.welcome.cards, window.session.live
    answer("")
    click(cards["survey"].start_button)
    assert "No folder was chosen" in banners(window)
    answer(tmp_path)
    click(cards["tag_music"].start_button)
    settle(qtbot, window)
    (banner,) = window.banners.shown
    assert "holds no audio" in banner.notice.text
    assert banner.notice.offer[0] == "Choose Another…"
    assert not window.session.library.collections

    speaker.microphones = []
    click(cards["listen_live"].start_button)
    settle(qtbot, window)
    (banner,) = window.banners.shown
    assert "no microphone" in window.panes.live.problem.text()
    assert (banner.notice.offer[0], banner.notice.other_offer[0]) == (
        "Use a File…",
        "Try an Example",
    )
    live.start(write_wav(tmp_path / "a.wav", hiss(0.3)))
    settle(qtbot, window)
    live.look_for_devices()
    settle(qtbot, window)
    assert not window.banners.shown
    assert window.panes.live.card.headline.text == "not listening"
    speaker.microphones, speaker.room, speaker.pace = ["Test microphone"], hiss(1, 16000), 8
    window.commands["listen_live"].trigger()
    qtbot.waitUntil(lambda: SCENE in live.predictions, timeout=30_000)
    assert window.panes.live.isVisible()
    assert not window.banners.shown
