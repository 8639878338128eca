"""The models to be frozen: one of each recipe, and more until every kind of part is in one."""

from dataclasses import replace

import numpy as np

from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.features.joined import Joined
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import load_model
from tagstudio.models.recipes import RECIPES
from tagstudio.pipeline.adapt import adapt
from tagstudio.pipeline.teach import teach_scenes, teach_sounds
from tagstudio.pipeline.train import Plan, train
from tagstudio.predictors.nearest import DistanceRatioDetector
from tests.released.observe import HERE

SMALL = {
    "words": 8,
    "dictionary_frames": 2000,
    "layer_1": 8,
    "layer_2": 6,
    "layer_3": 4,
    "iterations": 20,
    "updates": 100,
    "variations": False,
    "damped": 1,
    "trees": 3,
}


def small(recipe, *networks, **settings):
    known = {parameter.name for parameter in RECIPES[recipe].parameters}
    chosen = {key: value for key, value in SMALL.items() if key in known}
    return Plan(recipe, chosen | settings, networks=networks)


def make_models(folder):
    """By name. `folder` holds the synthetic audio, and gets the ready features to predict."""
    birds, scenes = (read_dataset(folder / name / "labels.csv") for name in ("birds", "scenes"))
    at_sites = (replace(e, site=("Pond", "Wood")[n % 2]) for n, e in enumerate(birds.examples))
    birds = replace(birds, examples=tuple(at_sites))
    plans = {name: small(name) for name in RECIPES} | {
        "quick-scenes+yamnet": small("quick-scenes", "yamnet"),
        "bow-logistic+musicnn": small("bow-logistic", "musicnn"),
        "embeddings-components": small("embeddings", components=2),
    }
    models = {
        name: train(scenes if name.startswith("quick-scenes") else birds, plan).model
        for name, plan in plans.items()
    }
    for name, rows in (("ready-rows", 1), ("ready-bags", 5), ("ready-frames", 120)):
        models[name] = train(_ready_features(folder, name, rows), small("auto")).model

    adapted = models["bow-logistic"]
    for example, label in zip(birds.examples, ("new", "newer"), strict=False):
        corrections = (replace(example, labels=Labels(frozenset({label}))),)
        adapted = adapt(adapted, replace(birds, examples=corrections)).model
    return models | {
        "adapted": adapted,
        "taught-scenes": teach_scenes(scenes).model,
        "taught-beside-ready": teach_scenes(scenes, beside_ready=True).model,
        "taught-sounds": teach_sounds(scenes).model,
        "network": ready_model("birdnet"),
        "starter": _like_starter_music(ready_model("starter-scenes")),
        "taught-in-format-1": _taught_in_format_1(),
    }


def _ready_features(folder, name, rows):
    random, examples = np.random.default_rng(0), []
    (training := folder.parent / name).mkdir()
    for index in range(40):
        matrix = random.normal(size=(rows, 3)) + random.normal(size=3)
        np.save(path := training / f"{index}.npy", matrix.astype(np.float32))
        labels = Labels(frozenset({"ab"[int(matrix[:, 0].mean() > 0)]}), complete=True)
        examples.append(Example(path, path.name, labels))
    np.save(folder / f"{name}.npy", random.normal(size=(rows, 3)).astype(np.float32))
    return Dataset(name, tuple(examples))


def _like_starter_music(starter):
    """With what only the scripts that train the starters write, and labels that are sparse."""
    border = np.full(starter.familiar.points.shape[1], 1e-3, np.float32)
    return replace(
        starter,
        front_end=Joined(starter.front_end.rate_hz, (starter.front_end,)),
        familiar=replace(starter.familiar, border=border, border_offset=-1.0),
        sparse=np.arange(len(starter.labels)) == 0,
    )


def _taught_in_format_1():
    """Such a model keeps its parts when it is saved again."""
    model = load_model(HERE / "format-1" / "quick-scenes.tsmodel")
    nearest = model.predictor
    classes = np.asarray(nearest.targets).argmax(axis=1)
    doubt = DistanceRatioDetector(nearest.whitening, nearest.points, 0.9, classes)
    return replace(model, familiar=doubt, gist=None)
