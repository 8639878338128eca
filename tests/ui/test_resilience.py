import os
import shutil
import sqlite3
import time

import numpy as np
import psutil
import pytest
from PySide6.QtGui import QGuiApplication

from tagstudio.errors import FileError
from tagstudio.outputs import claim_output
from tagstudio.pipeline.train import Plan
from tagstudio.project import recordings, store
from tagstudio.ui.library.columns import LABELS, LENGTH
from tagstudio.ui.library.import_dialog import ImportDialog
from tagstudio.ui.state.session import Session
from tests.support import hiss, sine, write_wav
from tests.ui.driving import banners, cells, choose, click, click_button, drop, settle


@pytest.fixture
def survey(tmp_path):
    """Two sites whose recorders wrote the same name."""
    for number, site in enumerate(("north", "south"), 1):
        write_wav(tmp_path / "survey" / site / "0400.wav", hiss(number, seed=number))
    (tmp_path / "survey/labels.csv").write_text(
        "file,labels\nnorth/0400.wav,owl\nsouth/0400.wav,wren\n"
    )
    return tmp_path / "survey"


def errors(window):
    return [recording.error for recording in window.session.library.recordings.values()]


def test_a_table_with_its_own_column_names_is_previewed(qtbot, window, survey):
    (survey / "liste.csv").write_text(
        "Nr;Datei;Ort;Art\n1;north\\0400.wav;Wald;Grünfink\n2;0500.wav;See;Möwe\n", "cp1252"
    )
    drop(qtbot, window, survey / "liste.csv")
    dialog = window.findChild(ImportDialog)
    assert not dialog.import_button.isEnabled()
    assert dialog.columns["file"].currentText() == "Datei"
    choose(dialog.columns["labels"], "Art")
    choose(dialog.columns["site"], "Ort")
    settle(qtbot, window)
    assert cells(dialog.preview, 2) == ["Grünfink", "Möwe"]
    assert (cells(dialog.unmatched, 0), cells(dialog.unmatched, 1)) == (
        ["3"],
        ["“0500.wav” was not found."],
    )
    assert not window.session.library.collections
    click(dialog.import_button)
    settle(qtbot, window)
    assert cells(window.library.table, LABELS) == ["Grünfink", "Möwe"]
    assert window.session.library.current.place.site == "Wald"


def test_a_project_that_moved_with_its_audio_finds_it(qtbot, open_window, survey, tmp_path):
    window = open_window(survey / "projects" / "a.tagstudio")
    drop(qtbot, window, survey)
    window.close()
    moved = survey.rename(tmp_path / "録音")
    window = open_window(moved / "projects" / "a.tagstudio")
    assert (errors(window), window.session.library.current.path) == (
        ["", ""],
        moved / "north/0400.wav",
    )
    drop(qtbot, window, moved)
    assert len(window.session.library.collections) == 1


def test_missing_audio_keeps_its_labels_and_is_relinked_by_folder(qtbot, window, survey, tmp_path):
    drop(qtbot, window, survey)
    moved, library = survey.rename(tmp_path / "elsewhere"), window.session.library
    library.show_collection(1)
    settle(qtbot, window)
    assert "2 recordings was not found" in banners(window)
    assert cells(window.library.table, LABELS) == ["owl", "wren"]
    window.session.importer.relink(moved)
    settle(qtbot, window)
    assert (errors(window), cells(window.library.table, LENGTH)) == (["", ""], ["0:01", "0:02"])


def test_other_audio_at_a_path_is_heard_anew(qtbot, window, tmp_path):
    drop(qtbot, window, write_wav(tmp_path / "a.wav", hiss(2)))
    before = window.session.tagger.scores[1].copy()
    write_wav(tmp_path / "a.wav", sine(900, 2))
    os.utime(tmp_path / "a.wav", (0, time.time() + 5))
    window.session.library.show_collection(1)
    settle(qtbot, window)
    assert np.abs(window.session.tagger.scores[2] - before).max() > 0.1


def test_a_full_disk_refuses_the_edit_and_says_so(qtbot, trained):
    library, project = trained.session.library, trained.session.context.project
    with project.writing() as db:
        db.execute("PRAGMA max_page_count = 1")
    before = library.current.labels
    library.add_labels("x" * 2_000_000, [])
    assert "The disk is full" in banners(trained)
    assert library.current.labels == recordings.list_recordings(project, 1)[0].labels == before
    assert not trained.commands["undo"].isEnabled()


def test_a_read_only_project_says_what_to_do(trained, tmp_path, monkeypatch):
    trained.close()
    path = shutil.copy(tmp_path / "trained.tagstudio", tmp_path / "locked.tagstudio")
    # The tests may run as root, whom no folder refuses.
    monkeypatch.setattr(
        store, "connect", lambda file: sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
    )
    with pytest.raises(FileError, match=r"read-only\. Copy it"):
        Session(path)


def test_closing_during_every_kind_of_job_is_clean(qtbot, trained, speaker, tmp_path, open_window):
    session = trained.session
    known = list(session.library.recordings.values())
    session.library.add_labels("kept", [])
    session.recorder.toggle_recording()
    qtbot.waitUntil(lambda: session.recorder.recording is not None)
    session.experiments.train([Plan("sae-svm")], evaluate=True)
    session.finder.run(known)
    session.review.scan()
    session.analysis.measure_collection()
    session.exporter.export_tags(
        [r.id for r in known] * 5000, "long", claim_output(tmp_path / "tags.csv", "test")
    )
    trained.panes.browse.setCurrentWidget(trained.panes.browse.map)
    session.player.play()
    qtbot.wait(300)
    assert len(session.context.jobs.active) >= 4
    trained.close()
    assert not [c for c in psutil.Process().children() if "running.serve" in str(c.cmdline())]
    assert not speaker.open_inputs
    assert not list(tmp_path.glob("*.csv"))
    assert (
        "kept" in open_window(tmp_path / "trained.tagstudio").session.library.current.labels.present
    )


def test_an_unexpected_error_is_shown_with_details_and_logged(qtbot, window, caplog):
    window.session.context.noticed.disconnect()
    window.session.context.noticed.connect(window.banners.add)
    window.session.context.jobs.start(lambda _progress: 1 / 0)
    settle(qtbot, window)
    assert "ZeroDivisionError" in banners(window)
    click_button(window.banners, "Copy Details")
    assert "Traceback" in QGuiApplication.clipboard().text()
    assert "division by zero" in caplog.text
    assert window.isVisible()
