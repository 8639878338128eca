"""Exporting a project's tables, and its boxes, detections and clips for other programs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import Format
from tagstudio.formats.clips import Clip, export_clips
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.outputs import Output
from tagstudio.progress import Progress
from tagstudio.project.recordings import Collection
from tagstudio.ui.state.boxes import Boxes
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.wording import count
from tagstudio.workflows.annotation_export import write_each
from tagstudio.workflows.project_tables import table_rows

_CLIP_PADDING_S = 0.05

Gather = Callable[[], list[Annotated]]


class Exchange(QObject):
    def __init__(self, context: Context, library: Library, boxes: Boxes) -> None:
        super().__init__(context)
        self._context, self._library, self._boxes = context, library, boxes

    def export_table(
        self, name: str, collections: Sequence[Collection], output: Output, *, positions: bool
    ) -> None:
        project = self._context.project

        def write(progress: Progress) -> None:
            with spreadsheet_file(output.path) as file:
                write_rows(
                    file, table_rows(project, name, collections, progress, positions=positions)
                )

        self._context.export(output, write, f"the {name}")

    def export_together(self, gather: Gather, what: str, kind: Format, output: Output) -> None:
        self._context.export(output, lambda _: kind.write(output.path, gather()), f"the {what}")

    def export_each(self, gather: Gather, what: str, kind: Format, folder: Path) -> None:
        def write(progress: Progress, *, overwrite: bool) -> tuple[int, list[FileError]]:
            files = gather()
            return len(files), write_each(folder, kind, what, files, progress, overwrite=overwrite)

        self._context.export_files(write, folder)

    def export_clips(self, folder: Path) -> None:
        known = self._library.recordings
        clips = [
            Clip(known[box.recording_id].path, box.segment, known[box.recording_id].place.started)
            for box in self._boxes.selected
            if box.recording_id in known
        ]

        def done(outcome: tuple[list[Path], list[FileError]]) -> None:
            self._context.say(f"Wrote {count(len(outcome[0]), 'clip')} to {folder}.")
            self._context.report_failures(outcome[1])

        self._context.jobs.start(
            lambda progress: export_clips(
                folder, clips, padding_s=_CLIP_PADDING_S, progress=progress
            ),
            done,
            title="Exporting clips",
            lane=Lane.BATCH,
        )
