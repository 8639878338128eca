import numpy as np
from scipy.special import softmax
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import MultinomialNB

from tagstudio.learners.gmm import TiedMixtures
from tagstudio.learners.kmeans import nearest


def test_equals_bayes_rule_on_a_gaussian_mixture_of_each_classs_frames():
    rng = np.random.default_rng(0)
    words, classes = np.array([[0, 0], [9, 0], [0, 9]], np.float32), np.arange(60) % 2
    weights = np.array([[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]])
    frames = np.stack([words[rng.choice(3, 50, p=weights[index])] for index in classes])
    frames += rng.normal(0, 0.5, frames.shape)
    counts = np.stack([np.bincount(nearest(window, words), minlength=3) for window in frames])
    mixtures = [
        GaussianMixture(3, covariance_type="tied", means_init=words, random_state=0).fit(
            np.vstack(frames[classes == index])
        )
        for index in (0, 1)
    ]
    mean_logs = np.array([[mixture.score(window) for mixture in mixtures] for window in frames])
    own = TiedMixtures(smoothing=1e-3, evidence=2).fit(counts, classes).predict_proba(counts)
    np.testing.assert_allclose(own, softmax(2 * mean_logs, axis=1), atol=0.04)


def test_each_tag_is_naive_bayes_on_its_known_rows():
    rng = np.random.default_rng(0)
    counts = rng.multinomial(20, rng.dirichlet(np.ones(6), 300))
    targets = (counts[:, :2] + rng.normal(0, 2, (300, 2)) > 4).astype(np.int8)
    targets[:100, 1] = -1
    own = TiedMixtures(smoothing=1e-3, evidence=20).fit(counts, targets).predict_proba(counts)
    for tag, first in enumerate((0, 100)):
        reference = MultinomialNB(alpha=1e-3).fit(counts[first:], targets[first:, tag])
        np.testing.assert_allclose(own[:, tag], reference.predict_proba(counts)[:, 1], atol=0.005)
