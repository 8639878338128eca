"""What Retrain changed, and the offer of a newer starter."""

from dataclasses import replace

import numpy as np
import pytest

from tagstudio.browse.scores import ScoreTable
from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import ready_model
from tagstudio.pipeline.tag_changes import compare_tags
from tagstudio.project import labels, recordings, results
from tagstudio.project.store import Project
from tagstudio.workflows import ready
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.model_choice import choose_model
from tests.ui.driving import banners, cells, choose, click, click_button, click_row, press, settle

MUSIC, EARLIER = "starter-music", "starter-music (earlier)"


@pytest.fixture
def old_project(tmp_path, music_table, music_model, in_process):
    """Three pieces, tagged by a model that an earlier release called starter-music."""
    with Project(tmp_path / "old.tagstudio") as project:
        add_paths(project, [example.path for example in read_dataset(music_table).examples[:3]])
        choose_model(project, 1, results.add_model(project, MUSIC, music_model, MUSIC))
    return project.path


def tagged(tagger, label):
    ids, scores = tagger.scores.known()
    return set(ids[tagger.model.decide(scores)[:, tagger.labels.index(label)]].tolist())


def test_retrain_says_what_changed_and_a_click_lists_it(qtbot, open_window, old_project):
    window = open_window(old_project)
    tagger, library = window.session.tagger, window.session.library
    label = tagger.labels[tagger.scores[1].argmax()]
    before = tagged(tagger, label)
    labels.give_labels(window.session.context.project, [1], [label], ABSENT)
    labels.give_labels(window.session.context.project, [2], ["mine"], PRESENT)
    window.library.arrangement.add_tags(tagger.entry.id, [label])
    press(window, "Ctrl+Shift+T")
    settle(qtbot, window)
    assert window.library.model.keys[-1] == f"tag {tagger.entry.id} {label}"
    lost = before - tagged(tagger, label)
    assert 1 in lost
    assert f"“{label}” gained 0 and lost {len(lost)}" in banners(window)
    assert banners(window).index(f"“{label}” gained") < banners(window).index("New: “mine” on")
    assert "too few corrections for a held-out score" in banners(window)
    click_button(window.banners, "Show Changes")
    table = window.changes_dialog.table
    click_row(table, cells(table, 0).index(label), 2)
    assert set(window.library.model.ids) == lost
    unfinished = ScoreTable([1, 2, 3], len(tagger.labels))
    unfinished.update({1: tagger.scores[1]}, ())
    changes = compare_tags(tagger.model, unfinished, tagger.model, tagger.scores)
    assert "The earlier model had not tagged the other 2." in str(changes)

    results.rename_models(window.session.context.project, {tagger.entry.id: ("My ears", "")})
    tagger.refresh()
    click_button(window.banners, "Use the New One")
    settle(qtbot, window)
    names = [EARLIER, "My ears", MUSIC, f"{MUSIC}, corrected"]
    assert [entry.name for entry in tagger.entries] == names
    assert tagger.entry.name == names[-1]
    spelt = {label.casefold() for label in tagger.labels}  # the project has its own `drums`
    assert spelt >= {label.casefold() for label in ready_model(MUSIC).labels}
    assert 2 in tagged(tagger, "mine")
    assert library.recordings[1].labels.absent == {label}


def test_a_model_that_is_trained_anew_is_cross_validated_again(qtbot, trained):
    before = trained.session.tagger.model.scores["macro_auc"]
    press(trained, "Ctrl+Shift+T")
    settle(qtbot, trained)
    after = trained.session.tagger.model.scores["macro_auc"]
    assert f"{before:.3f} before and {after:.3f} after" in banners(trained)
    assert "of 30 recordings" in banners(trained)


def test_an_earlier_starter_is_kept_and_declining_is_remembered(qtbot, open_window, old_project):
    window = open_window(old_project)
    assert window.session.tagger.entry.name == EARLIER
    assert ready.project_copy(window.session.context.project, MUSIC) == 1
    click_button(window.banners, "Keep the Earlier One")
    window.close()

    window = open_window(old_project)
    tagger, scores = window.session.tagger, window.session.tagger.scores.matrix
    assert not banners(window)
    window.ready_dialog.show_at(MUSIC)
    assert EARLIER in window.ready_dialog.state.text()
    click(window.ready_dialog.main)
    settle(qtbot, window)
    assert (tagger.entry.name, tagger.labels) == (MUSIC, ready_model(MUSIC).labels)
    choose(window.top_bar.models, EARLIER)
    settle(qtbot, window)
    np.testing.assert_array_equal(tagger.scores.matrix, scores)


def test_the_same_starter_with_another_card_is_not_offered_again(open_window, tmp_path):
    with Project(tmp_path / "a.tagstudio") as project:
        recordings.ensure_collection(project, "Songs", "")
        results.add_model(project, MUSIC, replace(ready_model(MUSIC), card=None, scores={}), MUSIC)
    window = open_window(project.path)
    assert not banners(window)
    assert window.session.tagger.entries[0].name == MUSIC
