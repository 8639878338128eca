"""A correction reaches sounds like the corrected ones, and no others."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.learners.adaptation import Adaptation
from tagstudio.predictors.linear import Linear

RNG = np.random.default_rng(0)
KINDS = np.arange(300) % 15
VECTORS = (RNG.normal(size=(15, 60))[KINDS] + 0.7 * RNG.normal(size=(300, 60))).astype("f4")
BASE = Linear(RNG.normal(0, 0.04, (60, 20)).astype("f4"), np.float32([-1.5, 1.5] * 10), False)
JUDGED, UNSEEN = np.flatnonzero(KINDS == 0)[:5], np.arange(300) >= 150


def corrected(label, verdict, anchors=150):
    targets = np.full((5, max(label + 1, 20)), UNKNOWN)
    targets[:, label] = verdict
    others = np.delete(VECTORS[:150], JUDGED, axis=0)[:anchors]
    learner = Adaptation(BASE).fit(
        VECTORS[JUDGED], targets, single_label=False, unlabelled=others, blocks=(40, 20)
    )
    return learner.predict_proba(VECTORS)[:, label]


@pytest.mark.parametrize(("label", "verdict"), [(0, PRESENT), (1, ABSENT)])
def test_a_correction_moves_its_own_kind_and_leaves_the_others(label, verdict):
    before, after = BASE.probabilities(VECTORS)[:, label], corrected(label, verdict)
    assert ((after > 0.5) == verdict)[JUDGED].all()
    assert (abs(before - verdict) - abs(after - verdict))[UNSEEN & (KINDS == 0)].mean() > 0.15
    moves = abs(after - before)[UNSEEN & (KINDS != 0)]
    assert np.median(moves) < 1e-6
    assert moves.max() < 0.1


def test_without_other_recordings_to_measure_on_it_still_does_not_spread():
    before, after = BASE.probabilities(VECTORS)[:, 0], corrected(0, PRESENT, anchors=0)
    assert (after[JUDGED] > 0.5).all()
    assert (after - before)[UNSEEN & (KINDS == 0)].mean() > 0
    assert abs(after - before)[KINDS != 0].max() < 0.02


@pytest.mark.parametrize("anchors", [0, 150])
def test_a_new_label_ranks_its_kind_first_and_stays_off_the_others(anchors):
    after = corrected(20, PRESENT, anchors)
    assert roc_auc_score(KINDS[UNSEEN] == 0, after[UNSEEN]) > 0.99
    assert after[KINDS != 0].max() < 0.3
