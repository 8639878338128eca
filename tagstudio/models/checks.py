"""Validate a model that was read from a file, which may be damaged or hostile."""

from collections.abc import Iterator
from dataclasses import fields
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from tagstudio.features.signature import SIGNATURE_BYTES
from tagstudio.models.model import Model, TrainingData
from tagstudio.parts import Part
from tagstudio.predictors.site_prior import SitePrior

_LARGEST_COUNT = 1 << 20
_MOST_FRAMES_PER_SECOND = 20_000


def check_model(model: Model) -> None:
    """Raises `ValueError`, or whatever numpy does, unless its parts are sound and fit together."""
    if not isinstance(model, Model):
        raise ValueError("no model inside")
    for part in model.walk():
        _check_fields(part)
    front_ends = [stream.front_end for stream in model.streams if stream.front_end]
    for front_end in front_ends:
        if not (1000 <= front_end.rate_hz <= 1_536_000 and 0.01 <= model.window_s <= 600):
            raise ValueError("an impossible sample rate or window")
        if any(
            getattr(p, "hop", np.inf) * _MOST_FRAMES_PER_SECOND < front_end.rate_hz
            for p in front_end.walk()
        ):
            raise ValueError("an impossible hop")
        if not 1 <= getattr(front_end, "speed", 1) <= 8:
            raise ValueError("an impossible speed")
    frames = [f.sample() for f in front_ends] or [np.ones((1, model.frame_values), np.float32)]
    with np.errstate(all="ignore"):
        probabilities, novelty = model.score([model.describe(frames)])
    shapes = {probabilities.shape[1:], model.thresholds.shape, model.trained_on.priors.shape}
    if shapes != {(len(model.labels),)}:
        raise ValueError("its arrays do not match its labels")
    if not (np.isfinite(probabilities).all() and novelty.shape == (1,)):
        raise ValueError("it gives no probabilities")
    if not all(0 <= search.threshold <= 1 for search in model.searches):
        raise ValueError("an impossible threshold")
    _check_training_data(model.trained_on)
    if model.sparse is not None and (model.sparse.dtype != bool or {model.sparse.shape} != shapes):
        raise ValueError("its arrays do not match its labels")
    if isinstance(prior := model.site_prior, SitePrior):
        prior.adjust(probabilities[0], prior.sites[0], (0.0, 0.0))
    elif prior and not prior.is_valid(len(model.labels)):
        raise ValueError("its sites do not match its labels")


def _check_training_data(data: TrainingData) -> None:
    hashes = (data.fingerprints, data.origins, *data.corrections)
    if any(each.ndim != 1 or each.dtype != np.uint64 for each in hashes):
        raise ValueError("its fingerprints are of the wrong kind")
    if data.signatures.shape[1:] != (SIGNATURE_BYTES,) or data.signatures.dtype != np.uint8:
        raise ValueError("its signatures are of the wrong kind")


def _check_fields(part: Part) -> None:
    """Check types and sizes. Sizes decide how much is allocated, so none may be huge."""
    hints = get_type_hints(type(part))
    for field in fields(part):
        value = getattr(part, field.name)
        if not _conforms(value, hints[field.name]):
            raise ValueError(f"{field.name} of its {part.kind} is of the wrong kind")
        if field.name != "seed" and any(not 0 <= n <= _LARGEST_COUNT for n in _counts(value)):
            raise ValueError(f"{field.name} of its {part.kind} is out of range")


def _counts(value: object) -> Iterator[int]:
    return (n for n in (value if isinstance(value, tuple) else (value,)) if isinstance(n, int))


def _conforms(value: object, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType or origin is Union:
        return any(_conforms(value, each) for each in arguments)
    if origin is tuple:
        return isinstance(value, tuple) and all(_conforms(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(
            _conforms(item, arguments[1]) for item in value.values()
        )
    if hint is float:
        return isinstance(value, int | float)
    if isinstance(value, np.ndarray):
        return (
            "array" in str(hint).lower()
            and value.dtype.kind in "biufc"
            and max(value.shape, default=0) <= 1 << 26
        )
    return isinstance(hint, type) and origin is None and isinstance(value, hint)
