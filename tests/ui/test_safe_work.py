"""Where features meet in the window, a person's work stays theirs and stays put."""

import csv
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
import soundfile
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.outputs import claim_output
from tagstudio.project import recordings, store
from tagstudio.project.backups import backup_folder, list_backups
from tagstudio.segments import Segment
from tagstudio.ui.calls.columns_dialog import ColumnsDialog
from tagstudio.ui.library.columns import LABELS, TAGS
from tagstudio.ui.project.export_dialog import TableExportDialog
from tagstudio.ui.project.labels_dialog import LabelsDialog
from tagstudio.ui.project.recovery_dialog import RecoveryDialog
from tagstudio.ui.project.sources_dialog import SourcesDialog
from tagstudio.ui.viewer.axes import HertzAxis
from tagstudio.ui.widgets import export
from tests.support import encode, hiss, write_wav
from tests.ui.driving import (
    banners,
    cells,
    choose,
    click,
    click_button,
    click_row,
    drag,
    drop,
    open_review,
    press,
    settle,
)

BIRDNET = "Start (s),End (s),Scientific name,Common name,Confidence"


def starts(window):
    return [round(box.segment.start_s, 1) for box in window.session.boxes.in_view.values()]


def draw(qtbot, window, *starts_s):
    window.show_workspace("calls")
    settle(qtbot, window)
    for at_s in starts_s:
        picture = window.panes.viewer.spectrogram
        drag(picture, picture.view, (at_s, 0.3), (at_s + 0.3, 0.6))
        settle(qtbot, window)


def run(qtbot, window, command):
    window.commands[command].trigger()
    settle(qtbot, window)


@pytest.fixture
def survey(qtbot, window, tmp_path):
    for seed, (name, species) in enumerate(
        (("a", "Strix aluco,Tawny Owl"), ("b", "Periparus ater,Coal Tit"))
    ):
        write_wav(tmp_path / "card" / f"{name}.wav", hiss(9, seed=seed))
        rows = f"{BIRDNET}\n0,3,{species},0.9\n6,9,{species},0.8"
        (tmp_path / "card" / f"{name}.BirdNET.results.csv").write_text(rows)
    drop(qtbot, window, tmp_path / "card")
    return window


def test_boxes_outlast_the_file_dialog_and_the_worker(qtbot, open_window, birds_table, tmp_path):
    window = open_window(tmp_path / "new.tagstudio")
    shutil.copy(next(birds_table.parent.glob("*.wav")), tmp_path)
    export.remember_folder(tmp_path / "new.tagstudio")

    def answer():
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QFileDialog)
        QTimer.singleShot(200, dialog.accept)

    QTimer.singleShot(0, answer)
    run(qtbot, window, "open_folder")
    for batch in ((0.2, 0.7, 1.2), (1.7, 2.2)):
        draw(qtbot, window, *batch)
        run(qtbot, window, "learn_detector")
    window.close()
    assert starts(open_window(tmp_path / "new.tagstudio")) == [0.2, 0.7, 1.2, 1.7, 2.2]


def test_a_card_swapped_under_the_window_is_another_recording(qtbot, window, tmp_path):
    drop(qtbot, window, write_wav(tmp_path / "CARD/REC001.WAV", hiss(3)))
    draw(qtbot, window, 1)
    shutil.move(tmp_path / "CARD", tmp_path / "first")
    for seed, site in enumerate(("CARD", "elsewhere"), 1):
        write_wav(tmp_path / site / "REC001.WAV", hiss(3, seed=seed))
    window.session.player.check_file()
    settle(qtbot, window)
    library = window.session.library
    assert [r.missing for r in library.recordings.values()] == [True, False]
    assert "Another recording has taken its place" in window.session.player.file_problem
    for folder, missing in (("elsewhere", True), ("first", False)):
        window.session.importer.relink(tmp_path / folder)
        settle(qtbot, window)
        assert (library.current.missing, starts(window)) == (missing, [1])
    click_row(window.library.table, 1)
    settle(qtbot, window)
    assert starts(window) == []


def test_converted_or_edited_audio_gets_the_work_when_the_person_says_so(qtbot, window, tmp_path):
    drop(qtbot, window, audio := write_wav(tmp_path / "a.wav", hiss(3, 48000), 48000))
    draw(qtbot, window, 1)
    encode(tmp_path / "a.mp3", soundfile.read(audio)[0], 48000)
    audio.unlink()
    window.session.importer.relink(tmp_path)
    settle(qtbot, window)
    library = window.session.library
    assert library.current.missing
    click_button(window.banners, "Use These Files")
    settle(qtbot, window)
    assert (library.current.path.name, library.current.error, starts(window)) == ("a.mp3", "", [1])

    encode(tmp_path / "a.mp3", hiss(3, 48000) / 2, 48000)
    library.check_files()
    settle(qtbot, window)
    window.session.importer.choose_file(tmp_path / "a.mp3")
    settle(qtbot, window)
    assert ([r.error for r in library.recordings.values()], starts(window)) == ([""], [1])
    run(qtbot, window, "undo")
    assert [r.missing for r in library.recordings.values()] == [True, False]


