import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from tagstudio.cli.main import cli
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import load_model, save_model
from tagstudio.parts import digest
from tagstudio.pipeline.predict import predict
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths

QUICK = ("--recipe", "bow-logistic", "--set", "words=32", "--set", "dictionary_frames=4000")


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def rows(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture
def model_file(music_model, tmp_path):
    save_model(music_model, path := tmp_path / "a.tsmodel")
    return path


@pytest.fixture
def song(music_table):
    return music_table.parent / "synthetic-music-001.wav"


def test_info_goes_on_past_a_bad_file(song, tmp_path):
    result = run("info", tmp_path / "gone.wav", song, "--json")
    (entry,) = json.loads(result.stdout)
    assert (entry["file"], entry["seconds"], entry["sample_rate"], entry["channels"]) == (
        str(song),
        5,
        22050,
        1,
    )
    assert result.exit_code == 1
    assert "gone.wav: Not found" in result.stderr


def test_a_table_and_a_project_train_the_same_model(music_table, music_model, tmp_path):
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [music_table])
    for dataset in (music_table, music_table.parent, project.path):
        assert run("train", dataset, *QUICK, "--out", tmp_path / "m.tsmodel").exit_code == 0
        assert digest(load_model(tmp_path / "m.tsmodel")) == digest(music_model)


def test_train_can_store_cross_validated_scores(music_table, tmp_path):
    run("train", music_table, *QUICK, "--evaluate", "--out", tmp_path / "m.tsmodel")
    printed = json.loads(run("evaluate", music_table, *QUICK, "--json").stdout)
    assert load_model(tmp_path / "m.tsmodel").scores == printed["measures"]


def test_predict_writes_the_top_five_or_all(model_file, music_model, song, tmp_path):
    top = rows(run("predict", model_file, song).stdout)
    (expected,) = predict(music_model, [song])
    assert list(top[0]) == ["file", "start", "end", "label", "probability"]
    assert [row["label"] for row in top] == [
        music_model.labels[i] for i in np.argsort(-expected.pooled)[:5]
    ]
    assert float(top[0]["probability"]) == pytest.approx(expected.pooled.max(), abs=1e-6)
    result = run(
        "predict",
        model_file,
        tmp_path / "gone.wav",
        song.parent,
        "--all",
        "--out",
        tmp_path / "o.csv",
    )
    everything = rows((tmp_path / "o.csv").read_text("utf-8"))
    assert (result.exit_code, len(everything), everything[:5]) == (1, 30 * 7, top)


def test_predict_scores_windows(model_file, song):
    found = rows(run("predict", model_file, song, "--window", 2, "--top", 1).stdout)
    assert [(float(row["start"]), float(row["end"])) for row in found] == [(0, 2), (2, 4), (3, 5)]


def test_predict_merges_neighbouring_detections(model_file, music_model, song):
    windows = rows(run("predict", model_file, song, "--window", 1, "--all").stdout)
    found = rows(run("predict", model_file, song, "--window", 1, "--merge").stdout)
    least = dict(zip(music_model.labels, music_model.thresholds, strict=True))
    accepted = [row for row in windows if float(row["probability"]) >= least[row["label"]]]
    assert len(found) < len(accepted) == sum(float(r["end"]) - float(r["start"]) for r in found)


def test_evaluate_prints_what_its_scores_give(scenes_table, tmp_path):
    arguments = ("evaluate", scenes_table, *QUICK, "--seed", 3)
    printed = json.loads(run(*arguments, "--json", "--scores", tmp_path / "s.csv").stdout)
    truth = {e.name: e.labels.present for e in read_dataset(scenes_table).examples}
    found = rows((tmp_path / "s.csv").read_text("utf-8-sig"))
    auc = roc_auc_score(
        [r["label"] in truth[r["file"]] for r in found], [float(r["probability"]) for r in found]
    )
    assert len(found) == np.sum(printed["confusion"]) * 5 == 200
    assert printed["measures"]["micro_auc"] == pytest.approx(auc, abs=1e-4)
    assert (
        f"{printed['measures']['accuracy']:.3f}"
        in run(*arguments, "--report", tmp_path / "r.html").stdout
    )
    assert "café" in (tmp_path / "r.html").read_text("utf-8")


def test_compare_gives_evaluates_figures_and_keeps_an_edited_table(scenes_table, tmp_path):
    methods = [f"bow-logistic,words={words},dictionary_frames=4000" for words in (32, 2)]
    arguments = ("compare", scenes_table, *methods, "--table", table := tmp_path / "t.tex")
    printed = json.loads(run(*arguments, "--json", "--names", "R&D", "Few").stdout)
    alone = run("evaluate", scenes_table, *QUICK, "--json", "--label-table", tmp_path / "l.csv")
    assert printed["measures"]["map"]["first"] == json.loads(alone.stdout)["measures"]["map"]
    assert len(rows((tmp_path / "l.csv").read_text("utf-8-sig"))) == 6
    assert "for R&D and" in printed["text"]
    assert r"Measure & R\&D & Few" in table.read_text("utf-8")
    table.write_text("mine")
    again = run(*arguments)
    assert (again.exit_code, table.read_text()) == (1, "mine")
    assert "paired jackknife" in again.stdout
    assert run("compare", scenes_table, "auto", "auto,wrods=3").exit_code == 2
    assert ".csv or .tex" in run(*arguments[:-1], "t.docx").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--recipe", "nonsense"), "bow-logistic"),
        (("--recipe", "bow-logistic", "--set", "wrods=3"), "It has: words"),
        (("--recipe", "bow-logistic", "--set", "penalty=l3"), "one of l2, l1, none"),
        (("--set", "words"), "KEY=VALUE"),
    ],
)
def test_wrong_usage_exits_with_two(music_table, arguments, message):
    result = run("evaluate", music_table, *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_result_never_replaces_an_input(model_file, music_table, song):
    assert run("predict", model_file, song, "--out", song).exit_code == 2
    assert run("evaluate", music_table, "--scores", music_table).exit_code == 2


def test_prediction_imports_no_qt_librosa_or_scikit_learn(model_file, song):
    command = [sys.executable, "-X", "importtime", "-m", "tagstudio", "predict", model_file, song]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"PySide6", "librosa", "sklearn"}


def test_models_are_listed_installed_and_used_by_name(tiny, tmp_path, song, music_table):
    assert "yamnet (not installed" in run("models").stdout
    missing = run("predict", "yamnet", song)
    assert (missing.exit_code, "models install yamnet" in missing.stderr) == (1, True)
    assert "Apache 2.0" in run("models", "install", "yamnet").stderr
    assert len(rows(run("predict", "yamnet", song, "--all").stdout)) == 8
    assert (
        "bow-logistic+yamnet"
        in run("train", music_table, *QUICK, "--with", "yamnet", "--out", tmp_path / "a").stderr
    )
    assert "starter-music" in run("predict", "nonesuch", song).stderr
    assert run("predict", "starter-birds", song, "--place", 1, 2).exit_code == 2
    run("train", music_table, "--adapt", "starter-music", "--out", tmp_path / "b")
    added = set(load_model(tmp_path / "b").labels) - set(ready_model("starter-music").labels)
    assert added and "instrument: flute" not in added  # that one is the starter's Flute
