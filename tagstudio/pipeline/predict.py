"""Score audio with a model. Evaluation, the window, Live and the command line all come here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from tagstudio.audio.reader import ArrayReader
from tagstudio.dataset import Example
from tagstudio.errors import FileError, WrongKindError
from tagstudio.models.model import Model
from tagstudio.parallel import CORES, cores_here, is_part_of_job, thread_map
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.find import model_matches, window_scores
from tagstudio.pipeline.inputs import FrameLoader, InputFile, Span, audible, frames_of, identify
from tagstudio.pipeline.provenance import known_to
from tagstudio.pipeline.scanner import Scanner
from tagstudio.progress import SILENT, Progress, Step
from tagstudio.running.runner import or_raise, run_on_files
from tagstudio.running.stages import Stages
from tagstudio.spool import chunked
from tagstudio.survey.detections import Detection

T = TypeVar("T")
_Window = tuple[Array, Array] | None
"""What `Model.describe` gives, or `None` for digital silence"""

_WINDOWS_AT_ONCE, _WINDOWS_OF_A_CLIP = 64, 16
_LONGEST_RUN_S = 600
"""Cores share a recording in runs of windows, each of which opens the file anew."""
_MOST_RUNS = 4 * CORES
"""Seeking in an MP3 without a header reads up to there, so longer recordings get longer runs."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's probabilities for one recording, by window and pooled."""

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


class _Described(NamedTuple):
    """A short recording whose windows have yet to be scored."""

    input_file: InputFile
    spans: list[Span]
    windows: list[_Window]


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
    work = Scorer(model, progress).work(partial(at_site, model), window_s)
    return run_on_files(work, examples, progress)


def at_site(model: Model, example: Example, result: Prediction) -> Prediction:
    """The result, given where the example was recorded."""
    if model.site_prior is None or not result.by_window.any():
        return result
    pooled = model.site_prior.adjust(result.pooled, example.site, example.position)
    return replace(result, pooled=pooled)


def detect(
    model: Model,
    paths: Sequence[Path],
    least: float,
    scheduler: str,
    progress: Progress,
    overlap_s: float = 0,
) -> Iterator[list[Detection] | FileError]:
    """For each file, the windows and labels that score at least `least`, or a search's boxes."""
    if model.searches:
        return (
            found
            if isinstance(found, FileError)
            else [Detection(0, m.start_s, m.end_s, m.label, m.score, None, m[2:4]) for m in found]
            for found in model_matches(model, paths, least, scheduler, progress)
        )
    work = Scorer(model, progress).work(partial(_detected, model, least), None, overlap_s)
    examples = [Example(path.absolute(), path.name) for path in paths]
    return run_on_files(work, examples, progress, scheduler=scheduler)


def _detected(model: Model, least: float, _example: Example, result: Prediction) -> list[Detection]:
    return windows_of(model, result, least)


def windows_of(model: Model, result: Prediction, least: float | Array) -> list[Detection]:
    """The windows and labels whose acoustic score is at least `least`, or each label's own."""
    times_s = result.input_file.in_seconds(result.spans).tolist()
    rows, columns = np.nonzero(result.by_window >= np.asarray(least, np.float32))
    return [
        Detection(
            0,
            times_s[row][0],
            times_s[row][1],
            model.labels[column],
            float(result.by_window[row, column]),
        )
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]


def score_samples(
    model: Model, samples: Array, rate_hz: int, *, live: bool = False
) -> tuple[Array, float]:
    """Probabilities (labels,) and novelty of one window (channels, frames), as from a file.

    If it is `live`, a saved search scores only its end.
    """
    reader = ArrayReader(samples, rate_hz)
    if not len(mono := audible(reader, (0, max(reader.info.frames, 1)))):
        return model.of_silence, 0.0
    if model.searches:
        return Scanner(reader).best_scores(model.searches, latest=live), 0.0
    front_ends = filter(None, (stream.front_end for stream in model.streams))
    frames = [front_end.expand(frames_of(front_end, mono, rate_hz)) for front_end in front_ends]
    probabilities, novelty = model.score([model.describe(frames)])
    return probabilities[0], float(novelty[0])


