import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tagstudio.learners.whitening import PcaWhitening


def mixed_rows(rows, features, seed=0):
    rng = np.random.default_rng(seed)
    return 5 + rng.normal(size=(rows, features)) @ rng.normal(size=(features, features))


def test_matches_scikit_learns_pca_but_for_signs():
    rows = mixed_rows(200, 12)
    reference = PCA(5, whiten=True).fit_transform(scale(rows)) * np.sqrt(200 / 199)
    own = PcaWhitening(5, damping=0).fit_transform(rows)
    np.testing.assert_allclose(np.abs(own), np.abs(reference), atol=1e-3)


def test_damping_adds_a_share_of_the_first_variance_to_each():
    rows = mixed_rows(200, 12)
    variances = PCA(5).fit(scale(rows)).explained_variance_
    own = PcaWhitening(5, damping=0.1).fit_transform(rows)
    np.testing.assert_allclose(own.var(axis=0), variances / (variances + 0.1 * variances[0]), 1e-3)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(rows=st.integers(2, 30), features=st.integers(1, 30), seed=st.integers(0, 1000))
def test_output_is_white_and_has_no_more_axes_than_the_data(rows, features, seed):
    white = PcaWhitening(8, damping=0).fit_transform(mixed_rows(rows, features, seed))
    assert white.shape[1] <= min(8, rows - 1, features)
    np.testing.assert_allclose(white.T @ white / rows, np.eye(white.shape[1]), atol=0.02)


def test_a_feature_that_was_constant_is_ignored():
    rows = np.column_stack([mixed_rows(50, 4), np.full(50, 0.1)])
    whitening = PcaWhitening().fit(rows)
    np.testing.assert_array_equal(
        whitening.transform(rows + 9 * np.eye(5)[4]), whitening.transform(rows)
    )
