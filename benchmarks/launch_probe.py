"""Start the program, or a bare window, and print the clock as soon as it can be used.

launch_probe.py bare|[PROJECT]
"""

import os
import sys
import time
from typing import Any

from PySide6.QtWidgets import QApplication, QMainWindow


def stop_when_usable(application: QApplication) -> int:
    window: Any = next(w for w in application.topLevelWidgets() if isinstance(w, QMainWindow))
    while not window.windowHandle().isExposed() or (
        hasattr(window, "session")
        and window.session.library.collections
        and not window.library.model.ids
    ):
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
