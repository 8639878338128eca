"""A survey's results, in the window, on the command line and in Python."""

import base64
import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import tagstudio
from tagstudio.cli.main import cli
from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.outputs import claim_output
from tagstudio.project import scans
from tagstudio.project.recordings import list_collections, set_places
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection
from tagstudio.ui.review import summary_pane
from tagstudio.workflows.survey_report import report_on_collections
from tests.support import hiss, write_wav
from tests.ui.audit import cut_off
from tests.ui.driving import banners, choose, click_plot, click_row, drop, press, settle

OWL = "<b>Owl</b>"
RESULTS = {
    "NORTH_20260501_235950": [(0, "Wren", 0.9), (12, "Wren", 0.4), (15, OWL, 0.8)],
    "SOUTH_20260504_050000": [(3, "Wren", 0.7)],
}


@pytest.fixture
def summary(qtbot, window, tmp_path):
    """BirdNET's results for two recordings of 20 s. The first runs past midnight."""
    for seed, (name, rows) in enumerate(RESULTS.items()):
        audio = write_wav(tmp_path / "card" / f"{name}.wav", hiss(20, seed=seed))
        lines = [f"{at},{at + 3},{label},{score}" for at, label, score in rows]
        text = "\n".join(["Start (s),End (s),Common name,Confidence", *lines])
        audio.with_suffix(".BirdNET.results.csv").write_text(text)
    drop(qtbot, window, tmp_path / "card")
    known = window.session.library.recordings.values()
    places = {r.id: replace(r.place, position=(51.4321, -0.1234)) for r in known}
    set_places(window.session.context.project, places)
    window.show_workspace("calls")
    window.panes.calls.setCurrentWidget(window.panes.calls.summary)
    settle(qtbot, window)
    return window.panes.calls.summary


def heat(summary):
    model = summary.heat_map.model()
    columns = range(model.columnCount())
    return [[model.index(row, n).data() for n in columns] for row in range(model.rowCount())]


def test_the_heat_map_follows_verdicts_and_thresholds_and_leads_to_sounds(qtbot, window, summary):
    choose(summary.species, "Wren")
    settle(qtbot, window)
    assert heat(summary) == [["1", "1", "", ""], ["", "", "", "1"]]
    click_row(summary.heat_map, 0, 1)
    settle(qtbot, window)
    assert [item.badge for item in window.panes.calls.review.grid.cells.items] == ["0.40"]
    press(window, "Y")
    window.panes.calls.setCurrentWidget(summary)
    settle(qtbot, window)
    summary.threshold.setValue(0.8)
    settle(qtbot, window)
    assert heat(summary) == [["1", "✓1", "", ""], ["", "", "", "0"]]
    click_row(summary.heat_map, 1, 3)
    settle(qtbot, window)
    assert window.session.library.current.place.site == "SOUTH"
    click_row(summary.heat_map, 1, 0)
    assert "Nothing was searched there" in banners(window)
    choose(summary.view, "Detection history")
    summary.confirmed_only.setChecked(True)
    settle(qtbot, window)
    assert heat(summary) == [["0", "1", "NA", "NA"], ["NA", "NA", "NA", "0"]]

    summary.as_table.setChecked(True)
    for view in ("By day", "By site", "Species accumulation", "By hour"):
        choose(summary.view, view)
        settle(qtbot, window)
        assert summary.table.isVisible() and summary.table.model().rowCount()
    summary.as_table.setChecked(False)
    settle(qtbot, window)
    assert "UTC+0 is assumed" in summary.note.text()
    click_plot(summary.activity, summary.activity.plot.vb, 23.5, 10)
    settle(qtbot, window)
    assert [item.badge for item in window.panes.calls.review.grid.cells.items] == ["0.90"]


