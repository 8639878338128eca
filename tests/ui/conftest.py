import gc
import shutil
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from tagstudio.progress import SILENT
from tagstudio.project import keys, recordings
from tagstudio.project.store import Project
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.settings import default_project
from tagstudio.ui.state.session import Session
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.experiments import evaluate_collection, train_collection
from tagstudio.workflows.tagging import tag_the_rest
from tests.support import QUICK
from tests.ui.driving import settle


@pytest.fixture(autouse=True)
def _collect_garbage_on_this_thread_only():
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture
def open_window(qtbot, speaker):
    """Opens real windows, and fails a test that leaves a thread or an unexpected error behind."""
    windows, unexpected, threads = [], [], set(threading.enumerate())

    def open_(project=None):
        QApplication.setStyle("Fusion")
        windows[:] = filter(isValid, windows)
        windows.append(window := MainWindow(Session(project or default_project())))
        window.session.context.noticed.connect(
            lambda notice: (
                unexpected.append(notice.details) if "went wrong" in notice.text else None
            )
        )
        window.showNormal()
        window.resize(1280, 720)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        settle(qtbot, window)
        return window

    yield open_
    for window in filter(isValid, windows):
        if window.isVisible():
            window.close()
        QApplication.processEvents()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not unexpected
    assert not [t for t in set(threading.enumerate()) - threads if not t.name.startswith("Dummy")]


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture(scope="session")
def _trained_project(tmp_path_factory, music_table, scenes_table):
    with Project(tmp_path_factory.mktemp("project") / "trained.tagstudio") as project:
        add_paths(project, [music_table, scenes_table])
        for collection in recordings.list_collections(project):
            model = train_collection(project, collection, QUICK, SILENT)
            evaluate_collection(project, collection, QUICK, model.id, SILENT)
            project.remember(keys.model(collection.id), model.id)
            tag_the_rest(project, collection.id, model.id, SILENT)
    return project.path


@pytest.fixture
def trained(open_window, _trained_project, tmp_path):
    """A window on synthetic music, with scenes as a second collection, each with a model."""
    return open_window(shutil.copy(_trained_project, tmp_path / "trained.tagstudio"))
