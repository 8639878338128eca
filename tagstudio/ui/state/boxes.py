"""The boxes of the recording in view, the chosen boxes, and edits to them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.calls import editing
from tagstudio.dataset import Spellings
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.project import boxes, keys, sources, vocabulary
from tagstudio.project.boxes import Box
from tagstudio.segments import Segment
from tagstudio.ui.state.context import Change, Context, Notice
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.wording import count
from tagstudio.workflows import box_columns
from tagstudio.workflows.boxes import guess_species, measure_boxes
from tagstudio.workflows.model_choice import can_name_calls

HOTKEYS = 9
TOPIC = "boxes"
"""Of the notices about an edit to boxes"""
_LEAST_GUESS = 0.1

_Loaded = tuple[
    list[Box], dict[int, Array], dict[int, tuple[str, float]], dict[str, int], dict[int, str]
]


class Boxes(QObject):
    changed = Signal()
    """The boxes in view were loaded anew."""
    collection_changed = Signal()
    """Boxes anywhere in the collection were added, removed or labelled."""
    guesses_changed = Signal()
    selection_changed = Signal()
    hotkeys_changed = Signal()
    columns_changed = Signal()

    def __init__(self, context: Context, library: Library, player: Player, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._library, self._player, self._tagger = context, library, player, tagger
        self.in_view: dict[int, Box] = {}
        """The boxes of the recording in view by id, in order of time"""
        self.outlines: dict[int, Array] = {}
        self.guesses: dict[int, tuple[str, float]] = {}
        """The most probable label of each box, where it is probable enough to offer"""
        self._best: dict[int, tuple[str, float]] = {}
        self._made: list[int] = []
        self.label_counts: dict[str, int] = {}
        """How many boxes of the collection have each label"""
        self.sources: dict[int, str] = {}
        """The name of each source, by its id"""
        self.selection: list[int] = []
        """May reach into other recordings, when it was made in the gallery"""
        self.hotkeys = [""] * HOTKEYS
        self.own_columns: tuple[str, ...] = ()
        self.shown_columns: Mapping[str, bool] = {}
        """The user's choice for some columns of the table"""
        self._guessing_wanted = False
        self._recording_id: int | None = None
        self._guessed_by: int | None = None
        self._loading: Job | None = None
        self._measuring: Job | None = None
        self._guessing: Job | None = None
        library.recordings_changed.connect(self._follow_collection)
        library.selection_changed.connect(self._follow_recording)
        tagger.models_changed.connect(self._follow_model)
        context.edited.connect(self._follow_edit)

    @property
    def selected(self) -> list[Box]:
        return boxes.boxes_by_id(self._context.project, self.selection)

    @property
    def just_made(self) -> bool:
        """Whether the chosen boxes come from an edit that is not yet loaded."""
        return self._made == self.selection

    def known_labels(self) -> list[str]:
        names = (
            *self._tagger.labels,
            *self._library.vocabulary(),
            *self.hotkeys,
            *self.label_counts,
        )
        return list(filter(None, names))

    def likely_guesses(self) -> dict[int, str]:
        """The guessed label of each box whose guess reaches that label's threshold."""
        least = self._thresholds()
        return {id_: name for id_, (name, p) in self.guesses.items() if p >= least.get(name, 1)}

    def select(self, ids: Sequence[int]) -> None:
        if list(ids) != self.selection:
            self.selection = list(ids)
            self.selection_changed.emit()

    def reveal(self, box_id: int, *, play: bool = False) -> None:
        """Bring a box into view, in whichever recording it is."""
        for box in boxes.boxes_by_id(self._context.project, [box_id]):
            selection = self.selection
            self._library.select([box.recording_id])
            self.select(selection)
            self._player.show_segment(box.segment, play=play)

    def want_guesses(self, wanted: bool) -> None:
        """Guessing costs a prediction for each box, so it runs only while boxes are on show."""
        if wanted != self._guessing_wanted:
            self._guessing_wanted = wanted
            self._guess()

    def draw(self, segment: Segment) -> None:
        if self._recording_id and self._player.info:
            self._swap("Draw Box", [], [(self._recording_id, segment)])

    def tag_passage(self, text: str) -> None:
        """Give the marked range the labels of a `;`-separated list."""
        if self._recording_id and (range_s := self._player.range_s):
            names = sorted(Spellings(self.known_labels()).split(text))
            passages = [(self._recording_id, Segment(*range_s, label=name)) for name in names]
            self._swap(f"Tag Passage “{text.strip()}”", [], passages)

    def reshape(self, box: Box, segment: Segment) -> None:
        if segment != box.segment:
            self._swap("Move Box", [box.id], [(box.recording_id, self._unmeasured(segment))])

    def split(self) -> None:
        chosen, at_s = self.selected, self._player.position_s
        halves = [
            (box.recording_id, self._unmeasured(half))
            for box in chosen
            for half in editing.split(box.segment, at_s)
        ]
        self._swap("Split Box", [box.id for box in chosen], halves)

    def merge(self) -> None:
        chosen = self.selected
        if len({box.recording_id for box in chosen}) != 1:
            self._context.say("Only boxes of one recording can be merged.")
            return
        whole = self._unmeasured(editing.merged([box.segment for box in chosen]))
        self._swap("Merge Boxes", [box.id for box in chosen], [(chosen[0].recording_id, whole)])

    def delete(self) -> None:
        deleted = count(len(self.selection), "box", "boxes")
        if self._swap("Delete Boxes", self.selection, []):
            self._say(f"Deleted {deleted}. Undo takes that back.")

    def label(self, text: str) -> None:
        """Label the chosen boxes. A new label takes the first free number key."""
        name = Spellings(self.known_labels())(text)
        if name and name not in self.hotkeys and "" in self.hotkeys:
            self.set_hotkey(self.hotkeys.index(""), name)
        self._relabel(
            f"Label “{name}”" if name else "Clear Label", dict.fromkeys(self.selection, name)
        )

    def accept_guesses(self) -> None:
        guessed = {id_: self.guesses[id_][0] for id_ in self.selection if id_ in self.guesses}
        if guessed:
            self._relabel("Accept Guess", guessed)
        if left := len(self.selection) - len(guessed):
            self._say(f"The model has no guess for {count(left, 'chosen box', 'chosen boxes')}.")

    def set_hotkey(self, index: int, name: str) -> None:
        self.hotkeys[index] = " ".join(name.split())
        self._context.project.remember(
            keys.hotkeys(self._library.collection_id), tuple(self.hotkeys)
        )
        self.hotkeys_changed.emit()

    def show_column(self, title: str, shown: bool) -> None:
        self._context.project.remember(keys.SHOWN_COLUMNS, {**self.shown_columns, title: shown})
        self._read_columns()

    def add_column(self, title: str) -> None:
        self._edit_columns("Add Column", box_columns.add_column, title)

    def rename_column(self, old: str, new: str) -> None:
        self._edit_columns(f"Rename Column “{old}”", box_columns.rename_column, old, new)

    def delete_column(self, title: str) -> None:
        self._edit_columns(f"Delete Column “{title}”", box_columns.delete_column, title)

    def fill_column(self, title: str, text: str) -> None:
        """For the chosen boxes."""
        self._context.edit(
            f"Edit “{title}”", lambda p: box_columns.fill_column(p, self.selection, title, text)
        )

    def refresh(self) -> None:
        """Reload, and measure new boxes, after the stored boxes have changed."""
        self.reload()
        self.collection_changed.emit()
        if collection := self._library.collection:
            self._measuring = self._context.jobs.start(
                partial(measure_boxes, self._context.project, collection.id),
                lambda measured: self.reload() if measured else None,
                lane=Lane.BATCH,
                replacing=self._measuring,
            )

    def reload(self) -> None:
        project, id_ = self._context.project, self._recording_id or 0
        collection_id = self._library.collection_id
        model_id = self._tagger.entry.id if self._tagger.entry else 0

        def read(_progress: Progress) -> _Loaded:
            return (
                boxes.boxes_of(project, id_),
                boxes.outlines_of(project, id_),
                boxes.guesses_of(project, model_id, id_),
                boxes.label_counts(project, collection_id),
                sources.source_names(project),
            )

        self._loading = self._context.jobs.start(read, self._show, replacing=self._loading)

    def _show(self, loaded: _Loaded) -> None:
        found, self.outlines, self._best, self.label_counts, self.sources = loaded
        self.guesses, self._made = self._worth_offering(self._best), []
        gone = self.in_view.keys() - (in_view := {box.id: box for box in found}).keys()
        self.in_view = in_view
        self.changed.emit()
        self.select([id_ for id_ in self.selection if id_ not in gone])
        self._guess()

    def _swap(self, title: str, old: Sequence[int], new: Sequence[tuple[int, Segment]]) -> bool:
        added = list[int]()
        kept = self._context.edit(title, lambda p: added.extend(boxes.change_boxes(p, old, new)))
        if kept:
            self._made = added
            self.select(added)
        return kept

    def _say(self, text: str) -> None:
        self._context.noticed.emit(Notice(text, topic=TOPIC))

    def _thresholds(self) -> dict[str, float]:
        model = self._tagger.model
        return dict(zip(model.labels, model.thresholds.tolist(), strict=True)) if model else {}

    def _worth_offering(self, best: dict[int, tuple[str, float]]) -> dict[int, tuple[str, float]]:
        """Some label is always the most probable. Under its threshold, a search found no match."""
        least, model = self._thresholds(), self._tagger.model
        enough = 1 if model and model.searches else _LEAST_GUESS
        return {id_: g for id_, g in best.items() if g[1] >= min(least.get(g[0], 1), enough)}

    def _unmeasured(self, segment: Segment) -> Segment:
        return editing.without_measurements(segment, self.own_columns)

    def _edit_columns(self, step: str, change: Callable[..., object], *titles: str) -> None:
        collection_id = self._library.collection_id
        self._context.edit(step, lambda project: change(project, collection_id, *titles))
        self._read_columns()

    def _read_columns(self) -> None:
        project = self._context.project
        self.own_columns = project.recall(keys.own_columns(self._library.collection_id))
        self.shown_columns = project.recall(keys.SHOWN_COLUMNS)
        self.columns_changed.emit()

    def _relabel(self, title: str, labels: dict[int, str]) -> None:
        self._context.edit(title, lambda project: boxes.set_box_labels(project, labels))

    def _follow_edit(self, change: Change) -> None:
        if change.touches("renames"):
            self._rename_hotkeys(change)
        if change.touches("boxes", "renames"):
            self.refresh()
        if change.replayed and change.touches("boxes"):
            # A few boxes that came back are shown as chosen, and none that has gone stays so.
            ids = change.ids("boxes")
            back = boxes.boxes_by_id(self._context.project, ids if len(ids) <= HOTKEYS else [])
            self.select([box.id for box in back if box.recording_id == self._recording_id])

    def _rename_hotkeys(self, change: Change) -> None:
        names = vocabulary.renamed(
            self._context.project, change.ids("renames"), undone=change.undone
        )
        for index, name in enumerate(self.hotkeys):
            if name in names:
                self.set_hotkey(index, names[name])

    def _follow_collection(self) -> None:
        stored = self._context.project.recall(keys.hotkeys(self._library.collection_id))
        self.hotkeys = [*stored, *[""] * HOTKEYS][:HOTKEYS]
        self.hotkeys_changed.emit()
        self._read_columns()
        self._follow_recording()
        self.refresh()

    def _follow_recording(self) -> None:
        current = self._library.current
        if (id_ := current.id if current else None) != self._recording_id:
            self._recording_id, self.in_view, self.outlines, self.guesses = id_, {}, {}, {}
            self.changed.emit()
            self.select([])
            self.reload()

    def _follow_model(self) -> None:
        model_id = self._tagger.entry.id if self._tagger.entry and self._tagger.model else None
        if model_id != self._guessed_by:
            self._guessed_by = model_id
            self.reload()

    def _guess(self) -> None:
        if self._guessing:
            self._guessing.cancel()
        entry, model, current = self._tagger.entry, self._tagger.model, self._library.current
        wanted = [box for box in self.in_view.values() if box.id not in self._best]
        guessing = self._guessing_wanted and can_name_calls(model)
        if not (guessing and wanted and entry and model and current):
            return

        def arrived(guesses: dict[int, tuple[str, float]]) -> None:
            if current.id == self._recording_id:
                self._best.update(guesses)
                self.guesses.update(self._worth_offering(guesses))
                self.guesses_changed.emit()

        work = partial(guess_species, self._context.project, entry.id, model, current, wanted)
        title = "Guessing species" if len(wanted) > 100 else ""
        self._guessing = self._context.jobs.start(
            work, title=title, lane=Lane.BATCH, on_event=arrived
        )
