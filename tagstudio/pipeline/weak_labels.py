"""Find the windows of long recordings that explain their labels, and train on those.

A genre holds throughout a song, but an owl may call once in an hour. The recordings show which
it is: the owl's file is known by its best window, and the song by a typical one.
"""

from dataclasses import replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.errors import FileError
from tagstudio.learners.witnesses import (
    Bags,
    Witnesses,
    find_witnesses,
    held_out_scores,
    roc_auc,
)
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.inputs import InputFile
from tagstudio.pipeline.window_summaries import RecordingSummary, WindowSummariser
from tagstudio.progress import Progress
from tagstudio.running.runner import run_on_files

_BAGS_PER_SIDE = 16
_WITNESSES, _MISLEADING, _STRIKING, _ORDINARY = 3, 3, 4, 3
_LIKE_THE_BEST, _UNLIKE_THE_BEST = 0.6, 0.25
_LEAST_AUC, _LEAST_SCORE, _BRIEF = 0.75, 0.25, 0.15
_BRIEF_BESIDE_CLIPS = 0.5
"""Higher, since the background of a label's clips is learnt along with its sound"""
_LABELS_TRIED = 4


def is_long(input_file: InputFile, least_s: float) -> bool:
    """Whether it is a whole recording over `least_s`. A person's passage needs no search."""
    return input_file.seconds > least_s and not input_file.span_s


def first_searched(corpus: Corpus, least_s: float) -> set[int]:
    """The rows that an `EventSearch` summarises before it decides anything."""
    long = np.array([is_long(input_file, least_s) for input_file in corpus.inputs])
    return {row for label in _commonest(corpus, long) for row in _bag_rows(corpus, label, long)}


def _commonest(corpus: Corpus, long: Array) -> list[int]:
    said = corpus.targets[long]
    support = np.minimum((said == PRESENT).sum(axis=0), (said == ABSENT).sum(axis=0))
    return np.argsort(-support, kind="stable")[:_LABELS_TRIED].tolist()


def _bag_rows(corpus: Corpus, label: int, long: Array) -> list[int]:
    """Some with the label and some without, long ones first."""
    sides = (corpus.some_of(label, target, _BAGS_PER_SIDE, ~long) for target in (PRESENT, ABSENT))
    return [row for side in sides for row in side]