def test_a_verdict_goes_only_to_the_detection_that_is_shown(qtbot, survey):
    pane = open_review(qtbot, survey, "Tawny Owl")
    pane.grid.cells._pictures.clear()  # as before they are drawn
    press(survey, "Y"), press(survey, "Shift+Y")
    assert not survey.session.survey.verdicts
    open_review(qtbot, survey, "Coal Tit")
    press(survey, "Y")
    assert [v.label for v in survey.session.survey.verdicts] == ["Coal Tit"]
    assert survey.session.library.current.id == survey.session.review.current.recording_id


def test_relabelling_takes_the_suggestion_and_a_new_label_takes_a_step(qtbot, survey):
    pane = open_review(qtbot, survey, "Tawny Owl")

    def corrected():
        return [(item.verdict, item.caption.partition("→ ")[2]) for item in pane.grid.cells.items]

    def relabel(text):
        survey.activateWindow()
        qtbot.waitUntil(survey.isActiveWindow)
        pane.grid.setFocus()
        press(survey, "R")
        settle(qtbot, survey)
        qtbot.keyClicks(pane.other, text)
        qtbot.keyClick(pane.other.popup, Qt.Key.Key_Return)
        settle(qtbot, survey)

    relabel("Coal")
    relabel("Fox")
    assert corrected() == [(ABSENT, "Coal Tit"), (None, "")]
    qtbot.keyClick(pane.other.popup, Qt.Key.Key_Return)
    assert corrected() == [(ABSENT, "Coal Tit"), (ABSENT, "Fox")]
    click_row(pane.grid, 0)
    settle(qtbot, survey)
    qtbot.keyClick(pane.grid, Qt.Key.Key_Y)
    assert {
        (v.label, v.start_s) for v in survey.session.survey.verdicts if v.verdict == PRESENT
    } == {
        ("Tawny Owl", 0),
        ("Fox", 6),
    }


def test_exported_tags_and_top_tags_have_the_persons_word(qtbot, trained, tmp_path):
    session, model = trained.session, trained.session.tagger.model
    top = cells(trained.library.table, TAGS)[0].split("; ")[0]
    wrong = next(label for label in model.labels if model.display_name(label) == top)
    session.library.give_verdict([wrong], ABSENT, "Reject")
    session.library.add_labels("mine", [])
    assert top not in cells(trained.library.table, TAGS)[0]
    session.exporter.export_tags(
        [session.library.current.id], "long", claim_output(tmp_path / "t.csv", "tags")
    )
    settle(qtbot, trained)
    rows = {
        row["label"]: row for row in csv.DictReader((tmp_path / "t.csv").open(encoding="utf-8-sig"))
    }
    assert [(rows[name]["verdict"], rows[name]["source"]) for name in (wrong, "mine")] == [
        ("rejected", "person"),
        ("confirmed", "person"),
    ]


def test_labels_are_merged_and_a_source_is_removed_each_in_one_step(qtbot, survey):
    survey.session.library.add_labels("Tit", [])
    run(qtbot, survey, "rename_labels")
    dialog = survey.findChild(LabelsDialog)
    assert cells(dialog.table, 0) == ["Coal Tit", "Tawny Owl", "Tit"]
    click_row(dialog.table, 2)
    dialog.name.setText("coal tit")
    click_button(dialog, "Merge")
    settle(qtbot, survey)
    assert cells(survey.library.table, LABELS) == ["Coal Tit", ""]
    dialog.reject()

    run(qtbot, survey, "sources")
    dialog = survey.findChild(SourcesDialog)
    assert (cells(dialog.table, 0), cells(dialog.table, 4)) == (
        ["person", "*.BirdNET.results.csv"],
        ["0", "4"],
    )
    click_row(dialog.table, 1)
    click(dialog.remove)
    settle(qtbot, survey)
    dialog.reject()
    assert survey.session.survey.survey is None
    assert survey.commands["undo"].text() == "&Undo Remove “*.BirdNET.results.csv”"
    run(qtbot, survey, "undo"), run(qtbot, survey, "undo")
    assert (len(survey.session.review.queue.items), cells(survey.library.table, LABELS)) == (
        4,
        ["Tit", ""],
    )


@pytest.mark.parametrize(("answer", "kept"), [("Keep It", True), ("Replace Anyway", False)])
def test_an_export_asks_before_it_replaces_someones_file(
    qtbot, survey, tmp_path, monkeypatch, answer, kept
):
    (path := tmp_path / "mine.csv").write_text("mine")
    monkeypatch.setattr(export, "ask_where", lambda *_: path)
    run(qtbot, survey, "export_table")
    choose((dialog := survey.findChild(TableExportDialog)).table, "Detections")
    QTimer.singleShot(0, lambda: click_button(dialog.findChild(QMessageBox), answer))
    dialog.accept()
    settle(qtbot, survey)
    assert path.read_text().count("unreviewed") == (0 if kept else 4)


