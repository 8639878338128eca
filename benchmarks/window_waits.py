"""The rows of `benchmarks.waits` that are timed in the real window."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from benchmarks.harness import data_folder, fresh_home
from benchmarks.scale import field_recording
from benchmarks.training import mp3_folder
from benchmarks.window import started_window, wait_for_jobs, wait_until
from tagstudio.dataset import PRESENT
from tagstudio.pipeline.train import Plan
from tagstudio.project import boxes
from tagstudio.segments import Segment
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow

Row = tuple[str, str, str, str]
Part = Callable[[MainWindow, Path], Iterator[Row]]


def in_window(part: Part) -> Iterator[Row]:
    _application = QApplication.instance() or Application()
    with fresh_home() as folder:
        window = started_window()
        yield from part(window, folder)
        window.close()


def click_song(window: MainWindow, id_: int) -> list[float]:
    """Seconds to a picture of all of it, to its full detail, to first bars and to final ones."""
    session, view = window.session, window.panes.viewer.spectrogram
    path, reached = session.library.recordings[id_].path, [0.0] * 4
    start = time.perf_counter()
    session.library.select([id_])

    def done() -> bool:
        mosaic = view.mosaic if view.picture and view.picture.path == path else None
        states = (
            mosaic and mosaic.covered,
            mosaic and not mosaic.missing,
            any(bar.probability is not None for bar in window.panes.tags.bars.bar_model.bars),
            id_ in session.tagger.scores,
        )
        for index, state in enumerate(states):
            if state and not reached[index]:
                window.repaint()
                reached[index] = time.perf_counter() - start
        return all(reached)

    wait_until(done)
    wait_for_jobs(window)
    return reached


def song(window: MainWindow, _folder: Path) -> Iterator[Row]:
    """Songs that have not been tagged or seen yet."""
    session = window.session
    for length, clips in (("20 s", 1), ("4 min", 12)):
        session.open(sorted(mp3_folder(100, clips).parent.glob("*.mp3"))[:14])
        wait_until(lambda: any("Tagging" in job.title for job in session.context.jobs.shown()))
        while shown := session.context.jobs.shown():
            shown[0].cancel()
            wait_until(lambda: True, 300)
        wait_for_jobs(window)
        fresh = [id_ for id_ in session.library.recordings if id_ not in session.tagger.scores]
        medians = np.median([click_song(window, id_) for id_ in fresh[-7:]], axis=0) * 1000
        for what, (first, final), limit in zip(
            ("its spectrogram", "its bars"), medians.reshape(2, 2), (100, 500), strict=True
        ):
            took = f"{first:.0f} ms; final {final:.0f} ms"
            yield f"Click an MP3 of {length}, to {what}", took, f"limit {limit} ms", ""


def pan(window: MainWindow, folder: Path) -> Iterator[Row]:
    """Each frame is a move, whatever follows from it on the window's thread, and the repaint."""
    session, rng = window.session, np.random.default_rng(0)
    session.open([field_recording(folder, 1)])
    window.show_workspace("calls")
    wait_for_jobs(window)
    starts_s, lows_hz = np.sort(rng.uniform(0, 3599, 10_000)), rng.uniform(1000, 8000, 10_000)
    drawn = [
        (1, Segment(at_s, at_s + 0.3, hz, hz + 2000, f"species {round(hz) % 7}"))
        for at_s, hz in zip(starts_s.tolist(), lows_hz.tolist(), strict=True)
    ]
    boxes.change_boxes(session.context.project, [], drawn)
    wait_for_jobs(window)
    view, frames_ms = window.panes.viewer.spectrogram, []
    view.show_span(1800, 1805)

    def frame(move: Callable[[], object]) -> None:
        start = time.perf_counter()
        move()
        for _ in range(3):
            QApplication.processEvents()
        frames_ms.append(1000 * (time.perf_counter() - start))
        wait_until(lambda: True, 10)

    for factor in (1.25, 0.8):
        for step in range(30):
            frame(partial(view.zoom, factor))
            for _ in range(10):
                by_s = (-1) ** step * view.view.viewRect().width() / 40
                frame(partial(view.view.translateBy, x=by_s))
    median, most = np.quantile(frames_ms, (0.5, 0.95))
    title = f"Pan and zoom, 5 s to one hour, 10,000 boxes: {len(frames_ms)} frames"
    yield title, f"95% within {most:.0f} ms; median {median:.0f} ms", "limit 16 ms", ""


def retrain(window: MainWindow, _folder: Path) -> Iterator[Row]:
    """From the button to the new model, after five corrections."""
    session = window.session
    session.experiments.warm_up()

    def to_model(start: Callable[[], object]) -> float:
        before, began = len(session.tagger.entries), time.perf_counter()
        start()
        wait_until(lambda: session.tagger.entries[before:])
        seconds = time.perf_counter() - began
        wait_for_jobs(window)
        return seconds

    for name, recipe in (("music-4q", "auto"), ("music-4q", "bow-logistic"), ("nips4b", "auto")):
        session.open([data_folder() / name])
        wait_for_jobs(window)
        first_s = to_model(partial(session.experiments.train, [Plan(recipe)], evaluate=False))
        session.library.select(list(session.library.recordings)[:500:100])
        session.library.give_verdict(session.tagger.labels[3:4], PRESENT, "Confirm")
        again_s = to_model(session.experiments.retrain)
        peer, ratio = f"the first training: {first_s:.1f} s", f"{first_s / again_s:.1f}x as fast"
        yield f"Retrain `{recipe}` on {name}", f"{again_s:.1f} s", peer, ratio


PARTS: dict[str, Part] = {"song": song, "pan": pan, "retrain": retrain}
