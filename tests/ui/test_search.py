"""The library's search in the window."""

import shutil
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from tagstudio.project import results
from tagstudio.project.saved_queries import saved_queries
from tagstudio.ui.library.columns import SCORE, TAGS, TITLE
from tests.ui.driving import banners, cells, click, drop, settle

FLUTE = "instrument: flute"


def without_labels(qtbot, window, music_table, folder):
    """The same pieces as plain audio. Returns the ids of those that have each label."""
    said = {r.path.name: r.labels.present for r in window.session.library.recordings.values()}
    model_id = window.session.tagger.entry.id
    shutil.copytree(music_table.parent, folder, ignore=shutil.ignore_patterns("*.csv"))
    window.session.tagger.choose(model_id)
    drop(qtbot, window, folder)
    known = window.session.library.recordings.values()
    return lambda label: [r.id for r in known if label in said[r.path.name]]


def test_scores_lead_and_a_line_ends_the_matches(qtbot, trained, music_table, tmp_path):
    without_labels(qtbot, trained, music_table, tmp_path / "plain")
    pane, tagger = trained.library, trained.session.tagger
    header, column = pane.table.horizontalHeader(), tagger.labels.index(FLUTE)
    assert header.isSectionHidden(SCORE)
    qtbot.keyClicks(pane.filter, "songs with flutes")
    expected = sorted((scores[column] for scores in tagger.scores.values()), reverse=True)
    matches = sum(score >= tagger.model.thresholds[column] for score in expected)
    assert header.logicalIndexAt(0) == SCORE
    assert cells(pane.table, SCORE) == [f"{score:.2f}" for score in expected]
    assert 0 < pane.end_of_matches.row == matches < 30
    assert pane.summary.text().startswith(f"{matches} matching")
    assert "under its threshold" in pane.model.index(29, SCORE).data(Qt.ItemDataRole.ToolTipRole)

    best = set(pane.model.ids[:matches])
    pane.table.sortByColumn(TITLE, Qt.SortOrder.DescendingOrder)
    assert set(pane.model.ids[:matches]) == best
    click(pane.search.matches_only)
    assert (set(pane.model.ids), pane.end_of_matches.row) == (best, None)
    pane.filter.setText("length>soon")
    assert "Length needs a number" in pane.search.problems.text()
    assert not pane.model.ids
    assert header.isSectionHidden(SCORE)


def test_a_model_that_is_not_chosen_answers_for_its_words(qtbot, trained):
    session, pane = trained.session, trained.library
    project, model = session.context.project, session.tagger.model
    other = replace(model, labels=("female vocalists", *model.labels[1:]))
    other_id, first = results.add_model(project, "voices", other), pane.model.ids[7]
    results.add_predictions(project, other_id, {first: np.ones(len(model.labels))})
    session.tagger.refresh()
    settle(qtbot, trained)
    pane.filter.setText("woman singing")
    assert pane.search.understood.text() == "woman singing → female vocalists (voices)"
    assert (pane.model.ids[0], pane.model.match_count) == (first, 1)
    assert pane.search.tag_rest.text() == "Tag the Other 29 with voices"
    click(pane.search.tag_rest)
    settle(qtbot, trained)
    assert all(cells(pane.table, SCORE))
    assert not pane.search.tag_rest.isVisible()


def test_an_unknown_word_is_taught_from_a_few_examples(qtbot, trained, music_table, tmp_path):
    having = without_labels(qtbot, trained, music_table, tmp_path / "plain")("instrument: drums")
    session, search = trained.session, trained.library.search
    chosen, bar = session.tagger.entry, search.teach_bar
    qtbot.keyClicks(search.field, "thumping")
    assert search.teach.text() == "Teach “thumping”…"
    click(search.teach)
    assert len(trained.library.model.ids) == 30
    assert not bar.learn.isEnabled()
    session.library.select(having[:3])
    click(bar.yes)
    for _ in range(2):
        click(bar.learn)
        settle(qtbot, trained)
    assert search.field.text() == "thumping"
    ids = trained.library.model.ids
    assert set(ids[:3]) == set(having[:3])
    assert np.isin(ids[3:7], having).sum() >= 3
    assert all(cells(trained.library.table, SCORE))
    assert session.tagger.entry == chosen
    assert sum("thumping" in entry.name for entry in session.tagger.entries) == 1


def test_searches_are_saved_renamed_and_deleted_with_undo(qtbot, trained):
    search, project = trained.library.search, trained.session.context.project

    def run(*path, name=None):
        search.saved.aboutToShow.emit()
        menu = search.saved
        for text in path:
            action = next(each for each in menu.actions() if each.text() == text)
            menu = action.menu()
        action.trigger()
        if name is not None:
            dialog = next(each for each in trained.findChildren(QInputDialog) if each.isVisible())
            dialog.setTextValue(name)
            dialog.accept()

    for name, query in (("R&B", "calm flute"), ("Loud", "drums")):
        search.field.setText(query)
        run("&Save This Search…", name=name)
    run("R&&B")
    assert search.field.text() == "calm flute"
    run("&Rename", "R&&B", name="Loud")
    assert "“Loud” already" in banners(trained)
    run("&Rename", "R&&B", name="Evening")
    run("&Delete", "Loud")
    assert saved_queries(project) == {"Evening": "calm flute"}
    for _ in range(2):
        trained.commands["undo"].trigger()
    assert saved_queries(project) == {"Loud": "drums", "R&B": "calm flute"}


def test_rows_say_why_they_do_not_match_and_the_untagged_stand_apart(
    qtbot, trained, music_table, tmp_path
):
    without_labels(qtbot, trained, music_table, tmp_path / "plain")
    pane, tagger = trained.library, trained.session.tagger
    columns = [tagger.labels.index(label) for label in (FLUTE, "instrument: drums")]
    pane.filter.setText("flute no drums")
    for id_, text in zip(pane.model.ids, cells(pane.table, TAGS), strict=True):
        flute, drums = (tagger.scores[id_] >= tagger.model.thresholds)[columns]
        assert text.rpartition(" · ")[0] == ("Has drums" * int(drums) if flute else "Lacks flute")

    tagger.scores.scored[:12] = False
    pane.filter.setText("flute>0.5")
    assert "12 not tagged yet" in pane.summary.text()
    pane.filter.setText("flute")
    pane.table.sortByColumn(TITLE, Qt.SortOrder.AscendingOrder)
    assert set(pane.model.ids[18:]) == set(tagger.scores.ids[:12])
    assert (pane.end_of_tagged.row, pane.end_of_matches.caption[-6:]) == (18, "so far")
    assert "matching · 12 not tagged yet" in pane.summary.text()
    pane.ranking.setInterval(0)
    pane.table.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    tagger.scores.scored[:5] = True
    tagger.scores_changed.emit()
    qtbot.waitUntil(lambda: pane.end_of_tagged.row == 23)
