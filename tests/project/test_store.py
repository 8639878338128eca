import sqlite3
from pathlib import Path

import numpy as np
import pytest

from tagstudio.dataset import ABSENT, PRESENT, Example, Labels
from tagstudio.errors import FileError
from tagstudio.project import recordings, results
from tagstudio.project.cache import Cache
from tagstudio.project.recordings import FileFacts
from tagstudio.project.store import Project


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "a.tagstudio") as opened:
        recordings.ensure_collection(opened, "songs", "table")
        yield opened


def add(project, *labels):
    example = Example(Path("/a.wav"), "a.wav", Labels(frozenset(labels), complete=True))
    recordings.add_examples(project, 1, [example])
    (recording,) = recordings.list_recordings(project, 1)
    return recording


def test_importing_again_keeps_corrections_and_takes_the_tables_changes(project):
    first = add(project, "jazz", "rock", "slow")
    corrected = first.labels.with_verdict("rock", ABSENT).with_verdict("it's 鳥", PRESENT)
    recordings.set_labels(project, {first.id: corrected})
    assert add(project, "jazz", "rock", "slow").labels == corrected
    assert add(project, "Jazz", "rock", "fast").labels.present == {"jazz", "fast", "it's 鳥"}


def test_predictions_leave_labels_alone_and_go_when_the_file_changes(project, music_model):
    recording, model_id = add(project, "jazz"), results.add_model(project, "m", music_model)
    results.add_predictions(project, model_id, {recording.id: np.float32([0.25, 0.5])})
    for stamp in ("first", "first", ""):
        recordings.set_facts(project, [(recording.id, FileFacts(stamp))])
    assert results.read_predictions(project, model_id, 2, 1)[recording.id].tolist() == [0.25, 0.5]
    recordings.set_facts(project, [(recording.id, FileFacts("edited"))])
    assert not results.read_predictions(project, model_id, 2, 1)
    assert recordings.list_recordings(project, 1)[0].labels == recording.labels


def test_a_failed_edit_changes_nothing(project):
    recording = add(project, "jazz")
    with pytest.raises(sqlite3.IntegrityError):
        recordings.set_labels(project, {recording.id: Labels(), 999: recording.labels})
    assert recordings.list_recordings(project, 1) == [recording]


def test_a_closed_project_is_one_file(project):
    add(project, "jazz")
    project.close()
    assert list(project.path.parent.iterdir()) == [project.path]


@pytest.mark.parametrize(
    ("pragma", "cause"),
    [("user_version = 9", "format 9"), ("application_id = 5", "Not a TagStudio")],
)
def test_other_files_are_refused_and_left_untouched(project, pragma, cause):
    project.query(f"PRAGMA {pragma}")
    project.close()
    before = project.path.read_bytes()
    with pytest.raises(FileError, match=cause):
        Project(project.path)
    assert project.path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "a.tagstudio").write_text("hello " * 100)
    with pytest.raises(FileError, match="not a database"):
        Project(tmp_path / "a.tagstudio")


def test_the_cache_is_bounded_and_survives_damage(tmp_path):
    cache = Cache(tmp_path, limit_bytes=400_000)
    for index in range(100):
        cache.fetch((index,), lambda: np.zeros(4000))
    files = list(cache.folder.glob("*/*"))
    assert sum(path.stat().st_size for path in files) <= 400_000
    assert not cache.fetch((99,), lambda: np.ones(1)).any()
    for path in files:
        path.write_bytes(path.read_bytes()[:200])
    assert cache.fetch((99,), lambda: np.ones(1)).all()
