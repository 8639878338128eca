"""The About box."""

import platform

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QMessageBox, QWidget

from tagstudio.version import __version__


def about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About TagStudio",
        f"TagStudio {__version__}\n\n"
        "Look at, listen to, label and tag music and field recordings.\n\n"
        "The program is under the MIT licence. Ready models have their own terms, most of them "
        "non-commercial: see Model > Ready Models. "
        "Qt, FFmpeg and the other libraries keep their own licences.\n\n"
        f"Python {platform.python_version()}, Qt {qVersion()}, {platform.platform(terse=True)}",
    )
