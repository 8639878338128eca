import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tagstudio.dataset import ABSENT, Labels
from tagstudio.evaluation.measures import measures
from tagstudio.models.model_file import load_model
from tagstudio.models.recipes import RECIPES
from tagstudio.pipeline.predict import predict
from tagstudio.project import boxes, migration, recordings, results, scans
from tagstudio.project.backups import list_backups
from tagstudio.project.moving import follow_move
from tagstudio.project.store import Project
from tagstudio.segments import Segment

FORMAT_1 = Path(__file__).with_name("format-1")
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_model_gives_the_same_predictions(name):
    model = load_model(FORMAT_1 / f"{name}.tsmodel")
    (heard,) = predict(model, [FORMAT_1 / "synthetic.flac"])
    assert dict(zip(model.labels, heard.pooled, strict=True)) == pytest.approx(
        EXPECTED[name], abs=2e-3
    )


def test_every_recipe_that_needs_no_network_has_a_released_model():
    assert set(RECIPES) - {"embeddings"} <= {
        path.stem for path in FORMAT_1.parent.glob("*/*.tsmodel")
    }


def test_a_released_project_opens_whole_and_finds_the_audio_beside_it(tmp_path):
    for name in ("project.tagstudio", "synthetic.flac"):
        shutil.copy(FORMAT_1 / name, tmp_path)
    with Project(tmp_path / "project.tagstudio") as project:
        follow_move(project)
        *others, last = recordings.list_recordings(project, 1)
        assert (len(others), last.path) == (10, tmp_path / "synthetic.flac")
        assert last.labels == Labels(frozenset({"Grünfink"}), frozenset({"鳥"}))
        assert (last.composer, last.catalogue) == ("Nobody", {"Habitat": "Wood"})
        assert [box.segment for box in boxes.boxes_of(project, last.id)] == [
            Segment(0.5, 1, 2000, 4000, "R&B")
        ]
        assert [verdict.verdict for verdict in scans.read_verdicts(project, 1)] == [ABSENT]
        assert len(scans.scanned_ids(project, 1)) == 11
        model = results.read_model(project, 1)
        assert model.thresholds[0] == 0.25
        stored = results.read_predictions(project, 1, len(model.labels), 1)[last.id]
        assert next(predict(model, [last.path])).pooled == pytest.approx(stored, abs=2e-3)
        assert measures(results.read_evaluation(project, 1))["micro_auc"] == pytest.approx(
            model.scores["micro_auc"]
        )


@pytest.fixture
def released(tmp_path):
    return Path(shutil.copy(FORMAT_1 / "project.tagstudio", tmp_path))


def rows(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return sorted(db.execute(sql), key=repr)


def test_migrating_loses_no_row_and_keeps_a_backup(released):
    with closing(sqlite3.connect(released)) as db, db:  # a person's corrections of the table
        db.execute("UPDATE labels SET present = 0 WHERE recording_id = 1")
        db.execute("DELETE FROM labels WHERE recording_id = 2")
        db.execute("UPDATE recordings SET complete = 0, boxed = 1 WHERE id = 3")
    old = shutil.copy(released, released.with_name("old"))
    with Project(released) as project:
        known = recordings.list_recordings(project, 1)
        windows = scans.read_windows(project, 1, {r.id for r in known})
    detections = [(1, *row[:5]) for found in windows.values() for row in found.tuples()]
    assert detections
    assert sorted(detections, key=repr) == rows(old, "SELECT * FROM detections")
    said = [
        (r.id, n, n in r.labels.present) for r in known for n in r.labels.present | r.labels.absent
    ]
    assert set(said) == set(rows(old, "SELECT * FROM labels"))
    assert {(r.id, r.labels.complete) for r in known} == set(
        rows(old, "SELECT id, complete FROM recordings")
    )
    for table in (
        "state",
        "collections",
        "recordings",
        "models",
        "evaluations",
        "predictions",
        "boxes",
        "verdicts",
        "thresholds",
        "guesses",
    ):
        before, after = (
            {c[1] for c in rows(p, f"PRAGMA table_info({table})")} for p in (old, released)
        )
        sql = 'SELECT "{}" FROM {}'.format(
            '", "'.join(sorted(before & after - {"measures"})), table
        )
        assert rows(released, sql) == rows(old, sql)
    assert rows(released, "SELECT source_id, recording_id FROM searches") == rows(
        old, "SELECT * FROM scanned"
    )
    assert (rows(released, "PRAGMA user_version"), rows(released, "PRAGMA journal_mode")) == (
        [(2,)],
        [("delete",)],
    )
    (backup,) = (each for each in list_backups(released) if not each.rolling)
    assert rows(backup.path, "SELECT * FROM labels") == rows(old, "SELECT * FROM labels")


def test_a_migration_that_fails_leaves_format_1_whole(released, monkeypatch):
    before = rows(released, "SELECT * FROM labels")
    monkeypatch.setattr(migration, "MARK", "SELECT no_such_thing;")
    with pytest.raises(sqlite3.OperationalError):
        Project(released)
    assert (rows(released, "PRAGMA user_version"), rows(released, "SELECT * FROM labels")) == (
        [(1,)],
        before,
    )


def test_reading_a_released_project_leaves_it_as_it_is(released):
    with Project(released, scratch=True) as copy:
        assert len(recordings.list_recordings(copy, 1)) == 11
    assert list(released.parent.iterdir()) == [released]
    assert released.read_bytes() == (FORMAT_1 / "project.tagstudio").read_bytes()


def test_edits_left_in_the_log_of_a_crashed_release_are_kept(released, tmp_path):
    with closing(sqlite3.connect(released)) as db:
        with db:
            db.execute("INSERT INTO labels VALUES (11, 'last', 1)")
        (crashed := tmp_path / "crashed").mkdir()
        for ending in ("", "-wal"):
            shutil.copy(f"{released}{ending}", crashed)
    with Project(crashed / released.name) as project:
        assert "last" in recordings.list_recordings(project, 1)[-1].labels.present
