"""Find the windows of long recordings that explain their labels, and train on those.

A genre holds throughout a song, but an owl may call once in an hour. The recordings show which
it is: the owl's file is known by its best window, and the song by a typical one.
"""

from dataclasses import replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.features.background import band_powers
from tagstudio.features.base import front_end_at
from tagstudio.learners.witnesses import Bags
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.workflows.corpus import Corpus
from tagstudio.workflows.scanned import Outline, Scanner
from tagstudio.workflows.sources import Source

_BAGS_PER_SIDE = 12
_WITNESSES, _MISLEADING, _STRIKING, _ORDINARY = 4, 3, 4, 3
_LIKE_THE_BEST, _UNLIKE_THE_BEST = 0.6, 0.25
_LEAST_AUC, _LEAST_GAIN, _LEAST_SCORE = 0.8, 0.1, 0.15
_LEAST_PAIRS = 6


def is_long(source: Source, least_s: float) -> bool:
    """The label of a passage was placed there by a person, and needs no search."""
    return source.seconds > least_s and not source.span_s


class Search:
    """Of those recordings of a corpus that are longer than `least_s`."""

    def __init__(
        self, corpus: Corpus, rate_hz: int, window_s: float, least_s: float, progress: Progress
    ) -> None:
        self._corpus, self._window_s = corpus, window_s
        self._scanner = Scanner(front_end_at(band_powers, rate_hz), window_s, progress.check)
        self._long = np.array([is_long(source, least_s) for source in corpus.sources])
        sides = (corpus.some_of_each(x, _BAGS_PER_SIDE, ~self._long) for x in (PRESENT, ABSENT))
        rows = np.union1d(*sides).tolist()
        outlines = thread_map(self._scanner.outline, [corpus.sources[row] for row in rows])
        found = zip(rows, progress.track(outlines, len(rows)), strict=True)
        self._outlines = {row: outline for row, outline in found if outline}
        self._bags = self._as_bags([outline.events for outline in self._outlines.values()])

    def evidence(self) -> tuple[Array, Array]:
        """bool (labels,) twice: those shown to hold in few windows, and to hold throughout."""
        count = len(self._corpus.labels)
        long = self._long[list(self._outlines)]
        if not long.any():
            return np.zeros(count, bool), np.zeros(count, bool)
        usual = np.array([(o.usual - o.usual[0].mean()).ravel() for o in self._outlines.values()])
        backgrounds = self._as_bags(list(usual[:, None]))

        def judge(bag: int) -> Array:
            group, labels = self._bags.groups[bag], range(count)
            scores = self._bags.scores(self._bags.instances[bag], group, labels)
            background = backgrounds.scores(usual[[bag]], group, labels)[0]
            return np.array([scores.max(axis=0), np.median(scores, axis=0), background])

        judged = np.array(list(thread_map(judge, np.flatnonzero(long).tolist())))
        sparse, steady = np.zeros((2, count), bool)
        for label, said in enumerate(self._bags.targets[long].T):
            having, lacking = judged[said == PRESENT, :, label], judged[said == ABSENT, :, label]
            if len(having) > 1 and len(having) * len(lacking) >= _LEAST_PAIRS:
                best, *typical = (1 + np.sign(having[:, None] - lacking).mean(axis=(0, 1))) / 2
                clear = best >= _LEAST_AUC and np.median(having[:, 0]) >= _LEAST_SCORE
                brief = np.median(having[:, 0] - having[:, 1]) >= 3 * _LEAST_SCORE
                sparse[label] = clear and best >= max(typical) + (0 if brief else _LEAST_GAIN)
                steady[label] = max(typical) >= _LEAST_AUC and not sparse[label]
        return sparse, steady

    def passages(self, sparse: Array, progress: Progress) -> Corpus:
        """The corpus with some windows in place of each recording that is longer than one."""
        corpus = self._corpus

        def split(row: int) -> list[tuple[int, Source, Array]]:
            source, said = corpus.sources[row], corpus.targets[row]
            outline = is_long(source, 2 * self._window_s) and self._scanner.outline(source)
            if not outline:
                return [(row, source, said)]
            size, rate_hz = self._scanner.size(source), source.content.rate_hz
            starts, targets = self._windows(row, outline, sparse)
            return [
                (row, replace(source, span_s=(start / rate_hz, (start + size) / rate_hz)), each)
                for start, each in zip(starts.tolist(), targets, strict=True)
                if (each != UNKNOWN).any()
            ]

        count = len(corpus.sources)
        found = [x for each in progress.track(thread_map(split, range(count)), count) for x in each]
        rows, sources, targets = zip(*found, strict=True)
        return replace(corpus.at(rows), sources=list(sources), targets=np.array(targets))

    def _windows(self, row: int, outline: Outline, sparse: Array) -> tuple[Array, Array]:
        """The first frames of the windows to train on, and their targets.

        They are the best for each label, the most misleading, and some striking and plain ones.
        """
        source, said = self._corpus.sources[row], self._corpus.targets[row]
        group = self._corpus.groups[row]
        sought, lacking = (np.flatnonzero(sparse & (said == x)).tolist() for x in (PRESENT, ABSENT))
        chosen = list(range(min(_STRIKING, len(outline.starts))))
        if lacking:
            misleading = self._bags.scores(outline.events, group, lacking).max(axis=1)
            chosen += np.argsort(-misleading)[:_MISLEADING].tolist()
        starts = outline.starts[chosen]
        scores = self._bags.scores(outline.events[chosen], group, sought)
        rng, fixed = np.random.default_rng(source.content.fingerprint), len(starts)
        lots = np.zeros(fixed)
        for more, events in self._scanner.stretches(source, outline.usual):
            starts, lots = np.append(starts, more), np.append(lots, rng.random(len(more)))
            scores = np.vstack([scores, self._bags.scores(events, group, sought)])
            best = np.argsort(-scores[fixed:], axis=0)[:_WITNESSES].ravel()
            plain = np.argsort(-lots[fixed:])[:_ORDINARY]
            kept = np.append(np.arange(fixed), fixed + np.union1d(best, plain))
            starts, lots, scores = starts[kept], lots[kept], scores[kept]
        starts, unique = np.unique(starts, return_index=True)
        scores, top = scores[unique], scores.max(axis=0)
        targets = np.tile(said, (len(starts), 1))
        verdicts = np.where((scores < _UNLIKE_THE_BEST * top) & (top > 0), ABSENT, UNKNOWN)
        witness = scores >= np.minimum(_LIKE_THE_BEST * top, top)
        targets[:, sought] = np.where(witness, PRESENT, verdicts)
        if self._corpus.single_label and sought:  # between its calls, it is like the other classes
            targets[np.ix_(~witness[:, 0], ~sparse)] = UNKNOWN
        return starts, targets

    def _as_bags(self, instances: list[Array]) -> Bags:
        rows = list(self._outlines)
        return Bags(instances, self._corpus.targets[rows], self._corpus.groups[rows])
