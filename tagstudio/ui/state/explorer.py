"""Ways through a tagged collection: by similarity, by what would teach most, and out to files."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject

from tagstudio.browse.ranking import cosine_similarity, most_instructive
from tagstudio.dataset import UNKNOWN, Example, target_matrix
from tagstudio.errors import FileError
from tagstudio.formats.playlist import write_playlist
from tagstudio.outputs import Output
from tagstudio.parts import Array
from tagstudio.pipeline.predict import predict
from tagstudio.progress import Progress
from tagstudio.project.labels import label_sources
from tagstudio.project.recordings import Recording
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library, Subset
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.wording import clock, count
from tagstudio.workflows.tag_export import Tags, write_tag_files, write_tag_table

_QUEUE_LENGTH = 30


class Explorer(QObject):
    def __init__(self, context: Context, library: Library, tagger: Tagger, player: Player) -> None:
        super().__init__(context)
        self._context, self._library, self._tagger, self._player = context, library, tagger, player
        self._ranking: Job | None = None

    def show_like_selection(self) -> None:
        scores, selected = self._tagger.scores, self._library.selected
        if examples := [scores[r.id] for r in selected if r.id in scores]:
            name = count(len(selected), "recording") if selected[1:] else selected[0].display_name
            self._rank_by_likeness(name, lambda _progress: np.mean(examples, axis=0))

    def show_like_passage(self) -> None:
        model, current, range_s = self._tagger.model, self._library.current, self._player.range_s
        if not (model and current and range_s):
            return

        def hear(progress: Progress) -> Array:
            passage = Example(current.path, current.name, span_s=range_s)
            (heard,) = predict(model, [passage], progress=progress)
            if isinstance(heard, FileError):
                raise heard
            return heard.pooled

        self._rank_by_likeness(
            f"{clock(range_s[0])}–{clock(range_s[1])} of {current.display_name}", hear
        )

    def show_queue(self) -> None:
        """Recordings that a person has already corrected have had their turn."""
        (ids, matrix), known, labels = (
            self._tagger.scores.known(),
            dict(self._library.recordings),
            self._tagger.labels,
        )
        familiar = ~np.isin(ids, list(self._tagger.scores.unfamiliar))

        def choose(_progress: Progress) -> Subset:
            said = target_matrix([known[id_].labels for id_ in ids.tolist()], labels)
            untouched = (said == UNKNOWN).all(axis=1, keepdims=True)
            rows = most_instructive(
                matrix, untouched * (0.5 + 0.5 * familiar[:, None]), _QUEUE_LENGTH
            )
            title = "Labelling these would teach the most" if rows else "Every recording has labels"
            return Subset(title, ids[rows].tolist())

        self._show(choose)

    def export_tags(self, ids: Sequence[int], layout: str, output: Output) -> None:
        tags = self._tags(ids)
        self._context.export(
            output,
            lambda progress: write_tag_table(output.path, layout, tags(), progress),
            f"the tags of {count(len(ids), 'recording')}",
        )

    def export_tag_files(self, ids: Sequence[int], folder: Path) -> None:
        tags = self._tags(ids)

        def write(progress: Progress, *, overwrite: bool) -> tuple[int, list[FileError]]:
            return len(ids), write_tag_files(folder, tags(), progress, overwrite=overwrite)

        self._context.export_files(write, folder)

    def export_playlist(self, ids: Sequence[int], output: Output) -> None:
        known = self._recordings(ids)
        entries = (
            (r.path, r.seconds, " - ".join(filter(None, (r.artist, r.display_name)))) for r in known
        )
        what = count(len(known), "recording")
        self._context.export(output, lambda _: write_playlist(output.path, entries), what)

    def _tags(self, ids: Sequence[int]) -> Callable[[], Tags]:
        """To be called off the window's thread."""
        project, known, tagger = self._context.project, self._recordings(ids), self._tagger
        model = (tagger.entry.name if tagger.entry else "", tagger.labels, tagger.scores)
        return lambda: Tags(known, label_sources(project, ids), *model)

    def _recordings(self, ids: Sequence[int]) -> list[Recording]:
        return [self._library.recordings[id_] for id_ in ids]

    def _rank_by_likeness(self, name: str, example: Callable[[Progress], Array]) -> None:
        (ids, matrix), current = self._tagger.scores.known(), self._library.selection[0]

        def rank(progress: Progress) -> Subset:
            order = np.argsort(-cosine_similarity(matrix, example(progress)), kind="stable")
            return Subset(f"Most like {name} first", ids[order].tolist(), current)

        self._show(rank)

    def _show(self, work: Callable[[Progress], Subset]) -> None:
        show = self._library.subset_shown.emit
        self._ranking = self._context.jobs.start(work, show, replacing=self._ranking)
