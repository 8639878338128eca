"""Export a project's tables, tags, playlists, boxes, detections and clips, as background jobs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from tagstudio.errors import FileError
from tagstudio.formats.annotations.files import Format
from tagstudio.formats.playlist import write_playlist
from tagstudio.outputs import Output
from tagstudio.progress import Progress
from tagstudio.project.labels import label_sources
from tagstudio.project.recordings import Collection, Recording
from tagstudio.ui.state.boxes import Boxes
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.wording import count
from tagstudio.workflows.annotation_export import write_each, write_together
from tagstudio.workflows.export_scopes import ExportScope, export_box_clips
from tagstudio.workflows.tag_export import (
    TaggedRecordings,
    write_list,
    write_tag_files,
    write_tag_table,
)


class Exporter(QObject):
    def __init__(self, context: Context, library: Library, boxes: Boxes, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._library, self._boxes, self._tagger = context, library, boxes, tagger

    def export_table(
        self, name: str, collections: Sequence[Collection], output: Output, *, positions: bool
    ) -> None:
        from tagstudio.workflows.project_tables import write_table  # the launch does without

        project = self._context.project
        write = partial(write_table, project, name, collections, output.path, positions=positions)
        self._context.export(output, write, f"the {name}")

    def export_together(self, scope: ExportScope, kind: Format, output: Output) -> None:
        self._context.export(
            output, lambda _: write_together(output.path, kind, scope.read()), f"the {scope.what}"
        )

    def export_each(self, scope: ExportScope, kind: Format, folder: Path) -> None:
        def write(progress: Progress, *, overwrite: bool) -> tuple[int, list[FileError]]:
            files = scope.read()
            return len(files), write_each(
                folder, kind, scope.what, files, progress, overwrite=overwrite
            )

        self._context.export_files(write, folder)

    def export_clips(self, folder: Path) -> None:
        library, chosen = self._library, self._boxes.selected
        shown = list(library.recordings.values())
        cut = partial(
            export_box_clips, self._context.project, library.collection_id, shown, chosen, folder
        )

        def done(outcome: tuple[list[Path], list[FileError]]) -> None:
            self._context.say(f"Wrote {count(len(outcome[0]), 'clip')} to {folder}.")
            self._context.report_failures(outcome[1])

        self._context.jobs.start(cut, done, title="Exporting clips", lane=Lane.BATCH)

    def has_tags(self, ids: Sequence[int]) -> bool:
        scores = self._tagger.scores
        return any(
            r.id in scores or r.labels.present or r.labels.absent for r in self._recordings(ids)
        )

    def export_tags(self, ids: Sequence[int], layout: str, output: Output) -> None:
        tags = self._tags(ids)
        self._context.export(
            output,
            lambda progress: write_tag_table(output.path, layout, tags(), progress),
            f"the tags of {self._share(ids)}",
        )

    def export_list(
        self,
        ids: Sequence[int],
        columns: Sequence[tuple[str, Callable[[Recording], str]]],
        output: Output,
    ) -> None:
        known = self._recordings(ids)
        write = partial(write_list, output.path, known, columns)
        self._context.export(output, write, f"the list of {self._share(ids)}")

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
        what = self._share(ids)
        self._context.export(output, lambda _: write_playlist(output.path, entries), what)

    def _share(self, ids: Sequence[int]) -> str:
        """Such as `2 of 35 recordings`."""
        written, total = len(self._recordings(ids)), len(self._library.recordings)
        return f"{written:,} of " * (written < total) + count(total, "recording")

    def _tags(self, ids: Sequence[int]) -> Callable[[], TaggedRecordings]:
        """To be called off the window's thread."""
        project, known, tagger = self._context.project, self._recordings(ids), self._tagger
        model = (tagger.entry.name if tagger.entry else "", tagger.labels, tagger.scores)
        return lambda: TaggedRecordings(known, label_sources(project, ids), *model)

    def _recordings(self, ids: Sequence[int]) -> list[Recording]:
        """A list may still show some that have just been removed."""
        return [*filter(None, map(self._library.recordings.get, ids))]
