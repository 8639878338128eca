"""Score recordings with a model. Evaluation, the window and the command line all come here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from tagstudio.dataset import Example
from tagstudio.errors import FileError, WrongKindError
from tagstudio.models.model import Model
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.project.cache import Cache
from tagstudio.workflows.sources import FrameLoader, Source, Span, identify

_WINDOWS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Prediction:
    source: Source
    spans: list[Span]
    by_window: Array
    """(windows, labels), from the sound alone"""
    pooled: Array
    """(labels,), given the recording's site if the model has a site prior"""


def predict(
    model: Model,
    recordings: Iterable[Path | Example],
    *,
    window_s: float | None = None,
    progress: Progress = SILENT,
) -> Iterator[Prediction | FileError]:
    """One result for each, in order, on all cores. A file that fails yields its error.

    An `Example` can limit the scoring to a passage, and give a site and a position. Its labels
    are not looked at.
    """
    examples = [Example(item, item.name) if isinstance(item, Path) else item for item in recordings]
    loader = FrameLoader(model.front_end, Cache(), progress.check)

    def score(example: Example) -> Prediction | FileError:
        try:
            source = replace(identify(example.path, loader.cache), span_s=example.span_s)
            heard = _score(model, source, loader, window_s or model.window_s)
        except FileError as error:
            return error
        if model.site_prior is None:
            return heard
        pooled = model.site_prior.adjust(heard.pooled, example.site, example.position)
        return replace(heard, pooled=pooled)

    return progress.track(thread_map(score, examples), len(examples))


def _score(model: Model, source: Source, loader: FrameLoader, window_s: float) -> Prediction:
    _check_kind(model, source)
    spans = source.spans(window_s)
    vectors = map(model.encoder.encode, loader.load(source, spans))
    batches = []
    while batch := list(islice(vectors, _WINDOWS_AT_ONCE)):
        batches.append(model.predictor.probabilities(np.stack(batch)))
    by_window = np.concatenate(batches).astype(np.float32)
    return Prediction(source, spans, by_window, model.pool(by_window, spans))


def _check_kind(model: Model, source: Source) -> None:
    wanted = "audio" if model.front_end else f"ready features with {model.frame_values} columns"
    given = "audio" if source.is_audio else f"ready features with {source.content.values} columns"
    if wanted != given:
        raise WrongKindError(source.path, f"The model takes {wanted}, but this is {given}.")


def was_trained_on(model: Model, path: Path) -> bool:
    try:
        fingerprint = identify(path, Cache()).content.fingerprint
    except FileError:
        return False
    return np.uint64(fingerprint) in model.trained_on.fingerprints