class Scorer:
    """A model, with the cache of its features."""

    def __init__(self, model: Model, progress: Progress) -> None:
        self.model, self._cache = model, Cache()
        self._loaders = [
            FrameLoader(s.front_end, self._cache, progress.check, scanning=True)
            for s in model.streams
        ]

    def input_file(self, path: Path, span_s: tuple[float, float] | None = None) -> InputFile:
        input_file = replace(identify(path, self._cache), span_s=span_s)
        _check_kind(self.model, input_file)
        return input_file

    def work(
        self, last: Callable[[Example, Prediction], T], window_s: float | None, overlap_s: float = 0
    ) -> Stages[Example, T]:
        """For `run_on_files`. Clips are scored together, since each call reads the whole model."""
        first = partial(self._begin, window_s or self.model.window_s, overlap_s)
        return Stages(first, self._finish, last)

    def score(
        self, input_file: InputFile, spans: list[Span], progress: Progress = SILENT
    ) -> Prediction:
        batches = over_runs(self._score_run, input_file, spans, progress)
        return self._pooled(input_file, spans, *map(np.concatenate, zip(*batches, strict=True)))

    def frames(self, input_file: InputFile, spans: Sequence[Span]) -> Iterator[Sequence[Array]]:
        """For each window, the frames of each of the model's streams; none for digital silence."""
        frames = zip(*(loader.load(input_file, spans) for loader in self._loaders), strict=True)
        return (each if len(each[0]) else () for each in frames)

    def _begin(
        self, window_s: float, overlap_s: float, example: Example, progress: Progress
    ) -> _Described | Prediction:
        input_file = self.input_file(example.path, example.span_s)
        spans = input_file.spans(window_s, overlap_s)
        if len(spans) > _WINDOWS_OF_A_CLIP or self.model.searches:
            return self.score(input_file, spans, progress)
        return _Described(input_file, spans, over_runs(self._windows, input_file, spans, progress))

    def _finish(self, begun: list[_Described | Prediction]) -> list[Prediction]:
        clips = (each for each in begun if isinstance(each, _Described))
        batches = self._batches(window for clip in clips for window in clip.windows)
        columns, start, results = list(map(np.concatenate, zip(*batches, strict=True))), 0, []
        for each in begun:
            if isinstance(each, _Described):
                rows = slice(start, start := start + len(each.spans))
                own = (column[rows] for column in columns)
                results.append(self._pooled(each.input_file, each.spans, *own))
            else:
                results.append(each)
        return results

    def _pooled(
        self, input_file: InputFile, spans: list[Span], scores: Array, novelty: Array, heard: Array
    ) -> Prediction:
        pooled = self.model.pool(scores, spans, heard)
        return Prediction(input_file, spans, scores, pooled, novelty, pooled)

    def _windows(
        self, input_file: InputFile, spans: Sequence[Span], progress: Progress
    ) -> Iterator[_Window]:
        frames = progress.track(self.frames(input_file, spans), len(spans))
        return (self.model.describe(each) if each else None for each in frames)

    def _score_run(
        self, input_file: InputFile, spans: Sequence[Span], progress: Progress
    ) -> Iterable[tuple[Array, ...]]:
        if searches := self.model.searches:  # these must hear across the windows' edges
            scores = window_scores(searches, input_file.path, spans, progress)
            return [(scores, np.zeros(len(spans), np.float32), np.ones(len(spans), bool))]
        return self._batches(self._windows(input_file, spans, progress))

    def _batches(self, windows: Iterable[_Window]) -> Iterator[tuple[Array, ...]]:
        """Probabilities, novelty, and whether each window has more than silence."""
        model = self.model
        for batch in chunked(windows, _WINDOWS_AT_ONCE):
            heard = np.array([each is not None for each in batch])
            probabilities = np.tile(model.of_silence, (len(batch), 1))
            novelty = np.zeros(len(batch), np.float32)
            if heard.any():
                probabilities[heard], novelty[heard] = model.score(list(filter(None, batch)))
            yield probabilities, novelty, heard


def over_runs(
    work: Callable[[InputFile, Sequence[Span], Progress], Iterable[T]],
    input_file: InputFile,
    spans: list[Span],
    progress: Progress,
) -> list[T]:
    """`work` on runs of a recording's windows, which the cores share, with the results joined."""
    frames_per_run = _LONGEST_RUN_S * input_file.content.rate_hz
    longest = max(frames_per_run // (spans[0][1] - spans[0][0]), 1)
    count = max(min(-(-len(spans) // longest), _MOST_RUNS), 1)
    count = min(-(-count // cores_here()) * cores_here(), len(spans))
    edges = np.linspace(0, len(spans), count + 1).round().astype(int).tolist()
    runs = [spans[start:stop] for start, stop in pairwise(edges)]
    if len(spans) > longest and not is_part_of_job():  # worth starting processes for
        one_run = partial(_whole_run, work, input_file)
        done = or_raise(run_on_files(one_run, runs, progress, path_of=lambda _: input_file.path))
        return [result for run in done for result in run]
    fractions = [0.0] * count

    def in_thread(index: int) -> list[T]:
        def follow(event: object) -> None:
            if isinstance(event, Step):
                fractions[index] = event.fraction
                progress.advance(sum(fractions) / count)

        return _whole_run(work, input_file, runs[index], Progress(follow, progress.is_cancelled))

    return [result for run in thread_map(in_thread, range(count)) for result in run]


def _whole_run(work: Callable[..., Iterable[T]], *arguments: object) -> list[T]:
    return list(work(*arguments))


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
    """Whether a model was trained on this audio, in any format, or on its source or clips."""
    try:
        return bool(known_to(model.trained_on, [identify(path, Cache())])[0])
    except FileError:
        return False
