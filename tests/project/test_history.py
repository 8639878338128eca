"""Undo where steps overlap, and sources side by side. The state machine has the plain sequences."""

import threading
from pathlib import Path

import numpy as np
import pytest

from tagstudio.calls.measure import Measurements
from tagstudio.dataset import ABSENT, PRESENT, Example, Labels
from tagstudio.project import boxes, labels, recordings, results, sources
from tagstudio.project.boxes import MeasuredBox
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import rename_labels, renamed
from tagstudio.segments import Segment
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.experiments import retrain_collection, train_collection
from tests.support import QUICK


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "a.tagstudio") as opened:
        recordings.ensure_collection(opened, "songs", "table")
        import_labels(opened, "jazz")
        yield opened


def import_labels(project, *names):
    example = Example(Path("/a.wav"), "a.wav", Labels(frozenset(names), complete=True))
    recordings.add_examples(project, 1, [example])


def present(project):
    return recordings.list_recordings(project, 1)[0].labels.present


def find(project, *starts_s):
    calls = (Segment(at_s, at_s + 1, 100, 200) for at_s in starts_s)
    boxes.replace_found(
        project, 1, [MeasuredBox(s, Measurements(*[0] * 8), np.zeros(2), 0.5) for s in calls]
    )


def shown(project):
    return [(box.segment.start_s, box.segment.label) for box in boxes.boxes_of(project, 1)]


def meanwhile(edit):
    (thread := threading.Thread(target=edit)).start()
    thread.join()


def test_an_import_and_a_typed_label_are_undone_apart(project):
    labels.give_labels(project, [1], ["wren"], PRESENT)
    import_labels(project, "jazz", "robin")
    project.undo()
    assert present(project) == {"jazz", "wren"}
    project.undo()
    project.redo(), project.redo()
    assert present(project) == {"jazz", "wren", "robin"}


def test_undoing_a_label_typed_during_an_import_takes_only_that_label(project):
    with project.step("Import"):
        meanwhile(lambda: labels.give_labels(project, [1], ["wren"], PRESENT))
        import_labels(project, "jazz", "robin")
        meanwhile(project.undo)
    assert present(project) == {"jazz", "robin"}


def test_importing_again_keeps_corrections_and_takes_the_tables_changes(project):
    import_labels(project, "jazz", "rock", "slow")
    labels.give_labels(project, [1], ["rock"], ABSENT)
    import_labels(project, "Jazz", "rock", "fast")
    assert present(project) == {"jazz", "fast"}


def test_undoing_a_job_keeps_what_a_person_did_while_it_ran(project):
    with project.step("A job"):
        ids = recordings.add_files(project, 1, [("/b.wav", "b"), ("/c.wav", "c")])
        find(project, 1, 3)
        meanwhile(lambda: boxes.set_box_labels(project, {1: "wren"}))
        meanwhile(lambda: labels.give_labels(project, ids[:1], ["owl"], PRESENT))
    assert project.undo().title == "A job"
    assert shown(project) == [(1, "wren")]
    assert [r.name for r in recordings.list_recordings(project, 1)] == ["a.wav", "b"]


def test_find_is_a_step_and_leaves_boxes_that_were_vouched_for(project):
    find(project, 1, 3)
    find(project, 5)
    project.undo()
    assert shown(project) == [(1, ""), (3, "")]
    boxes.set_boxed(project, [1], True)
    find(project, 5)
    assert [box.verified for box in boxes.boxes_of(project, 1)] == [True, True, False]


def test_a_box_that_two_files_give_shows_once_and_outlasts_either(project):
    with project.editing("Import") as db:
        ids = [sources.add_source(db, 1, name, name) for name in "ab"]
        for id_ in ids:
            boxes.replace_imported(db, id_, 1, [(Segment(1, 2, label="wren"), None)])
    for id_ in ids:
        assert shown(project) == [(1, "wren")]
        sources.remove_source(project, 1, id_)
    assert shown(project) == []


def test_a_removed_source_does_not_come_back_with_a_removed_recording(project):
    with project.editing("Import") as db:
        id_ = sources.add_source(db, 1, "a", "a")
        boxes.replace_imported(db, id_, 1, [(Segment(1, 2, label="wren"), None)])
    project.remove("recordings", [1])
    sources.remove_source(project, 1, id_)
    import_labels(project, "jazz")
    assert [recording.id for recording in recordings.list_recordings(project, 1)] == [1]
    assert shown(project) == []


def test_a_renamed_label_is_renamed_in_the_models_that_were_there(project, music_model):
    model_id, old = results.add_model(project, "m", music_model), music_model.labels[0]
    results.set_thresholds(project, {old: 0.25}, models=model_id)
    rename_labels(project, [old], "new")
    model = results.read_model(project, model_id)
    assert (model.labels[0], model.thresholds[0]) == ("new", 0.25)
    assert (
        results.read_model(project, results.add_model(project, "n", music_model)).labels[0] == old
    )
    project.undo()
    assert results.read_model(project, model_id).labels == music_model.labels


def test_a_colleagues_model_is_corrected_though_their_collection_had_the_same_name(
    tmp_path, music_table
):
    with Project(tmp_path / "theirs.tagstudio") as theirs:
        add_paths(theirs, [music_table])
        (collection,) = recordings.list_collections(theirs)
        model = results.read_model(theirs, train_collection(theirs, collection, QUICK).id)
    with Project(tmp_path / "mine.tagstudio") as mine:
        recordings.ensure_collection(mine, collection.name, "")
        add_paths(mine, sorted(music_table.parent.glob("*.wav"))[:8], into=1)
        for ids, name in (([1, 2, 3, 4], model.labels[0]), ([5, 6, 7, 8], model.labels[1])):
            labels.give_labels(mine, ids, [name], PRESENT)
            labels.mark_complete(mine, ids, True)
        results.add_model(mine, "theirs", model)
        stored = retrain_collection(
            mine, *recordings.list_collections(mine), *results.list_models(mine)
        )
        assert results.read_model(mine, stored.id).labels == model.labels


def test_undoing_a_rename_takes_the_new_name_back_unless_it_was_a_merge(project):
    import_labels(project, "jazz", "swing")
    for id_, (new, after_undo) in enumerate([("bebop", {"bebop": "swing"}), ("jazz", {})], 1):
        rename_labels(project, ["swing"], new)
        assert renamed(project, [id_]) == {"swing": new}
        project.undo()
        assert renamed(project, [id_], undone=True) == after_undo
