"""Listeners' votes, from a table through a project and out again."""

import numpy as np
import pytest

import tagstudio
from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.formats.datasets import read_dataset
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.train import Plan
from tagstudio.project import labels, recordings
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import rename_labels
from tagstudio.workflows.adding import import_dataset
from tagstudio.workflows.datasets import load_dataset
from tagstudio.workflows.project_tables import write_table
from tests.support import hiss, write_wav


@pytest.fixture
def table(tmp_path):
    write_wav(tmp_path / "a.wav", hiss(1))
    (path := tmp_path / "votes.csv").write_text("file,calm,sad\na.wav,0.4,70%\n")
    return path


@pytest.fixture
def project(table):
    with Project(table.with_name("p.tagstudio")) as opened:
        import_dataset(opened, read_dataset(table))
        yield opened


def said(project):
    return recordings.list_recordings(project, 1)[0].labels


def test_votes_survive_a_project_and_its_export(table):
    with tagstudio.open_project(path := table.with_name("p.tagstudio")) as project:
        project.add(table)
    assert load_dataset(path).examples[0].labels == read_dataset(table).examples[0].labels
    with Project(path) as project:
        write_table(project, "library", recordings.list_collections(project), table)
    (example,) = read_dataset(table).examples
    assert (example.labels.votes, example.details) == ({"calm": 0.4, "sad": 0.7}, {})
    table.write_text(table.read_text("utf-8").replace(",sad,calm,", ",sad;calm,,"), "utf-8")
    assert read_dataset(table).examples[0].labels.votes == {"sad": 0.7}


@pytest.mark.parametrize("verdict", [PRESENT, ABSENT, UNKNOWN])
def test_a_persons_word_replaces_the_votes_until_it_is_undone(project, table, verdict):
    labels.give_labels(project, [1], ["sad"], verdict)
    import_dataset(project, read_dataset(table))
    assert said(project).votes == {"calm": 0.4}
    assert ("sad" in said(project).present) == (verdict == PRESENT)
    project.undo()
    assert said(project).votes == {"calm": 0.4, "sad": 0.7}


def test_a_changed_share_is_imported_as_a_step_of_undo(project, table):
    table.write_text("file,calm,sad\na.wav,0.2,0.9\n")
    import_dataset(project, read_dataset(table))
    assert said(project).votes == {"calm": 0.2, "sad": 0.9}
    project.undo()
    assert said(project).votes == {"calm": 0.4, "sad": 0.7}


@pytest.mark.parametrize(("old", "new"), [("calm", "sad"), ("sad", "calm")])
def test_merged_labels_keep_the_larger_share(project, table, old, new):
    rename_labels(project, [old], new)
    assert (said(project).votes, said(project).present) == ({new: 0.7}, {new})
    import_dataset(project, read_dataset(table))
    assert (said(project).votes, said(project).present) == ({new: 0.7}, {new})


def test_a_model_learns_the_shares_and_evaluation_says_how_it_rounds_them(tmp_path, in_process):
    shares, rng = np.tile([0.6, 0.3], 15), np.random.default_rng(0)
    for n, share in enumerate(shares):
        np.save(tmp_path / f"{n}.npy", rng.normal(10 * share, 1, (20, 3)))
    rows = (f"{n}.npy,{share}" for n, share in enumerate(shares))
    (table := tmp_path / "votes.csv").write_text("\n".join(["file,liked", *rows]))
    evaluation = cross_validate(read_dataset(table), Plan()).evaluation
    assert evaluation.scores[:, 0] == pytest.approx(shares, abs=0.12)
    assert evaluation.truth[:, 0].tolist() == [1, 0] * 15
    assert "at least half of the listeners" in " ".join(evaluation.notes)
