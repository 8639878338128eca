"""What a project keeps of a user's choices: the keys, the model, and the learned detector."""

import io
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tagstudio.calls.classifier import default_classifier
from tagstudio.parts import write_archive
from tagstudio.project import keys, recordings, results
from tagstudio.project.detectors import read_detector
from tagstudio.project.recovery import recover
from tagstudio.project.store import Project
from tagstudio.survey.queues import ReviewChoice
from tagstudio.workflows.model_choice import choose_model, chosen_model, needs_starter, use_starter

FORMAT_1 = Path(__file__).parent.parent / "released" / "format-1" / "project.tagstudio"


def format_1_with(folder, state):
    path = Path(shutil.copy(FORMAT_1, folder))
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany("REPLACE INTO state VALUES (?, ?)", state.items())
    return path


def test_choices_are_read_as_format_1_stored_them(tmp_path):
    stored = {
        "evaluations": "[2, 1]",
        "most probable first": 1,
        "picked 1": 1,
        "live Scene": "starter-sounds",
        "hotkeys 1": "wren\n\nowl",
        "review 1": '{"scan_id": 1, "label": "wren", "order": "sample"}',
        "find 1": '[{"sensitivity": 0.75}, true]',
    }
    with Project(format_1_with(tmp_path, stored)) as project:
        assert project.recall(keys.EVALUATIONS) == (2, 1)
        assert project.recall(keys.MOST_PROBABLE_FIRST) is True
        assert project.recall(keys.model(1)) == 1
        assert project.recall(keys.model_is_automatic(1)) is True
        assert project.recall(keys.live_model("Scene")) == "starter-sounds"
        assert project.recall(keys.hotkeys(1)) == ("wren", "", "owl")
        assert project.recall(keys.review(1)) == ReviewChoice(1, "wren", "sample")
        settings, use_learned = project.recall(keys.find_settings(1))
        assert (settings.sensitivity, use_learned) == (0.75, True)


@pytest.mark.parametrize("recovered", [False, True])
def test_a_project_of_format_1_keeps_its_learned_detector(tmp_path, recovered):
    write_archive(content := io.BytesIO(), replace(default_classifier(), shadow_logits=1.25))
    # Format 1 also kept the detector of a collection that had been removed.
    path = format_1_with(tmp_path, dict.fromkeys(("detector 1", "detector 99"), content.getvalue()))
    if recovered:
        recover(path, path := tmp_path / "recovered.tagstudio")
    with Project(path) as project:
        project.check()
        assert read_detector(project, 1).classifier.shadow_logits == 1.25
        assert read_detector(project, 99) is None


def test_a_starter_model_never_replaces_the_users_choice(tmp_path):
    with Project(format_1_with(tmp_path, {})) as project:
        starter = results.add_model(project, "starter", results.read_model(project, 1))
        id_ = recordings.ensure_collection(project, "dropped audio", "")
        plain = next(c for c in recordings.list_collections(project) if c.id == id_)
        assert use_starter(project, id_, starter)
        assert chosen_model(project, plain).id == starter
        assert needs_starter(project, id_)  # more audio may suit another
        choose_model(project, id_, None)
        assert not use_starter(project, id_, starter)
        assert chosen_model(project, plain) is None
