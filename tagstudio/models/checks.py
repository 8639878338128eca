"""Validate a model that was read from a file, which may be damaged or hostile."""

import re
from collections.abc import Iterator
from dataclasses import fields
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from tagstudio.audio.reader import HIGHEST_RATE_HZ, LOWEST_RATE_HZ
from tagstudio.errors import DataError, SettingError
from tagstudio.features.base import FrontEnd
from tagstudio.features.call_bags import PaddedBag
from tagstudio.features.mfcc import DeltaMfcc
from tagstudio.features.signature import SIGNATURE_BYTES
from tagstudio.features.sorted_bags import MelAndMfcc, SortedBags
from tagstudio.features.texture import CompressedSpectrogram
from tagstudio.models.model import Model, TrainingData, are_probabilities
from tagstudio.parts import ArchiveError, Array, Part
from tagstudio.predictors.combined import Adapted
from tagstudio.predictors.encrypted_sites import EncryptedSitePrior
from tagstudio.predictors.site_prior import SitePrior
from tagstudio.search.examples import ExampleError

TRIAL_ERRORS = (AttributeError, ArithmeticError, MemoryError, DataError, SettingError, ExampleError)
"""What trying out a damaged model can raise, besides `ARCHIVE_ERRORS`"""

_LARGEST_COUNT = 1 << 20
_LARGEST_FILTER_VALUE = 1e6
_MOST_FRAMES_PER_SECOND = 20_000
_MOST_OVERLAP = 64
_LONGEST_BAG = 2000
_COMPLEX_FIELDS = ("band_filters",)
_ROW_FIELDS = (
    *("mean", "gain", "signs", "spread", "bias", "slopes", "offsets", "powers"),
    *("priors", "context_shares", "is_new", "empty_logits"),
)
"""Each has a value for every feature or label. As a column, numpy would make a square of it."""


def check_model(model: Model) -> None:
    """Raises `ArchiveError`, or whatever a trial does, unless its parts are sound and fit."""
    if not isinstance(model, Model):
        raise ArchiveError("there is no model inside")
    for part in model.walk():
        _check_fields(part)
        _check_sizes(part)
    _check_labels(model)
    _check_training_data(model.trained_on)
    front_ends = [stream.front_end for stream in model.streams if stream.front_end]
    for front_end in front_ends:
        _check_front_end(front_end, model.window_s)
    with np.errstate(all="ignore"):
        ones = np.ones((1, model.frame_values), np.float32)
        probabilities = _try_out(model, [each.sample() for each in front_ends] or [ones])
        if model.site_prior:
            _check_sites(model.site_prior, probabilities)


def _try_out(model: Model, frames: list[Array]) -> Array:
    """One window's probabilities."""
    described = model.describe(frames)
    if not all(np.isfinite(values).all() for values in (*frames, *described)):
        raise ArchiveError("its features are no numbers")
    if any(vector.size > _LARGEST_COUNT for vector in described):
        raise ArchiveError("it has too many features")
    for count in (1, 2):  # numpy stretches a single row to fit any shape
        probabilities, novelty = model.score([described] * count)
        if (probabilities.shape, novelty.shape) != ((count, len(model.labels)), (count,)):
            raise ArchiveError("its arrays do not match its labels")
    return probabilities[0]


def _check_labels(model: Model) -> None:
    if re.search("[\ud800-\udfff]", "".join([*model.labels, model.method])):
        raise ArchiveError("its labels are not valid text")
    sparse = np.zeros(len(model.labels), bool) if model.sparse is None else model.sparse
    shapes = {model.thresholds.shape, model.trained_on.priors.shape, sparse.shape}
    if not model.labels or shapes != {(len(model.labels),)} or sparse.dtype != bool:
        raise ArchiveError("its arrays do not match its labels")
    if not (model.thresholds >= 0).all() or any(each.threshold > 1 for each in model.searches):
        raise ArchiveError("it has an impossible threshold")


