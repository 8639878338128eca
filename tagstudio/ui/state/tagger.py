"""The project's models, the chosen one, and its predictions for the collection in view."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.errors import WrongKindError
from tagstudio.models.model import Model
from tagstudio.models.model_file import load_model, save_model
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.project import results
from tagstudio.project.recordings import Recording
from tagstudio.project.results import ModelEntry
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library, Subset
from tagstudio.workflows.library import Tagged, tag_recordings


class Tagger(QObject):
    models_changed = Signal()
    """The list, the choice, or the chosen model itself."""
    model_reread = Signal()
    """The stored model, or the list of them, has changed."""
    scores_changed = Signal()

    def __init__(self, context: Context, library: Library) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self.entries: list[ModelEntry] = []
        self.entry: ModelEntry | None = None
        self.model: Model | None = None
        self.scores: dict[int, Array] = {}
        self.failures: dict[int, str] = {}
        self._outdated = False
        self._loading: Job | None = None
        self._tagging: Job | None = None
        self._tagging_current: Job | None = None
        context.project_changed.connect(self._forget)
        library.recordings_changed.connect(self.refresh)
        library.selection_changed.connect(self._tag_current)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels if self.model else ()

    def choose(self, model_id: int | None, collection_id: int | None = None) -> None:
        """Each collection keeps its own choice. By default this is for the one in view."""
        in_view = self._library.collection
        key = f"model {collection_id or (in_view.id if in_view else '')}"
        self._context.project.remember(key, model_id or 0)
        if model_id:
            self._context.project.remember("model", model_id)
        self.refresh()

    def refresh(self, *, reread: bool = False) -> None:
        """Follow the project. `reread` is for when the stored model itself has changed."""
        project, collection = self._context.project, self._library.collection
        before, self.entries = self.entries, results.list_models(project)
        if reread or before != self.entries:
            self.model_reread.emit()
        model_id = project.recall(f"model {collection.id if collection else ''}")
        if model_id is None and not (collection and collection.source):
            model_id = project.recall("model")  # newly added audio gets tags at once
        entry = next((item for item in self.entries if item.id == model_id), None)
        for job in filter(None, (self._loading, self._tagging, self._tagging_current)):
            job.cancel()
        if entry != self.entry:
            self.entry, self.model, self.scores, self.failures = entry, None, {}, {}
            self.scores_changed.emit()
        self._outdated |= reread
        self.models_changed.emit()
        if entry is None:
            return
        loaded = None if self._outdated else self.model

        def read(_progress: Progress) -> tuple[Model, dict[int, Array]]:
            scores = (
                results.read_predictions(project, entry.id, collection.id) if collection else {}
            )
            return loaded or results.read_model(project, entry.id), scores

        self._loading = self._context.jobs.start(read, self._show)

    def load_file(self, path: Path) -> None:
        project = self._context.project
        self._context.jobs.start(
            lambda _progress: results.add_model(project, path.stem, load_model(path)),
            self.choose,
            title=f"Loading {path.name}",
        )

    def save_file(self, path: Path) -> None:
        if entry := self.entry:
            project = self._context.project
            self._context.jobs.start(
                lambda _progress: save_model(results.read_model(project, entry.id), path),
                lambda _: self._context.say(f"Saved the model as {path}."),
                title=f"Saving {path.name}",
            )

    def remove(self) -> None:
        if self.entry:
            self._context.remove("Remove Model", "models", [self.entry.id], self.refresh)

    def show_recordings(self, label: str) -> None:
        """List the recordings by how probable the label is, or else those that were given it."""
        known = self._library.recordings
        if self.model and label in self.model.labels:
            column = self.model.labels.index(label)
            ids = sorted(self.scores.keys() & known, key=lambda id_: -self.scores[id_][column])
            subset = Subset(f"Most probably {label} first", ids)
        else:
            ids = [id_ for id_, recording in known.items() if label in recording.labels.present]
            subset = Subset(f"Labelled {label}", ids)
        self._library.subset_shown.emit(subset)

    def _forget(self) -> None:
        self.entry, self.model, self.scores, self.failures = None, None, {}, {}
        self.refresh()

    def _show(self, result: tuple[Model, dict[int, Array]]) -> None:
        self.model, self.scores = result
        self._outdated = False
        self.models_changed.emit()
        self.scores_changed.emit()
        self._tag_current()
        if wanted := list(filter(self._needs_tags, self._library.recordings.values())):
            self._tagging = self._tag(wanted, f"Tagging {len(wanted):,} recordings", Lane.BATCH)

    def _needs_tags(self, recording: Recording) -> bool:
        return not (recording.error or recording.id in self.scores or recording.id in self.failures)

    def _tag_current(self) -> None:
        """The recording in view does not wait for its turn."""
        if self._tagging_current:
            self._tagging_current.cancel()
        if (current := self._library.current) and self._needs_tags(current):
            self._tagging_current = self._tag([current], "", Lane.VIEW)

    def _tag(self, wanted: list[Recording], title: str, lane: Lane) -> Job | None:
        if not (self.entry and self.model):
            return None
        damaged = False

        def arrived(batch: Tagged) -> None:
            nonlocal damaged
            damaged |= any(not isinstance(e, WrongKindError) for e in batch.errors.values())
            self.scores.update(batch.scores)
            self.failures.update({id_: error.cause for id_, error in batch.errors.items()})
            self.scores_changed.emit()

        return self._context.jobs.start(
            partial(tag_recordings, self._context.project, self.entry.id, self.model, wanted),
            lambda _: self._library.reload() if damaged else None,
            title=title,
            lane=lane,
            on_event=arrived,
        )
