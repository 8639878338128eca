"""The collection in view, its recordings, the selection, and edits to them."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.dataset import PRESENT, Spellings
from tagstudio.progress import Progress
from tagstudio.project import boxes, keys, labels, recordings
from tagstudio.project.recordings import Collection, Place, Recording
from tagstudio.project.store import Project
from tagstudio.ui.state.context import Change, Context, Notice
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.wording import count
from tagstudio.workflows.audio_files import current_recordings

_FIRST_ROWS = 2000
_LARGE = 10_000
_MISSING = "missing audio"


class _Loaded:
    """Rows as read, with what takes a pass over all of them. It is made off the window's thread."""

    def __init__(
        self, known: list[Collection], chosen: Collection | None, rows: Sequence[Recording]
    ) -> None:
        self.collections, self.collection = known, chosen
        self.recordings = {recording.id: recording for recording in rows}
        self.has_errors = any(recording.error for recording in rows)


@dataclass(frozen=True)
class Subset:
    """A titled, ordered list of recordings, such as those behind a cell of a matrix."""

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
        self._check_due = self._read_again = False
        self._read_id = 0
        self._then: Callable[[], object] | None = None
        self._clear()
        context.project_changed.connect(self._open_project)
        context.edited.connect(self._follow_edit)
        context.files_changed.connect(self._follow_files)

    @property
    def collection_id(self) -> int:
        """Zero if the project has no collection."""
        return self.collection.id if self.collection else 0

    @property
    def current(self) -> Recording | None:
        return self.recordings.get(self.selection[0]) if self.selection else None

    @property
    def selected(self) -> list[Recording]:
        return [self.recordings[id_] for id_ in self.selection]

    def vocabulary(self) -> set[str]:
        said = [recording.labels for recording in self.recordings.values()]
        return set().union(*(item.present for item in said), *(item.absent for item in said))

    def select(self, ids: Sequence[int]) -> None:
        """The first is the one in view. A list or map may still show some that have gone."""
        if (kept := [id_ for id_ in ids if id_ in self.recordings]) != self.selection:
            self.selection = kept
            self.selection_changed.emit()

    def show_collection(
        self, collection_id: int | None, then: Callable[[], object] | None = None
    ) -> None:
        """Load a collection, or the first if it has gone, and look for files that have changed."""
        self._then = then
        self._load(collection_id, check_files=True)

    def reload(self) -> None:
        self._load(self._wanted_id, check_files=False)

    def remember_place(self) -> None:
        if self.current:
            self._context.project.remember(keys.RECORDING, self.current.id)

    def show_analysed(self, ids: Sequence[int]) -> None:
        self._read_anew(ids)
        self.details_changed.emit()

    def check_files(self) -> None:
        """Look for files that have changed, as after the user has been in another program."""
        if self.collection and self.fully_loaded:
            self._read_files(self.collection.id, quietly=True)

    def remove_selected(self) -> None:
        self._context.edit("Remove Recordings", lambda p: p.remove("recordings", self.selection))

    def remove_collection(self) -> None:
        if collection := self.collection:
            self._context.edit(
                "Remove Collection", lambda p: p.remove("collections", [collection.id])
            )

    def add_labels(self, text: str, known: Sequence[str]) -> None:
        """Give the selection the labels of a `;`-separated list, spelled as they already are."""
        names = Spellings(known).split(text)
        self.give_verdict(sorted(names), PRESENT, f"Add “{text.strip()}”")

    def give_verdict(self, names: Sequence[str], verdict: int, title: str) -> None:
        self._context.edit(title, lambda p: labels.give_labels(p, self.selection, names, verdict))

    def mark_complete(self, chosen: Sequence[Recording], complete: bool) -> None:
        title = "Mark Labels Complete" if complete else "Mark Labels Incomplete"
        ids = [recording.id for recording in chosen if recording.labels.complete != complete]
        self._context.edit(title, lambda p: labels.mark_complete(p, ids, complete))

    def mark_boxed(self, chosen: Sequence[Recording], boxed: bool) -> None:
        ids = [recording.id for recording in chosen]
        self._context.edit("Every Call Is Boxed", lambda p: boxes.set_boxed(p, ids, boxed))

    def edit_places(self, what: str, change: Callable[[Place], Place]) -> None:
        def store(project: Project) -> None:
            # As stored: the recorder's own facts may have arrived since these rows were read.
            now = recordings.recordings_by_id(project, self.selection)
            recordings.set_places(project, {r.id: change(r.place) for r in now})

        self._context.edit(f"Change {what}", store)

    def _follow_files(self) -> None:
        if not self._context.project.closed:
            self._then = self._then or self._report_missing
            self.reload()

    def _follow_edit(self, change: Change) -> None:
        if change.touches("files"):
            self._load(self._wanted_id, check_files=True)
        elif change.touches("collections") and change.replayed:
            back = {c.id for c in recordings.list_collections(self._context.project)}
            shown = next((id_ for id_ in change.ids("collections") if id_ in back), self._wanted_id)
            self.show_collection(shown)
        elif change.touches("collections", "recordings", "details", "renames") or (
            change.step.large and not change.step.keys.keys() <= {"boxes", "finds", "sources"}
        ):
            self._load(
                self._wanted_id, check_files=change.replayed or change.touches("collections")
            )
        elif ids := change.ids("labels", "places", "music"):
            self._edits += 1
            self._read_anew(ids)
            if change.touches("labels"):
                self.labels_changed.emit()
            if change.touches("places", "music"):
                self.details_changed.emit()

    def _read_anew(self, ids: Sequence[int]) -> None:
        for recording in recordings.recordings_by_id(self._context.project, ids):
            if recording.id in self.recordings:
                self.recordings[recording.id] = recording

    def _clear(self) -> None:
        self.collections: list[Collection] = []
        self.collection: Collection | None = None
        self.recordings: dict[int, Recording] = {}
        self.fully_loaded = True
        """False while only the first rows of a large collection are there"""
        self.selection = []
        self._wanted_id: int | None = None

    def _open_project(self) -> None:
        self._clear()
        self.collections = recordings.list_collections(self._context.project)
        self._announce()
        self.show_collection(self._context.project.recall(keys.COLLECTION))

    def _announce(self) -> None:
        self.collections_changed.emit()
        self.recordings_changed.emit()
        self.selection_changed.emit()

    def _load(self, wanted_id: int | None, *, check_files: bool) -> None:
        project, edits, shown = self._context.project, self._edits, self.collection
        self._wanted_id, earlier = wanted_id, self.recordings
        # A load that this one replaces may have been about to look at the files.
        check_files = self._check_due = check_files or self._check_due

        def read(progress: Progress) -> _Loaded:
            known = recordings.list_collections(project)
            if not (
                chosen := next((c for c in known if c.id == wanted_id), next(iter(known), None))
            ):
                return _Loaded(known, None, [])
            if chosen != shown:
                first = recordings.list_recordings(project, chosen.id, _FIRST_ROWS)
                if len(first) < _FIRST_ROWS:
                    return _Loaded(known, chosen, first)
                progress.send(_Loaded(known, chosen, first))
            rows = recordings.list_recordings(project, chosen.id, earlier=earlier)
            return _Loaded(known, chosen, rows)

        def done(loaded: _Loaded) -> None:
            if edits != self._edits:  # a label was typed meanwhile, which this reading may lack
                self._load(wanted_id, check_files=check_files)
                return
            self._show(loaded, fully_loaded=True)
            if not loaded.has_errors:
                self._context.noticed.emit(Notice("", topic=_MISSING))
            if check_files and self.collection:
                self._wanted_id, self._check_due = self.collection.id, False
                project.remember(keys.COLLECTION, self.collection.id)
                self._read_files(self.collection.id)
            if then := self._then:
                self._then = None
                then()

        self._loading = self._context.jobs.start(
            read, done, on_event=partial(self._show, fully_loaded=False), replacing=self._loading
        )

    def _show(self, loaded: _Loaded, *, fully_loaded: bool) -> None:
        """Show the loaded rows. The last selection is waited for, as it may be in rows to come."""
        self.collections, self.collection = loaded.collections, loaded.collection
        self.recordings, self.fully_loaded = loaded.recordings, fully_loaded
        if len(self.recordings) > _LARGE:
            gc.freeze()  # they hold no cycles, and searching them for any would stall the window
        kept = [id_ for id_ in self.selection if id_ in self.recordings]
        fallback = [
            self._context.project.recall(keys.RECORDING),
            next(iter(self.recordings), 0) if fully_loaded else 0,
        ]
        self.selection = kept or [id_ for id_ in fallback if id_ in self.recordings][:1]
        self._announce()

    def _read_files(self, collection_id: int, *, quietly: bool = False) -> None:
        """Check the files in the background. If a check is under way, another follows it."""
        project, jobs = self._context.project, self._context.jobs
        if self._reading in jobs.active and self._reading and not self._reading.cancelled:
            if self._read_id == collection_id:
                self._read_again = True
                return
            self._reading.cancel()
        shown = dict(self.recordings)

        def work(progress: Progress) -> bool:
            # The rows in view may be older than the stored ones, which others keep up to date too.
            now = current_recordings(project, collection_id, progress, earlier=shown)
            return len(now) != len(shown) or any(
                (a.file, a.stamp, a.error, a.audio_id) != (b.file, b.stamp, b.error, b.audio_id)
                for a, b in zip(now, shown.values(), strict=False)
            )

        self._read_id, self._read_again = collection_id, False
        title = "" if quietly else "Reading files"
        self._reading = jobs.start(work, self._files_read, title=title, lane=Lane.BATCH)

    def _files_read(self, changed: bool) -> None:
        if changed:
            self._then = self._then or self._report_missing
        if changed or self._read_again:
            self._load(self._wanted_id, check_files=self._read_again)

    def _report_missing(self) -> None:
        if missing := sum(recording.missing for recording in self.recordings.values()):
            text = f"The audio of {count(missing, 'recording')} was not found. No work is lost."
            offer = ("Find in a Folder…", self.relink_wanted.emit)
            self._context.noticed.emit(Notice(text, offer=offer, topic=_MISSING))
