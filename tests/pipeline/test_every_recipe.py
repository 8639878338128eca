"""What must hold for each recipe in the table, through the ordinary workflows."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from tagstudio.dataset import Labels
from tagstudio.evaluation.measures import measures
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import load_model, save_model
from tagstudio.models.recipes import RECIPES
from tagstudio.parts import digest
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, train
from tagstudio.workflows.demo_audio import write_collection
from tests.support import encode, write_wav

SMALL = {
    "words": 48,
    "dictionary_frames": 6000,
    "layer_1": 24,
    "layer_2": 12,
    "layer_3": 6,
    "iterations": 40,
    "updates": 200,
}
every_recipe = pytest.mark.parametrize("name", [name for name in RECIPES if name != "embeddings"])


def quick(name):
    known = {parameter.name for parameter in RECIPES[name].parameters}
    return Plan(name, {key: value for key, value in SMALL.items() if key in known})


@pytest.fixture(autouse=True)
def _one_cache(home, monkeypatch):
    monkeypatch.setenv("TAGSTUDIO_HOME", str(home.parent / "every-recipe"))


@pytest.fixture(scope="module")
def birds(tmp_path_factory):
    return halved(tmp_path_factory, "birds")


def halved(tmp_path_factory, kind):
    dataset = read_dataset(write_collection(tmp_path_factory.mktemp("synthetic"), kind, 100))
    halves = (
        replace(e, fold="test" if i >= 50 else "train") for i, e in enumerate(dataset.examples)
    )
    return replace(dataset, examples=tuple(halves))


@every_recipe
def test_it_learns_and_scores_at_chance_with_shuffled_labels(name, birds, tmp_path_factory):
    # The recipe for scenes is built to ignore passing sounds, such as birds.
    data = halved(tmp_path_factory, "scenes") if name == "quick-scenes" else birds
    labels = [example.labels for example in data.examples]
    order = np.random.default_rng(0).permutation(len(labels))
    shuffled = tuple(
        replace(e, labels=labels[i]) for e, i in zip(data.examples, order, strict=True)
    )
    real, chance = (
        measures(cross_validate(replace(data, examples=examples), quick(name)).evaluation)[
            "macro_auc"
        ]
        for examples in (data.examples, shuffled)
    )
    assert real > 0.7
    assert chance == pytest.approx(0.5, abs=0.16)  # its standard error is near 0.05


@every_recipe
def test_three_classes_of_five_give_a_model_that_is_stored_whole(name, birds, tmp_path):
    classes = [
        replace(e, labels=Labels(frozenset({"abc"[i % 5]}), complete=True))
        for i, e in enumerate(birds.examples[:25])
        if i % 5 < 3
    ]
    dataset = replace(birds, examples=tuple(classes))
    model = train(dataset, quick(name)).model
    save_model(model, tmp_path / "a.tsmodel")
    assert digest(load_model(tmp_path / "a.tsmodel")) == digest(train(dataset, quick(name)).model)
    odd = [
        write_wav(tmp_path / "tiny.wav", np.full(3, 0.1)),
        write_wav(tmp_path / "silent.wav", np.zeros(9000), 96000),
    ]
    for result in predict(model, [classes[0].path, *odd]):
        assert result.pooled.sum() == pytest.approx(1, abs=1e-4)


def test_deep_learners_pre_train_on_unlabelled_recordings(birds):
    labelled = birds.examples[:20]
    unlabelled = tuple(replace(example, labels=Labels()) for example in birds.examples[20:50])
    alone, helped = (
        train(replace(birds, examples=e), quick("sae-svm")).model
        for e in (labelled, labelled + unlabelled)
    )
    assert alone.trained_on.recordings == helped.trained_on.recordings == 20
    assert digest(alone.predictor) != digest(helped.predictor)


def test_real_songs_keep_their_tags_when_quieter_or_re_encoded(real_data, tmp_path):
    music = read_dataset(real_data / "music-4q")
    model = train(replace(music, examples=music.examples[:120]), Plan("auto")).model
    for example in music.examples[120:125]:
        samples, rate_hz = soundfile.read(example.path, dtype="float32")
        copies = (
            write_wav(tmp_path / "quiet.wav", samples / 4, rate_hz),
            encode(tmp_path / "a.mp3", samples, rate_hz),
        )
        original, quiet, encoded = (
            result.pooled for result in predict(model, [example.path, *copies])
        )
        np.testing.assert_allclose(quiet, original, atol=1e-3)
        np.testing.assert_allclose(encoded, original, atol=0.03)
