"""The ready models: starters that ship with the program, and pretrained networks."""

import hashlib
from dataclasses import fields, replace
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path

import numpy as np

from tagstudio.errors import FileError
from tagstudio.features.pretrained import PatchScores, Pretrained
from tagstudio.models.cards import CARDS
from tagstudio.models.model import Model, TrainingData
from tagstudio.models.model_file import MODEL_SUFFIX, load_model
from tagstudio.networks.install import NETWORKS
from tagstudio.networks.network import Network
from tagstudio.parts import Array
from tagstudio.predictors.combined import ColumnSelector

STARTERS = tuple(name for name in CARDS if name not in NETWORKS)

_THRESHOLDS = {"music": 0.2, "sounds": 0.3, "birds": 0.25}


def is_available(name: str) -> bool:
    return name not in NETWORKS or NETWORKS[name].installed


def size_bytes(name: str) -> int:
    """Of a starter's file, or of a network's download."""
    if name in NETWORKS:
        return NETWORKS[name].download.size_bytes
    with as_file(files("tagstudio.resources") / f"{name}{MODEL_SUFFIX}") as path:
        return path.stat().st_size


def ready_model(name: str) -> Model:
    if name in NETWORKS:
        return _network_model(NETWORKS[name])
    with as_file(files("tagstudio.resources") / f"{name}{MODEL_SUFFIX}") as path:
        return replace(load_model(path), card=CARDS[name])


def edition(model: Model) -> str:
    """A hash of its labels and of what it has learnt, whatever its card and its file's format."""
    hashed = hashlib.sha256("\n".join(model.labels).encode())
    for part in (each for root in (*model.streams, model.predictor) for each in root.walk()):
        for field in fields(part):
            value = getattr(part, field.name)
            for array in value if isinstance(value, tuple) else (value,):
                hashed.update(array.tobytes() if isinstance(array, np.ndarray) else b"")
    return hashed.hexdigest()[:16]


@cache
def shipped_edition(name: str) -> str:
    """The `edition` of the starter that comes with this program."""
    return edition(ready_model(name))


def open_model(given: Path) -> Model:
    """A file, or else the ready model of that name."""
    if given.is_file():
        return load_model(given)
    if str(given) in CARDS:
        return ready_model(str(given))
    raise FileError(given, f"Not found. Give a model's file, or one of: {', '.join(CARDS)}.")


def narrowed(model: Model, kept: Array) -> Model:
    """A network's model, with only the labels where `kept` is true."""
    assert isinstance(model.predictor, ColumnSelector)
    return replace(
        model,
        labels=tuple(label for label, keep in zip(model.labels, kept, strict=True) if keep),
        thresholds=model.thresholds[kept],
        predictor=ColumnSelector(model.predictor.columns[kept]),
        trained_on=replace(model.trained_on, priors=model.trained_on.priors[kept]),
    )


def _network_model(network: Network) -> Model:
    card, labels = CARDS[network.name], network.labels(network.path)
    pooling = "max" if card.subject == "birds" else "mean"
    return Model(
        recipe=network.name,
        settings={},
        seed=0,
        labels=labels,
        single_label=False,
        thresholds=np.full(len(labels), _THRESHOLDS[card.subject], np.float32),
        front_end=Pretrained.of(network),
        frame_values=network.scores + network.embedding,
        window_s=network.patch_samples / network.rate_hz,
        pooling=pooling,
        encoder=PatchScores(pooling),
        predictor=ColumnSelector(np.arange(len(labels))),
        trained_on=TrainingData("", np.zeros(0, np.uint64), np.zeros(len(labels), np.float32)),
        card=card,
    )
