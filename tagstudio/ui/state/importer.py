"""Bringing audio, labels and catalogues into the library, and finding audio that has moved."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.dataset import Dataset, Spellings
from tagstudio.errors import NOT_FOUND, ColumnsError
from tagstudio.formats.folders import RECORDING_SUFFIXES, find_recordings
from tagstudio.progress import Progress
from tagstudio.project import recordings
from tagstudio.project.moving import relinks
from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.wording import count
from tagstudio.workflows import catalogues
from tagstudio.workflows.library import Opened, import_class_folders, import_dataset, open_paths


class Importer(QObject):
    tables_found = Signal(list, int)
    """Annotation files to import, and the collection that they are for."""
    audio_opened = Signal(list, int)
    """Plain audio files, and the collection that they have joined."""
    preview_wanted = Signal(Path)
    """A label table needs the user to choose its columns."""

    def __init__(self, context: Context, library: Library) -> None:
        super().__init__(context)
        self._context, self._library = context, library

    def open(self, paths: Sequence[Path], *, into_current: bool = False) -> None:
        into = self._library.collection.id if into_current and self._library.collection else None
        self._import(partial(open_paths, self._context.project, paths, into))

    def import_class_folders(self, *folders: Path) -> None:
        for folder in folders:
            self._import(partial(import_class_folders, self._context.project, folder))

    def import_dataset(self, dataset: Dataset) -> None:
        project = self._context.project
        self._import(lambda progress: Opened(import_dataset(project, dataset, progress), []))

    def relink(self, folder: Path) -> None:
        """Look below a folder for the recordings that are missing. They keep their labels."""
        known, collection = list(self._library.recordings.values()), self._library.collection

        def search(progress: Progress) -> dict[int, Path]:
            files = find_recordings([folder], RECORDING_SUFFIXES)
            return relinks(known, (file for file in files if not progress.is_cancelled()))

        def found(paths: dict[int, Path]) -> None:
            before = {r.id: r.path for r in known if r.id in paths}

            def apply(forwards: bool) -> None:
                recordings.set_paths(self._context.project, paths if forwards else before)
                self._library.show_collection(collection.id if collection else None)

            if paths:
                self._context.edit("Relink", apply)
            left = sum(r.error == NOT_FOUND for r in known if r.id not in paths)
            rest = f" {left:,} are not there, or not just once." if left else ""
            self._context.say(f"Found {count(len(paths), 'missing recording')} in {folder}.{rest}")

        self._context.jobs.start(search, found, title="Looking for the audio", lane=Lane.BATCH)

    def import_catalogue(self, table: Path) -> None:
        project, known = self._context.project, list(self._library.recordings.values())

        def done(outcome: tuple[int, list[str]]) -> None:
            matched, unmatched = outcome
            text = f"Added the columns of {table.name} to {count(matched, 'recording')}."
            if unmatched:
                text += f" {count(len(unmatched), 'row')} could not be matched. {unmatched[0]}"
            self._context.noticed.emit(Notice(text, bool(unmatched), "\n".join(unmatched)))
            self._library.reload()

        self._context.jobs.start(
            lambda _progress: catalogues.import_catalogue(project, known, table),
            done,
            title="Importing the catalogue",
            lane=Lane.BATCH,
        )

    def import_genres(self, known_labels: Sequence[str]) -> None:
        """A genre that a person has rejected stays rejected."""

        def done(genres: dict[int, list[str]]) -> None:
            spell, values = Spellings(known_labels), {}
            for id_ in genres.keys() & self._library.recordings.keys():
                labels = self._library.recordings[id_].labels
                stated = frozenset(map(spell, genres[id_])) - labels.absent
                values[id_] = replace(labels, present=labels.present | stated)
            self._library.set_labels("Import Genres", values)
            self._context.say(f"{count(len(values), 'file')} of this collection state a genre.")

        work = partial(catalogues.genres_of, list(self._library.recordings.values()))
        self._context.jobs.start(work, done, title="Reading genres", lane=Lane.BATCH)

    def _import(self, work: Callable[[Progress], Opened]) -> None:
        def done(opened: Opened) -> None:
            if opened.collection_id:
                if opened.audio:
                    self.audio_opened.emit(list(opened.audio), opened.collection_id)
                first = next(iter(opened.audio), None)
                self._library.show_collection(
                    opened.collection_id, partial(self._select_file, first)
                )
            if opened.collection_id and opened.tables:
                self.tables_found.emit(list(opened.tables), opened.collection_id)
            self._context.report_failures(
                [e for e in opened.failures if not isinstance(e, ColumnsError)]
            )
            for error in opened.failures:
                if isinstance(error, ColumnsError):
                    self.preview_wanted.emit(error.path)
            if lines := opened.unmatched:
                text = f"{count(len(lines), 'row')} could not be matched to a file. {lines[0]}"
                self._context.noticed.emit(Notice(text, True, "\n".join(lines)))
            if folder := opened.class_folders:
                self._context.say(
                    f"“{folder.name}” has subfolders. If each is one class, their names can be "
                    "the labels.",
                    ("Use as Labels", partial(self.import_class_folders, folder)),
                )

        self._context.jobs.start(work, done, title="Importing", lane=Lane.BATCH)

    def _select_file(self, path: Path | None) -> None:
        file = str(path)
        if path and (ids := [r.id for r in self._library.recordings.values() if r.file == file]):
            self._library.select(ids)
