"""Score audio with a model. Evaluation, the window, Live and the command line all come here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from tagstudio.audio.reader import ArrayReader
from tagstudio.dataset import Example
from tagstudio.errors import FileError, WrongKindError
from tagstudio.models.model import Model
from tagstudio.parallel import CORES, in_thread_map, thread_map
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import FrameLoader, InputFile, Span, audible, frames_of, identify
from tagstudio.pipeline.provenance import known_to
from tagstudio.progress import SILENT, Progress
from tagstudio.running.batches import each_file
from tagstudio.running.cluster import on_cluster

_WINDOWS_AT_ONCE = 64
_LONGEST_RUN_S = 600
"""Cores share a recording in runs of windows, each of which opens the file anew."""
_MOST_RUNS = 4 * CORES
"""Seeking in an MP3 without a header reads up to there, so longer recordings get longer runs."""


@dataclass(frozen=True, eq=False)
class Prediction:
    input_file: InputFile
    spans: list[Span]
    by_window: Array
    """(windows, labels), from the sound alone"""
    pooled: Array
    """(labels,), given the recording's site if the model has a site prior"""
    novelty: Array
    """(windows,): above one where the sound is unlike the model's training data; zero if silent"""
    acoustic: Array
    """(labels,): `pooled`, from the sound alone"""

    @property
    def unfamiliar(self) -> bool:
        judged = self.novelty[self.novelty > 0]
        return bool(len(judged) and np.median(judged) > 1)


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
        input_file = scorer.input_file(example.path, example.span_s)
        heard = scorer.score(input_file, input_file.spans(window_s or model.window_s), share)
        if model.site_prior is None or not heard.by_window.any():
            return heard
        pooled = model.site_prior.adjust(heard.pooled, example.site, example.position)
        return replace(heard, pooled=pooled)

    return each_file(score, examples, progress)


def _predict_one(model: Model, window_s: float | None, example: Example) -> Prediction | FileError:
    return next(predict(model, [example], window_s=window_s))


def score_samples(model: Model, samples: Array, rate_hz: int) -> tuple[Array, float]:
    """Probabilities (labels,) and novelty of one window (channels, frames), as from a file."""
    reader = ArrayReader(samples, rate_hz)
    if not len(mono := audible(reader, (0, max(reader.info.frames, 1)))):
        return model.of_silence, 0.0
    front_ends = filter(None, (stream.front_end for stream in model.streams))
    frames = [front_end.expand(frames_of(front_end, mono, rate_hz)) for front_end in front_ends]
    probabilities, novelty = model.score([model.describe(frames)])
    return probabilities[0], float(novelty[0])


class Scorer:
    """A model, with the cache of its features."""

    def __init__(self, model: Model, progress: Progress) -> None:
        self._model, self._cache = model, Cache()
        self._loaders = [
            FrameLoader(s.front_end, self._cache, progress.check, scanning=True)
            for s in model.streams
        ]

    def input_file(self, path: Path, span_s: tuple[float, float] | None = None) -> InputFile:
        input_file = replace(identify(path, self._cache), span_s=span_s)
        _check_kind(self._model, input_file)
        return input_file

    def score(
        self, input_file: InputFile, spans: list[Span], progress: Progress = SILENT
    ) -> Prediction:
        longest = max(_LONGEST_RUN_S * input_file.content.rate_hz // (spans[0][1] - spans[0][0]), 1)
        size = min(-(-len(spans) // (1 if in_thread_map() else CORES)), longest)
        size = max(size, -(-len(spans) // _MOST_RUNS))
        runs = [spans[start : start + size] for start in range(0, len(spans), size)]
        scored = thread_map(lambda run: list(self._batches(input_file, run)), runs)
        batches = [batch for run in progress.track(scored, len(runs)) for batch in run]
        by_window, novelty, heard = map(np.concatenate, zip(*batches, strict=True))
        pooled = self._model.pool(by_window, spans, heard)
        return Prediction(input_file, spans, by_window, pooled, novelty, pooled)

    def _batches(self, input_file: InputFile, spans: Sequence[Span]) -> Iterator[tuple[Array, ...]]:
        """Probabilities, novelty, and whether each window has more than digital silence."""
        model = self._model
        frames = zip(*(loader.load(input_file, spans) for loader in self._loaders), strict=True)
        described = (model.describe(each) if len(each[0]) else None for each in frames)
        while batch := list(islice(described, _WINDOWS_AT_ONCE)):
            heard = np.array([each is not None for each in batch])
            probabilities = np.tile(model.of_silence, (len(batch), 1))
            novelty = np.zeros(len(batch), np.float32)
            if heard.any():
                probabilities[heard], novelty[heard] = model.score(list(filter(None, batch)))
            yield probabilities, novelty, heard


def _check_kind(model: Model, input_file: InputFile) -> None:
    wanted = "audio" if model.front_end else f"ready features with {model.frame_values} columns"
    given = (
        "audio"
        if input_file.is_audio
        else f"ready features with {input_file.content.values} columns"
    )
    if wanted != given:
        raise WrongKindError(input_file.path, f"The model takes {wanted}, but this is {given}.")


def was_trained_on(model: Model, path: Path) -> bool:
    """Also for a copy in another format, and for our clips of a training recording."""
    try:
        return bool(known_to(model.trained_on, [identify(path, Cache())])[0])
    except FileError:
        return False
