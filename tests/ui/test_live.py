import csv
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tagstudio.formats.annotations.files import read_annotations
from tagstudio.outputs import claim_output
from tagstudio.ui.state.live import SCENE, SOUNDS
from tests.support import hiss, sine, write_wav
from tests.ui.driving import cells, click, click_button, press, settle

HUM = sine(200, 4, level=0.1) + sine(400, 4, level=0.05) + hiss(4, level=0.003)
HISS = hiss(4, seed=1)
WHISTLE = sine(3000, 4, level=0.1) + hiss(4, level=0.003)


@pytest.fixture
def live(qtbot, window, speaker):
    speaker.pace = 8
    press(window, "Ctrl+3")
    settle(qtbot, window)
    return window.panes.live


def wait_for(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)


def enter(qtbot, field, text):
    qtbot.keyClicks(field, text)
    field.completer().popup().hide()
    qtbot.keyClick(field, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: not field.text())


def test_the_microphone_is_open_only_while_the_window_says_so(qtbot, window, live, speaker, home):
    assert not speaker.inputs
    speaker.room = np.clip(20 * HISS, -1, 1)
    click(live.listen_button)
    wait_for(qtbot, lambda: live.displays[SOUNDS].bars and live.spectrogram.frames_drawn > 5)
    assert live.meter.clipping
    press(window, "Ctrl+1")
    assert "Microphone on" in window.windowTitle()
    click(window.top_bar.microphone)
    settle(qtbot, window)
    assert not speaker.open_inputs
    assert not window.top_bar.microphone.isVisible()
    assert not list(home.rglob("*.wav"))


def test_teach_two_scenes_then_correct_it_without_stopping(qtbot, window, live, speaker):
    teach, recorder = window.panes.teach, window.session.recorder
    click_button(live, "Teach It This Place")
    for name, speaker.room in (("fridge", HUM), ("<b>shower", HISS)):
        enter(qtbot, teach.name, name)
        wait_for(qtbot, lambda name=name: name in recorder.scenes)
    assert "second take" in teach.score.text()
    click(teach.train)
    wait_for(qtbot, lambda: live.displays[SCENE].label == "<b>shower")
    speaker.room = HUM
    wait_for(qtbot, lambda: live.displays[SCENE].label == "fridge")

    feed, speaker.room = window.session.live.feed, WHISTLE
    changed_at = feed.frames
    wait_for(qtbot, lambda: feed.frames > changed_at + 6 * feed.rate_hz)
    enter(qtbot, teach.correction, "kettle")
    wait_for(qtbot, lambda: live.displays[SCENE].label == "kettle")
    assert len(speaker.inputs) == 1
    assert cells(teach.scenes, 0) == ["fridge", "<b>shower", "kettle"]
    click(live.listen_button)
    settle(qtbot, window)
    library = window.session.library
    assert [(r.seconds, *r.labels.present) for r in library.recordings.values()] == [
        (10, "fridge"),
        (10, "<b>shower"),
        (5, "kettle"),
    ]
    assert len(window.session.tagger.entries) == 2


def test_takes_that_overlap_share_a_group_and_are_no_second_take(qtbot, window, live, speaker):
    speaker.room, recorder = HUM, window.session.recorder
    click(live.listen_button)
    wait_for(
        qtbot, lambda: window.session.live.predictions and window.session.live.feed.frames > 80_000
    )
    recorder.correct("hum")
    recorder.correct("HUM")
    wait_for(qtbot, lambda: len(recorder.scenes.get("hum", recorder.scenes.get("HUM", ()))) == 2)
    (takes,) = recorder.scenes.values()
    assert takes[0].group == takes[1].group
    assert "second take" in recorder.score()


def test_a_recording_joins_the_project_and_the_ribbon_is_timed_by_it(
    qtbot, window, live, speaker, tmp_path
):
    click(live.record_button)
    recorder = window.session.recorder
    wait_for(qtbot, lambda: recorder.recording and recorder.recording.seconds > 8)
    assert "recording" in window.top_bar.microphone.text()
    click(live.listen_button)
    settle(qtbot, window)
    (recording,) = window.session.library.recordings.values()
    assert recording.seconds > 8
    recorder.export_ribbon("csv", claim_output(tmp_path / "a.csv", "test"))
    recorder.export_ribbon("audacity", claim_output(tmp_path / "a.txt", "test"))
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert (row["file"], row["label"], row["model"]) == (recording.file, "quiet", SOUNDS)
    assert read_annotations(tmp_path / "a.txt")[0].segments[0].label == "quiet"


def test_each_fault_is_explained_and_listening_can_go_on(qtbot, window, live, speaker):
    def expect(text):
        wait_for(qtbot, lambda: text in live.problem.text())

    speaker.microphones = []
    click(live.listen_button)
    expect("There is no microphone")
    speaker.microphones, speaker.busy = ["USB"], True
    click(live.listen_button)
    expect("Another program")
    speaker.busy = False
    click(live.listen_button)
    expect("Privacy")
    speaker.room = HISS
    wait_for(qtbot, lambda: not live.problem.isVisible())
    speaker.inputs[-1].abort()
    expect("unplugged")
    assert (live.listen_button.text(), window.top_bar.microphone.isVisible()) == ("Listen", False)
    speaker.microphones = ["Built in", "USB"]
    window.commands["rescan"].trigger()
    wait_for(qtbot, lambda: live.device.count() == 3)
    click(live.listen_button)
    wait_for(qtbot, lambda: live.displays[SOUNDS].label)


def test_without_portaudio_a_file_is_heard_and_presented(
    qtbot, window, live, tmp_path, monkeypatch
):
    class Missing:
        def find_spec(self, name, *_rest):
            if name == "sounddevice":
                raise OSError("PortAudio library not found")

    monkeypatch.delitem(sys.modules, "sounddevice")
    monkeypatch.setattr(sys, "meta_path", [Missing(), *sys.meta_path])
    click(live.listen_button)
    wait_for(qtbot, lambda: "libportaudio2" in live.problem.text())
    window.session.live.start(write_wav(tmp_path / "a.wav", np.zeros(40_000)))
    click_button(live, "Present")
    wait_for(qtbot, lambda: live.presentation.displays[SOUNDS].label == "quiet")
    assert live.presentation.isFullScreen()
    assert not window.top_bar.microphone.isVisible()
    qtbot.keyClick(live.presentation, Qt.Key.Key_Escape)
    assert not live.presentation.isVisible()
