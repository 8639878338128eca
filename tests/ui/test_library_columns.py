"""The library as a table of one's own: its columns, and the export of what is listed."""

import csv

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tagstudio.project import results
from tagstudio.project.recordings import set_details
from tagstudio.ui.library.columns import SITE, TITLE
from tagstudio.ui.widgets import export
from tests.support import hiss, write_wav
from tests.ui.driving import (
    LEFT,
    PLAIN,
    banners,
    cells,
    choose,
    click,
    click_button,
    click_row,
    drop,
    settle,
)

FLUTE = "instrument: flute"


def shown(window):
    return [title for title, _ in window.library.listed_columns()]


def chooser_of(window):
    window.commands["library_columns"].trigger()
    return window.library.column_chooser


def add_flute(window, model=""):
    chooser = chooser_of(window)
    choose(chooser.models, model)
    chooser.filter.setText("FLUTE")
    click(chooser.add)
    return window.library.model.columnCount() - 1


def pick(chooser, title):
    click_row(chooser.columns, cells(chooser.columns, 0).index(title))


def test_columns_are_hidden_moved_and_widened_for_one_collection(qtbot, trained, open_window):
    usual, chooser = shown(trained), chooser_of(trained)
    qtbot.waitUntil(chooser.isActiveWindow)
    pick(chooser, "Top tags")
    QTest.keyClick(chooser.columns, Qt.Key.Key_Space)
    pick(chooser, "Length")
    click_button(chooser, "Move Up")
    add_flute(trained)
    header = trained.library.table.horizontalHeader()
    header.moveSection(header.visualIndex(TITLE), 1)
    before = header.sectionSize(TITLE)
    edge = QPoint(header.sectionViewportPosition(TITLE) + before - 1, 8)
    QTest.mousePress(header.viewport(), LEFT, PLAIN, edge)
    QTest.mouseMove(header.viewport(), edge - QPoint(50, 0))
    QTest.mouseRelease(header.viewport(), LEFT, PLAIN, edge - QPoint(50, 0))
    own, width = shown(trained), header.sectionSize(TITLE)
    assert (own[:4], width) == ([FLUTE, "Title", "Length", "Labels"], before - 50)

    library = trained.session.library
    first = library.collection_id
    library.show_collection(next(c.id for c in library.collections if c.id != first))
    settle(qtbot, trained)
    assert shown(trained)[:4] == usual[:4]
    library.show_collection(first)
    settle(qtbot, trained)
    trained.close()
    window = open_window(trained.session.context.project.path)
    assert (shown(window), window.library.table.columnWidth(TITLE)) == (own, width)
    click_button(chooser_of(window), "Reset")
    assert shown(window) == usual


def test_a_tag_of_any_model_sorts_the_rows_and_goes_with_its_model(qtbot, trained):
    tagger, project = trained.session.tagger, trained.session.context.project
    model, index = tagger.model, tagger.labels.index(FLUTE)
    opposite = {id_: 1 - tagger.scores[id_] for id_ in list(tagger.scores)[1:]}
    other = results.add_model(project, "other", model)
    results.add_predictions(project, other, opposite)
    tagger.refresh()
    settle(qtbot, trained)
    table, rows = trained.library.table, trained.library.model
    own, theirs = add_flute(trained), add_flute(trained, "other")
    assert shown(trained)[:3] == ["Title", FLUTE, f"{FLUTE} (other)"]
    table.sortByColumn(theirs, Qt.SortOrder.DescendingOrder)
    ranked = sorted(opposite, key=lambda id_: -opposite[id_][index])
    assert rows.ids[:-1] == ranked
    assert cells(table, theirs) == [*(f"{opposite[id_][index]:.2f}" for id_ in ranked), ""]

    trained.library.arrangement.show_column(rows.keys[own], False)
    assert rows.ids[:-1] == ranked
    assert table.horizontalHeader().sortIndicatorSection() == own
    project.remove("models", [other])
    settle(qtbot, trained)
    assert shown(trained)[:2] == ["Title", "Top tags"]
    trained.commands["undo"].trigger()
    settle(qtbot, trained)
    assert shown(trained)[1] == f"{FLUTE} (other)"


