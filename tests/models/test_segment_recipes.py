from dataclasses import replace

import numpy as np
import pytest

from tagstudio.dataset import Dataset, Example, Labels, target_matrix
from tagstudio.errors import FileError
from tagstudio.evaluation.curves import curve
from tagstudio.evaluation.measures import measures
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.matrices import read_matrix
from tagstudio.models.model_file import load_model, save_model
from tagstudio.models.recipes import RECIPES
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.predict import predict, was_trained_on
from tagstudio.pipeline.train import Plan, train
from tests.support import write_wav

QUICK = {"layer_1": 24, "layer_2": 8, "layer_3": 0, "iterations": 30, "updates": 100}


def quick(recipe):
    known = RECIPES[recipe].settings({})
    return Plan(recipe, {name: value for name, value in QUICK.items() if name in known})


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    """Of 38 descriptors. One in eight is empty."""
    folder, rng, examples = tmp_path_factory.mktemp("bags"), np.random.default_rng(0), []
    species = rng.normal(size=(3, 38))
    for index in range(48):
        heard = [kind for kind in range(3) if index >> kind & 1]
        calls = species[np.repeat(heard, 3).astype(int)]
        np.save(path := folder / f"{index}.npy", rng.normal(calls, 0.3))
        examples.append(Example(path, path.name, Labels(frozenset(map(str, heard)), complete=True)))
    return Dataset("bags", tuple(examples))


@pytest.mark.parametrize(
    "recipe", [name for name in RECIPES if name not in ("quick-scenes", "embeddings")]
)
def test_every_recipe_learns_from_bags_of_which_some_are_empty(recipe, bags, tmp_path):
    trained = train(replace(bags, examples=bags.examples[:40]), quick(recipe))
    assert not trained.failures and trained.model.trained_on.recordings == 40
    save_model(trained.model, tmp_path / "a.tsmodel")
    model, held = load_model(tmp_path / "a.tsmodel"), bags.examples[40:]
    scores = np.array([result.pooled for result in predict(model, held)])
    assert curve(target_matrix([e.labels for e in held], model.labels), scores).auc > 0.85
    assert scores[0].max() < 0.5
    assert not was_trained_on(model, held[0].path)


def test_an_empty_bag_must_say_how_wide_it_is(tmp_path):
    np.save(tmp_path / "a.npy", np.array([]))
    with pytest.raises(FileError, match=r"\(0, columns\)"):
        read_matrix(tmp_path / "a.npy")


@pytest.mark.parametrize("recipe", ["segments-multikernel", "miml-mlp"])
def test_species_are_learned_from_audio(recipe, birds_table, tmp_path):
    birds = read_dataset(birds_table)
    model = train(replace(birds, examples=birds.examples[:26]), Plan(recipe)).model
    save_model(model, tmp_path / "a.tsmodel")
    held, silence = birds.examples[26:], write_wav(tmp_path / "silence.wav", np.zeros(16000))
    results = predict(load_model(tmp_path / "a.tsmodel"), [*held, silence])
    *scores, quiet = (result.pooled for result in results)
    assert curve(target_matrix([e.labels for e in held], model.labels), np.array(scores)).auc > 0.85
    assert quiet.max() < 0.5


def test_mlsp_bags_with_site(real_data):
    dataset = read_dataset(real_data / "mlsp2013" / "labels-bags.csv")
    evaluation = cross_validate(dataset, Plan("segments-multikernel")).evaluation
    assert measures(evaluation)["micro_auc"] > 0.9
