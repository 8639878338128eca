"""The project's models, the chosen one, and its predictions for the collection in view."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagstudio.browse.scores import ScoreTable
from tagstudio.errors import FileError, WrongKindError
from tagstudio.models.model import Model
from tagstudio.models.model_file import load_model, save_model
from tagstudio.models.top_tags import prominence
from tagstudio.outputs import Output
from tagstudio.parts import Array
from tagstudio.pipeline.musicality import suitable_starter
from tagstudio.pipeline.predict import Prediction
from tagstudio.pipeline.timeline import quick_prediction
from tagstudio.progress import Progress
from tagstudio.project import keys, results
from tagstudio.project.recordings import Recording
from tagstudio.project.results import ModelEntry
from tagstudio.ui.settings import Preferences
from tagstudio.ui.state.context import Change, Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library, Subset
from tagstudio.ui.wording import count
from tagstudio.workflows import model_choice, ready
from tagstudio.workflows.sites import is_field_recording
from tagstudio.workflows.tagging import Tagged, tag_recordings


class Tagger(QObject):
    models_changed = Signal()
    """The list, the choice, or the chosen model itself."""
    model_reread = Signal()
    """The stored model, or the list of them, has changed."""
    scores_changed = Signal()
    scores_settled = Signal()
    """The stored scores were read, or the last of the collection has been tagged."""
    tagging_ended = Signal()
    """The chosen model has tagged all that it can."""

    def __init__(self, context: Context, library: Library) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self.entries: list[ModelEntry] = []
        self.distinctive = True
        """Whether tags are ordered by how unusual they are, rather than by how probable"""
        self._clear(None)
        self._outdated = False
        self._picking: Job | None = None
        self._loading: Job | None = None
        self._tagging: Job | None = None
        self._tagging_current: Job | None = None
        self._first_id = 0
        """The recording that `_tagging` began with"""
        context.project_changed.connect(self._open_project)
        context.edited.connect(self._follow_edit)
        context.jobs.changed.connect(self._follow_cancel)
        library.recordings_changed.connect(self.refresh)
        library.selection_changed.connect(self._tag_current)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels if self.model else ()

    def prominence(self, probabilities: Array) -> Array:
        """The values that the chosen model's tags are ordered by."""
        if self.model is None:
            return probabilities
        return prominence(self.model, probabilities, distinctive=self.distinctive)

    def set_distinctive(self, distinctive: bool) -> None:
        self.distinctive = distinctive
        self._context.project.remember(keys.MOST_PROBABLE_FIRST, not distinctive)
        self.scores_changed.emit()

    def choose(
        self, model_id: int | None, collection_id: int | None = None, *, as_default: bool = True
    ) -> None:
        """As `model_choice.choose_model`, by default for the collection in view."""
        project, id_ = self._context.project, collection_id or self._library.collection_id
        model_choice.choose_model(project, id_, model_id, as_default=as_default)
        self.refresh()

    def choose_ready(self, name: str) -> None:
        project = self._context.project
        self._add(name, lambda: ready.newest_copy(project, name))

    def load_file(self, path: Path) -> None:
        project = self._context.project
        self._add(path.name, lambda: results.ensure_model(project, path.stem, load_model(path)))

    def refresh(self, *, reread: bool = False) -> None:
        """Reload the choice and the scores. `reread` is for when the stored model has changed."""
        project, collection = self._context.project, self._library.collection
        before, self.entries = self.entries, results.list_models(project)
        if reread or before != self.entries:
            self.model_reread.emit()
        entry = model_choice.chosen_model(project, collection)
        for job in filter(None, (self._loading, self._tagging, self._tagging_current)):
            job.cancel()
        if entry != self.entry:
            self._clear(entry)
            self.scores_changed.emit()
            self.scores_settled.emit()
        self._outdated |= reread
        self.models_changed.emit()
        if entry is None or not self._library.fully_loaded:
            return
        loaded, collection_id = None if self._outdated else self.model, self._library.collection_id

        def read(_progress: Progress) -> tuple[Model, ScoreTable]:
            model = loaded or results.read_model(project, entry.id)
            return model, results.read_predictions(
                project, entry.id, len(model.labels), collection_id
            )

        self._loading = self._context.jobs.start(read, self._show)

    def save_file(self, output: Output) -> None:
        if entry := self.entry:
            project = self._context.project
            self._context.export(
                output,
                lambda _progress: save_model(results.read_model(project, entry.id), output.path),
                "the model",
            )

    def remove(self) -> None:
        if entry := self.entry:
            self._context.edit("Remove Model", lambda project: project.remove("models", [entry.id]))

    def show_recordings(self, label: str) -> None:
        """List the recordings by how probable the label is, or else those that were given it."""
        known = self._library.recordings
        if label in self.labels:
            ids, matrix = self.scores.known()
            order = np.argsort(-matrix[:, self.labels.index(label)], kind="stable")
            subset = Subset(f"Most probably {label} first", ids[order].tolist())
        else:
            having = [id_ for id_, recording in known.items() if label in recording.labels.present]
            subset = Subset(f"Labelled {label}", having)
        self._library.subset_shown.emit(subset)

    def _add(self, name: str, add: Callable[[], int]) -> None:
        choose = partial(self.choose, collection_id=self._library.collection_id)
        self._context.jobs.start(lambda _progress: add(), choose, title=f"Loading {name}")

    def pick_starter(self, paths: Sequence[Path], collection_id: int) -> None:
        """Choose the starter model that suits this audio, unless the user has chosen."""
        project = self._context.project

        def pick(progress: Progress) -> int | None:
            name = suitable_starter(paths, progress)
            return ready.project_copy(project, name) if name else None

        def picked(model_id: int | None) -> None:
            if model_id and model_choice.use_starter(project, collection_id, model_id):
                self.refresh()

        if Preferences.load().tag_new_audio and model_choice.needs_starter(project, collection_id):
            self._picking = self._context.jobs.start(
                pick, picked, lane=Lane.AFTER_VIEW, replacing=self._picking
            )

    @property
    def picked(self) -> bool:
        """Whether the window, not the user, chose the model."""
        key = keys.model_is_automatic(self._library.collection_id)
        return self.entry is not None and self._context.project.recall(key)

    def _clear(self, entry: ModelEntry | None) -> None:
        self.entry: ModelEntry | None = entry
        self.model: Model | None = None
        self.scores = ScoreTable()
        self.failures: dict[int, str] = {}
        self.provisional: dict[int, Prediction] = {}
        """A quick prediction for the recording in view, until all of it has been scored"""

    def _follow_edit(self, change: Change) -> None:
        # A new source may have taught the project another spelling of the model's labels.
        if change.touches("models", "thresholds", "renames", "sources", "species"):
            self.refresh(reread=True)

    def _follow_cancel(self) -> None:
        """The recording in view may have been left to a batch that has since been cancelled."""
        if self._tagging and self._tagging.cancelled and not self._context.project.closed:
            self._tagging = None
            self._tag_current()

    def _open_project(self) -> None:
        self.distinctive = not self._context.project.recall(keys.MOST_PROBABLE_FIRST)
        self._clear(None)
        self.refresh()

    def _show(self, result: tuple[Model, ScoreTable]) -> None:
        self.model, self.scores = result
        self._outdated = False
        self.models_changed.emit()
        self.scores_changed.emit()
        self.scores_settled.emit()
        unscored: Iterable[Recording | None] = map(
            self._library.recordings.get, self.scores.ids[~self.scores.scored].tolist()
        )
        current = self._library.current
        picked = self.picked
        unscored = (r for r in unscored if r and not (picked and is_field_recording(r)))
        if wanted := [r for r in unscored if r and self._needs_tags(r)]:
            wanted.sort(key=lambda recording: recording is not current)
            self._first_id = wanted[0].id
            self._tagging = self._tag(wanted, f"Tagging {count(len(wanted), 'recording')}")
        else:
            self.tagging_ended.emit()
        self._tag_current()

    def leaves_out(self, recording: Recording) -> bool:
        """A starter that the window picked for other audio does not tag field recordings."""
        return is_field_recording(recording) and self.picked

    def _needs_tags(self, recording: Recording) -> bool:
        return not (recording.error or recording.id in self.scores or recording.id in self.failures)

    def _tag_current(self) -> None:
        """Tag the recording in view ahead of the others."""
        if self._tagging_current:
            self._tagging_current.cancel()
        if (
            (current := self._library.current)
            and self._needs_tags(current)
            and not self.leaves_out(current)
        ):
            self._tagging_current = self._tag([current], "")

    def _tag(self, wanted: list[Recording], title: str) -> Job | None:
        """Start tagging. A job without a title is for the recording in view."""
        project, entry, model, damaged = self._context.project, self.entry, self.model, False
        if not (entry and model):
            return None

        jobs = self._context.jobs
        under_way = not title and wanted[0].id == self._first_id and self._tagging in jobs.shown()

        def work(progress: Progress) -> None:
            with suppress(FileError):  # tagging the whole recording reports it
                if not title and (guess := quick_prediction(model, wanted[0].path, progress)):
                    progress.send(guess)
                    jobs.sharp_picture.give_way()
            if not under_way:
                tag_recordings(project, entry.id, model, wanted, progress)

        def arrived(event: Tagged | Prediction) -> None:
            nonlocal damaged
            if isinstance(event, Prediction):
                self.provisional = {wanted[0].id: event}
            else:
                damaged |= any(not isinstance(e, WrongKindError) for e in event.errors.values())
                self.scores.update(event.scores, event.unfamiliar)
                self.failures.update({id_: error.cause for id_, error in event.errors.items()})
            self.scores_changed.emit()

        def done(_result: None) -> None:
            if damaged:
                self._library.reload()
            elif title:
                self.scores_settled.emit()
                self.tagging_ended.emit()

        lane = Lane.TAGGING if title else Lane.AFTER_VIEW
        return jobs.start(work, done, title=title, lane=lane, on_event=arrived)
