import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from tagstudio.errors import SettingError
from tagstudio.learners.kmeans import kmeans, nearest
from tagstudio.learners.logistic import JointLogistic


def problem(rows, features, labels=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.gamma(1, 1, (rows, features)) * rng.uniform(0.2, 2, features)
    logits = (X - X.mean(axis=0))[:, :5] @ rng.normal(size=(5, labels)) - 0.5
    return X.astype(np.float32), (rng.logistic(size=logits.shape) < logits).astype(np.int8)


def reference(X, y, C, **options):
    return LogisticRegression(C=C, tol=1e-10, max_iter=50_000, **options).fit(np.float64(X), y)


@pytest.mark.parametrize(("rows", "features"), [(60, 200), (300, 12)])
@pytest.mark.parametrize("strength", [0.001, 0.01, 1.0])
def test_l2_optimum_equals_scikit_learns(rows, features, strength):
    X, y = problem(rows, features)
    ours = JointLogistic(strength=strength).fit(X, y).predictor_
    for label in range(y.shape[1]):
        theirs = reference(X, y[:, label], 1 / (2 * strength * rows))
        np.testing.assert_allclose(ours.weights[:, label], theirs.coef_[0], atol=5e-3)
        np.testing.assert_allclose(
            ours.probabilities(X)[:, label], theirs.predict_proba(X)[:, 1], atol=3e-3
        )


def test_l1_optimum_equals_scikit_learns_with_exact_zeros():
    X, y = problem(120, 30, labels=2)
    ours = JointLogistic("l1", 0.02).fit(X, y, single_label=False).predictor_
    for label in range(2):
        theirs = reference(X, y[:, label], 1 / (0.02 * 120), l1_ratio=1, solver="saga").coef_[0]
        np.testing.assert_allclose(ours.weights[:, label], theirs, atol=5e-3)
        assert (theirs == 0).sum() > 5
        np.testing.assert_array_equal(ours.weights[:, label] == 0, theirs == 0)


def test_unpenalised_optimum_equals_scikit_learns():
    X, y = problem(400, 8)
    ours = JointLogistic("none", strength=5).fit(X, y).predictor_
    np.testing.assert_allclose(
        ours.weights[:, 0], reference(X, y[:, 0], np.inf).coef_[0], atol=5e-3
    )


def test_one_class_per_row_gives_the_softmax_optimum():
    X, y = problem(150, 20)
    classes = np.array(["a", "b", "c"])[y[:, 0] + y[:, 1]]
    ours, theirs = clone(JointLogistic()).fit(X, classes), reference(X, classes, 1 / (0.02 * 150))
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=3e-3)
    assert np.mean(ours.predict(X) == theirs.predict(X)) > 0.98


def test_unknown_labels_are_left_out_of_the_loss():
    X, y = problem(200, 10)
    hidden = y.copy()
    hidden[100:, 0] = -1
    ours = JointLogistic().fit(X, hidden).predictor_
    theirs = reference(X[:100], y[:100, 0], 1 / (0.02 * 200))
    np.testing.assert_allclose(ours.weights[:, 0], theirs.coef_[0], atol=5e-3)


@pytest.mark.parametrize("penalty", ["l2", "l1", "none"])
def test_degenerate_data_gives_finite_probabilities(penalty):
    y = np.array([[1, 0, 1], [0, 0, 1], [1, 0, 1], [1, 0, 1]])
    probabilities = JointLogistic(penalty).fit(np.ones((4, 6)), y).predict_proba(np.ones((1, 6)))
    np.testing.assert_allclose(probabilities[0], [0.75, 0, 1], atol=0.02)


def test_tuning_penalises_noise_more_than_signal():
    X, y = problem(200, 10)
    noise = np.random.default_rng(1).permutation(y)
    chosen = [JointLogistic(tune=True).fit(X, t).chosen_["strength"] for t in (y, noise)]
    assert chosen[0] < 0.1 < chosen[1]


def test_an_unknown_penalty_is_refused():
    with pytest.raises(SettingError, match="none, l2 or l1"):
        JointLogistic("l3").fit(*problem(10, 6))


def test_kmeans_leaves_no_cluster_empty():
    points = np.random.default_rng(0).normal(size=(7000, 2)).astype(np.float32)
    centres = kmeans(points, 5, start=np.zeros((5, 2)))
    assert len(np.unique(nearest(points, centres))) == 5


def test_kmeans_clusters_are_as_even_as_lloyds():
    points = np.random.default_rng(0).normal(size=(30_000, 30)).astype(np.float32)
    ours = nearest(points, kmeans(points, 1500, start=points[:1500], epochs=3))
    theirs = KMeans(1500, init=points[:1500], max_iter=3).fit(points).labels_
    assert np.bincount(ours).std() < 1.05 * np.bincount(theirs).std()


def test_kmeans_is_as_tight_as_scikit_learns():
    points = np.random.default_rng(0).standard_t(6, (15_000, 12)).astype(np.float32)
    centres = kmeans(points, 60)
    ours = np.square(points - centres[nearest(points, centres)]).sum()
    assert ours < 1.02 * KMeans(60, random_state=0).fit(points).inertia_
