"""The survey in view: one source's detections, kept in step with thresholds and verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.models.model import Model
from tagstudio.progress import Progress
from tagstudio.project import keys, scans
from tagstudio.project.scans import Scan
from tagstudio.survey.detections import NO_DETECTIONS
from tagstudio.survey.results import LabelSummary
from tagstudio.ui.state.context import Change, Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library
from tagstudio.workflows.review import reread_verdicts
from tagstudio.workflows.scan_thresholds import read_thresholds, set_scan_threshold
from tagstudio.workflows.surveys import Survey, read_survey

_Loaded = tuple[Sequence[Scan], Survey | None, list[LabelSummary]]


class SurveyState(QObject):
    changed = Signal()
    """`survey` is another, for whatever reason."""
    detections_changed = Signal()
    """It has other runs than before: another source, threshold or set of recordings."""
    verdicts_changed = Signal(Change)
    """`verdicts` changes at once, and `survey` follows."""

    def __init__(self, context: Context, library: Library) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self.scans: Sequence[Scan] = ()
        """All that the collection has"""
        self.survey: Survey | None = None
        self.detected: list[LabelSummary] = []
        self.verdicts = NO_DETECTIONS
        """Of the whole collection, in order"""
        self._owner: object = None
        self._job: Job | None = None
        self._read_due = self._revision_due = False
        self._reading = False
        library.recordings_changed.connect(self.reload)
        library.details_changed.connect(self.reload)
        context.edited.connect(self._follow_edit)

    @property
    def loading(self) -> bool:
        """Whether the source is being read anew."""
        return self._read_due or (self._reading and self._busy)

    @property
    def verdict_count(self) -> int:
        return int(np.isin(self.verdicts.verdict, (PRESENT, ABSENT)).sum())

    def choose_scan(self, scan_id: int, collection_id: int | None = None) -> None:
        """By default for the collection in view."""
        project = self._context.project
        key = keys.review(collection_id or self._library.collection_id)
        project.remember(key, replace(project.recall(key), scan_id=scan_id))
        self.reload()

    def set_threshold(self, label: str, value: float | None) -> None:
        """Of a label, or of `ALL_LABELS`. `None` takes it away."""
        if self.survey and (scan := self.survey.scan):
            self._context.edit("Set Threshold", lambda p: set_scan_threshold(p, scan, label, value))

    def with_thresholds(self, model_id: int, model: Model) -> Model:
        """The model as its scan applies it, if that is in view and has one threshold for all."""
        survey = self.survey
        if not (survey and survey.scan and survey.scan.model_id == model_id):
            return model
        if survey.thresholds.common is None:
            return model
        return replace(model, thresholds=np.array(list(map(survey.thresholds.of, model.labels))))

    def reader_of(self, scan: Scan | None) -> Callable[[], Survey]:
        """For a job: gives the survey in view if it is this source's, and otherwise reads it."""
        if scan and (survey := self.survey) and survey.scan == scan:
            return lambda: survey
        library, project = self._library, self._context.project
        known = list(library.recordings.values())
        return partial(read_survey, project, library.collection_id, scan, known)

    def reload(self) -> None:
        self._read_due = True
        if (owner := (self._context.project, self._library.collection_id)) != self._owner:
            self._owner, self.verdicts = owner, NO_DETECTIONS
            self._show(((), None, []), moved=True)
        self._work()

    @property
    def _busy(self) -> bool:
        return bool(
            self._job and self._job in self._context.jobs.active and not self._job.cancelled
        )

    def _follow_edit(self, change: Change) -> None:
        many = change.step.large and change.touches("verdicts")
        if many or change.touches("detections", "sources", "models", "renames"):
            self.reload()
        elif change.touches("verdicts", "thresholds") and self._library.collection:
            if ids := change.ids("verdicts"):
                project, collection_id = self._context.project, self._library.collection_id
                self.verdicts = reread_verdicts(project, collection_id, self.verdicts, ids)
                self._read_due |= self.loading  # what is being read may lack these
                self.verdicts_changed.emit(change)
            self._revision_due = True
            self._work()

    def _work(self) -> None:
        """One job at a time, since each holds a season in memory. Other work waits for it."""
        if self._busy or not self._library.fully_loaded:
            return
        project, before, verdicts = self._context.project, self.survey, self.verdicts
        collection_id, sources = self._library.collection_id, self.scans
        self._reading = reading = self._read_due
        self._read_due = self._revision_due = False
        known = list(self._library.recordings.values()) if reading else []

        def read(_progress: Progress) -> _Loaded:
            found, chosen = scans.list_scans(project, collection_id), keys.review(collection_id)
            if not found:
                return (), None, []
            scan_id = project.recall(chosen).scan_id
            scan = next((each for each in found if each.id == scan_id), found[-1])
            survey = read_survey(project, collection_id, scan, known, earlier=before)
            return found, survey, survey.detected()

        def revise(_progress: Progress) -> _Loaded:
            assert before
            assert before.scan
            thresholds = read_thresholds(project, before.scan, before.thresholds)
            survey = before.revised(thresholds, verdicts)
            return sources, survey, survey.detected()

        if reading or before:
            self._job = self._context.jobs.start(read if reading else revise, self._loaded)

    def _loaded(self, loaded: _Loaded) -> None:
        survey, before = loaded[1], self.survey
        if not self._read_due:
            if self._reading:
                self.verdicts = survey.verdicts if survey else NO_DETECTIONS
            same = survey and before and survey.thresholds == before.thresholds
            self._show(loaded, moved=self._reading or not same)
        if self._read_due or self._revision_due:
            self._work()

    def _show(self, loaded: _Loaded, *, moved: bool) -> None:
        self.scans, self.survey, self.detected = loaded
        if moved:
            self.detections_changed.emit()
        self.changed.emit()
