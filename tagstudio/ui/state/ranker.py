"""Rank a tagged collection by similarity, or by which labels would help the model most."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject

from tagstudio.browse.ranking import cosine_similarity, labelling_queue
from tagstudio.dataset import target_matrix
from tagstudio.progress import Progress
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library, Subset
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.wording import count


class Ranker(QObject):
    def __init__(self, context: Context, library: Library, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._library, self._tagger = context, library, tagger
        self._ranking: Job | None = None

    def show_similar_to_selection(self) -> None:
        scores, selected = self._tagger.scores, self._library.selected
        if examples := [scores[r.id] for r in selected if r.id in scores]:
            name = count(len(selected), "recording") if selected[1:] else selected[0].display_name
            ids, matrix = scores.known()

            def rank(_progress: Progress) -> Subset:
                alike = cosine_similarity(matrix, np.mean(examples, axis=0))
                order = np.argsort(-alike, kind="stable")
                return Subset(f"Most like {name} first", ids[order].tolist(), selected[0].id)

            self._show(rank)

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

    def _show(self, work: Callable[[Progress], Subset]) -> None:
        show = self._library.subset_shown.emit
        self._ranking = self._context.jobs.start(work, show, replacing=self._ranking)
