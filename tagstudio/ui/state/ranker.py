"""Rank a tagged collection by similarity, or by which labels would help the model most."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject

from tagstudio.browse.ranking import cosine_similarity, labelling_queue
from tagstudio.dataset import Example, target_matrix
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library, Subset
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.wording import clock, count
from tagstudio.workflows.tagging import predict_one


class Ranker(QObject):
    def __init__(self, context: Context, library: Library, tagger: Tagger, player: Player) -> None:
        super().__init__(context)
        self._context, self._library, self._tagger, self._player = context, library, tagger, player
        self._ranking: Job | None = None

    def show_similar_to_selection(self) -> None:
        scores, selected = self._tagger.scores, self._library.selected
        if examples := [scores[r.id] for r in selected if r.id in scores]:
            name = count(len(selected), "recording") if selected[1:] else selected[0].display_name
            self._rank_by_similarity(name, lambda _progress: np.mean(examples, axis=0))

    def show_similar_to_passage(self) -> None:
        model, current, range_s = self._tagger.model, self._library.current, self._player.range_s
        if not (model and current and range_s):
            return

        passage = Example(current.path, current.name, span_s=range_s)
        self._rank_by_similarity(
            f"{clock(range_s[0])}–{clock(range_s[1])} of {current.display_name}",
            lambda progress: predict_one(model, passage, progress).pooled,
        )

    def show_queue(self) -> None:
        (ids, matrix), labels = self._tagger.scores.known(), self._tagger.labels
        known = dict(self._library.recordings)
        familiar = ~np.isin(ids, list(self._tagger.scores.unfamiliar))

        def choose(_progress: Progress) -> Subset:
            targets = target_matrix([known[id_].labels for id_ in ids.tolist()], labels)
            rows = labelling_queue(matrix, targets, familiar)
            title = "Labelling these would teach the most" if rows else "Every recording has labels"
            return Subset(title, ids[rows].tolist())

        self._show(choose)

    def _rank_by_similarity(self, name: str, example: Callable[[Progress], Array]) -> None:
        (ids, matrix), current = self._tagger.scores.known(), self._library.selection[0]

        def rank(progress: Progress) -> Subset:
            order = np.argsort(-cosine_similarity(matrix, example(progress)), kind="stable")
            return Subset(f"Most like {name} first", ids[order].tolist(), current)

        self._show(rank)

    def _show(self, work: Callable[[Progress], Subset]) -> None:
        show = self._library.subset_shown.emit
        self._ranking = self._context.jobs.start(work, show, replacing=self._ranking)
