"""A dialog that lists part of the project, and lists it again after every edit."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from tagstudio.project.store import Project
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job

T = TypeVar("T")


class ListingDialog(QDialog, Generic[T]):
    def __init__(self, parent: QWidget, context: Context, read: Callable[[Project], T]) -> None:
        """`read` runs off the window's thread, and `_show` is given its result."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._context, self._read = context, read
        self._loading: Job | None = None
        context.edited.connect(self._load)
        self._load()

    def done(self, result: int) -> None:
        self._context.edited.disconnect(self._load)
        if self._loading:
            self._loading.cancel()
        super().done(result)

    def _load(self) -> None:
        project, read = self._context.project, self._read
        self._loading = self._context.jobs.start(
            lambda _progress: read(project), self._show, replacing=self._loading
        )

    def _show(self, listed: T, /) -> None:
        raise NotImplementedError
