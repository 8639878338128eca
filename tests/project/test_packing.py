import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tagstudio.project import recordings, scans, sources
from tagstudio.project.recovery import recover
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import label_uses, rename_labels
from tagstudio.survey.detections import Detection
from tagstudio.workflows.surveys import read_survey

FOUND = [
    (2, [Detection(2, 6, 9, "wren", 0.7), Detection(2, 0, 3, "tit", 0.1, None, (2e3, 4e3))]),
    (1, [Detection(1, 3, 6, "wren", 0.3), Detection(1, 0.1, 3, "wren", 0.9)]),
    (3, []),
]


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "a.tagstudio") as project:
        collection = recordings.ensure_collection(project, "Cards", "cards")
        recordings.add_files(project, collection, [(f"/{n}.wav", str(n)) for n in range(3)])
        with project.writing() as db:
            scans.set_window(db, source := sources.add_source(db, collection, "detector", ""), 3)
        scans.set_detections(project, source, FOUND)
        yield project


def stored(project, ids=(1, 2, 3)):
    return {
        label: [(d.recording_id, d.start_s, d.probability, d.band_hz) for d in found]
        for label, found in scans.read_windows(project, 1, ids).items()
    }


def test_detections_come_back_exactly_and_in_order(project):
    assert stored(project) == {
        "tit": [(2, 0, 0.1, (2e3, 4e3))],
        "wren": [(1, 0.1, 0.9, None), (1, 3, 0.3, None), (2, 6, 0.7, None)],
    }
    assert list(stored(project, [1])) == ["wren"]
    assert sources.list_sources(project, 1)[1].detections == 4


def test_merged_labels_are_one_until_that_is_undone(project):
    before = stored(project)
    rename_labels(project, ["tit"], "wren")
    assert [row[:2] for row in stored(project)["wren"]] == [(1, 0.1), (1, 3), (2, 0), (2, 6)]
    assert [(use.label, use.detections) for use in label_uses(project)] == [("wren", 4)]
    project.undo()
    assert stored(project) == before


def test_a_survey_that_is_read_again_follows_new_results_and_renames(project):
    def read(earlier):
        known, (scan,) = recordings.list_recordings(project, 1), scans.list_scans(project, 1)
        return read_survey(project, 1, scan, known, earlier=earlier)

    survey = read(None)
    assert read(survey).windows["wren"] is survey.windows["wren"]
    scans.set_detections(project, 1, [(1, [])])
    assert len((survey := read(survey)).windows["wren"]) == 1
    rename_labels(project, ["tit"], "owl")
    assert [found.label for found in read(survey).detected()] == ["owl", "wren"]


def test_recovery_drops_a_torn_row_and_names_a_lost_label(project, tmp_path):
    damaged = Path(shutil.copy(project.path, tmp_path / "damaged.tagstudio"))
    with closing(sqlite3.connect(damaged)) as db, db:
        db.execute("UPDATE detections SET windows = substr(windows, 2) WHERE id = 2")
        db.execute("DELETE FROM detected_labels WHERE label = 'tit'")
    assert recover(damaged, tmp_path / "new.tagstudio").incomplete == ("detections",)
    with Project(tmp_path / "new.tagstudio") as new:
        assert {label: len(rows) for label, rows in stored(new).items()} == {
            "Unknown label 2": 1,
            "wren": 1,
        }
        assert scans.scanned_ids(new, 1) == {2, 3}  # or its loss would read as nothing found
