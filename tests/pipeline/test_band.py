"""Models listen where the sounds are, and never go by a recorder's bandwidth."""

import numpy as np
import pytest
import soxr

from tagstudio.models.model_file import model_from_bytes, model_to_bytes
from tagstudio.pipeline.train import Plan, train
from tests.pipeline.field import accuracy, dataset, example, recording, scores
from tests.pipeline.test_every_recipe import quick
from tests.support import QUICK, sine


def calls(folder, label, hz, rate_hz, seeds, seconds=0.5, stored_at_hz=None):
    def one(seed):
        start_s = seconds * np.random.default_rng(seed).uniform(0.1, 0.5)
        air_hz = 32_000 if rate_hz == 8000 else rate_hz  # the same noise as for wider recorders
        sound = recording(seconds, air_hz, seed, (start_s, hz), call_s=seconds / 4)
        samples, stored_hz = soxr.resample(sound, air_hz, rate_hz), stored_at_hz or rate_hz
        stored = soxr.resample(samples, rate_hz, stored_hz)
        return example(folder / f"{seed}.wav", stored, stored_hz, label)

    return [one(seed) for seed in seeds]


def two_classes(folder, rate_hz, low_hz, high_hz, seconds=0.5, count=9):
    """To train on, and to test on."""
    low = calls(folder, "low", low_hz, rate_hz, range(count), seconds)
    high = calls(folder, "high", high_hz, rate_hz, range(100, 100 + count), seconds)
    return low[3:] + high[3:], low[:3] + high[:3]


@pytest.mark.parametrize("name", ["auto", "bow-logistic", "rbm-svm", "miml-mlp"])
@pytest.mark.parametrize(
    ("rate_hz", "low_hz", "high_hz", "seconds"), [(96_000, 26_000, 40_000, 0.5), (1000, 60, 90, 4)]
)
def test_each_kind_of_features_hears_calls_at_either_extreme(
    tmp_path, name, rate_hz, low_hz, high_hz, seconds
):
    taught, new = two_classes(tmp_path, rate_hz, low_hz, high_hz, seconds)
    model = model_from_bytes(model_to_bytes(train(dataset(taught), quick(name)).model), tmp_path)
    assert accuracy(model, new) >= (5 / 6 if name == "miml-mlp" else 1)  # it has one call to go by


@pytest.mark.parametrize(
    ("rate_hz", "low_hz", "high_hz", "seconds", "top_hz"),
    [
        (1_500_000, 300_000, 600_000, 0.1, 750_000),
        (48_000, 13_000, 18_000, 0.5, 24_000),
        (96_000, 2000, 5000, 0.5, 11_025),
        (16_000, 20, 30, 4, 500),
    ],
)
def test_the_band_follows_the_sounds(tmp_path, rate_hz, low_hz, high_hz, seconds, top_hz):
    taught, new = two_classes(tmp_path, rate_hz, low_hz, high_hz, seconds)
    model = train(dataset(taught), QUICK).model
    assert (model.top_hz, accuracy(model, new)) == (top_hz, 1)


def test_a_few_narrow_recordings_do_not_deafen_the_model(tmp_path):
    taught, new = two_classes(tmp_path, 44_100, 5000, 7500)
    narrow = calls(tmp_path, "low", 0, 8000, (200, 201)) + calls(tmp_path, "high", 0, 8000, [202])
    model = train(dataset(taught + narrow), Plan()).model
    assert (model.top_hz, accuracy(model, new)) == (16_000, 1)


@pytest.mark.parametrize("stored_at_hz", [None, 32_000], ids=["as recorded", "resampled"])
@pytest.mark.parametrize(("narrow", "wide"), [(12, 0), (4, 8)], ids=["a class", "a few"])
def test_bandwidth_is_no_cue(tmp_path, stored_at_hz, narrow, wide):
    """The two classes have the same call, and only one was ever recorded at 8 kHz."""

    def recorded(label, rate_hz, first, count):
        seeds = range(first, first + count)
        return calls(tmp_path, label, 2000, rate_hz, seeds, stored_at_hz=stored_at_hz)

    taught = recorded("a", 8000, 0, narrow) + recorded("a", 32_000, 20, wide)
    model = train(dataset(taught + recorded("b", 32_000, 40, 12)), Plan()).model
    if not wide:
        assert model.top_hz < 4000
    samples = [recording(0.5, 32_000, seed, (0.2, 2000), call_s=0.125) for seed in range(60, 66)]
    as_wide = [example(tmp_path / f"w{n}.wav", x, 32_000, "b") for n, x in enumerate(samples)]
    as_narrow = [
        example(tmp_path / f"n{n}.wav", soxr.resample(x, 32_000, 8000), 8000, "b")
        for n, x in enumerate(samples)
    ]
    gap = scores(model, as_narrow, "a").mean() - scores(model, as_wide, "a").mean()
    assert abs(gap) < 0.15


def test_a_class_from_a_narrow_recorder_is_known_by_its_call_alone(tmp_path):
    taught, new = two_classes(tmp_path, 32_000, 2500, 9000)
    owls = calls(tmp_path, "owl", 700, 8000, range(200, 205))
    model = train(dataset(taught + owls), Plan()).model
    new += calls(tmp_path, "owl", 700, 32_000, range(300, 303))
    new += calls(tmp_path, "low", 2500, 8000, range(400, 403))
    assert accuracy(model, new) == 1


def test_the_recipe_for_scenes_follows_steady_sounds_only(tmp_path):
    def take(seed, hz):
        samples = recording(1, 96_000, seed, (0.5, 45_000)) + sine(hz, 1, 96_000, 0.02)
        return example(tmp_path / f"{seed}.wav", samples, 96_000, str(hz))

    model = train(dataset([take(0, 20_000), take(1, 25_000)]), Plan("quick-scenes")).model
    assert (model.top_hz, accuracy(model, [take(2, 20_000), take(3, 25_000)])) == (32_000, 1)