class EventSearch:
    """Searches those recordings of a corpus that are longer than `least_s`."""

    def __init__(
        self, corpus: Corpus, rate_hz: int, window_s: float, least_s: float, progress: Progress
    ) -> None:
        self._corpus, self._window_s, self._check = corpus, window_s, progress.check
        self._summariser = WindowSummariser(rate_hz, window_s, progress.check)
        self._long = np.array([is_long(input_file, least_s) for input_file in corpus.inputs])
        self._summaries: dict[int, RecordingSummary | None] = {}
        self._sparse: dict[int, bool | None] = {}
        self._tried = _commonest(corpus, self._long)
        self._scan(self._tried, progress)
        points = [summary.points for summary in self._summaries.values() if summary]
        self._spread = np.concatenate(points).std(axis=0) + 1e-6 if points else 1.0

    def finds_events(self) -> bool:
        """Whether any of the commonest labels holds in only a few windows of its recordings."""
        return any(self._is_sparse(label) for label in self._tried)

    def sparse_labels(self, progress: Progress) -> Array:
        """bool (labels,). A tag in doubt is an event, but a class may be the lack of the others."""
        labels = range(len(self._corpus.labels))
        self._scan(list(labels), progress)
        found = [self._is_sparse(label) for label in labels]
        in_doubt = not (self._corpus.single_label and any(found))
        return np.array([in_doubt if each is None else each for each in found])

    def passages(self, sparse: Array, progress: Progress) -> Corpus:
        """The corpus with some windows in place of each recording that is longer than one."""
        corpus, labels = self._corpus, np.flatnonzero(sparse).tolist()
        self._scan(labels, progress.part(0, 0.4))
        bags = {label: self._bags(label, self._rows(label)) for label in labels}
        finders = {label: find_witnesses(b) for label, b in bags.items() if b.having.any()}
        progress = progress.part(0.4, 1)

        def split(row: int) -> list[tuple[int, InputFile, Array]]:
            input_file, said = corpus.inputs[row], corpus.targets[row]
            summary = is_long(input_file, 2 * self._window_s) and self._summariser.summarise(
                input_file
            )
            if not summary:
                return [(row, input_file, said)]
            size, rate_hz = self._summariser.size(input_file), input_file.content.rate_hz
            starts, targets = self._windows(row, summary, finders)
            return [
                (row, replace(input_file, span_s=(start / rate_hz, (start + size) / rate_hz)), each)
                for start, each in zip(starts.tolist(), targets, strict=True)
                if (each != UNKNOWN).any()
            ]

        long = [each for each in corpus.inputs if is_long(each, 2 * self._window_s)]
        self._summarise(long, progress.part(0, 0.8))  # into the cache, on all cores
        count = len(corpus.inputs)
        parts = progress.part(0.8, 1).track(thread_map(split, range(count)), count)
        found = [passage for each in parts for passage in each]
        rows, inputs, targets = zip(*found, strict=True)
        return replace(corpus.at(rows), inputs=list(inputs), targets=np.array(targets))

    def _windows(
        self, row: int, summary: RecordingSummary, finders: dict[int, Witnesses]
    ) -> tuple[Array, Array]:
        """The first frames of the windows to train on, and their targets.

        They are the best for each label, the most misleading, and some striking and plain ones.
        """
        input_file, said = self._corpus.inputs[row], self._corpus.targets[row]
        sought, lacking = ([n for n in finders if said[n] == x] for x in (PRESENT, ABSENT))

        def judge(points: Array, labels: list[int]) -> Array:
            group, scaled = int(self._corpus.groups[row]), points / self._spread
            columns = [finders[label].scores(scaled, group) for label in labels]
            return np.reshape(columns, (len(labels), len(points))).T

        chosen = list(range(min(_STRIKING, len(summary.starts))))
        if lacking:
            misleading = judge(summary.points, lacking).max(axis=1)
            chosen += np.argsort(-misleading)[:_MISLEADING].tolist()
        starts = summary.starts[chosen]
        scores = judge(summary.points[chosen], sought)
        rng, fixed = np.random.default_rng(input_file.content.fingerprint), len(starts)
        lots = np.zeros(fixed)
        for more, points in self._summariser.stretches(input_file):
            starts, lots = np.append(starts, more), np.append(lots, rng.random(len(more)))
            scores = np.vstack([scores, judge(points, sought)])
            best = np.argsort(-scores[fixed:], axis=0)[:_WITNESSES].ravel()
            plain = np.argsort(-lots[fixed:])[:_ORDINARY]
            kept = np.append(np.arange(fixed), fixed + np.union1d(best, plain))
            starts, lots, scores = starts[kept], lots[kept], scores[kept]
        starts, unique = np.unique(starts, return_index=True)
        scores, top = scores[unique], scores.max(axis=0)
        targets = np.tile(said, (len(starts), 1))
        others = np.where((scores < _UNLIKE_THE_BEST * top) & (top > 0), ABSENT, UNKNOWN)
        witness = scores >= np.minimum(_LIKE_THE_BEST * top, top)
        targets[:, sought] = np.where(witness, PRESENT, others)
        if self._corpus.single_label and sought:  # between its calls, it is like the other classes
            steady = [label for label in range(len(said)) if label not in finders]
            targets[np.ix_(~witness[:, 0], steady)] = UNKNOWN
        return starts, targets

    def _is_sparse(self, label: int) -> bool | None:
        """True if few windows tell it, false if typical ones do, and `None` if neither is shown."""
        if label not in self._sparse:
            self._check()
            rows = self._rows(label)
            long = [row for row in rows if self._long[row]]
            found = self._judge(label, long, _BRIEF)
            if found is None and long != rows:  # short clips show what to look for
                found = self._judge(label, rows, _BRIEF_BESIDE_CLIPS)
            self._sparse[label] = found
        return self._sparse[label]

    def _judge(self, label: int, rows: list[int], share: float) -> bool | None:
        """A label is brief if the typical window scores at most `share` of the best one."""
        bags = self._bags(label, rows)
        searched = bags.having & self._long[rows]
        if bags.having.sum() < 2 or bags.having.all() or not searched.any():
            return None
        usual = [o.usual[None] / self._spread for row in rows if (o := self._summaries[row])]
        typical = roc_auc(held_out_scores(replace(bags, instances=usual))[:, 0], bags.having)
        scores = held_out_scores(bags)
        best, median = np.median(scores[searched], axis=0)
        brief = best >= _LEAST_SCORE and median <= share * best
        if brief and roc_auc(scores[:, 0], bags.having) >= max(_LEAST_AUC, typical - 0.1):
            return True
        return False if typical >= _LEAST_AUC and not brief else None

    def _rows(self, label: int) -> list[int]:
        """Without those known to be silent."""
        rows = _bag_rows(self._corpus, label, self._long)
        return [row for row in rows if self._summaries.get(row, True)]

    def _scan(self, labels: list[int], progress: Progress) -> None:
        rows = sorted({row for label in labels for row in self._rows(label)} - set(self._summaries))
        self._summaries |= zip(
            rows, self._summarise(self._corpus.at(rows).inputs, progress), strict=True
        )

    def _summarise(
        self, inputs: list[InputFile], progress: Progress
    ) -> list[RecordingSummary | None]:
        results = run_on_files(self._summariser.summarise, inputs, progress)
        return [None if isinstance(result, FileError) else result for result in results]

    def _bags(self, label: int, rows: list[int]) -> Bags:
        self._check()
        points = [o.points / self._spread for row in rows if (o := self._summaries[row])]
        return Bags(points, self._corpus.targets[rows, label] == PRESENT, self._corpus.groups[rows])
