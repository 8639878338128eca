"""Shares of listeners' votes are aimed for as they are, not rounded."""

import numpy as np
import pytest
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression

from tagstudio.dataset import UNKNOWN, is_single_label
from tagstudio.learners.base import log_loss
from tagstudio.learners.cba import CodewordBernoulliAverage
from tagstudio.learners.fusion import KernelFusion
from tagstudio.learners.gmm import TiedMixtures
from tagstudio.learners.logistic import JointLogistic
from tagstudio.learners.miml import MimlMlp
from tagstudio.learners.svm import MultiKernelSvm

KINDS = np.arange(120) % 3
COUNTS = np.random.default_rng(0).poisson(1 + 200 * np.eye(3)[KINDS]).astype(np.float32)
SHARES = np.array([[0.05, 0.7], [0.35, 0.2], [0.75, 0.2]])[KINDS]


@pytest.mark.parametrize(
    "learner",
    [
        KernelFusion(),
        KernelFusion(landmarks=40),
        JointLogistic(),
        JointLogistic("l1"),
        CodewordBernoulliAverage(),
        TiedMixtures(evidence=1),
        MimlMlp(8, decay=0.5, iterations=60),
    ],
    ids=repr,
)
def test_a_learner_predicts_the_share_of_the_votes(learner):
    votes = np.where(np.arange(120)[:, None] % 10 == 0, UNKNOWN, SHARES)
    found = learner.fit(COUNTS, votes).predict_proba(COUNTS)
    assert found.reshape(-1, 3, 2).mean(axis=0) == pytest.approx(SHARES[:3], abs=0.07)


def test_svms_learn_the_majority_and_their_probabilities_follow_the_votes():
    found = MultiKernelSvm().fit(COUNTS, SHARES).predict_proba(COUNTS)
    assert found[KINDS == 2].mean(axis=0) == pytest.approx([0.75, 0.2], abs=0.1)


def test_logistic_regression_on_shares_equals_one_on_every_vote():
    x = np.random.default_rng(1).normal(size=(120, 3)) + np.eye(3)[KINDS]
    ours = JointLogistic("none").fit(x, SHARES).predict_proba(x)[:, 0]
    weights = np.concatenate([SHARES[:, 0], 1 - SHARES[:, 0]])
    reference = LogisticRegression(C=1e6).fit(np.vstack([x, x]), np.repeat([1, 0], 120), weights)
    assert ours == pytest.approx(reference.predict_proba(x)[:, 1], abs=0.005)


def test_the_loss_of_a_choice_among_classes_is_the_cross_entropy():
    rng = np.random.default_rng(2)
    logits, shares = rng.normal(size=(5, 3)), rng.dirichlet(np.ones(3), 5)
    loss, gradient = log_loss(logits, shares, single_label=True)
    assert loss == pytest.approx(-(shares * log_softmax(logits, axis=1)).sum() / 5)
    assert gradient == pytest.approx((softmax(logits, axis=1) - shares) / 5, abs=1e-6)


def test_votes_are_a_choice_among_classes_only_if_they_sum_to_one():
    assert is_single_label(np.array([[0.7, 0.3], [0.33, 0.66]]))
    assert not is_single_label(np.array([[0.9, 0.4], [0.3, 0.7]]))