def _check_front_end(front_end: FrontEnd, window_s: float) -> None:
    if not (LOWEST_RATE_HZ <= front_end.rate_hz <= HIGHEST_RATE_HZ and 0.01 <= window_s <= 600):
        raise ArchiveError("it has an impossible sample rate or window")
    hops = (getattr(part, "hop", np.inf) for part in front_end.walk())
    if min(hops) * _MOST_FRAMES_PER_SECOND < front_end.rate_hz:
        raise ArchiveError("it has an impossible hop")
    if not 1 <= getattr(front_end, "speed", 1) <= 8:
        raise ArchiveError("it has an impossible speed")
    # A search's scores do not pass through `Model.score`, so nothing in it may overflow.
    for part in front_end.walk():
        # float16 is slow to look through, and cannot be that large.
        for array in (each for each in _arrays_in(vars(part)) if each.dtype != np.float16):
            if not float(np.abs(array).max(initial=0)) <= _LARGEST_FILTER_VALUE:
                raise ArchiveError(f"its {part.kind} has impossible values")


def _check_sites(prior: SitePrior | EncryptedSitePrior, probabilities: Array) -> None:
    labels = len(probabilities)
    if isinstance(prior, SitePrior):
        sites, shapes = len(prior.sites), (prior.counts.shape, prior.positions.shape)
        fits = sites > 0 and shapes == ((sites, 2, labels), (sites, 2))
        sizes = np.append(prior.counts, [prior.smoothing, prior.reach_km])
        sound = min(prior.smoothing, prior.reach_km) > 0 and 0 <= sizes.min() <= sizes.max() < 1e12
        sound = sound and not (np.abs(prior.positions) > 360).any()
    else:
        fits, sound = prior.is_valid(labels), True
    if not (fits and prior.overall.shape == (labels,)):
        raise ArchiveError("its sites do not match its labels")
    if not (sound and are_probabilities(prior.overall) and abs(prior.weight) < 1000):
        raise ArchiveError("its sites have impossible values")


def _check_sizes(part: Part) -> None:
    """What a trial on a short sound would not show, or only by exhausting the memory."""
    if isinstance(part, DeltaMfcc | MelAndMfcc):
        sound = part.coefficients <= len(part.filters)
    elif isinstance(part, CompressedSpectrogram):
        sound = part.size <= _MOST_OVERLAP * part.hop
    elif isinstance(part, PaddedBag):
        sound = part.slots * part.scale.knots.shape[1] <= _LARGEST_COUNT
    elif isinstance(part, Adapted):
        sound = part.columns.dtype.kind in "iu" and part.columns.max(initial=0) <= _LARGEST_COUNT
    elif isinstance(part, SortedBags):
        sound = part.size <= _LONGEST_BAG
    else:
        sound = True
    rows = _arrays_in(tuple(getattr(part, name, None) for name in _ROW_FIELDS))
    sound = sound and all(row.shape[-1:] == (row.size,) for row in rows if row.ndim)
    if not (sound and np.size(getattr(part, "filters", 1))):
        raise ArchiveError(f"its {part.kind} has impossible sizes")


def _check_training_data(data: TrainingData) -> None:
    hashes = (data.fingerprints, data.origins, *data.corrections)
    if any(each.ndim != 1 or each.dtype != np.uint64 for each in hashes):
        raise ArchiveError("its fingerprints are of the wrong kind")
    if data.signatures.shape[1:] != (SIGNATURE_BYTES,) or data.signatures.dtype != np.uint8:
        raise ArchiveError("its signatures are of the wrong kind")


def _check_fields(part: Part) -> None:
    """Check types and sizes. Sizes decide how much is allocated, so none may be huge."""
    hints = get_type_hints(type(part))
    for field in fields(part):
        value = getattr(part, field.name)
        if not _conforms(value, hints[field.name]):
            raise ArchiveError(f"{field.name} of its {part.kind} is of the wrong kind")
        if field.name not in _COMPLEX_FIELDS and any(map(np.iscomplexobj, _arrays_in(value))):
            raise ArchiveError(f"{field.name} of its {part.kind} has complex numbers")
        if field.name != "seed" and any(not 0 <= n <= _LARGEST_COUNT for n in _counts(value)):
            raise ArchiveError(f"{field.name} of its {part.kind} is out of range")


def _arrays_in(value: object) -> Iterator[Array]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays_in(item)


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
