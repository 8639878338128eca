"""A measure has one value, wherever it is shown or drawn."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn import metrics

from tagstudio.cli.main import cli
from tagstudio.evaluation import charts, tables
from tagstudio.evaluation.measures import MEASURES
from tagstudio.evaluation.summary import summarise
from tests.support import evaluation_of


def uneven(rows, decimals):
    """Folds whose scores lie on different scales, and rare labels that some folds lack."""
    rng = np.random.default_rng(0)
    folds = np.arange(rows) % 4
    truth = rng.random((rows, 6)) < 0.3
    truth[folds > 0, 4] = truth[folds > 1, 5] = False
    scores = (np.linspace(0.1, 0.9, 6) * truth + rng.random(truth.shape) + folds[:, None] / 2) / 4
    return evaluation_of(truth, scores.round(decimals), folds)


CASES = pytest.mark.parametrize(("rows", "decimals"), [(60, 1), (60, 6), (3000, 6)])


@CASES
def test_the_area_under_each_line_is_the_figure_in_its_legend(rows, decimals):
    evaluation = uneven(rows, decimals)
    summary = summarise(evaluation)
    truth, scores = evaluation.truth, evaluation.scores
    for draw, theirs, own in (
        (charts.roc_chart, metrics.roc_auc_score, "auc"),
        (charts.precision_recall_chart, metrics.average_precision_score, "average_precision"),
    ):
        parts = [(truth[evaluation.folds == f], scores[evaluation.folds == f]) for f in range(4)]
        macro = np.mean([theirs(t[:, t.any(axis=0)], s[:, t.any(axis=0)]) for t, s in parts])
        by_label = [getattr(score, own) for score in summary.labels]
        figures = [*by_label, macro, theirs(truth, scores, average="micro"), by_label[5]]
        lines = [*draw([summary]).lines, *draw([summary], "label 5").lines]
        for line, figure in zip(lines, figures, strict=True):
            assert np.trapezoid(line.y, line.x) == pytest.approx(figure, abs=1e-9)
            assert line.name.endswith(f" {figure:.3f})")
            assert len(line.x) < 1100


@CASES
def test_the_labels_average_to_the_summary(rows, decimals):
    summary = summarise(uneven(rows, decimals))
    sheet = tables.label_table(summary)
    *labels, last = (dict(zip(sheet.header, row, strict=True)) for row in sheet.rows)
    for title, name in (("AUC", "macro_auc"), ("Average precision", "map"), ("P@10", "p_at_10")):
        mean = np.mean([row[title] * row["Weight"] for row in labels])
        assert mean == pytest.approx(summary.measures[name])
        assert last[title] == summary.measures[name]


def test_labels_weigh_the_same_where_every_fold_scores_them_all():
    rng = np.random.default_rng(0)
    folds, truth, scores = np.arange(90) % 3, rng.random((90, 3)) < 0.5, rng.random((90, 3))
    summary = summarise(evaluation_of(truth, scores, folds))
    theirs = [
        metrics.roc_auc_score(truth[folds == f], scores[folds == f], average=None) for f in range(3)
    ]
    assert [score.auc for score in summary.labels] == pytest.approx(np.mean(theirs, axis=0))
    assert "Weight" not in tables.label_table(summary).header


def test_one_folds_curve_is_scikit_learns():
    evaluation = uneven(40, 6)
    truth, scores = evaluation.truth[:, :1], evaluation.scores[:, :1]
    line = charts.roc_chart([summarise(evaluation_of(truth, scores))], "label 0").lines[0]
    rates, recalls, _ = metrics.roc_curve(truth, scores)
    between = np.linspace(0.003, 0.993, 50)
    assert np.interp(between, line.x, line.y) == pytest.approx(np.interp(between, rates, recalls))


def test_the_report_and_the_json_agree(tmp_path):
    rng = np.random.default_rng(0)
    lines = ["file,labels"]
    for row in range(40):
        present = [row % 2 == 0, row % 3 == 0, row in (1, 7, 8)]
        np.save(tmp_path / f"{row}.npy", rng.normal(size=(1, 3)) + present)
        lines.append(f"{row}.npy,{';'.join(np.array(['a', 'b', 'rare'])[present])}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    arguments = ["evaluate", f"{tmp_path}/labels.csv", "--json", "--report", f"{tmp_path}/r.html"]
    result = json.loads(CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout)
    page, measures = (tmp_path / "r.html").read_text("utf-8"), result["measures"]
    rows = [re.findall(r">([^<]+)<", row) for row in re.findall("<tr>.*?</tr>", page)]
    summary = dict(zip(*rows[:2], strict=True))
    for name, value in measures.items():
        assert summary[MEASURES[name][0]].startswith(f"{value:.3f}")
    assert f"macro average (AUC {measures['macro_auc']:.3f})" in page
    assert f"macro average (MAP {measures['map']:.3f})" in page
    assert f"micro average (AUC {measures['micro_auc']:.3f})" in page
    for score in result["per_label"]:
        row = next(row for row in rows if row[0] == score["label"])
        assert row[2:5] == [
            f"{score[name]:.3f}" for name in ("auc", "average_precision", "p_at_10")
        ]
    weighted = [score["auc"] * score["weight"] for score in result["per_label"]]
    assert np.mean(weighted) == pytest.approx(measures["macro_auc"])
