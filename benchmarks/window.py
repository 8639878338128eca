"""The real window: opening and scrolling an hour of audio, and staying alive while training.

python -m benchmarks.window [hour] [training] [gallery] [find]

It needs a display. On a server, put `xvfb-run` in front.
"""

import math
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.harness import data_folder, fresh_home, megabytes, print_table, run_python, timed
from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.pipeline.train import Plan
from tagstudio.project.boxes import MeasuredBox, boxes_in, fingerprints_in, replace_found
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.settings import default_project
from tagstudio.ui.state.session import Session

RATE_HZ = 44100
TICK_MS = 10


def write_wav(path: Path, minutes: int) -> Path:
    """A stereo song, repeated."""
    song, _ = soundfile.read(next((data_folder() / "songs").glob("*.ogg")), dtype="int16")
    with soundfile.SoundFile(path, "w", RATE_HZ, 2, "PCM_16") as file:
        while (missing := minutes * 60 * RATE_HZ - file.frames) > 0:
            file.write(song[:missing])
    return path


def wait_until(done: Callable[[], object], every_ms: int = 2) -> None:
    loop, timer = QEventLoop(), QTimer(interval=every_ms, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if done() else None)
    timer.start()
    loop.exec()


def wait_for_jobs(window: MainWindow) -> None:
    for _ in range(3):
        wait_until(lambda: not window.session.context.jobs.active)


def started_window() -> MainWindow:
    """As the program has it a second after its launch."""
    (window := MainWindow(Session(default_project()), plots_later=True)).show()
    wait_until(lambda: window.warm_up and not window.warm_up.isActive())
    wait_for_jobs(window)
    return window


def wait_for_picture(window: MainWindow, path: Path, at_s: float = 0) -> None:
    view = window.panes.viewer.spectrogram

    def whole() -> bool:
        if not (view.picture and view.mosaic) or view.picture.path != path:
            return False
        return not view.mosaic.missing and abs(view.mosaic.start / RATE_HZ - at_s) < 1

    wait_until(whole)


def long_audio(window: MainWindow, folder: Path) -> None:
    short, long = write_wav(folder / "minute.wav", 1), write_wav(folder / "hour.wav", 60)

    def open_(path: Path) -> None:
        window.session.open([path])
        wait_for_picture(window, path)

    seconds: dict[Path, list[float]] = {short: [], long: []}
    for number, path in enumerate([short, long] * 5):
        window.session.library.remove_selected()
        wait_for_jobs(window)
        (fresh := folder / f"{number}.wav").hardlink_to(path)  # which has no cached tiles
        seconds[path].append(timed(partial(open_, fresh))[0])
    view = window.panes.viewer.spectrogram
    for start_s in range(0, 3600, 30):
        view.show_span(start_s, start_s + 30)
        wait_for_picture(window, fresh, start_s)
    view.show_all()
    wait_for_picture(window, fresh)
    wait_for_jobs(window)
    peak_mb = megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    peer = f"import librosa; librosa.stft(librosa.load({str(long)!r}, sr=None)[0], n_fft=1024)"
    peer_s, peer_mb = run_python("-c", peer)
    minute_s, hour_s = (float(np.median(each)) for each in seconds.values())
    print_table(
        ["One hour of 44.1 kHz stereo WAV", "TagStudio", "Beside"],
        [
            [
                "Open to the first whole spectrogram",
                f"{hour_s * 1000:.0f} ms",
                f"one minute: {minute_s * 1000:.0f} ms ({hour_s / minute_s:.2f}x)",
            ],
            [
                "Peak memory, scrolling through all of it while it is tagged",
                f"{peak_mb:.0f} MB",
                f"librosa load + STFT: {peer_mb:.0f} MB, {peer_s:.1f} s",
            ],
        ],
    )


def lateness_ms(
    window: MainWindow, done: Callable[[], object], *, browse: bool = True
) -> list[str]:
    """Of a 10 ms timer. With `browse`, another recording is selected twice a second."""
    ticks = [time.perf_counter()]
    library = window.session.library
    ids = cycle(library.recordings)
    clock, browser = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer), QTimer()
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    browser.timeout.connect(lambda: library.select([next(ids)]))
    clock.start()
    if browse:
        browser.start(500)
    wait_until(done)
    ticks.append(time.perf_counter())  # or a stall at the very end would not count
    late = np.maximum(np.diff(ticks) * 1000 - TICK_MS, 0)
    return [
        f"{ticks[-1] - ticks[0]:.1f} s",
        f"{np.quantile(late, 0.99):.0f} ms",
        f"{late.max():.0f} ms",
    ]


def lateness_during(window: MainWindow, start: Callable[[], object]) -> list[str]:
    """From `start` until its jobs, and those that follow from them, have ended."""
    busy_at = math.inf

    def begin() -> None:
        nonlocal busy_at
        start()
        busy_at = time.perf_counter()

    def idle() -> bool:
        nonlocal busy_at
        if window.session.context.jobs.active:
            busy_at = max(busy_at, time.perf_counter())
        return time.perf_counter() > busy_at + 0.1

    QTimer.singleShot(30, begin)
    return lateness_ms(window, idle, browse=False)