def test_a_table_with_unknown_columns_is_asked_about(qtbot, survey, tmp_path):
    (tmp_path / "odd.csv").write_text("file,start,end,Art\ncard/b.wav,1,2,Amsel")
    drop(qtbot, survey, tmp_path / "odd.csv")
    choose((dialog := survey.findChild(ColumnsDialog)).columns["label"], "Art")
    settle(qtbot, survey)
    click(dialog.import_button)
    settle(qtbot, survey)
    assert [box.segment.label for box in survey.session.boxes.in_view.values()] == ["Amsel"]


@pytest.mark.parametrize(
    ("button", "labels"), [("Recover", "early; late"), ("Use the Backup Alone", "early")]
)
def test_a_damaged_project_offers_its_backup_and_salvage(
    qtbot, open_window, tmp_path, button, labels
):
    path, audio = tmp_path / "a.tagstudio", write_wav(tmp_path / "a.wav", hiss(1))
    for name in ("early", "late"):
        drop(qtbot, window := open_window(path), audio)
        window.session.library.add_labels(name, [])
        window.close()
    max(backup_folder(path).iterdir()).unlink()
    path.write_bytes(damaged := bytes(100) + path.read_bytes()[100:])
    drop(qtbot, window := open_window(), path)
    dialog = window.findChild(RecoveryDialog)
    qtbot.waitUntil(dialog.restore.isEnabled)
    click_button(dialog, button)
    qtbot.waitUntil(
        lambda: window.session.context.project.path == Path(tmp_path, "a recovered.tagstudio")
    )
    settle(qtbot, window)
    assert (cells(window.library.table, LABELS), path.read_bytes()) == ([labels], damaged)
    assert "a.tagstudio is kept" in banners(window)


def test_boxes_are_drawn_at_every_zoom_of_an_ultrasonic_file(qtbot, window, tmp_path):
    drop(qtbot, window, write_wav(tmp_path / "bat.wav", hiss(1, 384_000), 384_000))
    window.show_workspace("calls")
    window.session.boxes.draw(Segment(0.5, 0.501, 40_000, 90_000, "bat"))
    window.session.boxes.select([])
    viewer = window.panes.viewer
    for width_s in (0.9, 0.3, 0.1, 0.03, 0.01, 0.003, 0.5):
        viewer.spectrogram.show_span(0.5 - width_s / 2, 0.5 + width_s / 2)
        settle(qtbot, window)
        pictures = []
        for visible in (False, True):
            viewer.overlay.layer.setVisible(visible)
            pictures.append(viewer.spectrogram.grab().toImage())
        assert pictures[0] != pictures[1], width_s


def test_a_recording_that_has_gone_cannot_be_selected(qtbot, survey):
    library = survey.session.library
    gone, other = list(library.recordings)[:2]
    library.select([gone])
    library.remove_selected()
    settle(qtbot, survey)
    library.select([gone, other])
    assert [recording.id for recording in library.selected] == [other]


def test_the_log_scale_can_be_chosen_before_there_is_audio(qapp):
    axis = replace(HertzAxis().axis, scale="log")
    assert axis.height([0, axis.top_hz]).tolist() == [0, 1]


def test_the_collection_in_view_stays_while_a_file_is_chosen(qtbot, window, music_table):
    session, dialog = window.session, QFileDialog(window)
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.setModal(True)
    session.open([music_table])
    dialog.show()
    qtbot.waitUntil(lambda: bool(recordings.list_collections(session.context.project)))
    qtbot.wait(300)
    assert session.library.collection is None
    dialog.reject()
    qtbot.waitUntil(lambda: session.library.collection is not None)


def test_a_large_project_is_backed_up_behind_the_next_and_can_be_reopened_at_once(
    qtbot, open_window, tmp_path, monkeypatch
):
    monkeypatch.setattr("tagstudio.ui.state.session._CLOSED_AT_ONCE_BYTES", 0)
    session = (window := open_window(first := tmp_path / "first.tagstudio")).session
    recordings.ensure_collection(session.context.project, "Kept", "")
    may_go_on, back_up = threading.Event(), store.back_up
    monkeypatch.setattr(store, "back_up", lambda *a, **k: may_go_on.wait(10) and back_up(*a, **k))
    assert session.switch_project(tmp_path / "second.tagstudio")
    assert not list_backups(first)
    may_go_on.set()
    assert session.switch_project(first)
    settle(qtbot, window)
    assert list_backups(first)
    assert "Kept" in [each.name for each in recordings.list_collections(session.context.project)]
