import numpy as np
import pytest
from scipy.linalg import logm

from tagstudio.features import envelopes

FRAMES = np.random.default_rng(0).normal(size=(501, 3)) @ [[1, 0.5, 0], [0, 2, 1], [0, 0, 0.3]]


def test_quantiles_equal_numpys():
    expected = np.quantile(FRAMES, [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98], axis=0)
    np.testing.assert_allclose(envelopes.quantiles(FRAMES), expected.T.ravel())


@pytest.mark.parametrize("count", [1, 2, 500, 501])
@pytest.mark.parametrize("share", [0, 0.05, 0.5, 1])
def test_a_column_quantile_equals_numpys(count, share):
    expected = np.quantile(FRAMES[:count], share, axis=0)
    np.testing.assert_allclose(envelopes.column_quantile(FRAMES[:count], share), expected)


def test_log_covariance_equals_the_matrix_logarithm():
    expected = logm(np.cov(FRAMES.T, bias=True) + 0.01 * np.eye(3))[np.triu_indices(3)]
    np.testing.assert_allclose(envelopes.log_covariance(FRAMES), expected, atol=1e-9)


def test_lag_correlation_finds_the_value_that_follows_another():
    frames = np.column_stack([FRAMES[1:, 0], FRAMES[:-1, 0]])
    np.testing.assert_allclose(envelopes.lag_correlation(frames), [0, 0, 1, 0], atol=0.1)


def test_fluctuation_spectrum_of_white_noise_is_its_variance_at_any_length():
    for length in (900, 5000):
        noise = np.random.default_rng(1).normal(0, 3, (length, 200))
        power = np.exp(envelopes.fluctuation_spectrum(noise)).reshape(200, -1).mean(axis=0)
        np.testing.assert_allclose(power, 9, rtol=0.2)


def test_periodicity_tells_a_beat_from_as_many_random_onsets():
    beat = (np.arange(2000) % 50 == 0).astype(float)[:, None]
    assert envelopes.periodicity(beat).max() > 0.9
    assert envelopes.periodicity(np.random.default_rng(2).permutation(beat)).max() < 0.2


def test_a_covariance_that_overflows_is_no_number_and_no_crash():
    frames = np.random.default_rng(0).normal(0, 1e30, (9, 4)).astype(np.float32)
    with np.errstate(all="ignore"):
        assert np.isnan(envelopes.log_covariance(frames)).tolist() == [True] * 10
