"""The collection in view, its recordings, the selection, and edits to them."""

import gc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal, SignalInstance

from tagstudio.browse.music import TempoAndKey
from tagstudio.dataset import PRESENT, Labels, Spellings
from tagstudio.errors import NOT_FOUND
from tagstudio.progress import Progress
from tagstudio.project import recordings
from tagstudio.project.recordings import Collection, Place, Recording
from tagstudio.project.store import Project
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.wording import count
from tagstudio.workflows import library

_FIRST_ROWS = 2000
_LARGE = 10_000
_Loaded = tuple[list[Collection], Collection | None, list[Recording]]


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
    relink_wanted = Signal()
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

    def show_tempo_and_key(self, id_: int, found: TempoAndKey) -> None:
        if recording := self.recordings.get(id_):
            self.recordings[id_] = recording._replace(tempo_bpm=found.tempo_bpm, key=found.key)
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

    def set_labels(self, title: str, labels: Mapping[int, Labels]) -> None:
        self._edit(title, "labels", labels, recordings.set_labels, self.labels_changed)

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
        self.set_labels(title, {recording.id: change(recording.labels) for recording in chosen})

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
                self.recordings[id_] = self.recordings[id_]._replace(**{field: now[id_]})
            changed.emit()

        if after:
            self._context.edit(title, apply)

    def _clear(self) -> None:
        self.collections: list[Collection] = []
        self.collection: Collection | None = None
        self.recordings: dict[int, Recording] = {}
        self.whole = True
        """False while only the first rows of a large collection are there"""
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
        project, edits, shown = self._context.project, self._edits, self.collection
        self._wanted_id = wanted_id

        def read(progress: Progress) -> _Loaded:
            known = recordings.list_collections(project)
            if not (
                chosen := next((c for c in known if c.id == wanted_id), next(iter(known), None))
            ):
                return known, None, []
            if chosen != shown:
                first = recordings.list_recordings(project, chosen.id, _FIRST_ROWS)
                if len(first) < _FIRST_ROWS:
                    return known, chosen, first
                progress.send((known, chosen, first))
            return known, chosen, recordings.list_recordings(project, chosen.id)

        def done(loaded: _Loaded) -> None:
            if edits != self._edits:  # a label was typed meanwhile, which this reading may lack
                self._load(wanted_id, check_files=check_files)
                return
            self._show(loaded, whole=True)
            if check_files and self.collection:
                self._wanted_id = self.collection.id
                project.remember("collection", self.collection.id)
                self._read_files(loaded[2])
            if then := self._then:
                self._then = None
                then()

        self._loading = self._context.jobs.start(
            read, done, on_event=partial(self._show, whole=False), replacing=self._loading
        )

    def _show(self, loaded: _Loaded, *, whole: bool) -> None:
        """The user's last recording may be among those still to come, so it is waited for."""
        (self.collections, self.collection, rows), self.whole = loaded, whole
        self.recordings = {recording.id: recording for recording in rows}
        if len(rows) > _LARGE:
            gc.freeze()  # they hold no cycles, and searching them for any would stall the window
        kept = [id_ for id_ in self.selection if id_ in self.recordings]
        fallback = [self._context.project.recall("recording"), rows[0].id if rows and whole else 0]
        self.selection = kept or [id_ for id_ in fallback if id_ in self.recordings][:1]
        self._announce()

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
