import itertools

import numpy as np
import pytest
import scipy.optimize
from scipy.special import logsumexp
from sklearn.neural_network import BernoulliRBM

from tagstudio.learners.packing import unpack
from tagstudio.learners.rbm import Rbm, StackedRbm
from tagstudio.predictors.network import Layer
from tagstudio.progress import SILENT


def all_states(count):
    return np.array(list(itertools.product([0.0, 1.0], repeat=count)))


def log_likelihood(rows, weights, hidden_bias, visible_bias, *, gaussian=False):
    """Exact but for a constant, by summing over every hidden state."""
    states = all_states(len(hidden_bias))
    fields = states @ weights.T + visible_bias
    per_state = fields**2 / 2 if gaussian else np.logaddexp(0, fields)
    free = rows @ visible_bias + np.logaddexp(0, rows @ weights + hidden_bias).sum(axis=1)
    return free.mean() - logsumexp(states @ hidden_bias + per_state.sum(axis=1))


def noisy_patterns(rng):
    patterns = np.repeat(np.eye(3), 3, axis=1)[rng.integers(3, size=300)]
    return np.abs(patterns - (rng.random(patterns.shape) < 0.05)).astype(np.float32)


@pytest.mark.parametrize("gaussian", [False, True])
def test_contrastive_divergence_follows_the_likelihoods_numerical_gradient(gaussian):
    rng = np.random.default_rng(0)
    rows, shapes = noisy_patterns(rng), ((9, 4), (4,), (9,))
    point = rng.normal(0, 0.1, 49)
    numerical = scipy.optimize.approx_fprime(
        point, lambda point: log_likelihood(rows, *unpack(point, *shapes), gaussian=gaussian)
    )
    weights, hidden_bias, visible_bias = unpack(point, *shapes)
    machine = Rbm(Layer(weights, hidden_bias, "sigmoid"), visible_bias, gaussian)
    _, estimate = machine.contrastive_divergence(np.tile(rows, (20, 1)), rng)
    assert np.linalg.norm(estimate - numerical) < 0.15 * np.linalg.norm(numerical)


def test_binary_machine_is_about_as_likely_as_scikit_learns():
    rng = np.random.default_rng(0)
    rows = noisy_patterns(rng)
    machine = StackedRbm(updates=1000).train(rows, 6, rng, SILENT, gaussian=False)
    peer = BernoulliRBM(6, n_iter=30, random_state=0).fit(rows)
    own = log_likelihood(rows, machine.hidden.weights, machine.hidden.bias, machine.visible_bias)
    reference = log_likelihood(
        rows, peer.components_.T, peer.intercept_hidden_, peer.intercept_visible_
    )
    independent_bits = 9 * (np.log(1 / 3) / 3 + np.log(2 / 3) * 2 / 3)
    assert own > max(reference - 0.3, independent_bits + 2)


def test_top_layer_tells_clusters_of_real_values_apart():
    rng = np.random.default_rng(0)
    cluster = np.arange(150) % 3
    rows = 100 + 20 * (rng.normal(size=(3, 12))[cluster] + rng.normal(0, 0.3, (150, 12)))
    top = StackedRbm((20, 8), updates=600).fit_transform(rows)[:, 20:]
    centres = np.stack([top[cluster == index].mean(axis=0) for index in range(3)])
    assert (np.linalg.norm(top[:, None] - centres, axis=2).argmin(axis=1) == cluster).all()
    assert np.ptp(centres, axis=0).max() > 0.8


def test_too_high_a_learning_rate_does_not_overflow():
    rows = np.random.default_rng(0).normal(size=(100, 5))
    assert np.isfinite(StackedRbm((300,), 200, learning_rate=1).fit_transform(rows)).all()
