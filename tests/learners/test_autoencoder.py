import numpy as np
import pytest
import scipy.optimize

from tagstudio.learners.autoencoder import LayerObjective, SparseAutoencoder


def correlated_rows(rows=120, features=10):
    rng = np.random.default_rng(0)
    spectrum = np.geomspace(3, 0.05, features)
    inputs = rng.normal(size=(rows, features)) * spectrum @ rng.normal(size=(features, features))
    return (inputs - inputs.mean(axis=0)) / inputs.std()


def ignore(_iteration, _loss):
    pass


def test_gradient_matches_finite_differences():
    objective = LayerObjective(correlated_rows(20, 5), 4, 0.003, 0.1, 3.0)
    rng = np.random.default_rng(1)
    point = objective.start(rng)
    point += rng.normal(0, 0.3, point.shape)
    numerical = scipy.optimize.approx_fprime(point, lambda point: objective(point)[0], 1e-7)
    np.testing.assert_allclose(objective(point)[1], numerical, atol=1e-5)


def test_loss_of_zero_weights_is_half_the_variance_plus_the_divergence_from_one_half():
    inputs = correlated_rows()
    objective = LayerObjective(inputs, 4, 0.003, 0.1, 3.0)
    loss, _ = objective(np.zeros_like(objective.start(np.random.default_rng(0))))
    divergence = 0.1 * np.log(0.1 / 0.5) + 0.9 * np.log(0.9 / 0.5)
    assert loss == pytest.approx(inputs.var(axis=0).sum() / 2 + 3 * 4 * divergence)


def test_without_penalties_a_narrow_layer_reconstructs_as_well_as_pca():
    inputs = correlated_rows()
    objective = LayerObjective(inputs, 3, 0, 0.5, 0)
    loss, _ = objective(objective.solve(objective.start(np.random.default_rng(0)), 400, ignore))
    left_over = np.linalg.eigvalsh(np.cov(inputs.T, bias=True))[:-3].sum() / 2
    assert left_over <= loss < 1.03 * left_over


def test_solver_gets_as_low_as_scipy_in_as_many_iterations():
    exact = LayerObjective(correlated_rows(), 20, 0.003, 0.1, 3.0)
    single = LayerObjective(exact.inputs.astype(np.float32), 20, 0.003, 0.1, 3.0)
    start = single.start(np.random.default_rng(0))
    reference = scipy.optimize.minimize(
        exact, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}
    )
    assert exact(single.solve(start, 100, ignore).astype(float))[0] <= 1.01 * reference.fun


def test_every_layer_is_sparse_and_none_collapses():
    codes = SparseAutoencoder((30, 12, 5), 150).fit_transform(50 + 0.1 * correlated_rows())
    assert codes.shape == (120, 47)
    for layer in np.split(codes, [30, 42], axis=1):
        assert (layer.mean() + 1) / 2 == pytest.approx(0.1, abs=0.06)
        assert layer.std(axis=0).mean() > 0.1
