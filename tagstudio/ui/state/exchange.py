"""Exporting a project's tables, and its boxes, detections and clips for other programs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from tagstudio.errors import FileError
from tagstudio.formats.annotations.files import Format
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
from tagstudio.workflows.annotation_export import write_each, write_together
from tagstudio.workflows.export_scopes import ExportScope, export_box_clips
from tagstudio.workflows.project_tables import table_rows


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
                    file,
                    table_rows(
                        project,
                        name,
                        collections,
                        progress,
                        folder=output.path.parent,
                        positions=positions,
                    ),
                )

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
