import numpy as np
from sklearn.metrics import confusion_matrix

from tagstudio.evaluation.confusions import ANY, confusions
from tests.support import evaluation_of


def test_classes_give_the_usual_matrix():
    rng = np.random.default_rng(0)
    true, scores = rng.integers(4, size=50), rng.random((50, 4))
    found = confusions(evaluation_of(np.eye(4)[true], scores, single_label=True))
    assert (found.counts[:ANY, :ANY] == confusion_matrix(true, scores.argmax(axis=1))).all()


def test_a_tag_is_confused_where_it_is_missed_and_another_wrongly_given():
    truth = [[0, 1, 0], [0, 1, 0], [1, 1, 0], [0, 1, -1], [0, 0, 0]]
    scores = [[0, 0, 0.6], [0, 0, 0.9], [1, 1, 0], [0, 0, 1], [1, 0, 0]]
    found = confusions(evaluation_of(truth, scores))
    assert found.counts.tolist() == [[1, 0, 0, 0], [0, 1, 2, 3], [0, 0, 0, 0], [1, 0, 2, 0]]
    assert found.rows(1, 2).tolist() == [1, 0]
    assert (len(found.rows(1, ANY)), found.rows(ANY, 0).tolist()) == (3, [4])
    assert found.most_confused(2) == [1, 2]
