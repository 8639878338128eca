import numpy as np
import pytest
import scipy.optimize
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from tagstudio.learners.lbfgs import _History, minimise


def rosenbrock(point):
    return scipy.optimize.rosen(point), scipy.optimize.rosen_der(point)


def logistic_problem(dtype):
    rng = np.random.default_rng(0)
    design = (rng.normal(size=(200, 30)) * np.geomspace(0.1, 3, 30)).astype(dtype)
    signs = np.sign(design @ rng.normal(size=30) + rng.normal(size=200)).astype(dtype)

    def objective(point):
        margins = signs * (design @ point)
        loss = np.logaddexp(0, -margins).mean() + 0.01 * point @ point
        return float(loss), -design.T @ (signs * expit(-margins)) / 200 + 0.02 * point

    return objective


@pytest.mark.parametrize("start", [[-1.2, 1.0], [0.0] * 10])
def test_follows_rosenbrocks_valley_about_as_quickly_as_scipy(start):
    calls = []
    point = minimise(
        lambda point: calls.append(1) or rosenbrock(point),
        np.array(start),
        iterations=2000,
        tolerance=1e-9,
    )
    reference = scipy.optimize.minimize(rosenbrock, start, jac=True, method="L-BFGS-B")
    np.testing.assert_allclose(point, 1, atol=1e-4)
    assert len(calls) < 2 * reference.nfev


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_reaches_scipys_optimum_in_the_precision_of_the_start(dtype):
    losses = []
    point = minimise(
        logistic_problem(dtype),
        np.zeros(30, dtype),
        iterations=500,
        on_step=lambda _iteration, loss: losses.append(loss),
    )
    reference = scipy.optimize.minimize(
        logistic_problem(float), np.zeros(30), jac=True, method="L-BFGS-B", tol=1e-12
    )
    assert point.dtype == dtype
    np.testing.assert_allclose(point, reference.x, atol=5e-3)
    assert losses == sorted(losses, reverse=True)
    assert len(losses) < 2 * reference.nit


@settings(max_examples=20, deadline=None, derandomize=True)
@given(memory=st.integers(1, 5), steps=st.integers(1, 12), seed=st.integers(0, 1000))
def test_direction_is_that_of_the_dense_bfgs_update(memory, steps, seed):
    rng = np.random.default_rng(seed)
    curvatures, gradient = rng.uniform(0.5, 5, 8), rng.normal(size=8)
    history, pairs = _History(gradient, memory), []
    for _ in range(steps):
        history.direction(gradient)
        move = rng.normal(size=8)
        pairs.append((move, curvatures * move))
        history.add(*pairs[-1])
        gradient = gradient + pairs[-1][1]
    move, change = pairs[-1]
    inverse = np.eye(8) * (move @ change) / (change @ change)
    for move, change in pairs[-memory:]:
        shear = np.eye(8) - np.outer(move, change) / (move @ change)
        inverse = shear @ inverse @ shear.T + np.outer(move, move) / (move @ change)
    np.testing.assert_allclose(history.direction(gradient), -inverse @ gradient, atol=1e-8)


def test_stays_at_a_minimum():
    assert minimise(rosenbrock, np.ones(3), iterations=10).tolist() == [1, 1, 1]


def test_backs_away_from_where_the_loss_is_not_a_number():
    def objective(point):
        return (float((point[0] - 0.1) ** 2) if point[0] < 0.2 else np.nan), 2 * (point - 0.1)

    assert minimise(objective, np.zeros(1), iterations=50) == pytest.approx(0.1)
