from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from tagstudio.errors import DataError
from tagstudio.evaluation import differences, paired
from tagstudio.evaluation.paired import disputed_rows, holm, paired_test
from tagstudio.evaluation.summary import summarise
from tests.support import evaluation_of


def pair(rows=60, labels=3, leads=(1.5, 0.5), seed=0, **options):
    rng = np.random.default_rng(seed)
    truth = rng.random((rows, labels)) < 0.4
    if options.get("single_label"):
        truth = np.eye(labels)[rng.integers(labels, size=rows)]
    return [
        evaluation_of(truth, lead * truth + rng.normal(size=truth.shape), recipe=name, **options)
        for name, lead in zip("AB", leads, strict=True)
    ]


def run(*evaluations):
    return paired_test(*map(summarise, evaluations))


def test_single_recordings_agree_with_delongs_test():
    one, other = pair(400, 1, (1.2, 0.9))
    present = one.truth[:, 0] == 1
    wins, other_wins = (e.scores[present] > e.scores[~present].T for e in (one, other))
    lead = wins.astype(float) - other_wins
    error = np.sqrt(sum(stats.sem(lead.mean(axis=axis)) ** 2 for axis in (0, 1)))
    found = run(one, other).measures["macro_auc"]
    assert found.value == pytest.approx(lead.mean())
    assert np.ptp(found.interval) / 2 == pytest.approx(1.96 * error, rel=0.01)
    assert stats.norm.isf(found.p / 2) == pytest.approx(abs(lead.mean()) / error, rel=0.02)


def test_accuracy_in_equal_groups_is_a_paired_t_test_of_the_groups():
    groups = np.arange(60) // 5
    evaluations = pair(single_label=True, groups=groups, folds=groups % 3)
    right = [e.scores.argmax(axis=1) == e.truth.argmax(axis=1) for e in evaluations]
    expected = stats.ttest_rel(*(each.reshape(12, 5).mean(axis=1) for each in right))
    found = run(*evaluations).measures["accuracy"]
    assert found.p == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.parametrize(
    ("measure", "score"), [("macro_auc", roc_auc_score), ("map", average_precision_score)]
)
def test_folds_of_one_group_give_a_paired_t_test_of_the_folds(measure, score):
    folds, truth = np.arange(72) // 12, np.tile([[1, 0], [0, 1], [0, 0]], (24, 1))
    rng = np.random.default_rng(0)
    scores = [(lead * truth + rng.normal(size=truth.shape)).round(1) for lead in (1.5, 0.5)]
    by_fold = [[score(truth[folds == f], s[folds == f]) for f in range(6)] for s in scores]
    test = run(*(evaluation_of(truth, each, folds, groups=folds) for each in scores))
    assert test.measures[measure].p == pytest.approx(stats.ttest_rel(*by_fold).pvalue)


def test_equal_recipes_seldom_differ_though_a_groups_recordings_are_copies():
    groups, found, naive = np.arange(96) // 4, [], []
    for seed in range(60):
        copies = [
            evaluation_of(e.truth[groups], e.scores[groups], groups=groups)
            for e in pair(24, 1, (1, 1), seed)
        ]
        summaries = list(map(summarise, copies))
        found.append(paired_test(*summaries).measures["macro_auc"].p)
        alone = (
            replace(s, evaluation=replace(s.evaluation, groups=np.arange(96))) for s in summaries
        )
        naive.append(paired_test(*alone).measures["macro_auc"].p)
    assert np.mean(np.less(found, 0.05)) < 0.1 < 0.2 < np.mean(np.less(naive, 0.05))


def test_holms_correction_steps_down_and_never_reorders():
    assert holm(np.array([0.04, 0.001, 0.03, 0.6])) == pytest.approx([0.09, 0.004, 0.09, 0.6])


def test_order_does_not_matter_and_figures_are_the_summaries_own():
    one, other = pair(folds=np.arange(60) % 3)
    rows = np.random.default_rng(0).permutation(60)
    shuffled = evaluation_of(
        other.truth[rows, ::-1],
        other.scores[rows, ::-1],
        other.folds[rows],
        labels=other.labels[::-1],
        names=tuple(other.names[row] for row in rows),
        paths=tuple(f"/moved/{row}.wav" for row in rows),
    )
    test, summary = run(one, other), summarise(one)
    assert test.measures["map"].first == summary.measures["map"]
    assert [each.auc.first for each in test.labels] == [each.auc for each in summary.labels]
    assert [e.p_holm for e in run(one, shuffled).labels] == pytest.approx(
        [e.p_holm for e in test.labels]
    )
    assert run(other, one).measures["map"].p == pytest.approx(test.measures["map"].p)
    assert sorted(disputed_rows(one, shuffled, "label 0")) == list(np.flatnonzero(one.truth[:, 0]))


def test_very_many_groups_are_left_out_in_blocks_with_much_the_same_result(monkeypatch):
    summaries = list(map(summarise, pair(600, 1)))
    exact = paired_test(*summaries).measures["macro_auc"]
    monkeypatch.setattr(paired, "_MOST_WEIGHTS", 1)
    coarse = paired_test(*summaries).measures["macro_auc"]
    assert np.ptp(coarse.interval) == pytest.approx(np.ptp(exact.interval), rel=0.2)


def test_rare_labels_are_not_tested_and_equal_scores_do_not_differ():
    one, _ = pair()
    one.truth[:, 0] = np.arange(60) < 3
    test = run(one, one)
    assert [each.p_holm for each in test.labels] == [None, 1, 1]
    assert "non-significant difference of 0.000" in differences.sentences(test)
    assert differences.label_difference_table(test).text()[-1][-1] == "too few examples"


def test_the_sentence_names_the_winner_of_each_label():
    text = differences.sentences(run(*pair(120, 2, (3, 0), groups=np.arange(120) // 2)))
    assert "a significant difference" in text
    assert (
        "p < 0.001; two-sided paired jackknife test over 120 held-out recordings in 60 groups"
        in text
    )
    assert "2 labels tested, AUC was higher for A on 2 (label" in text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": "other", "paths": tuple(f"/audio/{n}.wav" for n in range(50, 110))}, "only 10"),
        ({"spans_s": np.ones((60, 2))}, "share none"),
        ({"labels": ("label 0", "label 1", "owl")}, "does not have the label"),
        ({"truth": np.eye(3, dtype=np.int8)[np.arange(60) % 3]}, "the labels differ in"),
        ({"groups": np.zeros(60, int)}, "one group"),
    ],
)
def test_what_cannot_be_paired_is_refused(changes, cause):
    one, other = pair()
    with pytest.raises(DataError, match=cause):
        run(one, replace(other, **changes))
