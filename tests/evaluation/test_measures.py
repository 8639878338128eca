from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tagstudio.evaluation import charts, tables
from tagstudio.evaluation.bootstrap import _weighted_ranking
from tagstudio.evaluation.curves import calibration, curve
from tagstudio.evaluation.measures import annotation, label_scores, measures
from tagstudio.evaluation.splits import grouped_folds, linked_groups
from tagstudio.evaluation.summary import summarise
from tests.support import evaluation_of

seeds = st.integers(0, 10_000)


def scored(seed, rows=90, labels=12, decimals=1):
    """Rounded, so that there are ties."""
    rng = np.random.default_rng(seed)
    truth = (rng.random((rows, labels)) < 0.4).astype(np.int8)
    return truth, np.float32(np.round(0.2 * truth + 0.8 * rng.random(truth.shape), decimals))


@given(seeds)
def test_curves_equal_scikit_learns(seed):
    truth, scores = (column[:, 0] for column in scored(seed))
    ours = curve(truth, scores)
    assert ours.auc == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert ours.average_precision == pytest.approx(metrics.average_precision_score(truth, scores))
    np.testing.assert_allclose(
        ours.roc, metrics.roc_curve(truth, scores, drop_intermediate=False)[:2]
    )
    best = max(metrics.f1_score(truth, scores >= t) for t in np.unique(scores))
    assert metrics.f1_score(truth, scores >= ours.best_f_threshold()) == pytest.approx(best)
    assert metrics.precision_score(truth, scores >= ours.threshold_for_precision(0.6)) >= 0.6


def test_measures_average_over_labels_then_folds():
    truth, scores = scored(0, decimals=6)
    folds = np.arange(90) % 3
    ours = measures(evaluation_of(truth, scores, folds))
    parts = [(truth[folds == fold], scores[folds == fold]) for fold in range(3)]
    top_five = [np.take_along_axis(t, np.argsort(-s, axis=0)[:5], 0).mean() for t, s in parts]
    assert ours["macro_auc"] == pytest.approx(np.mean([metrics.roc_auc_score(*p) for p in parts]))
    assert ours["map"] == pytest.approx(
        np.mean([metrics.average_precision_score(*p) for p in parts])
    )
    assert ours["micro_auc"] == pytest.approx(metrics.roc_auc_score(truth, scores, average="micro"))
    assert ours["p_at_5"] == pytest.approx(np.mean(top_five))


def test_annotation_follows_the_paper():
    truth, scores = scored(1, 20, 30, decimals=6)
    scores[:, 0] = 0.99  # sure of every song, so the diversity factor keeps it from all
    priors = np.full(30, 0.3)
    chosen = [np.argsort(1.25 * scores.mean(axis=0) - song)[:10] for song in scores]
    precisions, recalls = [], []
    for tag in range(30):
        songs = [song for song in range(20) if tag in chosen[song]]
        precisions.append(truth[songs, tag].mean() if songs else 0.3)
        recalls.append(truth[songs, tag].sum() / truth[:, tag].sum())
    p, r = np.mean(precisions), np.mean(recalls)
    assert recalls[0] == 0
    assert annotation(truth, scores, priors) == pytest.approx((p, r, 2 * p * r / (p + r)))


def test_confusion_equals_scikit_learns():
    truth, scores = scored(2, labels=4, decimals=6)
    theirs = metrics.multilabel_confusion_matrix(truth, scores >= 0.5)[:, ::-1, ::-1]
    np.testing.assert_array_equal(evaluation_of(truth, scores).outcomes(), theirs)
    classes, said = np.arange(90) % 4, scores.argmax(axis=1)
    single = evaluation_of(np.eye(4)[classes], scores, single_label=True)
    np.testing.assert_array_equal(single.confusion(), metrics.confusion_matrix(classes, said))
    assert measures(single)["accuracy"] == metrics.accuracy_score(classes, said)


def test_calibration_equals_scikit_learns():
    truth, scores = scored(3, decimals=6)
    found, said = calibration_curve(truth.ravel(), scores.ravel(), n_bins=10, strategy="uniform")
    np.testing.assert_allclose(calibration(truth, scores)[:2], (said, found), atol=1e-6)


