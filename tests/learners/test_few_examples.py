from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from tagstudio.learners.block_kernel import uniform_kernel
from tagstudio.learners.ensemble import WithNetworks
from tagstudio.learners.fusion import KernelFusion
from tagstudio.learners.metric import with_damping
from tagstudio.learners.svm import MultiKernelSvm


def classes_of(each, seed, width=60, noise=1.5):
    labels = np.repeat(np.arange(6), each)
    centres = np.random.default_rng(0).normal(size=(6, width))
    return centres[labels] + np.random.default_rng(seed).normal(0, noise, (6 * each, width)), labels


def test_damping_equals_shrunken_whitening_by_the_scatter_within_classes():
    vectors, labels = classes_of(200, 1, width=8)
    vectors += np.random.default_rng(2).normal(0, 3, (len(labels), 1))
    kernel = uniform_kernel(vectors, (8,))
    (axes,) = with_damping(kernel, vectors, np.eye(6, dtype=np.float32)[labels], 8).damped
    points = kernel.scale(vectors)
    scatter = sum(np.cov(points[labels == n].T) for n in range(6))
    values, turns = np.linalg.eigh(np.eye(8) + scatter / (20 * scatter.diagonal().mean()))
    np.testing.assert_allclose(np.eye(8) - axes @ axes.T, turns / values**0.5 @ turns.T, atol=2e-3)


def test_a_few_examples_of_nothing_give_no_confidence():
    rng = np.random.default_rng(0)
    learner = KernelFusion().fit(rng.normal(size=(15, 600)), np.arange(15) % 3)
    assert learner.predict_proba(rng.normal(size=(200, 600))).max(axis=1).mean() < 0.5


def test_a_variation_that_turns_one_class_into_another_is_left_out():
    vectors, labels = classes_of(5, 1)
    helpful, misleading = classes_of(5, 2)[0], np.roll(classes_of(5, 3)[0], 5, axis=0)
    learner = KernelFusion().fit(
        np.vstack([vectors, helpful, misleading]),
        np.tile(labels, 3),
        groups=np.tile(np.arange(30), 3),
        variations=np.repeat(["", "start", "faster"], 30),
    )
    assert len(learner.predictor_.scores.landmarks) == 60
    fresh, truth = classes_of(30, 4)
    assert (learner.predict(fresh) == truth).mean() > 0.9


@pytest.mark.parametrize("own", [KernelFusion(trees=0), MultiKernelSvm(hidden_units=0)])
@pytest.mark.parametrize("noises", [(2, 20), (20, 2)])
def test_learnt_weights_favour_the_better_part_and_beat_halves(own, noises):
    def sample(seed, each=25):
        parts = [classes_of(each, seed + n, 20, noise) for n, noise in enumerate(noises)]
        return np.hstack([vectors for vectors, _ in parts]).astype(np.float32), parts[0][1]

    learnt = WithNetworks(own, 1).fit(*sample(1), blocks=(20, 20)).predictor_
    assert learnt.weights.argmax() == np.argmin(noises)
    (fresh, truth), halves = sample(3, 200), replace(learnt, weights=np.full(2, 0.5, np.float32))
    losses = [log_loss(truth, each.probabilities(fresh)) for each in (learnt, halves)]
    assert losses[0] < losses[1]


def test_unlabelled_rows_sharpen_a_few_examples():
    (fresh, truth), (unlabelled, _) = classes_of(100, 2, noise=2.5), classes_of(60, 3, noise=2.5)
    alone, helped = (
        KernelFusion().fit(*classes_of(5, 1, noise=2.5), unlabelled=rows).predict(fresh) != truth
        for rows in (None, unlabelled)
    )
    assert helped.mean() < 0.85 * alone.mean()


def test_unlabelled_rows_that_are_all_of_one_class_do_no_harm():
    (fresh, truth), lopsided = classes_of(100, 2, noise=2), classes_of(300, 3, noise=2)[0][:300]
    alone, joined = (
        KernelFusion().fit(*classes_of(5, 1, noise=2), unlabelled=rows).predict(fresh) != truth
        for rows in (None, lopsided)
    )
    assert joined.mean() < alone.mean() + 0.02
