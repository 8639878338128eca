"""Fit corrections, and press those that have not taken hold on the whole recording."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.errors import FileError
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.inputs import Span
from tagstudio.pipeline.predict import Scorer
from tagstudio.predictors.base import Predictor
from tagstudio.progress import Progress

_ROUNDS, _MOST_TAUGHT_WINDOWS = 6, 256
_MOST_PEAKS = 32
_MARGIN = 0.02
_MOST_VERDICTS = 100
"""A label with more is learnt from them as a whole, since some of so many are mistaken."""
_MOST_HEARD_WINDOWS = 20_000


@dataclass(frozen=True, eq=False)
class Lessons:
    """The windows that corrections are learnt from."""

    vectors: Array
    passages: Array
    """(windows,): the passage, or whole recording, that each is from"""
    targets: Array
    """(passages, labels), which may hold shares of the votes"""
    owners: Array
    """(passages,): the corpus's row of each"""
    emphasis: Array
    """(passages,): a factor on the weight of each"""

    def rows(self, chosen: Array) -> "Lessons":
        return replace(self, vectors=self.vectors[chosen], passages=self.passages[chosen])


Learn = Callable[[Lessons, Progress], Predictor]


@dataclass(frozen=True, eq=False)
class _Judged:
    """A judged recording, with every window described."""

    row: int
    sides: Array
    """(labels,): 1 where it must reach the threshold, -1 where it must not, and else 0"""
    spans: list[Span]
    audible: Array
    described: list[tuple[Array, Array]]

    def missed_by(self, model: Model) -> Array:
        """bool (labels,): those on the wrong side."""
        pooled = model.pool(model.score(self.described)[0], self.spans, self.audible)
        holds = model.decide((pooled - _MARGIN * self.sides)[None])[0]
        return np.where(holds, self.sides < 0, self.sides > 0)


def pressed(
    model: Model, corpus: Corpus, lessons: Lessons, learn: Learn, progress: Progress
) -> tuple[Model, Lessons]:
    """Learn again while a recording's score is on the wrong side of a verdict on it.

    A correction reaches only windows like those that it was learnt from, and a long piece has many
    kinds. So each round gives such a recording more windows, and twice the weight.
    """
    judged = list(_listen(model, corpus, progress.part(0, 0.7)))
    for done in progress.part(0.7, 1).track(range(_ROUNDS), _ROUNDS):
        if not (missed := [each for each in judged if each.missed_by(model).any()]):
            break
        for each in missed:
            if model.pooling == "mean":
                lessons = _doubled(lessons, each)
            else:
                lessons = _with_peaks(lessons, each, model, 2.0 ** (done + 1))
        model = replace(model, predictor=learn(lessons, progress.muted()))
    return model, lessons


def _listen(model: Model, corpus: Corpus, progress: Progress) -> Iterator[_Judged]:
    soft = corpus.soft_targets
    sides = (soft == PRESENT).astype(int) - (soft == ABSENT)
    sides[:, (soft >= 0).sum(axis=0) > _MOST_VERDICTS] = 0
    rows, heard = np.flatnonzero(sides.any(axis=1)).tolist(), 0
    scorer = Scorer(model, progress)
    for row in progress.track(rows, len(rows)):
        if heard > _MOST_HEARD_WINDOWS:
            return
        spans = corpus.inputs[row].spans(model.window_s)
        heard += len(spans)
        with suppress(FileError):
            frames = scorer.frames(corpus.inputs[row], spans)
            described = [model.describe(each) if each else None for each in frames]
            if (audible := np.array([each is not None for each in described])).any():
                yield _Judged(row, sides[row], spans, audible, list(filter(None, described)))


def _doubled(lessons: Lessons, judged: _Judged) -> Lessons:
    own = lessons.passages == judged.row
    windows = evenly_spaced(judged.described, min(2 * int(own.sum()), _MOST_TAUGHT_WINDOWS))
    emphasis = lessons.emphasis.copy()
    emphasis[judged.row] *= 2
    return Lessons(
        np.vstack([lessons.vectors[~own], *(vector for vector, _gist in windows)]),
        np.append(lessons.passages[~own], [judged.row] * len(windows)),
        lessons.targets,
        lessons.owners,
        emphasis,
    )


def _with_peaks(lessons: Lessons, judged: _Judged, model: Model, emphasis: float) -> Lessons:
    """For events: a new passage for each missed label, of the windows that score highest."""
    scores = model.score(judged.described)[0]
    for label in np.flatnonzero(judged.missed_by(model)):
        rejected = judged.sides[label] < 0
        over = (scores[:, label] >= model.thresholds[label] - _MARGIN).sum()
        peaks = np.argsort(-scores[:, label])[: np.clip(over * rejected, 1, _MOST_PEAKS)]
        targets = np.full(len(model.labels), UNKNOWN, lessons.targets.dtype)
        targets[label] = ABSENT if rejected else PRESENT
        lessons = Lessons(
            np.vstack([lessons.vectors, *(judged.described[peak][0] for peak in peaks)]),
            np.append(lessons.passages, [len(lessons.targets)] * len(peaks)),
            np.vstack([lessons.targets, targets]),
            np.append(lessons.owners, judged.row),
            np.append(lessons.emphasis, emphasis),
        )
    return lessons
