"""What every part of the window's state needs: the project, jobs, undo, and a way to speak."""

import logging
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from tagstudio.errors import FileError, NotInstalledError, TagStudioError
from tagstudio.project.store import Project, Removable
from tagstudio.ui.state.jobs import Jobs


@dataclass(frozen=True)
class Notice:
    """A message for a banner, perhaps with one button that does the obvious next thing."""

    text: str
    is_error: bool = False
    details: str = ""
    offer: tuple[str, Callable[[], object]] | None = None


class Context(QObject):
    noticed = Signal(Notice)
    project_changed = Signal()
    models_wanted = Signal(str)
    """The dialog of ready models should open, at this name if one is given."""

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.report)
        self.undo_stack = QUndoStack(self)

    def say(self, text: str, offer: tuple[str, Callable[[], object]] | None = None) -> None:
        self.noticed.emit(Notice(text, offer=offer))

    def report(self, error: BaseException) -> None:
        if isinstance(error, TagStudioError):
            offer = ("Ready Models…", lambda: self.models_wanted.emit(""))
            missing = isinstance(error, NotInstalledError)
            self.noticed.emit(Notice(str(error), is_error=True, offer=offer if missing else None))
            return
        logging.getLogger("tagstudio").error("Unexpected error", exc_info=error)
        text = f"Something went wrong inside TagStudio: {type(error).__name__}: {error}"
        self.noticed.emit(Notice(text, True, "".join(traceback.format_exception(error))))

    def explain(self, error: Exception) -> str:
        """Its text, for a pane to show. An unexpected error also gets its banner."""
        if not isinstance(error, TagStudioError):
            self.report(error)
        return str(error)

    def report_failures(self, failures: Sequence[FileError]) -> None:
        if len(failures) == 1:
            self.report(failures[0])
        elif failures:
            text = f"{len(failures)} files could not be used. The first is {failures[0]}"
            self.noticed.emit(Notice(text, True, "\n".join(map(str, failures))))

    def edit(self, title: str, apply: Callable[[bool], object]) -> None:
        """Make an undoable change. `apply(True)` does it, and `apply(False)` takes it back."""
        self.undo_stack.push(_Edit(title, apply, self.report))

    def remove(
        self, title: str, table: Removable, ids: Sequence[int], refresh: Callable[[], object]
    ) -> None:
        def apply(removed: bool) -> None:
            self.project.set_removed(table, ids, removed)
            refresh()

        self.edit(title, apply)


class _Edit(QUndoCommand):
    def __init__(
        self, title: str, apply: Callable[[bool], object], report: Callable[[Exception], None]
    ) -> None:
        super().__init__(title.replace("&", "&&"))
        self._apply, self._report = apply, report

    def redo(self) -> None:
        self._attempt(True)

    def undo(self) -> None:
        self._attempt(False)

    def _attempt(self, forwards: bool) -> None:
        try:
            self._apply(forwards)
        except TagStudioError as error:
            self.setObsolete(True)
            self._report(error)
