import io

import numpy as np
import pytest

from tagstudio.calls.classifier import PixelClassifier
from tagstudio.calls.fit import gradients, untrained_classifier
from tagstudio.calls.learn import learn_classifier
from tagstudio.calls.learned import LearnedDetector
from tagstudio.calls.pixel_features import FEATURES
from tagstudio.errors import DataError
from tagstudio.parts import digest, read_archive, write_archive
from tagstudio.segments import Segment
from tests.calls.sounds import RATE_HZ, boxes_in, scene, sweep
from tests.support import write_wav

STARTS_S = [0.5, 2.5, 4.5, 6.5, 8.5]
WANTED, OTHER = sweep(2000, 2600, 0.3), sweep(7000, 6000, 0.3)
BOXES = [Segment(at, at + 0.3, 1800, 2800) for at in STARTS_S]


def two_species(seed):
    calls = [(at, WANTED) for at in STARTS_S] + [(at + 1, OTHER) for at in STARTS_S]
    return scene(10, calls, seed=seed)


@pytest.fixture
def path(tmp_path):
    return write_wav(tmp_path / "two.wav", two_species(0), RATE_HZ)


def test_a_complete_recording_teaches_what_to_leave_out(path):
    file = io.BytesIO()
    write_archive(file, learn_classifier([(path, BOXES, True)]))
    boxes = boxes_in(two_species(1), detector=LearnedDetector(read_archive(file)))
    assert [box.start_s for box in boxes] == pytest.approx(STARTS_S, abs=0.04)


def test_unboxed_calls_are_not_background_unless_the_recording_is_complete(path):
    classifier = learn_classifier([(path, BOXES[:3], False)])
    assert len(boxes_in(two_species(1), detector=LearnedDetector(classifier))) == 10


def test_it_learns_a_sound_that_the_built_in_detector_misses(tmp_path):
    def booms(seed):
        return scene(10, [(at, sweep(60, 60, 0.5, level=0.02)) for at in STARTS_S], seed=seed)

    path = write_wav(tmp_path / "booms.wav", booms(0), RATE_HZ)
    examples = [(path, [Segment(at, at + 0.5, 0, 150) for at in STARTS_S[:3]], False)]
    classifier = learn_classifier(examples)
    assert boxes_in(booms(1)) == []
    found_s = [box.start_s for box in boxes_in(booms(1), detector=LearnedDetector(classifier))]
    assert found_s == pytest.approx(STARTS_S, abs=0.06)
    assert digest(classifier) == digest(learn_classifier(examples))


@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        (BOXES[:2], "at least 3 boxes"),
        ([Segment(1, 1)] * 3, "at least 3 boxes"),
        ([Segment(50, 51)] * 3, "around calls"),
        ([Segment(0, 10)] * 3, "background"),
    ],
)
def test_too_little_is_refused_with_what_is_needed(path, boxes, message):
    with pytest.raises(DataError, match=message):
        learn_classifier([(path, boxes, True)])


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    start = untrained_classifier(rng)
    classifier = PixelClassifier(
        *(tuple(map(np.float64, part)) for part in (start.weights, start.biases))
    )
    features, truths, weights = (
        rng.normal(size=(FEATURES, 9)),
        rng.integers(2, size=9),
        rng.random(9),
    )

    def loss():
        logits = classifier.forward(features)[-1][0]
        return weights @ (np.logaddexp(0, logits) - truths * logits)

    slopes = gradients(classifier, features, truths, weights)
    for array, slope in zip((*classifier.weights, *classifier.biases), slopes, strict=True):
        before, step = loss(), 1e-7 * rng.normal(size=array.shape)
        array += step
        assert loss() - before == pytest.approx((slope * step).sum(), rel=1e-3)
