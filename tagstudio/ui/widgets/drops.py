"""Files that are dragged onto a widget."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent


def dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def accept_files(event: QDropEvent) -> bool:
    """Accept a drag or a drop if it has local files, and return whether it has."""
    if has_files := any(url.isLocalFile() for url in event.mimeData().urls()):
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete them
        event.accept()
    return has_files
