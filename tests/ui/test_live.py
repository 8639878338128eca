import csv
import sys
import threading
import time

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tagstudio.formats.annotations.files import read_annotations
from tagstudio.live.sounds import HeardSounds
from tagstudio.outputs import claim_output
from tagstudio.ui.live.looks import label_colour
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.live_slots import SCENE, SOUNDS, TAUGHT_SOUNDS
from tests.support import hiss, sine, write_wav
from tests.ui.driving import cells, click, click_button, drop, press, settle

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


def nearest_on_map(view):
    return min(view.places, key=lambda name: np.linalg.norm(view.places[name] - view.point))


def enter(qtbot, field, text):
    qtbot.keyClicks(field, text)
    field.completer().popup().hide()
    qtbot.keyClick(field, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: not field.text())


def test_the_microphone_is_open_only_while_the_window_says_so(qtbot, window, live, speaker, home):
    assert not speaker.inputs
    speaker.room = np.clip(20 * HISS, -1, 1)
    click(live.listen_button)
    wait_for(qtbot, lambda: live.bars[SOUNDS].values and live.spectrogram.frames_drawn > 5)
    assert live.meter.clipping
    press(window, "Ctrl+1")
    assert "Microphone on" in window.windowTitle()
    click(window.top_bar.microphone)
    settle(qtbot, window)
    assert not speaker.open_inputs
    assert not window.top_bar.microphone.isVisible()
    assert not list(home.rglob("*.wav"))


def test_teach_two_scenes_then_correct_it_without_stopping(qtbot, window, live, speaker):
    teach, teacher = window.panes.teach.scenes, window.session.teacher
    assert live.models[SCENE].currentText() == "starter-scenes"
    window.commands["teach"].trigger()
    for name, speaker.room in (("fridge", HUM), ("<b>shower", HISS)):
        enter(qtbot, window.focusWidget(), name)
        wait_for(qtbot, lambda name=name: name in window.session.library.vocabulary())
        assert window.focusWidget() is teach.name
    assert not teach.unticked.isVisible()
    assert "second take" in teach.score.text()
    assert teacher.needs_training
    jobs, other_training = window.session.context.jobs, threading.Event()
    jobs.start(lambda _progress: other_training.wait(60), lane=Lane.TRAINING)
    click(teach.train)
    wait_for(qtbot, lambda: live.card.headline.text == "<b>shower")
    other_training.set()
    assert not teacher.needs_training
    assert {"street", "fridge"} < set(live.map.places)
    speaker.room = HUM
    wait_for(qtbot, lambda: live.card.headline.text == "fridge")
    fridge = live.card.headline
    wait_for(qtbot, lambda: nearest_on_map(live.map) == "fridge")

    feed, speaker.room = window.session.live.feed, WHISTLE
    changed_at = feed.frames
    wait_for(qtbot, lambda: feed.frames > changed_at + 6 * feed.rate_hz)
    window.commands["teach_sound"].trigger()
    enter(qtbot, window.panes.teach.sounds.correction, "boiler")
    window.commands["teach"].trigger()
    wait_for(qtbot, lambda: live.card.headline.text == "boiler")
    assert live.card.headline.colour != fridge.colour
    speaker.room = HUM
    assert len(live.map.places) == 3
    assert teach.unticked.isVisible()
    click(teach.beside)
    assert not teach.unticked.isVisible()
    wait_for(qtbot, lambda: len(live.map.places) > 3 and live.card.headline.text == "fridge")
    assert live.card.headline == fridge
    assert len(speaker.inputs) == 1
    assert cells(teach.table, 0) == ["fridge", "<b>shower", "boiler"]
    click(live.listen_button)
    settle(qtbot, window)
    library = window.session.library
    assert [(r.seconds, *r.labels.present) for r in library.recordings.values()] == [
        (10, "fridge"),
        (10, "<b>shower"),
        (5, "boiler"),
    ]
    teach.name.setText("boiler")
    click(teach.forget)
    wait_for(qtbot, lambda: "boiler" not in live.map.places)


def test_a_silent_take_is_refused_with_the_cause(qtbot, window, live, speaker, home):
    teach, speaker.pace = window.panes.teach.scenes, 20
    enter(qtbot, teach.name, "void")
    wait_for(qtbot, lambda: "may be muted" in teach.refusal.text())
    assert not window.session.teacher.scenes
    assert not list(home.rglob("*.wav"))


def test_three_tries_teach_a_sound_and_an_empty_try_is_repeated(qtbot, window, live, speaker):
    teach, teacher = window.panes.teach.sounds, window.session.teacher
    speaker.room = room = hiss(2, level=0.003)
    (state := window.session.live).slots.meet(["hall"])
    window.commands["teach_sound"].trigger()
    enter(qtbot, teach.name, "whistle")
    wait_for(qtbot, lambda: "stood out" in teach.refusal.text())
    speaker.room = room + np.pad(sine(2000, 0.3, level=0.1) * np.hanning(4800), (0, 27_200))
    wait_for(qtbot, lambda: "whistle" in live.sounds.sounds)
    assert (cells(teach.table, 1), teacher.tries) == (["3"], None)
    colour = label_colour(state, SOUNDS, "whistle")
    assert colour != label_colour(state, SCENE, "hall")
    state.sounds = HeardSounds()  # as after a restart
    state.slots.open_project()
    assert label_colour(state, SOUNDS, "whistle") == colour
    speaker.room = room
    wait_for(qtbot, lambda: "whistle" not in live.sounds.sounds)
    teach.name.setText("whistle")
    click(teach.forget)
    assert not window.session.live.slots.choices[TAUGHT_SOUNDS]
    assert not teach.name.text()


