"""What the learner of every published recipe must do, whatever it is given."""

import io

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from tagstudio.errors import Cancelled
from tagstudio.models.recipes import RECIPES
from tagstudio.parts import digest, read_archive, write_archive
from tagstudio.progress import Loss, Progress, Step

pytestmark = pytest.mark.filterwarnings("error")

SMALL = {"layer_1": 24, "layer_2": 12, "layer_3": 6}
QUICK = {
    "sae-multikernel": SMALL | {"iterations": 20},
    "rbm-multikernel": SMALL | {"updates": 200},
    "sae-svm": SMALL | {"iterations": 20},
    "rbm-svm": SMALL | {"updates": 200},
    "cba": {},
    "gmm": {},
}


def quick_learner(name, **changes):
    return RECIPES[name].new_learner(RECIPES[name].settings(QUICK[name] | changes), seed=0)


@pytest.fixture(params=QUICK)
def learner(request):
    return quick_learner(request.param)


def counts_for(targets, seed=0):
    """Each label makes four words of its own more frequent."""
    rates = 2 + 20 * np.repeat(targets, 4, axis=1)
    return np.random.default_rng(seed).poisson(np.pad(rates, ((0, 0), (0, 2)), constant_values=9))


def classes(rows):
    return np.eye(3, dtype=np.int8)[np.arange(rows) % 3]


def tags(rows, seed=0):
    return (np.random.default_rng(seed).random((rows, 3)) < 0.4).astype(np.int8)


@pytest.mark.parametrize(
    "groups", [np.arange(15), np.arange(15) % 3, np.zeros(15)], ids=["rows", "classes", "one"]
)
def test_learns_three_classes_from_five_rows_each_however_they_are_grouped(learner, groups):
    learner.fit(counts_for(classes(15)), classes(15), groups=groups)
    probabilities = learner.predict_proba(counts_for(classes(30), seed=1))
    assert probabilities.dtype == np.float32
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert (probabilities.argmax(axis=1) == np.arange(30) % 3).mean() >= 0.9


def test_unknown_targets_are_not_taken_as_absent(learner):
    truth, held = tags(200), tags(100, seed=1)
    hidden = np.random.default_rng(2).random(truth.shape) < 0.6
    learner.fit(counts_for(truth), np.where(hidden, -1, truth))
    probabilities = learner.predict_proba(counts_for(held, seed=1))
    assert roc_auc_score(held, probabilities) > 0.95
    from_all = learner.fit(counts_for(truth), truth).predict_proba(counts_for(held, seed=1))
    assert probabilities.mean() == pytest.approx(from_all.mean(), abs=0.05)


def test_labels_that_are_always_never_or_not_known_to_be_present(learner):
    counts = counts_for(tags(40))
    targets = np.column_stack([tags(40), np.tile([1, 0, -1], (40, 1))])
    always, never, unknown = learner.fit(counts, targets).predict_proba(counts)[:, 3:].T
    assert always.min() > 0.8
    assert never.max() < 0.2
    np.testing.assert_allclose(unknown, 0.5, atol=0.1)


def test_a_class_with_no_rows_is_never_chosen(learner):
    counts = counts_for(classes(30))
    learner.fit(counts, np.pad(classes(30), ((0, 0), (0, 1))))
    assert learner.predict_proba(counts)[:, 3].max() < 0.1


@pytest.mark.parametrize("value", [0, 0.1])
def test_constant_features_give_about_the_frequencies(learner, value):
    vectors, targets = np.full((60, 5), value), (np.arange(60)[:, None] < [12, 45]).astype(np.int8)
    probabilities = learner.fit(vectors, targets).predict_proba(vectors)
    np.testing.assert_allclose(probabilities, np.tile([0.2, 0.75], (60, 1)), atol=0.05)


def test_same_seed_same_model_and_it_survives_an_archive(learner):
    counts = counts_for(tags(40)).astype(np.float32)
    predictor = learner.fit(counts, tags(40)).predictor_
    assert digest(clone(learner).fit(counts, tags(40)).predictor_) == digest(predictor)
    write_archive(file := io.BytesIO(), predictor)
    np.testing.assert_array_equal(
        read_archive(file).probabilities(counts), predictor.probabilities(counts)
    )


def test_can_be_cancelled(learner):
    with pytest.raises(Cancelled):
        learner.fit(counts_for(tags(20)), tags(20), progress=Progress(is_cancelled=lambda: True))


@pytest.mark.parametrize(
    ("name", "title"),
    [("sae-multikernel", "Autoencoder"), ("rbm-multikernel", "Boltzmann machine")],
)
def test_progress_only_rises_and_each_layer_has_a_falling_curve(name, title):
    events = []
    quick_learner(name).fit(counts_for(tags(60)), tags(60), progress=Progress(events.append))
    assert np.diff([event.fraction for event in events if isinstance(event, Step)]).min() > -1e-9
    for depth in (1, 2, 3):
        curve = f"{title} layer {depth}"
        losses = [e.value for e in events if isinstance(e, Loss) and e.curve == curve]
        assert losses[-1] < losses[0]


@pytest.mark.parametrize("name", ["sae-multikernel", "rbm-multikernel"])
def test_unlabelled_rows_shape_the_layers_just_as_labelled_ones_do(name):
    counts, targets = counts_for(tags(60)), tags(60)

    def layers(labelled, unlabelled):
        learner = quick_learner(name)
        learner.fit(counts[:labelled], targets[:labelled], unlabelled=unlabelled)
        return learner.predictor_.steps[1].apply(learner.predictor_.steps[0].apply(counts))

    np.testing.assert_array_equal(layers(20, counts[20:]), layers(60, None))
    assert np.abs(layers(20, None) - layers(60, None)).max() > 0.01


def test_a_layer_of_no_units_is_left_out():
    learner = quick_learner("sae-svm", layer_2=0).fit(counts_for(tags(20)), tags(20))
    assert [len(layer.bias) for layer in learner.predictor_.steps[1].layers] == [24, 6]
