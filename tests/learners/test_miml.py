from dataclasses import replace

import numpy as np
import pytest

from tagstudio.dataset import UNKNOWN
from tagstudio.learners.miml import BagObjective, MimlMlp
from tagstudio.parts import digest
from tagstudio.predictors.instances import unpad

SLOTS, VALUES = 5, 4
BLOCKS = (VALUES,) * SLOTS


def bags(count, seed=0):
    """Flat bags, their targets, and the kind of each instance. Kind 3 has no label."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(0, 4, (count, SLOTS))
    kinds[np.arange(SLOTS) >= rng.integers(0, SLOTS + 1, (count, 1))] = -1
    instances = (np.eye(VALUES)[kinds] + rng.normal(0, 0.1, (*kinds.shape, VALUES))) * (
        kinds[..., None] >= 0
    )
    targets = (kinds[..., None] == np.arange(3)).any(axis=1).astype(np.int8)
    return instances.reshape(count, -1).astype(np.float32), targets, kinds[kinds >= 0]


def fitted(vectors, targets, **settings):
    return MimlMlp(8, iterations=60, **settings).fit(
        vectors, targets, single_label=False, blocks=BLOCKS
    )


@pytest.mark.parametrize("softness", [0.0, 0.3])
@pytest.mark.parametrize("single_label", [False, True])
def test_the_gradient_matches_finite_differences(softness, single_label):
    rng = np.random.default_rng(0)
    untrained = replace(fitted(*bags(10)[:2]).predictor_, single_label=single_label)
    sizes = np.array([1, 3, 2, 5])
    targets = np.eye(3)[[0, 1, 2, 1]] if single_label else rng.integers(-1, 2, (4, 3))
    scaled = rng.normal(size=(sizes.sum(), VALUES))
    objective = BagObjective(untrained, scaled, sizes, targets, 0.7, softness)
    point = rng.normal(0, 0.5, objective.start().shape)
    steps = 1e-6 * np.eye(len(point))
    numeric = [(objective(point + step)[0] - objective(point - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(objective(point)[1], numeric, atol=1e-6)


def test_it_learns_which_instance_has_which_label_from_bags_alone():
    learner = fitted(*bags(150)[:2])
    vectors, targets, kinds = bags(80, seed=1)
    assert (learner.predict(vectors) == targets).mean() > 0.97
    each = learner.predictor_.instance_probabilities(unpad(vectors, VALUES)[0])
    assert ((each > 0.5) == (kinds[:, None] == np.arange(3))).mean() > 0.97


def test_a_bag_scores_as_its_surest_instance_and_an_empty_one_low():
    vectors, targets, _ = bags(60)
    network = fitted(vectors, targets).predictor_
    for vector, probabilities in zip(vectors, network.probabilities(vectors), strict=True):
        if len(instances := unpad(vector[None], VALUES)[0]):
            surest = network.instance_probabilities(instances).max(axis=0)
            np.testing.assert_allclose(probabilities, surest, atol=1e-5)
        else:
            assert probabilities.max() < 0.02


def test_unknown_is_not_absent():
    vectors, targets, _ = bags(200)
    hidden = (np.random.default_rng(2).random(targets.shape) < 0.7) & (targets == 1)
    unknown, absent = (
        fitted(vectors, np.where(hidden, verdict, targets)).predict_proba(vectors)[hidden].mean()
        for verdict in (UNKNOWN, 0)
    )
    assert unknown > 0.7 > 0.4 > absent


def test_only_empty_bags_give_the_label_frequencies():
    targets = np.array([[1, 0], [1, 0], [1, 1], [0, 0]] * 10)
    vectors = np.zeros((len(targets), SLOTS * VALUES))
    probabilities = fitted(vectors, targets).predict_proba(vectors[:1])
    np.testing.assert_allclose(probabilities, [[0.75, 0.25]], atol=0.03)


def test_the_seed_decides_the_model():
    first, again, other = (digest(fitted(*bags(30)[:2], seed=s).predictor_) for s in (1, 1, 2))
    assert first == again != other
