import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QInputDialog, QPushButton
from sklearn.metrics import f1_score, precision_score

from tagstudio.evaluation.tables import Sheet
from tagstudio.project.results import read_model
from tagstudio.ui.library.columns import LABELS
from tagstudio.ui.widgets import export
from tagstudio.ui.widgets.table import SheetView
from tagstudio.workflows.demo_audio import write_collection
from tests.ui.driving import (
    LEFT,
    banners,
    cells,
    choose,
    click,
    click_button,
    click_plot,
    click_row,
    drag,
    drop,
    press,
    settle,
)

FLUTE = "instrument: flute"


def show_tab(qtbot, window, title):
    press(window, "Ctrl+5")
    tabs = window.panes.evaluate.tabs
    tabs.setCurrentIndex([tabs.tabText(index) for index in range(tabs.count())].index(title))
    settle(qtbot, window)
    return window.session.evaluations.summaries[0].evaluation


def stored_threshold(window, label):
    model = read_model(window.session.context.project, window.session.tagger.entry.id)
    return model.thresholds[model.labels.index(label)]


def test_it_opens_on_the_result_whose_pictures_lead_to_the_sound(qtbot, trained):
    trained.resize(1280, 720)
    press(trained, "Ctrl+5")
    settle(qtbot, trained)
    glance, evaluation = (
        trained.panes.evaluate.glance,
        trained.session.evaluations.summaries[0].evaluation,
    )
    matrix = glance.matrix
    assert matrix.isVisible()
    assert matrix.verticalScrollBar().maximum() == matrix.horizontalScrollBar().maximum() == 0
    click_row(matrix, 1, 1)
    label = matrix.counts.shown[1]
    assert trained.library.model.rowCount() == evaluation.outcomes()[label, 0, 0] > 0
    assert all(evaluation.labels[label] in text for text in cells(trained.library.table, LABELS))
    click_plot(glance.roc, glance.roc.plot.vb, 1, 1)
    assert trained.library.model.rowCount() == 30
    show_tab(qtbot, trained, "Calibration")
    click_plot(
        trained.panes.evaluate.calibration, trained.panes.evaluate.calibration.plot.vb, 0.05, 0.1
    )
    assert trained.library.model.rowCount() == (evaluation.scores < 0.1).any(axis=1).sum()


def test_evaluations_of_other_data_are_not_paired(qtbot, trained):
    evaluations = trained.session.evaluations
    evaluations.choose([entry.id for entry in evaluations.entries])
    show_tab(qtbot, trained, "Compare")
    assert "and share none" in trained.panes.evaluate.compare.placeholder.message.text()


def test_short_names_have_their_settings_in_a_tooltip_and_can_be_changed(
    qtbot, trained, monkeypatch
):
    show_tab(qtbot, trained, "Result")
    models, title = trained.top_bar.models, trained.panes.evaluate.title
    assert models.currentText() == title.text() == "Synthetic music: bow-logistic"
    assert all("dictionary_frames=" in widget.toolTip() for widget in (models, title))
    for command, name, expected in (
        ("rename_model", "<b>Ours</b>", ("<b>Ours</b>", "<b>Ours</b>")),
        ("rename_evaluation", " Table  2 ", ("<b>Ours</b>", "Table 2")),
        ("undo", "", ("<b>Ours</b>", "<b>Ours</b>")),
        ("undo", "", ("Synthetic music: bow-logistic",) * 2),
    ):
        monkeypatch.setattr(QInputDialog, "getText", lambda *_, name=name, **__: (name, True))
        trained.commands[command].trigger()
        settle(qtbot, trained)
        assert (models.currentText(), title.text()) == expected


def test_curves_show_each_label_and_both_averages(qtbot, trained):
    show_tab(qtbot, trained, "Curves")
    names = [line.name.partition(" (")[0] for line in trained.panes.evaluate.curves.roc.chart.lines]
    assert names == [*trained.session.tagger.model.labels, "macro average", "micro average"]


def test_thresholds_are_chosen_dragged_stored_in_the_model_and_undone(qtbot, trained):
    evaluation, curves = show_tab(qtbot, trained, "Curves"), trained.panes.evaluate.curves
    column, default = evaluation.labels.index(FLUTE), stored_threshold(trained, FLUTE)
    truth, scores = evaluation.truth[:, column], evaluation.scores[:, column]
    choose(curves.label, FLUTE)
    click(curves.best_f)
    best = max(f1_score(truth, scores >= value) for value in scores)
    assert f1_score(truth, scores >= stored_threshold(trained, FLUTE)) == best
    curves.precision.setValue(0.8)
    click(curves.reach)
    assert precision_score(truth, scores >= stored_threshold(trained, FLUTE)) >= 0.8
    settle(qtbot, trained)
    drag(curves.roc, curves.roc.plot.vb, curves.handles[curves.roc].pos().toTuple(), (1, 1))
    assert stored_threshold(trained, FLUTE) == scores.min()
    settle(qtbot, trained)
    assert trained.session.tagger.model.thresholds[column] == scores.min()
    for _ in range(3):
        trained.commands["undo"].trigger()
    assert stored_threshold(trained, FLUTE) == default