def test_tables_and_the_report_agree_and_keep_positions_out(
    qtbot, window, summary, tmp_path, monkeypatch
):
    window.session.boxes.draw(Segment(1, 2, 1000, 2000, "Frog"))
    page, path = tmp_path / "report.html", str(window.session.context.project.path)
    monkeypatch.setattr(summary_pane, "ask_output", lambda *_: claim_output(page, "survey report"))
    summary.export_report(positions=False)
    settle(qtbot, window)
    text = page.read_text("utf-8")
    assert not re.search(r"<b>|<script|51\.43|NORTH_2026|(src|href)=\"(?!data:)", text)
    assert all(part in text for part in ("&lt;b&gt;Owl", "Methods", "Effort", "not measured"))
    pictures = [base64.b64decode(each) for each in re.findall('base64,([^"]+)', text)]
    assert [QImage.fromData(each).width() for each in pictures] == [300, 300]

    def run(*arguments):
        return CliRunner().invoke(cli, [arguments[0], path, *map(str, arguments[1:])])

    assert run("report", "--out", page, "--positions").exit_code == 0
    assert all(part in page.read_text("utf-8") for part in ("51.4321", "Labelled boxes"))
    assert "There is no source" in run("report", "--out", page, "--source", "x").output
    rows = list(csv.DictReader(io.StringIO(run("export", "survey").stdout)))
    wanted = ("site", "date", "unreviewed")
    assert [tuple(map(row.get, wanted)) for row in rows if row["label"] == OWL] == [
        ("NORTH", "2026-05-01", "0"),
        ("NORTH", "2026-05-02", "1"),
        ("SOUTH", "2026-05-04", "0"),
    ]
    assert "latitude" not in rows[0]
    header = run("export", "history", "--days", 2).stdout.splitlines()[0]
    assert header == "site,y.1,y.2,label,source,collection,hours.1,hours.2,date.1,date.2"
    with tagstudio.open_project(path, read_only=True) as project:
        survey, history = project.table("survey"), project.table("history", threshold=0.75)
    assert 3600 * survey["searched_hours"][:3] == pytest.approx([10, 10, 20], abs=1e-4)
    assert survey["confirmed"][survey["label"] == "Frog"].sum() == 1
    np.testing.assert_array_equal(history["y.4"][history["label"] == "Wren"], [np.nan, 0])

    choose(summary.source, "Labelled boxes")
    choose(summary.view, "By site and day")
    settle(qtbot, window)
    shown = []
    window.session.player.segment_shown.connect(shown.append)
    click_row(summary.heat_map, 0, 0)
    assert (heat(summary)[0][0], shown[0].start_s) == ("✓1", 1)


def test_a_cell_and_an_hour_are_opened_by_keys(qtbot, window, summary):
    def opened(view, picture, *keys):
        window.panes.calls.setCurrentWidget(summary)
        choose(summary.view, view)
        settle(qtbot, window)
        picture.setFocus()
        for key in (*keys, "Return"):
            press(window, key)
        settle(qtbot, window)
        assert window.panes.calls.review.grid.hasFocus()
        return [item.probability for item in window.session.review.queue.items]

    assert opened("By site and day", summary.heat_map, "Down", "Down", "Right") == [0.4]
    assert opened("By hour", summary.activity, "End", "Left") == [0.7]


def test_every_tab_is_whole_on_a_small_screen(qtbot, window, summary):
    tabs, project = window.panes.calls, window.session.context.project
    long = "Griseotyrannus aurantioatrocristatus_Crowned Slaty Flycatcher"
    given = (("Wren", ABSENT), (long, PRESENT))
    scans.add_verdicts(project, [Detection(1, 0, 3, name, None, said) for name, said in given])
    window.resize(960, 510)
    for number in range(tabs.count()):
        tabs.setCurrentIndex(number)
        settle(qtbot, window)
        assert not list(cut_off(tabs))
    assert tabs.tabBar().width() >= tabs.tabBar().sizeHint().width()
    titles = summary.heat_map.model().headerData
    assert titles(2, Qt.Orientation.Vertical) == "Crowned Slaty Flycatcher · NORTH"


def test_the_save_menu_keeps_its_entries_when_it_is_opened_again(summary):
    seen = []
    for _ in range(3):
        summary.save_menu.aboutToShow.emit()
        seen.append([action.text() for action in summary.save_menu.actions()])
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert any("CSV" in text for text in seen[0])
    assert seen[0] == seen[1] == seen[2]


def test_the_report_claims_no_precision_that_was_not_measured(qtbot, window, summary, tmp_path):
    project, page = window.session.context.project, tmp_path / "report.html"
    corrected = [Detection(1, 0, 3, "Wren", None, ABSENT), Detection(1, 0, 3, "Tit", None, PRESENT)]
    scans.add_verdicts(project, corrected)
    report_on_collections(page, project, list_collections(project))
    rows = re.findall(r"<tr>(.*?)</tr>", page.read_text("utf-8"), re.S)
    cells = [re.findall(r">([^<]+)<", row) for row in rows]
    precision = {row[0]: row[-2:] for row in cells if row[-1:] == ["not measured"]}
    assert precision["Wren"] == ["0% of 1", "not measured"]
    assert precision["Tit"] == ["not measured", "not measured"]
    assert "For 1 of the confirmed, a person corrected" in page.read_text("utf-8")
    with tagstudio.open_project(project.path, read_only=True) as copy:
        tables = copy.table("survey"), copy.table("species")
    for table in tables:
        assert table["label"][table["corrected"] > 0].tolist() == ["Tit"]
        assert table["corrected"].tolist() == table["confirmed"].tolist()


def test_a_species_has_one_threshold_unless_its_call_and_song_differ(summary, window):
    survey, wren = window.session.survey.survey, "Wren (Troglodytes troglodytes)"
    for song, text in ((0.3, "0.30"), (0.5, f"{wren} call 0.30; {wren} song 0.50")):
        own = {f"{wren} call": 0.3, f"{wren} song": song}
        changed = replace(survey, thresholds=replace(survey.thresholds, exceptions=own))
        assert changed.thresholds_by_species({wren}) == {wren: text}
