from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import save_model
from tagstudio.pipeline.train import train
from tagstudio.project.passages import collection_dataset
from tagstudio.project.recordings import set_places
from tagstudio.project.results import read_model
from tagstudio.segments import Segment
from tagstudio.survey.queues import Scope
from tagstudio.ui.calls.export_dialog import ExportDialog
from tagstudio.ui.calls.scan_dialog import ScanDialog
from tagstudio.ui.widgets.grid_delegate import button_areas
from tagstudio.workflows.demo_audio import write_collection
from tagstudio.workflows.scan_thresholds import ALL_LABELS
from tests.support import QUICK, hiss, write_wav
from tests.ui.driving import (
    banners,
    choose,
    click,
    click_button,
    click_row,
    drop,
    open_review,
    press,
    settle,
)


@pytest.fixture
def birdnet(qtbot, window, tmp_path):
    """BirdNET's results for a minute of audio: four stretches of wren, and a tit."""
    audio = write_wav(tmp_path / "A_20260501_045930.wav", hiss(60))
    rows = [(0, 0.9), (3, 0.6), (12, 0.8), (33, 0.7), (45, 0.3)]
    lines = [f"{at},{at + 3},Troglodytes troglodytes,Wren,{p}" for at, p in rows]
    header = "Start (s),End (s),Scientific name,Common name,Confidence"
    audio.with_suffix(".BirdNET.results.csv").write_text(
        "\n".join([header, *lines, "6,9,Parus major,Tit,0.5"])
    )
    drop(qtbot, window, audio)
    return window


def answer(qtbot, window, *keys):
    for key in keys:
        press(window, key)
        settle(qtbot, window)


def on_spectrogram(window):
    viewer = window.panes.viewer
    (start_s, end_s), (left_s, right_s) = viewer.highlight.getRegion(), viewer.spectrogram.span_s
    assert viewer.highlight.isVisible()
    assert left_s <= start_s < end_s <= right_s
    return start_s


def test_a_review_goes_by_keyboard_resumes_and_feeds_results_and_training(
    qtbot, birdnet, open_window, speaker
):
    grid = open_review(qtbot, birdnet, "Wren").grid
    assert [item.badge for item in grid.cells.items] == ["0.90", "0.80", "0.70", "0.30"]
    answer(qtbot, birdnet, "Y")
    qtbot.waitUntil(lambda: bool(speaker.blocks))  # the next one plays
    answer(qtbot, birdnet, "U", "Ctrl+Z", "N", "Y", "Left", "Backspace")
    assert [item.verdict for item in grid.cells.items] == [PRESENT, ABSENT, None, None]
    birdnet.close()

    window = open_window()
    settle(qtbot, window)
    assert (on_spectrogram(window), window.session.player.playing) == (33, False)
    review = window.panes.calls.review
    assert review.isVisible()
    assert (window.session.review.current.start_s, review.tally.text()) == (
        33,
        "1 yes · 1 no · 2 left",
    )
    click_row(review.grid, 2)
    answer(qtbot, window, "R")
    qtbot.keyClicks(review.other, "tit")
    qtbot.keyClick(review.other, Qt.Key.Key_Return)
    settle(qtbot, window)
    assert review.grid.cells.items[2].caption == "→ Tit"

    summary = window.panes.calls.summary
    window.panes.calls.setCurrentWidget(summary)
    choose(summary.view, "By hour")
    settle(qtbot, window)
    rows = {row[:2]: row[3:6] for row in summary.shown.sheet().rows}
    assert [rows["Wren", "04:00"], rows["Wren", "05:00"], rows["Tit", "05:00"]] == [
        (1, 0, 0),
        (0, 0, 1),
        (1, 0, 0),
    ]

    dataset = collection_dataset(window.session.context.project, window.session.library.collection)
    taught = {e.span_s: e.labels.verdict("Wren") for e in dataset.examples if e.span_s}
    assert taught == {(0, 6): PRESENT, (12, 15): ABSENT, (33, 36): ABSENT}