def test_the_tabs_give_one_number_for_one_name(qtbot, trained):
    pane = trained.panes.evaluate
    show_tab(qtbot, trained, "Measures")
    header = pane.overview.table.sheet_model.titles()
    auc, mean_ap = (
        cells(pane.overview.table, header.index(n))[0][:5] for n in ("Macro AUC", "MAP")
    )
    show_tab(qtbot, trained, "Result")
    assert pane.glance.headline.text() == f"Macro AUC {auc}"
    assert (
        cells(pane.overview.table, header.index("Macro AUC"))[0][7:-1] in pane.glance.context.text()
    )
    assert pane.glance.roc.chart.lines[-2].name == f"macro average (AUC {auc})"
    show_tab(qtbot, trained, "Labels")
    rows = {row[0]: row for row in zip(*(cells(pane.labels, c) for c in range(7)), strict=True)}
    assert rows["Macro average"][2:4] == (auc, mean_ap)
    click_row(pane.labels, list(rows).index("Macro average"))
    assert pane.curves.roc.chart.lines[-2].name == f"macro average (AUC {auc})"
    assert pane.curves.precision_recall.chart.lines[-2].name == f"macro average (MAP {mean_ap})"
    for label in trained.session.tagger.model.labels:
        choose(pane.curves.label, label)
        _, _, auc, average_precision, _, precision, recall = rows[label]
        assert pane.curves.roc.chart.lines[0].name.endswith(f"(AUC {auc})")
        assert pane.curves.precision_recall.chart.lines[0].name.endswith(f"{average_precision})")
        assert f"recall {recall}" in pane.curves.reading.text()
        if precision != "never predicted":
            assert f"precision {precision}" in pane.curves.reading.text()


def test_a_click_on_a_faint_line_picks_its_label(qtbot, trained):
    show_tab(qtbot, trained, "Curves")
    curves = trained.panes.evaluate.curves
    lowest = min(curves.roc.chart.lines[:-2], key=lambda line: np.interp(0.1, line.x, line.y))
    click_plot(curves.roc, curves.roc.plot.vb, 0.1, np.interp(0.1, lowest.x, lowest.y))
    assert lowest.name.startswith(f"{curves.label.currentText()} (")


def test_the_export_menu_keeps_its_entries_when_it_is_opened_again(
    qtbot, trained, tmp_path, monkeypatch
):
    show_tab(qtbot, trained, "Curves")
    pane, seen = trained.panes.evaluate, []
    button = next(b for b in pane.findChildren(QPushButton) if b.text() == "Export")

    def escape():
        seen.append([action.text() for action in pane.export_menu.actions()])
        qtbot.keyClick(pane.export_menu, Qt.Key.Key_Escape)

    for opened in range(1, 4):
        QTimer.singleShot(0, escape)
        click(button)
        qtbot.waitUntil(lambda opened=opened: len(seen) == opened)
    assert "Export ROC as Figure…" in seen[0]
    assert seen[0] == seen[1] == seen[2]
    monkeypatch.setattr(export, "ask_where", lambda *_: tmp_path / "roc.pdf")
    monkeypatch.setattr(export.FigureDialog, "exec", lambda _dialog: True)
    pane.curves.roc.actions()[0].trigger()  # as a right-click offers it
    assert (tmp_path / "roc.pdf").exists()


def test_a_point_of_a_curve_leads_to_its_recordings(qtbot, trained):
    show_tab(qtbot, trained, "Curves")
    curves = trained.panes.evaluate.curves
    choose(curves.label, FLUTE)
    settle(qtbot, trained)
    click_plot(curves.roc, curves.roc.plot.vb, 1, 1)
    assert FLUTE in trained.library.subset_title.text()
    assert trained.library.model.rowCount() == 30


def test_a_confusion_cell_lists_and_plays_its_recordings(qtbot, trained, speaker):
    choose(trained.library.collections, "Synthetic scenes")
    settle(qtbot, trained)
    evaluation = show_tab(qtbot, trained, "Confusion")
    counts = evaluation.confusion() * (1 - np.eye(5, dtype=int))
    true, said = np.unravel_index(counts.argmax(), counts.shape)
    click_row(trained.panes.evaluate.confusion.classes, true, said)
    assert cells(trained.library.table, LABELS) == [evaluation.labels[true]] * counts.max()
    qtbot.waitUntil(lambda: bool(speaker.blocks))
    click(trained.library.show_all)
    assert trained.library.model.rowCount() == 40


