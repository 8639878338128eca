import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from tagstudio.cli.evaluate import evaluate as evaluate_command
from tagstudio.cli.predict import predict as predict_command
from tagstudio.dataset import Labels
from tagstudio.evaluation.summary import summarise
from tagstudio.evaluation.tables import measures_table
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import save_model
from tagstudio.parts import digest, read_archive, write_archive
from tagstudio.pipeline.evaluate import cross_validate, score_model
from tagstudio.pipeline.new_sites import site_sides
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, prepare, train
from tagstudio.progress import SILENT


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Seven sites, each with one resident species, and features that are only noise."""
    folder, rng = tmp_path_factory.mktemp("sites"), np.random.default_rng(0)
    lines = ["file,labels,site,fold"]
    for index in range(112):
        np.save(folder / f"{index}.npy", rng.normal(size=(1, 4)))
        labels = "" if index < 7 else ("owl", "wren", "rail")[index % 7 % 3]
        lines.append(f"{index}.npy,{labels},site {index % 7},{('train', 'test')[index % 2]}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder / "labels.csv"


@pytest.fixture(scope="module")
def dataset(table):
    return read_dataset(table)


@pytest.fixture(scope="module")
def model(dataset):
    return train(dataset, Plan()).model


def changed(dataset, change):
    return replace(dataset, examples=tuple(replace(e, **change(e)) for e in dataset.examples))


def test_the_site_moves_the_pooled_score_and_not_the_windows(dataset, model):
    example = dataset.examples[1]
    there, nowhere = predict(model, [example, example.path])
    np.testing.assert_array_equal(there.by_window, nowhere.by_window)
    np.testing.assert_array_equal(nowhere.pooled, nowhere.by_window[0])
    assert (there.pooled > nowhere.pooled).tolist() == [label == "wren" for label in model.labels]


def test_test_rows_have_no_say_in_the_prior(dataset, model):
    wrong = {"labels": Labels(frozenset({"owl"}), complete=True), "site": "elsewhere"}
    other = train(changed(dataset, lambda e: wrong if e.fold == "test" else {}), Plan()).model
    assert digest(other.site_prior) == digest(model.site_prior)


def test_the_checks_expose_a_result_that_is_owed_to_the_site(dataset):
    write_archive(file := io.BytesIO(), cross_validate(dataset, Plan()).evaluation)
    summary = summarise(read_archive(file))
    auc = {name: values["micro_auc"] for name, values in summary.site_checks.items()}
    assert min(summary.measures["micro_auc"], auc["site_only"]) > 0.9
    assert max(auc["without_site"], auc["new_sites"]) < 0.65
    assert [row[0] for row in measures_table([summary]).rows] == [
        "auto",
        "auto without site",
        "auto at new sites",
        "Site only, no audio",
        "Frequency only",
    ]
    off = cross_validate(dataset, Plan("auto", {"site_weight": 0})).evaluation
    assert not off.site_checks
    np.testing.assert_array_equal(off.scores, summary.evaluation.site_checks["without_site"].scores)


def test_a_left_out_site_is_never_trained_on_and_nor_is_a_test_row(dataset):
    corpus = prepare(dataset, Plan(), SILENT).corpus
    sites = np.array([example.site for example in corpus.examples])
    tested = np.array([example.fold == "test" for example in corpus.examples])
    sides = site_sides(corpus, tested, seed=0)
    assert len(sides) == 5
    np.testing.assert_array_equal(sum(held for _, held in sides), tested)
    for training, held in sides:
        assert not set(sites[training]) & set(sites[held]) and not tested[training].any()


def test_groups_that_span_all_sites_leave_a_note(dataset):
    by_day = changed(dataset, lambda e: {"group": str(int(e.path.stem) // 7), "fold": ""})
    evaluation = cross_validate(by_day, Plan()).evaluation
    assert set(evaluation.site_checks) == {"without_site", "site_only"}
    assert "Sites cannot be left out" in evaluation.notes[-1]


def test_a_saved_model_is_checked_only_where_the_data_has_sites(dataset, model):
    assert set(score_model(dataset, model).evaluation.site_checks) == {"without_site", "site_only"}
    assert not score_model(changed(dataset, lambda _: {"site": ""}), model).evaluation.site_checks


def test_the_command_line(table, model, tmp_path):
    printed = json.loads(CliRunner().invoke(evaluate_command, [str(table), "--json"]).stdout)
    assert "7 sites, left out in 5 folds" in printed["site_checks"]["new_sites"]["split"]
    save_model(model, tmp_path / "a.tsmodel")
    arguments = [str(tmp_path / "a.tsmodel"), str(table.parent / "1.npy"), "--top", "1", "--site"]
    for site, label in (("site 0", "owl"), ("site 2", "rail")):
        result = CliRunner().invoke(predict_command, [*arguments, site])
        assert next(csv.DictReader(io.StringIO(result.stdout)))["label"] == label
    assert (
        "does not know “moor”" in CliRunner().invoke(predict_command, [*arguments, "moor"]).stderr
    )
