"""What all of the window's state shares: the project, jobs, undo and messages."""

import logging
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from tagstudio.errors import DamagedError, FileError, KeptError, NotInstalledError, TagStudioError
from tagstudio.outputs import Output
from tagstudio.progress import Progress
from tagstudio.project.history import UndoStep
from tagstudio.project.store import Project
from tagstudio.ui.state.jobs import Jobs, Lane
from tagstudio.ui.wording import count


@dataclass(frozen=True)
class Notice:
    """A message for a banner, perhaps with one button that does the obvious next thing."""

    text: str
    is_error: bool = False
    details: str = ""
    offer: tuple[str, Callable[[], object]] | None = None
    lasting: bool = False
    """Whether it stays until it is dismissed, as errors and offers do"""
    topic: str = ""
    """A later notice on this topic takes its place. One without text only takes it away."""
    other_offer: tuple[str, Callable[[], object]] | None = None
    refusal: tuple[str, Callable[[], object]] | None = None
    """In place of Dismiss"""


@dataclass(frozen=True)
class Change:
    """A step of the project's history that has just been made, undone or redone."""

    step: UndoStep
    replayed: bool
    undone: bool

    def touches(self, *topics: str) -> bool:
        return any(topic in self.step.keys for topic in topics)

    def ids(self, *topics: str) -> list[int]:
        """The first key of each row that it changed: a box's id, or else its recording's."""
        keys = (key for topic in topics for key in self.step.keys.get(topic, ()))
        return list(dict.fromkeys(key[0] for key in keys))


class Context(QObject):
    noticed = Signal(Notice)
    project_changed = Signal()
    edited = Signal(Change)
    """Emitted for every edit, whoever made it and on whichever thread."""
    files_changed = Signal()
    """A job has found that recordings are not where, or what, they were."""
    models_wanted = Signal(str)
    """The dialog of ready models should open, at this name if one is given."""
    recovery_wanted = Signal(DamagedError)
    _stepped = Signal(object, object)
    _troubled = Signal(object)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.report)
        self._stepped.connect(self._announce)
        self._troubled.connect(self.report)
        self.replaying = False
        """While a large step is being undone or redone"""
        self.use(project)

    def use(self, project: Project) -> None:
        self.project, self.replaying = project, False
        project.on_files_changed = self.files_changed.emit
        project.on_trouble = self._troubled.emit
        project.on_step = lambda step, forwards: self._stepped.emit(
            project, Change(step, forwards is not None, forwards is False)
        )

    def say(
        self,
        text: str,
        offer: tuple[str, Callable[[], object]] | None = None,
        *,
        lasting: bool = False,
    ) -> None:
        """Show a message in a banner."""
        self.noticed.emit(Notice(text, offer=offer, lasting=lasting))

    def report(self, error: BaseException, topic: str = "") -> None:
        if isinstance(error, TagStudioError):
            offer = None
            if isinstance(error, NotInstalledError):
                offer = ("Ready Models…", partial(self.models_wanted.emit, ""))
            elif isinstance(error, DamagedError):
                offer = ("Recover…", partial(self.recovery_wanted.emit, error))
            self.noticed.emit(Notice(str(error), is_error=True, offer=offer, topic=topic))
            return
        logging.getLogger("tagstudio").error("Unexpected error", exc_info=error)
        text = f"Something went wrong inside TagStudio: {type(error).__name__}: {error}"
        self.noticed.emit(Notice(text, True, "".join(traceback.format_exception(error))))

    def explain(self, error: Exception) -> str:
        """An error's text, for a pane to show. An unexpected error also gets a banner."""
        if not isinstance(error, TagStudioError):
            self.report(error)
        return str(error)

    def report_failures(self, failures: Sequence[FileError], topic: str = "") -> None:
        if len(failures) == 1:
            self.report(failures[0], topic)
        elif failures:
            text = f"{len(failures)} files could not be used. The first is {failures[0]}"
            self.noticed.emit(Notice(text, True, "\n".join(map(str, failures)), topic=topic))

    def edit(self, title: str, change: Callable[[Project], object]) -> bool:
        """Make one step of undo, all or nothing. Returns whether it was kept."""
        try:
            with self.project.editing(title):
                change(self.project)
        except TagStudioError as error:
            self.report(error)
            return False
        return True

    def replay(self, *, forwards: bool) -> None:
        """Undo or redo."""
        project = self.project
        steps, work = (
            (project.history.undone, project.redo)
            if forwards
            else (project.history.done, project.undo)
        )
        if not steps or self.replaying:
            return
        if not steps[-1].large:
            try:
                work()
            except TagStudioError as error:
                self.report(error)
            return

        def in_background(_progress: Progress) -> None:
            try:
                work()
            finally:
                self.replaying = False

        self.replaying = True
        title = f"{'Redoing' if forwards else 'Undoing'} {steps[-1].title}"
        job = self.jobs.start(in_background, title=title)
        job.cancellable = False

    def export(self, output: Output, write: Callable[[Progress], Any], what: str) -> None:
        """Write one file in the background, and say so."""

        def work(progress: Progress) -> None:
            with output.writing():
                write(progress)

        done = f"Wrote {what} to {output.path}."
        self.jobs.start(work, lambda _: self.say(done), title="Exporting", lane=Lane.BATCH)

    def export_files(
        self, write: Callable[..., tuple[int, list[FileError]]], folder: object
    ) -> None:
        """`write(progress, overwrite=…)` gives how many files it tried, and those that failed."""

        def done(outcome: tuple[int, list[FileError]]) -> None:
            tried, failures = outcome
            self.say(f"Wrote {count(tried - len(failures), 'file')} to {folder}.")
            self.report_failures([each for each in failures if not isinstance(each, KeptError)])
            if kept := [each.path for each in failures if isinstance(each, KeptError)]:
                text = (
                    f"Kept {count(len(kept), 'file')} that may hold someone's work, such as "
                    f"{kept[0]}. Choose another folder to export everything."
                )
                offer = ("Replace Anyway", partial(start, overwrite=True))
                self.noticed.emit(Notice(text, True, "\n".join(map(str, kept)), offer))

        def start(*, overwrite: bool) -> None:
            work = partial(write, overwrite=overwrite)
            self.jobs.start(work, done, title="Exporting", lane=Lane.BATCH)

        start(overwrite=False)

    def _announce(self, project: Project, change: Change) -> None:
        if project is self.project and not project.closed:
            self.edited.emit(change)
