"""Live in the real window, on the system's microphone.

python -m benchmarks.live [MINUTES]        needs a display, and sound in the room

It listens with starter-scenes and starter-sounds: in the window, in Present, and there with a scene
and a short sound taught from synthetic audio. Then `auto` is trained and cross-validated on ESC-50.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from benchmarks.harness import data_folder, fresh_home, print_table
from benchmarks.window import wait_for_jobs, wait_until
from tagstudio.pipeline.listen import Update
from tagstudio.pipeline.train import Plan
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.settings import default_project
from tagstudio.ui.state.live_slots import SCENE, TAUGHT_SOUNDS
from tagstudio.ui.state.session import Session
from tagstudio.workflows.takes import Subject, add_take


def resident_mb() -> float:
    """Linux only."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def watch(window: MainWindow, title: str, done: Callable[[], object]) -> list[str]:
    live, delays_s, pane = window.session.live, [], window.panes.live
    view = pane.presentation if pane.presentation and pane.presentation.isVisible() else pane

    def painted(update: Update) -> None:
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
        delays_s.append(time.monotonic() - update.arrived_at)

    assert live.feed
    live.updated.connect(painted)
    start, cpu, drawn, frames, memory = (
        time.monotonic(),
        time.process_time(),
        view.spectrogram.frames_drawn,
        live.feed.frames,
        resident_mb(),
    )
    wait_until(done, 100)
    live.updated.disconnect(painted)
    seconds, heard_s = time.monotonic() - start, (live.feed.frames - frames) / live.feed.rate_hz
    return [
        title,
        f"{seconds:.0f} s",
        f"{len(delays_s) / seconds:.1f}",
        f"{1000 * np.median(delays_s):.0f} / {1000 * max(delays_s):.0f} ms",
        f"{(view.spectrogram.frames_drawn - drawn) / seconds:.0f}",
        f"{(time.process_time() - cpu) / seconds:.0%}",
        f"{live.feed.overflows}, {heard_s - seconds:+.2f} s",
        f"{memory:.0f} to {resident_mb():.0f} MB",
    ]


def add_synthetic_takes(session: Session, folder: Path) -> None:
    rng = np.random.default_rng(0)
    for number, subject in enumerate((Subject.SCENES, *[Subject.SOUNDS] * 3)):
        samples = rng.normal(0, 0.003, 480_000 if subject is Subject.SCENES else 168_000)
        samples[100_000:102_000] *= 30
        soundfile.write(path := folder / f"{number}.wav", samples, 48_000)
        add_take(session.context.project, subject, path, subject.name, path.stem)
    session.teacher.refresh()


def teach(session: Session, folder: Path) -> None:
    add_synthetic_takes(session, folder)
    for subject in Subject:
        session.teacher.train(subject)
    live = session.live
    wait_until(lambda: TAUGHT_SOUNDS in live.slots.models and not live.slots.models[SCENE].card)


def main(minutes: float) -> None:
    with fresh_home() as folder:
        _application = Application()
        (window := MainWindow(session := Session(default_project()))).show()
        session.open([data_folder() / "esc50/labels.csv"])
        window.show_workspace("live")
        wait_for_jobs(window)
        session.live.start()
        wait_until(
            lambda: (
                session.live.problem
                or (session.live.feed and session.live.feed.frames > 5 * session.live.feed.rate_hz)
            )
        )
        if session.live.problem:
            sys.exit(session.live.problem)

        def a_while(title: str) -> list[str]:
            end = time.monotonic() + 15 * minutes
            return watch(window, title, lambda: time.monotonic() > end)

        rows = [a_while("In the window")]
        window.panes.live.present()
        rows.append(a_while("In Present"))
        teach(session, folder)
        rows.append(a_while("With a scene and a sound taught"))
        session.experiments.train([Plan("auto")], evaluate=True)
        rows.append(
            watch(
                window,
                "While training, tagging and evaluating",
                lambda: not session.context.jobs.shown(),
            )
        )
        rows.append(a_while("Afterwards"))
        header = [
            "Listening",
            "For",
            "Updates a second",
            "Samples to screen, median / worst",
            "Frames a second",
            "Of one core",
            "Overflows, audio less clock",
            "Memory",
        ]
        print_table(header, rows)
        window.close()


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
