"""Score audio with a model. Evaluation, the window, Live and the command line all come here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import read_mono
from tagstudio.audio.reader import ArrayReader
from tagstudio.dataset import Example
from tagstudio.errors import FileError, WrongKindError
from tagstudio.models.model import Model
from tagstudio.parallel import CORES, in_thread_map, thread_map
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.project.cache import Cache
from tagstudio.workflows.batches import each_file
from tagstudio.workflows.cluster import on_cluster
from tagstudio.workflows.sources import FrameLoader, Source, Span, identify

_WINDOWS_AT_ONCE = 64
_LONGEST_RUN_S = 600
"""Cores share a recording in runs of windows, each of which opens the file anew."""
_MOST_RUNS = 4 * CORES
"""Seeking in an MP3 without a header reads up to there, so longer recordings get longer runs."""


@dataclass(frozen=True, eq=False)
class Prediction:
    source: Source
    spans: list[Span]
    by_window: Array
    """(windows, labels), from the sound alone"""
    pooled: Array
    """(labels,), given the recording's site if the model has a site prior"""
    strangeness: Array
    """(windows,): above one where the sound is unlike the model's training data"""

    @property
    def unfamiliar(self) -> bool:
        return bool(np.median(self.strangeness) > 1)


def predict(
    model: Model,
    recordings: Iterable[Path | Example],
    *,
    window_s: float | None = None,
    scheduler: str = "",
    progress: Progress = SILENT,
) -> Iterator[Prediction | FileError]:
    """One result for each, in order, on all cores or a cluster. A file that fails yields its error.

    An `Example` can limit the scoring to a passage, and give a site and a position. Its labels
    are not looked at.
    """
    examples = [Example(item, item.name) if isinstance(item, Path) else item for item in recordings]
    if scheduler:
        absolute = [replace(example, path=example.path.absolute()) for example in examples]
        return on_cluster(scheduler, partial(_predict_one, model, window_s), absolute, progress)
    scorer = Scorer(model, progress)

    def score(example: Example, share: Progress) -> Prediction:
        source = scorer.source(example.path, example.span_s)
        heard = scorer.score(source, source.spans(window_s or model.window_s), share)
        if model.site_prior is None:
            return heard
        pooled = model.site_prior.adjust(heard.pooled, example.site, example.position)
        return replace(heard, pooled=pooled)

    return each_file(score, examples, progress)


def _predict_one(model: Model, window_s: float | None, example: Example) -> Prediction | FileError:
    return next(predict(model, [example], window_s=window_s))


def score_samples(model: Model, samples: Array, rate_hz: int) -> tuple[Array, float]:
    """Probabilities (labels,) and strangeness of one window (channels, frames), as from a file."""
    reader, frames = ArrayReader(samples, rate_hz), []
    for front_end in filter(None, (stream.front_end for stream in model.streams)):
        mono = read_mono(reader, 0, reader.info.frames, front_end.rate_hz)
        frames.append(front_end.expand(front_end.frames(mono)))
    probabilities, strangeness = model.score([model.describe(frames)])
    return probabilities[0], float(strangeness[0])


class Scorer:
    """A model, with the cache of its features."""

    def __init__(self, model: Model, progress: Progress) -> None:
        self._model, self._cache = model, Cache()
        self._loaders = [
            FrameLoader(s.front_end, self._cache, progress.check, scanning=True)
            for s in model.streams
        ]

    def source(self, path: Path, span_s: tuple[float, float] | None = None) -> Source:
        source = replace(identify(path, self._cache), span_s=span_s)
        _check_kind(self._model, source)
        return source

    def score(self, source: Source, spans: list[Span], progress: Progress = SILENT) -> Prediction:
        longest = max(_LONGEST_RUN_S * source.content.rate_hz // (spans[0][1] - spans[0][0]), 1)
        size = min(-(-len(spans) // (1 if in_thread_map() else CORES)), longest)
        size = max(size, -(-len(spans) // _MOST_RUNS))
        runs = [spans[start : start + size] for start in range(0, len(spans), size)]
        scored = thread_map(lambda run: list(self._batches(source, run)), runs)
        batches = [batch for run in progress.track(scored, len(runs)) for batch in run]
        by_window, strangeness = map(np.concatenate, zip(*batches, strict=True))
        return Prediction(source, spans, by_window, self._model.pool(by_window, spans), strangeness)

    def _batches(self, source: Source, spans: Sequence[Span]) -> Iterator[tuple[Array, Array]]:
        frames = zip(*(loader.load(source, spans) for loader in self._loaders), strict=True)
        described = map(self._model.describe, frames)
        while batch := list(islice(described, _WINDOWS_AT_ONCE)):
            yield self._model.score(batch)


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
