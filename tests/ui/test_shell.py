"""What surrounds the panes: start-up, preferences, help and large collections."""

import subprocess
import sys
import threading

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QWidget

from tagstudio import __version__
from tagstudio.dataset import Example
from tagstudio.files import cache_folder
from tagstudio.project import keys, recordings
from tagstudio.project.store import Project
from tagstudio.ui.help.preferences import PreferencesDialog
from tagstudio.ui.help.shortcuts import ShortcutSheet
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.settings import Preferences
from tagstudio.ui.state import library
from tagstudio.ui.state.jobs import Jobs, RightOfWay
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import colours
from tests.support import sine, write_wav
from tests.ui.driving import cells, choose, click, click_button, drop, press, settle


def test_the_welcome_needs_no_plotting_or_learning_library():
    script = (
        "import sys; from tagstudio.ui.application import *; a = Application();"
        "MainWindow(s := Session(own_project())).close(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "tagstudio.ui.welcome" in loaded
    assert not {"pyqtgraph", "scipy", "sklearn", "librosa", "av", "qtpy"} & set(loaded)


@pytest.mark.parametrize(("workspace", "span_s"), [("browse", 60), ("calls", 30)])
def test_a_library_is_listed_before_its_plots_are_built(qtbot, window, tmp_path, workspace, span_s):
    Preferences(tag_new_audio=False).save()
    window.session.open([write_wav(tmp_path / "long.wav", sine(440, 60, 4000), 4000)])
    settle(qtbot, window)
    window.show_workspace(workspace)
    window.close()
    again = MainWindow(Session(window.session.context.project.path), plots_later=True)
    qtbot.addWidget(again)
    again.show()
    at_listing = []
    again.library.model.modelReset.connect(lambda: at_listing.append("viewer" in vars(again.panes)))
    qtbot.waitUntil(lambda: not again.warm_up.isActive())
    settle(qtbot, again)
    assert at_listing[0] is False
    assert getattr(again.panes, workspace).isVisible()
    assert again.panes.side.tabText(0) == {"browse": "Tags", "calls": "Find"}[workspace]
    picture = again.panes.viewer.spectrogram
    assert picture.span_s == (0, span_s)
    assert not picture.mosaic.missing


def test_preferences_take_effect_at_once_and_last(qtbot, window, speaker, tmp_path):
    press(window, "Ctrl+,")
    settle(qtbot, window)
    dialog = window.findChild(PreferencesDialog)
    choose(dialog.appearance, "Dark")
    choose(dialog.loudspeaker, "Headphones")
    click(dialog.tag_new_audio)
    assert colours().base == "#17191d"
    assert Preferences.load() == Preferences("dark", "Headphones", False)
    dialog.close()
    drop(qtbot, window, write_wav(tmp_path / "a.wav", sine(440, 0.3)))
    assert window.session.tagger.entry is None
    window.session.player.play()
    qtbot.waitUntil(lambda: not window.session.player.playing)
    assert speaker.played_on == "Headphones"


def test_an_unplugged_loudspeaker_gives_way_to_the_systems(qtbot, window, speaker, tmp_path):
    Preferences(loudspeaker="Gone", tag_new_audio=False).save()
    drop(qtbot, window, write_wav(tmp_path / "a.wav", sine(440, 0.3)))
    window.session.player.play()
    qtbot.waitUntil(lambda: not window.session.player.playing)
    assert speaker.played_on == "Test speaker"


def test_headphones_that_are_plugged_in_later_are_found(qtbot, window, speaker, tmp_path):
    Preferences(loudspeaker="USB", tag_new_audio=False).save()
    drop(qtbot, window, write_wav(tmp_path / "a.wav", sine(440, 0.1)))
    for expected in ("Test speaker", "USB"):
        window.session.player.play()
        qtbot.waitUntil(lambda: not window.session.player.playing)
        assert speaker.played_on == expected
        speaker.loudspeakers.append("USB")


def test_clearing_the_cache_keeps_the_tags(qtbot, trained):
    assert list(cache_folder().glob("features/*/*"))
    press(trained, "Ctrl+,")
    click_button(dialog := trained.findChild(PreferencesDialog), "Clear")
    settle(qtbot, trained)
    assert not list(cache_folder().glob("features/*/*"))
    assert dialog.cache.text().startswith("0 MB")
    assert len(trained.session.tagger.scores) == 30


def test_the_shortcut_sheet_has_every_key_and_can_be_searched(window):
    press(window, "F1")
    sheet = window.findChild(ShortcutSheet)
    keys = {keys.toString() for action in window.commands.values() for keys in action.shortcuts()}
    listed = {keys for cell in cells(sheet.table, 1) for keys in cell.split(", ")}
    assert keys | {"Ctrl+Y", "Space", "Shift+drag", "Alt+Down"} <= listed
    assert "" not in cells(sheet.table, 1)
    QTest.keyClicks(sheet.search, "merge")
    assert [cells(sheet.table, n) for n in range(3)] == [
        ["Sections", "Calls"],
        ["M", "M"],
        ["Merge with the Section Before", "Merge"],
    ]


def test_the_about_box_has_the_version(window, monkeypatch):
    monkeypatch.setattr(QMessageBox, "about", lambda *given: shown.append(given[2]))
    shown = []
    window.commands["about"].trigger()
    assert shown[0].startswith(f"TagStudio {__version__}\n")


def test_a_large_collection_shows_its_first_rows_but_offers_no_work_on_them_alone(
    qtbot, window, tmp_path, monkeypatch
):
    monkeypatch.setattr(library, "_FIRST_ROWS", 10)
    with Project(tmp_path / "large.tagstudio") as project:
        examples = [Example(tmp_path / f"{n}.wav", f"{n}.wav") for n in range(25)]
        recordings.add_examples(project, recordings.ensure_collection(project, "A", "a"), examples)
        project.remember(keys.RECORDING, 20)
    seen, state = [], window.session.library
    state.selection_changed.connect(
        lambda: seen.append(
            (len(window.library.model.ids), window.commands["train"].isEnabled(), state.selection)
        )
    )
    drop(qtbot, window, project.path)
    assert (10, False, []) in seen
    assert seen[-1] == (25, True, [20])


def test_blas_stays_on_one_thread_when_jobs_overlap(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    script = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from tagstudio.parallel import single_threaded_blas
from tagstudio.ui.application import Application
application, one, other = Application(), ThreadPoolExecutor(1), ThreadPoolExecutor(1)
first, second = single_threaded_blas(), single_threaded_blas()
one.submit(first.__enter__).result()
other.submit(second.__enter__).result()
one.submit(first.__exit__, None, None, None).result()
other.submit(second.__exit__, None, None, None).result()
print(*{pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1"]


def test_an_argument_that_macos_sends_again_is_not_opened_twice(tmp_path):
    script = """
import sys
from PySide6.QtGui import QFileOpenEvent
from tagstudio.ui.application import Application
application = Application()
application.file_opened.connect(lambda path: print(path.name))
for name in (sys.argv[1], "other.wav"):
    application.sendEvent(application, QFileOpenEvent(name))
"""
    command = [sys.executable, "-c", script, tmp_path / "given.wav"]
    assert subprocess.check_output(command, text=True).split() == ["other.wav"]


def test_jobs_pause_while_the_window_paints_itself(window, qtbot):
    jobs, checked, went_on = window.session.context.jobs, threading.Event(), []
    jobs.repaint = RightOfWay(60)

    class Painted(QWidget):
        def paintEvent(self, _event):
            if armed:
                jobs.start(lambda _progress: checked.set())
                went_on.append(checked.wait(0.05))

    armed, widget = False, Painted(window)
    widget.show()
    qtbot.wait(20)
    armed = True
    widget.update()
    qtbot.waitUntil(lambda: bool(went_on))
    armed = False
    assert not went_on[0]
    assert checked.wait(10)


def test_a_job_pauses_for_a_frame_but_not_for_longer_than_its_limit(qtbot):
    jobs, checked = Jobs(), threading.Event()
    jobs.frame = RightOfWay(60)
    jobs.frame.claim()
    jobs.start(lambda _progress: checked.set())
    assert not checked.wait(0.05)
    jobs.frame.release()
    assert checked.wait(10)
    jobs.frame = RightOfWay(0.01)
    jobs.frame.claim()
    jobs.start(lambda progress: progress.check())
    qtbot.waitUntil(lambda: not jobs.active)
