"""Start the program, or a bare window, and print the clock as soon as it can be used.

launch_probe.py bare|[PROJECT]

With TO_SPECTROGRAM set, it waits for the whole spectrogram of the recording in view too.
"""

import os
import sys
import time
from typing import Any

from PySide6.QtWidgets import QApplication, QMainWindow


def lacks_rows(window: Any) -> bool:
    return bool(window.session.library.collections and not window.library.model.ids)


def lacks_spectrogram(window: Any) -> bool:
    mosaic = not window.panes.plots_held and window.panes.viewer.spectrogram.mosaic
    return not mosaic or bool(mosaic.missing)


def stop_when_usable(application: QApplication) -> int:
    window: Any = next(w for w in application.topLevelWidgets() if isinstance(w, QMainWindow))
    lacks = lacks_spectrogram if os.environ.get("TO_SPECTROGRAM") else lacks_rows
    while not window.windowHandle().isExposed() or (hasattr(window, "session") and lacks(window)):
        application.processEvents()
        time.sleep(0.002)
    window.repaint()
    print(time.time(), flush=True)
    os._exit(0)


QApplication.exec = stop_when_usable  # type: ignore[assignment, method-assign]
if sys.argv[1:] == ["bare"]:
    import pyqtgraph

    application, bare = QApplication([]), QMainWindow()
    bare.setCentralWidget(pyqtgraph.PlotWidget())
    bare.showMaximized()
    application.exec()
else:
    from tagstudio.cli.main import main

    main()
