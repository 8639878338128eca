"""The collection in view, its recordings, the selection, and edits to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal, SignalInstance

from tagstudio.browse.music import TempoAndKey
from tagstudio.dataset import PRESENT, Dataset, Labels, Spellings
from tagstudio.errors import NOT_FOUND, ColumnsError
from tagstudio.formats.folders import RECORDING_SUFFIXES, find_recordings
from tagstudio.progress import Progress
from tagstudio.project import recordings
from tagstudio.project.moving import relinks
from tagstudio.project.recordings import Collection, Place, Recording
from tagstudio.project.store import Project
from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.wording import count
from tagstudio.workflows import catalogues, library
from tagstudio.workflows.library import Opened


@dataclass(frozen=True)
class Subset:
    """Some recordings, in an order that matters, such as those behind a cell of a matrix."""

    title: str
    ids: Sequence[int]
    selected: int | None = None
    select_all: bool = False


class Library(QObject):
    collections_changed = Signal()
    recordings_changed = Signal()
    """The collection was loaded anew."""
    labels_changed = Signal()
    details_changed = Signal()
    """Some recordings' place, tempo or key, or whether they are fully boxed."""
    tables_found = Signal(list, int)
    """Annotation files to import, and the collection that they are for."""
    audio_opened = Signal(list, int)
    """Plain audio files, and the collection that they have joined."""
    relink_wanted = Signal()
    preview_wanted = Signal(Path)
    """A label table needs the user to choose its columns."""
    selection_changed = Signal()
    subset_shown = Signal(Subset)

    selection: list[int]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self._loading: Job | None = None
        self._reading: Job | None = None
        self._edits = 0
        self._then: Callable[[], object] | None = None
        self._clear()
        context.project_changed.connect(self._open_project)

    @property
    def current(self) -> Recording | None:
        return self.recordings.get(self.selection[0]) if self.selection else None

    @property
    def selected(self) -> list[Recording]:
        return [self.recordings[id_] for id_ in self.selection]

    def vocabulary(self) -> set[str]:
        labels = [recording.labels for recording in self.recordings.values()]
        return set().union(*(item.present for item in labels), *(item.absent for item in labels))

    def select(self, ids: Sequence[int]) -> None:
        """The first is the one in view."""
        if list(ids) != self.selection:
            self.selection = list(ids)
            self.selection_changed.emit()

    def show_collection(
        self, collection_id: int | None, then: Callable[[], object] | None = None
    ) -> None:
        """Load it, or the first one if it is gone, and look for files that have changed."""
        self._then = then
        self._load(collection_id, check_files=True)

    def reload(self) -> None:
        self._load(self._wanted_id, check_files=False)

    def remember_place(self) -> None:
        if self.current:
            self._context.project.remember("recording", self.current.id)

    def open(self, paths: Sequence[Path], *, into_current: bool = False) -> None:
        into = self.collection.id if into_current and self.collection else None
        self._import(partial(library.open_paths, self._context.project, paths, into))

    def import_class_folders(self, *folders: Path) -> None:
        for folder in folders:
            self._import(partial(library.import_class_folders, self._context.project, folder))

    def import_dataset(self, dataset: Dataset) -> None:
        project = self._context.project
        self._import(
            lambda progress: Opened(library.import_dataset(project, dataset, progress), [])
        )

    def relink(self, folder: Path) -> None:
        """Look below a folder for the recordings that are missing. They keep their labels."""
        known, collection_id = list(self.recordings.values()), self._wanted_id

        def search(progress: Progress) -> dict[int, Path]:
            files = find_recordings([folder], RECORDING_SUFFIXES)
            return relinks(known, (file for file in files if not progress.is_cancelled()))

        def found(paths: dict[int, Path]) -> None:
            before = {r.id: r.path for r in known if r.id in paths}

            def apply(forwards: bool) -> None:
                recordings.set_paths(self._context.project, paths if forwards else before)
                self.show_collection(collection_id)

            if paths:
                self._context.edit("Relink", apply)
            left = sum(r.error == NOT_FOUND for r in known if r.id not in paths)
            rest = f" {left:,} are not there, or not just once." if left else ""
            self._context.say(f"Found {count(len(paths), 'missing recording')} in {folder}.{rest}")

        self._context.jobs.start(search, found, title="Looking for the audio", lane=Lane.BATCH)

    def import_catalogue(self, table: Path) -> None:
        project, known = self._context.project, list(self.recordings.values())

        def done(outcome: tuple[int, list[str]]) -> None:
            matched, unmatched = outcome
            text = f"Added the columns of {table.name} to {count(matched, 'recording')}."
            if unmatched:
                text += f" {count(len(unmatched), 'row')} could not be matched. {unmatched[0]}"
            self._context.noticed.emit(Notice(text, bool(unmatched), "\n".join(unmatched)))
            self.reload()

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
            for id_ in genres.keys() & self.recordings.keys():
                labels = self.recordings[id_].labels
                stated = frozenset(map(spell, genres[id_])) - labels.absent
                values[id_] = replace(labels, present=labels.present | stated)
            self._edit(
                "Import Genres", "labels", values, recordings.set_labels, self.labels_changed
            )
            self._context.say(f"{count(len(values), 'file')} of this collection state a genre.")

        work = partial(catalogues.genres_of, list(self.recordings.values()))
        self._context.jobs.start(work, done, title="Reading genres", lane=Lane.BATCH)

    def show_tempo_and_key(self, id_: int, found: TempoAndKey) -> None:
        if recording := self.recordings.get(id_):
            self.recordings[id_] = replace(recording, tempo_bpm=found.tempo_bpm, key=found.key)
            self.details_changed.emit()

    def remove_selected(self) -> None:
        self._context.remove("Remove Recordings", "recordings", self.selection, self.reload)

    def remove_collection(self) -> None:
        if collection := self.collection:
            show = partial(self.show_collection, collection.id)
            self._context.remove("Remove Collection", "collections", [collection.id], show)

    def add_labels(self, text: str, known: Sequence[str]) -> None:
        """Give the selection the labels of a `;`-separated list, spelled as they already are."""
        names = Spellings(known).split(text)
        self.give_verdict(sorted(names), PRESENT, f"Add “{text.strip()}”")

    def give_verdict(self, names: Sequence[str], verdict: int, title: str) -> None:
        def change(labels: Labels) -> Labels:
            for name in names:
                labels = labels.with_verdict(name, verdict)
            return labels

        self._edit_labels(title, self.selected, change)

    def mark_complete(self, chosen: Sequence[Recording], complete: bool) -> None:
        title = "Mark Labels Complete" if complete else "Mark Labels Incomplete"
        self._edit_labels(title, chosen, lambda labels: replace(labels, complete=complete))

    def mark_boxed(self, chosen: Sequence[Recording], boxed: bool) -> None:
        values = {recording.id: boxed for recording in chosen}
        self._edit(
            "Every Call Is Boxed", "boxed", values, recordings.set_boxed, self.details_changed
        )

    def edit_places(self, what: str, change: Callable[[Place], Place]) -> None:
        values = {recording.id: change(recording.place) for recording in self.selected}
        self._edit(f"Change {what}", "place", values, recordings.set_places, self.details_changed)

    def _edit_labels(
        self, title: str, chosen: Sequence[Recording], change: Callable[[Labels], Labels]
    ) -> None:
        values = {recording.id: change(recording.labels) for recording in chosen}
        self._edit(title, "labels", values, recordings.set_labels, self.labels_changed)

    def _edit(
        self,
        title: str,
        field: str,
        values: Mapping[int, Any],
        store: Callable[[Project, Mapping[int, Any]], None],
        changed: SignalInstance,
    ) -> None:
        """Give one field of some recordings new values, as one step of undo."""
        before = {id_: getattr(self.recordings[id_], field) for id_ in values}
        after = {id_: value for id_, value in values.items() if value != before[id_]}

        def apply(forwards: bool) -> None:
            now = after if forwards else {id_: before[id_] for id_ in after}
            store(self._context.project, now)
            self._edits += 1
            for id_ in now.keys() & self.recordings.keys():
                self.recordings[id_] = replace(self.recordings[id_], **{field: now[id_]})
            changed.emit()

        if after:
            self._context.edit(title, apply)

    def _clear(self) -> None:
        self.collections: list[Collection] = []
        self.collection: Collection | None = None
        self.recordings: dict[int, Recording] = {}
        self.selection = []
        self._wanted_id: int | None = None

    def _open_project(self) -> None:
        self._clear()
        self.collections = recordings.list_collections(self._context.project)
        self._announce()
        self.show_collection(self._context.project.recall("collection"))

    def _announce(self) -> None:
        self.collections_changed.emit()
        self.recordings_changed.emit()
        self.selection_changed.emit()

    def _load(self, wanted_id: int | None, *, check_files: bool) -> None:
        project, edits = self._context.project, self._edits
        self._wanted_id = wanted_id

        def read(
            _progress: Progress,
        ) -> tuple[list[Collection], Collection | None, list[Recording]]:
            known = recordings.list_collections(project)
            chosen = next((c for c in known if c.id == wanted_id), next(iter(known), None))
            return known, chosen, recordings.list_recordings(project, chosen.id) if chosen else []

        def show(result: tuple[list[Collection], Collection | None, list[Recording]]) -> None:
            if edits != self._edits:  # a label was typed meanwhile, which this reading may lack
                self._load(wanted_id, check_files=check_files)
                return
            self.collections, self.collection, rows = result
            self.recordings = {recording.id: recording for recording in rows}
            kept = [id_ for id_ in self.selection if id_ in self.recordings]
            fallback = (project.recall("recording"), next(iter(self.recordings), None))
            self.selection = kept or [id_ for id_ in fallback if id_ in self.recordings][:1]
            self._announce()
            if check_files and self.collection:
                self._wanted_id = self.collection.id
                project.remember("collection", self.collection.id)
                self._read_files(rows)
            if then := self._then:
                self._then = None
                then()

        self._loading = self._context.jobs.start(read, show, replacing=self._loading)

    def _read_files(self, rows: list[Recording]) -> None:
        self._reading = self._context.jobs.start(
            partial(library.read_files, self._context.project, rows),
            self._files_read,
            title="Reading files",
            lane=Lane.BATCH,
            replacing=self._reading,
        )

    def _files_read(self, changed: bool) -> None:
        if changed:
            self._then = self._then or self._mention_missing
            self.reload()

    def _mention_missing(self) -> None:
        if missing := sum(recording.error == NOT_FOUND for recording in self.recordings.values()):
            text = f"The audio of {count(missing, 'recording')} was not found. No label is lost."
            self._context.say(text, ("Find in a Folder…", self.relink_wanted.emit))

    def _import(self, work: Callable[[Progress], Opened]) -> None:
        def done(opened: Opened) -> None:
            if opened.collection_id:
                if opened.audio:
                    self.audio_opened.emit(list(opened.audio), opened.collection_id)
                first = next(iter(opened.audio), None)
                self.show_collection(opened.collection_id, partial(self._select_file, first))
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
        if path and (ids := [r.id for r in self.recordings.values() if r.file == file]):
            self.select(ids)