def test_a_name_entered_during_a_try_drops_that_try_and_begins(qtbot, window, live, speaker, home):
    teach, teacher, speaker.pace = window.panes.teach.sounds, window.session.teacher, 1
    window.commands["teach_sound"].trigger()
    for name in ("clap", "whistle"):
        enter(qtbot, teach.name, name)
        wait_for(qtbot, lambda name=name: name in teach.cue.text())
    assert "“clap” was not kept" in teacher.refusal
    assert not list(home.rglob("clap*.wav"))


def test_takes_that_overlap_share_a_group_and_are_no_second_take(qtbot, window, live, speaker):
    speaker.room, teacher = HUM, window.session.teacher
    click(live.listen_button)
    wait_for(
        qtbot, lambda: window.session.live.predictions and window.session.live.feed.frames > 80_000
    )
    teacher.correct("hum")
    teacher.correct("HUM")
    wait_for(qtbot, lambda: len(teacher.scenes.get("hum", teacher.scenes.get("HUM", ()))) == 2)
    (takes,) = teacher.scenes.values()
    assert takes[0].group == takes[1].group
    assert "second take" in teacher.score()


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
    state = window.session.live
    click(live.listen_button)
    wait_for(qtbot, lambda: state.predictions)
    recorder.export_ribbon("csv", claim_output(tmp_path / "a.csv", "test"))
    recorder.export_ribbon("audacity", claim_output(tmp_path / "a.txt", "test"))
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert (row["file"], row["label"], row["model"]) == (recording.file, "quiet", SCENE)
    assert read_annotations(tmp_path / "a.txt")[0].segments[0].label == "quiet"
    assert float(row["end"]) == round(float(row["end"]), 3) <= recording.seconds

    recorder.export_ribbon("csv", claim_output(tmp_path / "all.csv", "test"), whole=True)
    first, second = csv.DictReader((tmp_path / "all.csv").read_text().splitlines())
    assert float(first["end"]) < recording.seconds < float(second["start"])
    click_button(live, "Clear")
    assert not state.ribbons[SCENE].between(0, 999)
    wait_for(qtbot, lambda: state.has_history)
    assert state.heard_s < recording.seconds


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
    click(live.listen_button)


def test_a_lost_microphone_is_shown_in_present_and_taken_up_again(qtbot, window, live, speaker):
    state, speaker.room = window.session.live, HISS
    state._retry.setInterval(20)
    click(live.listen_button)
    click_button(live, "Present")
    wait_for(qtbot, lambda: state.heard_s > 4 and len(state.predictions) > 1)
    speaker.microphones = []
    speaker.inputs[-1].abort()
    wait_for(qtbot, lambda: live.presentation.card.headline.text == "microphone lost")
    assert "unplugged" in live.presentation.status.text()
    assert "Microphone on" not in window.windowTitle()
    before = state.ribbons[SCENE].between(0, 999)
    lost, lost_s, lost_at = state.feed, state.heard_s, state.feed.arrived_at
    speaker.microphones, speaker.busy = ["USB"], True  # listed, but it does not open yet
    wait_for(qtbot, lambda: state.feed is not lost)
    speaker.busy = False
    wait_for(qtbot, lambda: state.listening and not state.waiting)
    assert lost_s < state.feed_start_s < lost_s + time.monotonic() - lost_at
    assert live.presentation.card.headline.text != "microphone lost"
    assert before == state.ribbons[SCENE].between(0, 999)[: len(before)] != []

    speaker.microphones = []
    speaker.inputs[-1].abort()
    wait_for(qtbot, lambda: state.waiting)
    qtbot.keyClick(live.presentation, Qt.Key.Key_Space)
    speaker.microphones = ["USB"]
    qtbot.wait(100)
    assert not speaker.open_inputs


def test_the_device_list_finds_a_new_microphone_and_names_a_file(
    qtbot, window, live, speaker, tmp_path
):
    speaker.microphones = ["Built in", "USB"]
    live._looking.start(20)
    wait_for(qtbot, lambda: live.device.findText("USB") > 0)
    window.session.live.start(write_wav(tmp_path / "a.wav", HISS))
    assert live.device.currentText() == "File: a.wav"
    click(live.listen_button)
    assert live.device.currentText() == "The system's microphone"


def test_the_sound_check_says_what_to_do_and_closes_the_microphone(qtbot, window, live, speaker):
    speaker.room, speaker.pace = np.clip(20 * HISS, -1, 1), 12
    click_button(live, "Sound Check")
    dialog = live.sound_check
    wait_for(qtbot, lambda: "check again" in dialog.instruction.text())
    assert "Lower the input volume" in dialog.findings[1].text()
    click_button(dialog, "Close")
    assert not window.session.live.has_history
    settle(qtbot, window)
    assert not speaker.open_inputs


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
    wait_for(qtbot, lambda: live.presentation.spectrogram.frames_drawn > 2)
    assert live.presentation.isFullScreen()
    assert not window.top_bar.microphone.isVisible()
    qtbot.keyClick(live.presentation, Qt.Key.Key_Escape)
    assert not live.presentation.isVisible()
    window.session.live.stop()
    window.session.live.look_for_devices()
    settle(qtbot, window)
    assert live.card.headline.text == "not listening"


def test_it_reopens_on_live_with_the_microphone_closed_and_never_hears_the_player(
    qtbot, window, live, speaker, open_window, tmp_path
):
    window.close()
    window = open_window()
    assert window.panes.live.listen_button.hasFocus()
    assert not speaker.inputs
    speaker.pace = 1
    drop(qtbot, window, write_wav(tmp_path / "a.wav", HISS))
    assert window.workspace == "browse"
    window.session.player.play()
    wait_for(qtbot, lambda: window.session.player.playing)
    press(window, "F5")
    assert not window.session.player.playing