def training(window: MainWindow) -> None:
    session = window.session
    session.open([data_folder() / "music-4q" / "labels.csv"])
    wait_for_jobs(window)
    end = time.perf_counter() + 10
    rows = [["Only browsing", *lateness_ms(window, lambda: time.perf_counter() > end)]]
    for workspace, recipe in (("browse", "bow-logistic"), ("train", "sae-multikernel")):
        window.show_workspace(workspace)
        session.experiments.train([Plan(recipe)], evaluate=workspace == "browse")
        late = lateness_ms(window, lambda: not session.context.jobs.shown())
        rows.append([f"Training `{recipe}`, in {workspace.title()}", *late])
    print_table(["Event loop on music-4q", "For", "Late, 99th percentile", "Worst"], rows)


def gallery(window: MainWindow) -> None:
    """100,000 boxes on NIPS4B's clips. Their fingerprints are real ones, with noise."""
    session, rng = window.session, np.random.default_rng(0)
    session.open([data_folder() / "nips4b" / "labels.csv"])
    wait_for_jobs(window)
    known = list(session.library.recordings.values())
    session.finder.run(known[:300])
    wait_for_jobs(window)
    project, collection_id = session.context.project, session.library.collections[-1].id
    real, (_, prints) = boxes_in(project, collection_id), fingerprints_in(project, collection_id)
    for recording in known:
        drawn = rng.integers(len(real), size=-(-100_000 // len(known)))
        noisy = prints[drawn] + rng.normal(0, 0.3 * prints.std(), (len(drawn), prints.shape[1]))
        copies = [
            MeasuredBox(box.segment, box.measurements, values, box.score)
            for box, values in zip((real[index] for index in drawn), noisy, strict=True)
            if box.measurements
        ]
        replace_found(project, recording.id, copies)
    window.show_workspace("calls")
    wait_for_jobs(window)
    pane, bar = window.panes.calls.gallery, window.panes.calls.gallery.view.verticalScrollBar()

    def row(name: str, start: Callable[[], object]) -> list[str]:
        return [name, *lateness_during(window, start)]

    rows = [row("Open", lambda: window.panes.calls.setCurrentWidget(pane))]
    scroller, end = QTimer(), time.perf_counter() + 10
    scroller.timeout.connect(lambda: bar.setValue(bar.value() + bar.maximum() // 300))
    scroller.start(33)
    rows.append(
        [
            "Scroll from end to end",
            *lateness_ms(window, lambda: time.perf_counter() > end, browse=False),
        ]
    )
    scroller.stop()
    title = f"Gallery of {len(pane.model.ids):,} boxes"  # clustering then shows one type
    rows.append(row("Cluster into 12 types", pane.cluster))
    print_table([title, "For", "Late, 99th percentile", "Worst"], rows)


def find_like_these(window: MainWindow, folder: Path) -> None:
    """Five finch syllables, in an hour of their recording repeated, which fills the pool."""
    song, rate_hz = soundfile.read(data_folder() / "finch" / "finch-1.flac", dtype="int16")
    soundfile.write(path := folder / "finch.wav", np.resize(song, 3600 * rate_hz), rate_hz)
    session, matches = window.session, window.session.matches
    session.open([path])
    wait_for_jobs(window)
    session.tagger.choose(None)
    window.show_workspace("calls")
    boxes = list(read_annotations(data_folder() / "finch" / "events.csv")[0].segments)
    for box in [box for box in boxes if box.label == boxes[0].label][:5]:
        session.boxes.draw(box)
    wait_for_jobs(window)
    session.boxes.select(list(session.boxes.in_view))
    grid = window.panes.calls.matches.grid

    def until_drawn(start: Callable[[], object]) -> float:
        began, before = time.perf_counter(), grid.cells.items
        start()
        wait_until(
            lambda: grid.cells.items != before and all(map(grid.cells.picture, grid.cells.items))
        )
        return time.perf_counter() - began

    def answer() -> float:
        began, before = time.perf_counter(), matches.ranking
        grid.judge_chosen(PRESENT if len(answers_s) % 2 else ABSENT)
        wait_until(lambda: matches.ranking is not before)
        return time.perf_counter() - began

    first_s = until_drawn(window.commands["find_like_these"].trigger)
    rows = [["Search the rest", *lateness_during(window, lambda: None)]]
    answers_s, turns_s = list[float](), []
    for _ in range(5):
        for _ in range(6):
            answers_s.append(answer())
        wait_for_jobs(window)
        turns_s.append(until_drawn(partial(matches.turn, 1)))
        wait_for_jobs(window)
    title = f"Accept {matches.total:,} matches, and measure them"
    rows.append([title, *lateness_during(window, partial(matches.accept, "syllable"))])
    print_table(["Find Like These in one hour", "For", "Late, 99th percentile", "Worst"], rows)
    candidates = len(matches.ranking.found) if matches.ranking else 0
    waits = {
        "The first page, with its pictures": [first_s],
        f"An answer ranks {candidates:,} candidates anew": answers_s,
        "The next page, with its pictures": turns_s,
    }
    print_table(
        ["Wait", "Median", "Worst"],
        [
            [name, *(f"{f(s) * 1000:.0f} ms" for f in (np.median, np.max))]
            for name, s in waits.items()
        ],
    )


def main(parts: list[str]) -> None:
    with fresh_home() as folder:
        _application = Application()
        window = started_window()
        if "hour" in parts:
            long_audio(window, folder)
        if "training" in parts:
            training(window)
        if "gallery" in parts:
            gallery(window)
        if "find" in parts:
            find_like_these(window, folder)
        window.close()


if __name__ == "__main__":
    main(sys.argv[1:] or ["hour", "training", "gallery", "find"])