@pytest.mark.parametrize("query", ["", "flute"])
def test_the_export_is_what_is_listed(qtbot, trained, tmp_path, monkeypatch, query):
    pane, session = trained.library, trained.session
    set_details(session.context.project, {id_: {"Title": "=1+1"} for id_ in pane.model.ids})
    settle(qtbot, trained)
    add_flute(trained)
    pane.arrangement.show_column("Album", False)
    pane.filter.setText(query)
    pane.table.sortByColumn(TITLE, Qt.SortOrder.DescendingOrder)
    monkeypatch.setattr(export, "ask_where", lambda *_: tmp_path / "list.csv")
    trained.commands["export_list"].trigger()
    settle(qtbot, trained)
    titles, *rows = csv.reader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines())
    assert titles[:3] == (["Score", "Title", FLUTE] if query else ["Title", FLUTE, "Top tags"])
    assert "Album" not in titles
    *written, formulas = map(list, zip(*rows, strict=True))
    assert written == [cells(pane.table, number) for number in pane.arrangement.shown()[:-1]]
    assert set(formulas) == {"'=1+1"}


def test_a_condition_brings_its_column_forward_and_leaves_the_layout_alone(trained):
    pane, header = trained.library, trained.library.table.horizontalHeader()
    pane.arrangement.show_column("Key", False)
    usual = shown(trained)
    pane.filter.setText("flute tempo>120 key:minor")
    assert shown(trained)[:5] == ["Score", "Title", "Tempo", "Key", "Top tags"]
    header.moveSection(4, 5)
    pane.filter.clear()
    assert shown(trained) == ["Title", "Labels", "Top tags", *usual[3:]]


def test_a_narrowed_export_says_so_and_offers_all(qtbot, trained, tmp_path, monkeypatch):
    library, path = trained.session.library, tmp_path / "tags.csv"
    total = len(library.recordings)
    monkeypatch.setattr(export, "ask_where", lambda *_: path)
    for ids, answer, rows, said in (
        ([], f"Export All {total}", total, f"tags of {total} recordings"),
        (list(library.recordings)[:2], "Export the 2 Listed", 2, f"tags of 2 of {total}"),
    ):
        trained.library.model.set_subset(ids)
        trained.commands["export_wide"].trigger()
        box = QApplication.activeModalWidget()
        assert (f"{len(ids)} of {total}" in box.text(), len(box.buttons())) == (True, 2 + bool(ids))
        click_button(box, answer)
        settle(qtbot, trained)
        assert len(path.read_text("utf-8-sig").splitlines()) == rows + 1
        assert said in banners(trained)
        path.unlink()
    trained.library.model.set_subset([])
    trained.commands["export_list"].trigger()
    assert "nothing was written" in banners(trained)


def test_names_are_listed_whole_and_in_the_order_of_their_numbers(qtbot, window, tmp_path):
    names = [f"Étude {number} in A minor.wav" for number in (1, 2, 10)]
    for seed, name in enumerate(names):
        write_wav(tmp_path / "music" / name, hiss(0.5, seed=seed))
    drop(qtbot, window, tmp_path / "music")
    table = window.library.table
    assert cells(table, TITLE) == names
    assert table.columnWidth(TITLE) >= table.sizeHintForColumn(TITLE)


def test_a_mended_table_takes_its_error_away_and_shows_its_labels(qtbot, window, tmp_path):
    write_wav(tmp_path / "a.wav", hiss(1))
    (table := tmp_path / "labels.csv").write_text("file,labels\na.wav,calm,slow\n")
    drop(qtbot, window, table)
    assert "Line 2 has 3 cells" in banners(window)
    table.write_text("file,labels\na.wav,calm;slow\n")
    drop(qtbot, window, table)
    assert "Line 2" not in banners(window)
    assert shown(window)[:2] == ["Title", "Labels"]


def test_field_recordings_show_their_sites_and_are_offered_birdnet(qtbot, window, tmp_path):
    for seconds, site in enumerate(("North", "South"), 1):
        write_wav(tmp_path / "cards" / site / "S4A03895_20190522_041500.wav", hiss(seconds))
    window.resize(1280, 720)
    drop(qtbot, window, tmp_path / "cards")
    table = window.library.table
    right_px = table.columnViewportPosition(SITE) + table.columnWidth(SITE)
    assert (cells(table, SITE), right_px <= table.viewport().width()) == (["North", "South"], True)
    window.commands["ready_models"].trigger()
    assert window.ready_dialog.name == "birdnet"
    window.ready_dialog.close()
