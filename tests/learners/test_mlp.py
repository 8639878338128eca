import numpy as np
import pytest
import scipy.optimize
from scipy.special import expit
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from tagstudio.learners.base import Task
from tagstudio.learners.mlp import MlpObjective, MultiLabelMlp


@pytest.mark.parametrize("single_label", [False, True])
def test_gradient_matches_finite_differences(single_label):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(15, 3))
    targets = np.eye(3)[np.arange(15) % 3] if single_label else rng.integers(-1, 2, (15, 3))
    task = Task(scores, targets, single_label, np.arange(15), scores[:0], (3,))
    objective = MlpObjective(task, 4, 2.0)
    point = rng.normal(0, 0.5, objective.start(rng).shape)
    numerical = scipy.optimize.approx_fprime(point, lambda point: objective(point)[0], 1e-7)
    np.testing.assert_allclose(objective(point)[1], numerical, atol=1e-5)


def test_without_hidden_units_it_recovers_each_labels_slope_and_bias():
    rng = np.random.default_rng(0)
    scores, slopes, bias = rng.normal(size=(8000, 3)), [0.5, 1.5, 3.0], [-2.0, 0.0, 1.0]
    targets = rng.random(scores.shape) < expit(scores * slopes + bias)
    model = MultiLabelMlp(hidden_units=0).fit(scores, targets).predictor_
    np.testing.assert_allclose([model.slopes, model.bias], [slopes, bias], atol=0.15)


def test_one_label_informs_another_as_well_as_in_scikit_learns_mlp():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(3000, 2))
    logits = np.column_stack([2 * scores[:, 0], 4 * np.abs(scores[:, 0]) - 3])
    targets = (rng.random(scores.shape) < expit(logits)).astype(int)

    def held_out_loss(model):
        probabilities = model.fit(scores[:2000], targets[:2000]).predict_proba(scores[2000:])
        return log_loss(targets[2000:, 1], probabilities[:, 1])

    peer = MLPClassifier((8,), "tanh", solver="lbfgs", alpha=1, tol=1e-3, random_state=0)
    own = held_out_loss(MultiLabelMlp(8, decay=1))
    assert own < held_out_loss(peer) + 0.01
    assert own < held_out_loss(MultiLabelMlp(0)) - 0.2


def test_needs_one_score_per_label():
    with pytest.raises(ValueError, match="one score per label"):
        MultiLabelMlp().fit(np.zeros((4, 3)), np.zeros((4, 2)))