def test_a_tags_cell_lists_its_recordings(qtbot, trained):
    evaluation, view = show_tab(qtbot, trained, "Confusion"), trained.panes.evaluate.confusion.tags
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.cell_area(2, 3).center())
    labels = cells(trained.library.table, LABELS)
    assert len(labels) == evaluation.outcomes()[2, 1, 1] > 0
    assert evaluation.labels[2] not in "".join(labels)


def test_labels_sort_and_mistakes_lead_to_their_recording(qtbot, trained):
    show_tab(qtbot, trained, "Labels")
    trained.panes.evaluate.labels.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    assert cells(trained.panes.evaluate.labels, 2) == sorted(
        cells(trained.panes.evaluate.labels, 2), reverse=True
    )
    show_tab(qtbot, trained, "Mistakes")
    click_row(trained.panes.evaluate.mistakes, 3)
    assert trained.session.library.current.name == cells(trained.panes.evaluate.mistakes, 0)[3]


@pytest.mark.parametrize("collection", ["Synthetic music", "Synthetic scenes"])
def test_every_plot_and_table_exports(qtbot, trained, tmp_path, monkeypatch, collection):
    choose(trained.library.collections, collection)
    settle(qtbot, trained)
    out = tmp_path / "out"
    monkeypatch.setattr(
        export, "ask_where", lambda _p, _t, name, _k, suffix: out / f"{name}{suffix}"
    )
    monkeypatch.setattr(export.FigureDialog, "exec", lambda d: choose(d.kind, "SVG") or True)
    monkeypatch.setattr(export.FigureDialog, "_show_preview", lambda _dialog: None)
    for title in ("Measures", "Curves", "Confusion", "Labels", "Mistakes", "Calibration"):
        show_tab(qtbot, trained, title)
        trained.panes.evaluate.export_menu.aboutToShow.emit()
        for action in trained.panes.evaluate.export_menu.actions()[:-2]:
            action.trigger()
    assert [len(list(out.glob(f"*.{kind}"))) for kind in ("svg", "csv", "tex")] == [4, 4, 4]
    for path in out.glob("*.svg"):
        drawn = ElementTree.parse(path)
        assert any(node.text for node in drawn.findall(".//{*}text")), path
        assert not drawn.findall(".//{*}image"), path
    first = next(csv.DictReader((out / "Measures.csv").read_text("utf-8-sig").splitlines()))
    assert (
        float(first["Macro AUC low"]) < float(first["Macro AUC"]) < float(first["Macro AUC high"])
    )


def test_a_sweep_is_run_plotted_and_tested(qtbot, trained):
    def answer():
        dialog = QApplication.activeModalWidget()
        choose(dialog.recipe, "Bag of audio words")
        dialog.values.setText("4, 16")
        dialog.accept()

    press(trained, "Ctrl+5")
    QTimer.singleShot(0, answer)
    click_button(trained.panes.chooser, "Sweep a Setting…")
    settle(qtbot, trained)
    line = trained.panes.evaluate.sweep.chart.lines[0]
    assert line.x.tolist() == [4, 16]
    assert [entry.name for entry in trained.session.evaluations.chosen] == [
        f"Synthetic music: bow-logistic, words {words}" for words in (4, 16)
    ]
    assert line.y.tolist() == [
        s.measures["macro_auc"] for s in trained.session.evaluations.summaries
    ]
    trained.activateWindow()
    trained.panes.evaluate.tabs.setCurrentWidget(trained.panes.evaluate.curves)
    assert len(trained.panes.evaluate.curves.roc.chart.lines) == 2

    evaluation, compare = show_tab(qtbot, trained, "Compare"), trained.panes.evaluate.compare
    few, many = (f"{auc:.3f}" for auc in line.y)
    assert f"{few} for bow-logistic, words 4 and {many} for" in compare.sentence.text()
    click_row(compare.labels, 0)
    label = cells(compare.labels, 0)[0]
    assert (
        trained.library.model.rowCount()
        == evaluation.truth[:, evaluation.labels.index(label)].sum()
    )


def test_a_model_is_tested_on_other_data_only(qtbot, trained, tmp_path):
    press(trained, "Ctrl+5")
    click_button(trained.panes.chooser, "Test Model on This Data")
    settle(qtbot, trained)
    assert "trained on all of these" in banners(trained)
    drop(qtbot, trained, write_collection(tmp_path, "music", 38))
    choose(trained.top_bar.models, "Synthetic music")
    click_button(trained.panes.chooser, "Test Model on This Data")
    settle(qtbot, trained)
    assert len(trained.session.evaluations.summaries[0].evaluation.names) == 8


def test_long_texts_give_way_to_the_numbers_beside_them(qtbot):
    qtbot.addWidget(table := SheetView("Labels"))
    table.resize(400, 200)
    table.show()
    table.show_sheet(Sheet(("Label", "Examples", "AUC"), [("Coal Tit, " * 12, 30, 0.9)]))
    assert table.horizontalHeader().length() <= table.viewport().width()
    table.resize(1400, 200)
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)