def test_unknown_labels_count_for_nothing():
    truth, scores = scored(4, labels=3)
    hidden = truth.copy()
    hidden[50:] = -1
    assert label_scores(evaluation_of(hidden, scores)) == label_scores(
        evaluation_of(truth[:50], scores[:50])
    )


def test_two_seeds_share_one_row_of_the_baseline():
    first = summarise(evaluation_of(*scored(5, labels=3)))
    first, second = (replace(first, baseline={"macro_auc": auc}) for auc in (0.4, 0.5))
    (row,) = tables.measures_table([first, second]).rows[2:]
    assert (row[0], 0.45 in row) == ("Frequency only, mean of 2", True)
    other = replace(second, evaluation=replace(second.evaluation, split="By site"))
    names = [row[0] for row in tables.measures_table([first, other]).rows[2:]]
    assert len(set(names)) == 2


def test_a_rare_label_reads_too_few_examples_and_never_nan():
    truth, scores = scored(5, labels=3)
    truth[:, 1], truth[:, 2] = 0, np.arange(90) == 7
    summary = summarise(evaluation_of(truth, scores, np.arange(90) % 3))
    for row in tables.label_table(summary).text()[2:4]:
        assert set(row[2:8]) == {"too few examples"}
    assert summary.measures["macro_auc"] == summary.labels[0].auc
    assert "too few examples" in charts.roc_chart([summary], "label 2").lines[0].name
    nothing = summarise(evaluation_of(truth[:, 1:], scores[:, 1:]))
    assert "nan" not in str(tables.measures_table([nothing]).text())


@given(seeds)
def test_bootstrap_weights_act_as_repeated_rows(seed):
    truth, scores = (column[:, 0] for column in scored(seed))
    weights = np.random.default_rng(seed).poisson(1, 90)
    repeated = np.repeat(truth, weights), np.repeat(scores, weights)
    theirs = metrics.roc_auc_score(*repeated), metrics.average_precision_score(*repeated)
    np.testing.assert_allclose(
        _weighted_ranking(truth, scores, np.float32(weights[:, None]))[:, 0], theirs, 1e-5
    )


def test_intervals_match_the_binomial_and_widen_for_copies_in_a_group():
    classes = np.arange(400) % 2
    scores = np.eye(2)[np.where(np.arange(400) < 320, classes, 1 - classes)]

    def width(groups):
        summary = summarise(
            evaluation_of(np.eye(2)[classes], scores, single_label=True, groups=groups)
        )
        return np.ptp(summary.intervals["accuracy"])

    assert width(None) == pytest.approx(2 * 1.96 * np.sqrt(0.8 * 0.2 / 400), rel=0.2)
    assert width(np.arange(400) // 4) == pytest.approx(2 * width(None), rel=0.3)


def test_the_surest_mistake_comes_first():
    evaluation = evaluation_of([[1, 0], [0, 0], [1, 1]], [[0.4, 0.1], [0.2, 0.99], [0.9, 0.05]])
    assert [(m.row, m.label, m.missed) for m in evaluation.mistakes()] == [
        (1, 1, False),
        (2, 1, True),
        (0, 0, True),
    ]


@given(seeds, st.integers(1, 60))
def test_folds_keep_groups_whole_and_none_is_empty(seed, count):
    truth, _ = scored(seed)
    groups = np.random.default_rng(seed).integers(0, count, 90)
    folds = grouped_folds(truth, groups, seed=seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(min(5, len(set(groups)))))


def test_folds_spread_each_class_evenly():
    classes = np.repeat(np.arange(6), [2, 5, 10, 10, 23, 50])
    folds = grouped_folds(np.eye(6)[classes], np.arange(100))
    assert all(np.ptp(np.bincount(folds[classes == c], minlength=5)) <= 1 for c in range(6))


def test_groups_link_through_any_key():
    groups = linked_groups([1, 2, 2, 3, 4], ["a", "a", "", "", ""])
    assert groups[0] == groups[1] == groups[2]
    assert len(set(groups)) == 3