def test_a_scan_is_sampled_and_its_suggested_threshold_stored(qtbot, window, birds_table, tmp_path):
    taught = read_dataset(birds_table)
    save_model(train(taught, QUICK).model, tmp_path / "birds.tsmodel")
    drop(qtbot, window, write_collection(tmp_path, "birds", 30, seed=1))
    window.session.importer.open([e.path for e in taught.examples], into_current=True)
    settle(qtbot, window)
    drop(qtbot, window, tmp_path / "birds.tsmodel")
    answer(qtbot, window, "Ctrl+2")
    pane, review, session = window.panes.calls.review, window.session.review, window.session
    window.panes.calls.setCurrentWidget(pane)
    click_button(pane, "Scan for Species…")
    click_button(pane.window().findChild(ScanDialog), "Scan")
    pane.window().activateWindow()
    settle(qtbot, window)
    assert window.panes.calls.detected.isVisible()
    open_review(qtbot, window, "triller", "Random sample")
    drawn = {session.library.recordings[item.recording_id].path for item in review.queue.items}
    assert drawn
    assert not drawn & {example.path for example in taught.examples}
    for _ in review.queue.items:
        qtbot.waitUntil(lambda: bool(pane.grid.chosen_rows()))
        press(window, "Y" if "triller" in session.library.current.labels.present else "N")
    settle(qtbot, window)
    assert pane.tally.text().endswith(" 0 left")
    assert "95% interval" in pane.advice.text()
    pane.precision.setValue(0.7)
    settle(qtbot, window)
    suggested = review.suggestion.threshold
    click(pane.use)
    settle(qtbot, window)
    model = read_model(session.context.project, session.tagger.entry.id)
    assert model.thresholds[model.labels.index("triller")] == pytest.approx(suggested)
    assert pane.threshold.value() == suggested

    session.survey.set_threshold(ALL_LABELS, 0.11)
    settle(qtbot, window)
    bars = {bar.label: bar for bar in window.panes.tags.bars.bar_model.bars}
    assert bars.pop("triller").threshold == pytest.approx(suggested)
    assert {bar.threshold for bar in bars.values()} == {0.11}
    assert all(bar.predicted == (bar.probability >= 0.11) for bar in bars.values())


def test_the_first_view_lists_the_species_with_one_threshold_and_exceptions(
    qtbot, birdnet, speaker, tmp_path
):
    pane = birdnet.panes.calls.detected
    assert pane.isVisible()

    def listed():
        settle(qtbot, birdnet)
        return [(row[0], row[1], row[7]) for row in pane.table.sheet_model.sheet.rows]

    assert pane.table.sheet_model.sheet.rows[0] == ("Wren", 4, 0.9, 1, 1, 0, 0, "0.00")
    click_row(pane.table, 1)
    qtbot.waitUntil(lambda: bool(speaker.blocks))
    assert birdnet.session.review.shown.start_s == 6
    pane.own.setValue(0.4)
    pane.common.setValue(0.75)
    assert listed() == [("Wren", 2, "0.75"), ("Tit", 1, "0.40 (own)")]
    click(pane.reset)
    assert listed() == [("Wren", 2, "0.75")]
    birdnet.commands["undo"].trigger()
    assert len(listed()) == 2
    click_row(pane.table, 0)
    qtbot.keyClick(pane.table, Qt.Key.Key_Return)
    settle(qtbot, birdnet)
    assert [item.badge for item in birdnet.panes.calls.review.grid.cells.items] == ["0.90", "0.80"]

    # New results take the place of these, and are what Export offers.
    table = tmp_path / "A_20260501_045930.other.csv"
    table.write_text("file,start,end,label,score\nA_20260501_045930.wav,3,6,Owl,0.9\n")
    drop(qtbot, birdnet, table)
    assert "Imported 1 detection" in banners(birdnet)
    assert [row[0] for row in birdnet.panes.calls.detected.table.sheet_model.sheet.rows] == ["Owl"]
    birdnet.commands["export_annotations"].trigger()
    dialog = birdnet.findChild(ExportDialog)
    assert dialog.scope.currentText() == "Detections of *.other.csv, with verdicts"
    dialog.reject()


def test_the_spectrogram_shows_the_detections_and_centres_on_the_current_one(qtbot, birdnet):
    pane, viewer = open_review(qtbot, birdnet, "Wren"), birdnet.panes.viewer
    answer(qtbot, birdnet, "Y", "N")
    assert sum(viewer.spectrogram.span_s) / 2 == pytest.approx(34.5)
    assert {(d.label, d.start_s): d.verdict for d in viewer.detections.found} == {
        ("Wren", 0): PRESENT,
        ("Tit", 6): None,
        ("Wren", 12): ABSENT,
        ("Wren", 33): None,
        ("Wren", 45): None,
    }
    birdnet.grab()  # painting raises nothing
    birdnet.session.review.show_only(birdnet.session.survey.scans[0].id, Scope(("Wren",), hour=5))
    settle(qtbot, birdnet)
    assert [item.segment.start_s for item in pane.grid.cells.items] == [33, 45]
    click(pane.scope)
    settle(qtbot, birdnet)
    assert len(pane.grid.cells.items) == 5
    birdnet.panes.calls.setCurrentIndex(0)
    assert not viewer.detections.isVisible()


def test_keys_keep_their_meaning_and_change_only_what_is_in_view(qtbot, birdnet):
    boxes, tabs, picture = (
        birdnet.session.boxes,
        birdnet.panes.calls,
        birdnet.panes.viewer.spectrogram,
    )
    boxes.draw(Segment(1, 2, 1000, 2000))
    grid = open_review(qtbot, birdnet, "Wren").grid
    for key, at_s in (("Y", 12), ("Backspace", 0), ("Shift+N", None)):
        picture.setFocus()
        answer(qtbot, birdnet, key)
        assert at_s in (on_spectrogram(birdnet), None)
    assert [item.verdict for item in grid.cells.items] == [ABSENT] * 4
    at_s = on_spectrogram(birdnet)

    tabs.setCurrentWidget(tabs.detected)
    picture.show_span(20, 30)
    picture.setFocus()
    answer(qtbot, birdnet, "Backspace", "Del")
    assert len(boxes.in_view) == 1
    assert "out of view" in banners(birdnet)
    answer(qtbot, birdnet, "Z", "Backspace")
    assert not boxes.in_view
    assert "Deleted 1 box" in banners(birdnet)
    tabs.setCurrentWidget(tabs.review)
    settle(qtbot, birdnet)
    assert on_spectrogram(birdnet) == at_s


