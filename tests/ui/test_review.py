import pytest
from PySide6.QtCore import Qt

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import save_model
from tagstudio.pipeline.train import train
from tagstudio.project.passages import collection_dataset
from tagstudio.project.results import read_model
from tagstudio.ui.calls.scan_dialog import ScanDialog
from tagstudio.workflows.demo import write_collection
from tests.support import QUICK, hiss, write_wav
from tests.ui.driving import cells, choose, click, click_button, click_row, drop, press, settle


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
    choose(window.panes.calls.review.species, "Wren")
    settle(qtbot, window)
    return window


def answer(qtbot, window, *keys):
    for key in keys:
        press(window, key)
        settle(qtbot, window)


def test_a_review_goes_by_keyboard_resumes_and_feeds_results_and_training(
    qtbot, birdnet, open_window, speaker
):
    table = birdnet.panes.calls.review.table
    assert cells(table, 1) == ["0.90", "0.80", "0.70", "0.30"]
    answer(qtbot, birdnet, "Y")
    assert cells(table, 0) == [""] * 4  # the first key only shows and plays the detection
    qtbot.waitUntil(lambda: bool(speaker.blocks))
    answer(qtbot, birdnet, "Y", "U", "Ctrl+Z", "N")
    assert cells(table, 0) == ["yes", "no", "", ""]
    birdnet.close()

    window = open_window()
    review = window.panes.calls.review
    window.panes.calls.setCurrentWidget(review)
    assert (window.session.review.current.start_s, review.tally.text()) == (
        33,
        "1 yes · 1 no · 0 unsure · 2 left",
    )
    click_row(review.table, 2)
    answer(qtbot, window, "R")
    qtbot.keyClicks(review.other, "tit")
    qtbot.keyClick(review.other, Qt.Key.Key_Return)
    settle(qtbot, window)

    summary = window.panes.calls.summary
    window.panes.calls.setCurrentWidget(summary)
    choose(summary.grouping, "Hour")
    settle(qtbot, window)
    rows = {row[:2]: row[3:5] for row in summary.table.sheet_model.sheet.rows}
    assert [rows["Wren", "04:00"], rows["Wren", "05:00"], rows["Tit", "05:00"]] == [
        (1, 0),
        (0, 1),
        (1, 0),
    ]
    assert rows["Wren", "06:00"] == ("not recorded",) * 2
    choose(summary.species, "Wren")
    assert summary.plot.isVisible()
    assert "*.BirdNET.results.csv, threshold" in summary.plot.shown[0]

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
    choose(pane.species, "triller")
    settle(qtbot, window)
    choose(pane.order, "Random sample")
    settle(qtbot, window)
    drawn = {session.library.recordings[item.recording_id].path for item in review.queue.items}
    assert drawn
    assert not drawn & {example.path for example in taught.examples}
    click_row(pane.table, 0)
    for _ in review.queue.items:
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
