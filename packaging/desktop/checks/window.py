"""Runs inside the build. Gives each workspace a real job, and fails on any error that is shown."""

import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QTabWidget

from tagstudio.dataset import PRESENT
from tagstudio.pipeline.train import Plan
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.settings import default_project
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.figure import Page, draw_figure

PATIENCE_S = 180
FIGURE_MARKS = {"PDF": b"%PDF", "SVG": b"<svg", "PNG": b"\x89PNG"}

errors: list[str] = []


def wait_until(done: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while True:
        QTimer.singleShot(50, (loop := QEventLoop()).quit)
        loop.exec()
        assert not errors, "\n".join(errors)
        if done():
            return
        assert time.monotonic() < deadline, "It did not finish."


def settle(window: MainWindow) -> None:
    for _ in range(4):  # one job's end can start another
        wait_until(lambda: not window.session.context.jobs.active)
    window.grab()


def open_folder(window: MainWindow, name: str) -> None:
    window.session.open([Path(name).absolute()])
    settle(window)
    window.session.library.select(list(window.session.library.recordings)[:1])
    settle(window)


def visit(window: MainWindow, tabs: QTabWidget) -> None:
    for index in range(tabs.count()):
        tabs.setCurrentIndex(index)
        settle(window)


def browse(window: MainWindow) -> None:
    session = window.session
    open_folder(window, "Synthetic music")
    session.tagger.choose_ready("starter-music")
    settle(window)
    session.analysis.measure_collection()
    visit(window, window.panes.browse)
    assert window.panes.viewer.spectrogram.mosaic, "There is no spectrogram."
    assert all(each.key for each in session.library.recordings.values())
    window.panes.browse.setCurrentWidget(chart := window.panes.browse.map)
    wait_until(lambda: len(chart.ids) == len(session.library.recordings))
    for kind, mark in FIGURE_MARKS.items():
        assert mark in draw_figure(chart.canvas, kind, Page()).content, kind


def train(window: MainWindow) -> None:
    open_folder(window, "Synthetic birds/labels.csv")
    window.show_workspace("train")
    window.session.experiments.train([Plan("auto")], evaluate=False)
    settle(window)
    model = window.session.tagger.model
    assert model and model.recipe == "auto"


def evaluate(window: MainWindow) -> None:
    window.session.experiments.cross_validate([Plan("auto")])
    settle(window)
    assert window.session.evaluations.summaries
    for tabs in window.panes.evaluate.findChildren(QTabWidget):
        visit(window, tabs)


def calls(window: MainWindow) -> None:
    session = window.session
    session.finder.run(list(session.library.recordings.values()))
    settle(window)
    session.boxes.select(list(session.boxes.in_view)[:1])
    window.commands["find_like_these"].trigger()
    settle(window)
    assert session.matches.total
    session.review.scan()
    settle(window)
    session.review.begin("", "site")
    settle(window)
    assert session.review.give(session.review.queue.items[:1], PRESENT)
    visit(window, window.panes.calls)
    assert session.survey.verdict_count == 1


def live(window: MainWindow) -> None:
    """Files stand in for the microphone."""
    session = window.session
    for path in (files := sorted(Path("Synthetic scenes").absolute().glob("*.wav"))):
        session.live.start(path, then=partial(session.teacher.record_take, path.stem))
        settle(window)
    session.teacher.train()
    settle(window)
    session.live.start(files[0])
    wait_until(lambda: SCENE in session.live.predictions)
    assert files[0].stem in session.live.slots.models[SCENE].labels
    session.live.stop()


def main() -> None:
    _application = Application()
    window = MainWindow(session := Session(default_project()))
    session.context.noticed.connect(lambda said: errors.extend([said.text] * said.is_error))
    sys.excepthook = lambda _kind, error, _trace: errors.extend(traceback.format_exception(error))
    window.show()
    try:
        for job in (browse, train, evaluate, calls, live):
            window.show_workspace(job.__name__)
            settle(window)
            job(window)
            print(f"  {job.__name__.title()} did its job.")
    finally:
        sys.excepthook = sys.__excepthook__
        window.close()


if __name__ == "__main__":
    main()
