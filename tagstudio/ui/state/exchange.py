"""Importing annotation files, and exporting boxes, detections and clips."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated, base_name
from tagstudio.formats.annotations.files import Format
from tagstudio.formats.clips import Clip, export_clips
from tagstudio.progress import Progress
from tagstudio.ui.state.boxes import Boxes
from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.wording import count, menu_text
from tagstudio.workflows.exchange import Imported, import_annotations, write_each

_CLIP_PADDING_S = 0.05


class Exchange(QObject):
    imported = Signal(Imported)

    def __init__(self, context: Context, library: Library, boxes: Boxes) -> None:
        super().__init__(context)
        self._context, self._library, self._boxes = context, library, boxes

    def import_tables(
        self, tables: Sequence[Path], collection_id: int, onto: int | None = None
    ) -> None:
        work = partial(import_annotations, self._context.project, collection_id, tables, onto)
        done = partial(self._imported, collection_id)
        self._context.jobs.start(work, done, title="Importing annotations", lane=Lane.BATCH)

    def export(
        self, gather: Callable[[], list[Annotated]], kind: Format, target: Path, *, as_folder: bool
    ) -> None:
        def write(progress: Progress) -> int:
            files = gather()
            if as_folder:
                write_each(target, kind, files, progress)
            else:
                kind.write(target, files)
            return sum(len(file.segments) for file in files)

        self._context.jobs.start(
            write,
            lambda rows: self._context.say(f"Wrote {count(rows, 'segment')} to {target}."),
            title="Exporting",
            lane=Lane.BATCH,
        )

    def export_clips(self, folder: Path) -> None:
        known = self._library.recordings
        clips = [
            Clip(known[box.recording_id].path, box.segment, known[box.recording_id].place.started)
            for box in self._boxes.selected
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

    def _imported(self, collection_id: int, result: Imported) -> None:
        if result.box_ids:
            self._boxes.show_imported(result.box_ids)
        first = [result.recording_id] if result.recording_id else []
        self._library.show_collection(
            collection_id, partial(self._library.select, first) if first else None
        )
        self._context.report_failures(result.failures)
        if result.recording_id:
            boxes, detections = (
                count(len(result.box_ids), "new box", "new boxes"),
                result.detections,
            )
            self._context.say(
                f"Imported {count(detections, 'detection') if detections else boxes}."
            )
            self.imported.emit(result)
        if result.unmatched:
            self._report_unmatched(collection_id, result)

    def _report_unmatched(self, collection_id: int, result: Imported) -> None:
        (table, file), current = result.unmatched[0], self._library.current
        more = f", nor for {len(result.unmatched) - 1} more" if result.unmatched[1:] else ""
        text = (
            f"{table.name}: no single recording of this collection is named “{base_name(file)}”"
            f"{more}. Add the audio, then import the table again."
        )
        offer = None
        if current and len(result.unmatched) == 1 and not result.recording_id:
            attach = partial(self.import_tables, [table], collection_id, current.id)
            offer = (menu_text(f"Put on {current.display_name[:30]}"), attach)
        details = "\n".join(f"{table}: {file}" for table, file in result.unmatched)
        self._context.noticed.emit(Notice(text, True, details, offer))
