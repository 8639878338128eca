import numpy as np

from tagstudio.learners.cba import CodewordBernoulliAverage
from tagstudio.progress import Loss, Progress


def drawn_from_the_model(rows):
    rng = np.random.default_rng(0)
    chances, shares = rng.random((5, 3)), rng.dirichlet(np.full(5, 0.3), rows)
    return 100 * shares, (rng.random((rows, 3)) < shares @ chances).astype(np.int8), chances


def test_recovers_the_chances_that_made_the_labels():
    counts, targets, chances = drawn_from_the_model(8000)
    model = CodewordBernoulliAverage().fit(counts, targets).predictor_
    np.testing.assert_allclose(model.chances, chances, atol=0.06)


def test_every_round_raises_the_likelihood():
    events = []
    CodewordBernoulliAverage(smoothing=0).fit(
        *drawn_from_the_model(300)[:2], progress=Progress(events.append)
    )
    losses = [event.value for event in events if isinstance(event, Loss)]
    assert len(losses) > 5
    assert losses == sorted(losses, reverse=True)


def test_unknown_rows_change_nothing():
    counts, targets, _ = drawn_from_the_model(300)
    targets[200:] = -1
    whole, known = (
        CodewordBernoulliAverage().fit(counts[:rows], targets[:rows]).predictor_.chances
        for rows in (300, 200)
    )
    np.testing.assert_allclose(whole, known, atol=1e-4)
