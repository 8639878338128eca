import io

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

from tagstudio.errors import Cancelled
from tagstudio.learners.fusion import KernelFusion
from tagstudio.parts import digest, read_archive, write_archive
from tagstudio.progress import Progress


def tagged(rows, seed=0):
    """Vectors, and five labels of different frequency drawn from a logistic model."""
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(rows, 8))
    chances = expit(2.5 * vectors[:, :5] - np.arange(5))
    return vectors, (rng.random(chances.shape) < chances).astype(np.int8)


def clusters(classes, each, seed):
    centres = np.random.default_rng(0).normal(size=(classes, 40))
    labels = np.repeat(np.arange(classes), each)
    return centres[labels] + np.random.default_rng(seed).normal(0, 0.6, (len(labels), 40)), labels


def calibration_error(probabilities, outcomes):
    bins = (probabilities.ravel() * 10).astype(int)
    return np.abs(np.bincount(bins, (probabilities - outcomes).ravel())).sum() / outcomes.size


@pytest.mark.parametrize("landmarks", [3000, 100])
@pytest.mark.parametrize("unknown_share", [0, 0.5])
def test_tags_are_learned_and_calibrated(landmarks, unknown_share):
    vectors, targets = tagged(600)
    targets[np.random.default_rng(1).random(targets.shape) < unknown_share] = -1
    learner = KernelFusion(landmarks).fit(vectors, targets)
    fresh, truth = tagged(3000, seed=2)
    probabilities = learner.predict_proba(fresh)
    assert roc_auc_score(truth, probabilities) > 0.86
    assert calibration_error(probabilities, truth) < 0.03
    assert len(learner.predictor_.scores.landmarks) == min(landmarks, 600)


def test_classes_are_calibrated_and_sum_to_one():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(3500, 6))
    classes = (2 * vectors[:, :4] + rng.gumbel(size=(3500, 4))).argmax(axis=1)
    probabilities = KernelFusion().fit(vectors[:500], classes[:500]).predict_proba(vectors[500:])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert calibration_error(probabilities, np.eye(4)[classes[500:]]) < 0.03
    assert np.abs(probabilities - softmax(2 * vectors[500:, :4], axis=1)).mean() < 0.07


def test_copies_within_a_group_do_not_make_random_labels_look_learnable():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(80), 4)
    vectors, classes = rng.normal(size=(80, 20))[groups], rng.integers(2, size=80)[groups]
    fresh = rng.normal(size=(500, 20))
    grouped = KernelFusion().fit(vectors, classes, groups=groups).predict_proba(fresh)
    leaky = KernelFusion().fit(vectors, classes).predict_proba(fresh)
    assert grouped.max(axis=1).mean() < 0.65
    assert leaky.max(axis=1).mean() > 0.75


@pytest.mark.parametrize("each", [1, 2, 5])
@pytest.mark.parametrize("one_group_per_class", [False, True])
def test_a_few_examples_are_enough(each, one_group_per_class):
    vectors, classes = clusters(3, each, seed=1)
    learner = KernelFusion().fit(vectors, classes, groups=classes if one_group_per_class else None)
    fresh, truth = clusters(3, 30, seed=2)
    assert (learner.predict(fresh) == truth).all()
    assert learner.predict_proba(fresh).max(axis=1).mean() > 0.6


def test_a_label_with_two_examples_is_found_among_common_ones():
    vectors, classes = clusters(4, 50, seed=1)
    kept = np.arange(152)
    learner = KernelFusion(landmarks=40).fit(
        vectors[kept], np.eye(4)[classes[kept]], single_label=False
    )
    fresh, truth = clusters(4, 20, seed=2)
    assert roc_auc_score(truth == 3, learner.predict_proba(fresh)[:, 3]) > 0.99


def test_labels_that_are_never_present_absent_or_known_stay_near_their_priors():
    vectors, targets = tagged(100)
    targets[:, :3] = [0, 1, -1]
    means = KernelFusion().fit(vectors, targets).predict_proba(vectors).mean(axis=0)
    assert means[0] < 0.05
    assert means[1] > 0.95
    assert 0.25 < means[2] < 0.75


@pytest.mark.parametrize("landmarks", [3000, 10])
def test_identical_rows_give_the_label_frequencies(landmarks):
    classes = np.repeat([0, 1], [30, 10])
    learner = KernelFusion(landmarks).fit(np.ones((40, 3)), classes)
    np.testing.assert_allclose(learner.predict_proba(np.ones((1, 3))), [[0.75, 0.25]], atol=0.05)


def test_the_seed_fixes_the_model_and_storing_keeps_it():
    vectors, targets = tagged(200)
    first, again, other = (
        KernelFusion(50, seed).fit(vectors, targets).predictor_ for seed in (1, 1, 2)
    )
    assert digest(first) == digest(again) != digest(other)
    expected = first.probabilities(vectors.astype(np.float32))
    file = io.BytesIO()
    write_archive(file, first)
    restored = read_archive(file).probabilities(vectors.astype(np.float32))
    np.testing.assert_array_equal(restored, expected)
    assert restored.dtype == np.float32


def test_progress_only_rises_and_can_cancel():
    vectors, targets = tagged(200)
    steps = []
    KernelFusion(50).fit(vectors, targets, progress=Progress(steps.append))
    assert np.diff([step.fraction for step in steps]).min() > -1e-9
    with pytest.raises(Cancelled):
        KernelFusion().fit(vectors, targets, progress=Progress(is_cancelled=lambda: True))