def test_confirming_presence_leaves_the_page_in_place(qtbot, window, tmp_path):
    plant(qtbot, window, tmp_path, 2, 1, 3, lambda *_: False)
    pane = open_review(qtbot, window, order="Confirm presence per site")
    answer(qtbot, window, "Shift+N")  # so each species offers two
    page = [item.place for item in pane.grid.cells.items]
    answer(qtbot, window, "Y")
    assert [item.place for item in pane.grid.cells.items] == page
    assert [item.spare for item in pane.grid.cells.items] == [False, True, False, False]
    assert (pane.grid.chosen_rows(), pane.tally.text()) == ([2], "1 yes · 0 no · 2 left")


def plant(qtbot, window, folder, species, sites, each, wrong):
    """Each species `each` times at each site. Returns the places of those that are `wrong`."""
    header, false = "Start (s),End (s),Scientific name,Common name,Confidence", set()
    for site in range(sites):
        (card := folder / "cards" / f"site{site}").mkdir(parents=True)
        samples = np.random.default_rng(site).normal(0, 0.01, 8000 * species * each)
        audio = write_wav(card / f"S{site}_20260501_050000.wav", samples, 8000)
        lines = [header]
        for at in range(species * each):
            rank, kind = divmod(at, species)
            lines.append(f"{at},{at + 0.5},Avis s{kind},Bird {kind},{0.99 - rank / 100:.2f}")
            if wrong(site, kind, rank):
                false.add((audio, at))
        audio.with_suffix(".BirdNET.results.csv").write_text("\n".join(lines))
    window.resize(1280, 720)
    drop(qtbot, window, *sorted((folder / "cards").glob("*/*.wav")))
    known = window.session.library.recordings.values()
    places = {r.id: replace(r.place, site=r.folder_name) for r in known}
    window.session.context.edit("Sites", lambda project: set_places(project, places))
    settle(qtbot, window)
    return false


def work_through(qtbot, window, false):
    """Click the cross of each wrong one, and say yes to the rest. Returns the count of actions."""
    grid, review, actions = window.panes.calls.review.grid, window.session.review, 0
    while review.queue.next_open(0) is not None:
        actions, items = actions + 1, grid.cells.items
        wrong = (n for n in grid.open_rows() if (items[n].path, items[n].segment.start_s) in false)
        if (row := next(wrong, None)) is None:
            press(window, "Shift+Y")
        else:
            cross = button_areas(grid.visualRect(grid.cells.index(row)))[ABSENT]
            qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=cross.center())
        qtbot.waitUntil(lambda: not window.session.context.jobs.active)
        assert actions < 200
    known = window.session.library.recordings
    for item in window.session.survey.verdicts:
        assert (item.verdict == ABSENT) == ((known[item.recording_id].path, item.start_s) in false)
    return actions


def test_confirming_20_species_at_3_sites_takes_under_100_actions(qtbot, window, tmp_path):
    """At a quarter of the places, the best detection is wrong."""
    false = plant(qtbot, window, tmp_path, 20, 3, 3, lambda s, k, rank: (s + k) % 4 == rank == 0)
    click_button(window.panes.calls.detected, "Confirm Presence")
    settle(qtbot, window)
    actions = 1 + work_through(qtbot, window, false)
    print(f"{actions} actions")
    assert actions < 100
    known, verdicts = window.session.library.recordings, window.session.survey.verdicts
    present = {(v.label, known[v.recording_id].place.site) for v in verdicts if v.verdict}
    assert (len(present), len(verdicts)) == (60, 60 + 2 * 15)  # after a no, two are offered
    answer(qtbot, window, "Ctrl+Z")
    assert window.session.review.current.verdict is None


def test_checking_200_detections_takes_under_60_actions(qtbot, window, tmp_path):
    false = plant(qtbot, window, tmp_path, 10, 1, 20, lambda _, k, rank: (k + rank) % 10 == 0)
    click_button(window.panes.calls.detected, "Review")
    settle(qtbot, window)
    actions = 1 + work_through(qtbot, window, false)
    print(f"{actions} actions")
    assert actions < 60
    assert window.panes.calls.review.tally.text() == "180 yes · 20 no · 0 left"


def test_detected_counts_the_species_that_the_threshold_hides(qtbot, birdnet):
    pane = birdnet.panes.calls.detected
    assert pane.name.text() == "Click a species to hear it"
    for threshold, hint in ((0.7, "1 more species"), (0.95, "2 species")):
        birdnet.session.survey.set_threshold(ALL_LABELS, threshold)
        settle(qtbot, birdnet)
        assert pane.name.text() == f"{hint} below the threshold"
