"""From a click on the welcome to the first result, each in a new process with nothing stored.

python -m benchmarks.first_results [CASE...]

It needs a display. On a server, put `xvfb-run` in front.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import shiboken6

from benchmarks.harness import data_folder, fresh_home, print_table
from benchmarks.window import wait_for_jobs, wait_until, write_wav
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.settings import default_project
from tagstudio.ui.state.live import SCENE
from tagstudio.ui.state.session import Session

_RESULTS: dict[str, Callable[[Session], object]] = {
    "tags": lambda session: len(session.tagger.scores),
    "evaluation": lambda session: session.evaluations.summaries,
    "matches": lambda session: len(session.matches.page),
    "detected": lambda session: session.survey.detected,
    "live": lambda session: SCENE in session.live.predictions,
    "boxes": lambda session: session.boxes.in_view or session.finder.preview,
}
CASES = {
    "songs": "Tag music, on a folder of songs",
    "card": "Survey recordings, on a card",
    "season": "Survey recordings, on 50,000 files",
    "hour": "Survey recordings, on one file of an hour",
    "tags": "The demo's tags",
    "evaluation": "The demo's evaluation",
    "matches": "The demo's Find Like These",
    "detected": "The demo's detections",
    "live": "The demo's first scene in Live",
    "whole": "All of the demo",
    "again": "The demo's tags, when it is opened again",
}
_SEASON_FILES, _SITES = 50_000, 20


def season(folder: Path) -> Path:
    """Links to a dozen real recordings, every ten minutes at each site."""
    sources = sorted((data_folder() / "soundscapes").absolute().glob("S4A*.flac"))
    for number in range(_SEASON_FILES):
        (card := folder / "season" / f"Site {number % _SITES}").mkdir(parents=True, exist_ok=True)
        started = datetime(2026, 5, 1, 5) + timedelta(minutes=10 * (number // _SITES))
        (card / f"{started:%Y%m%d_%H%M%S}.flac").symlink_to(
            sources[number // _SITES % len(sources)]
        )
    return folder / "season"


def wait_s(case: str, window: MainWindow, folder: Path) -> float:
    session = window.session
    if case in ("whole", "again"):
        began = time.perf_counter()
        session.open_demo()
        wait_for_jobs(window)
        if case == "whole":
            return time.perf_counter() - began
        session.leave_demo()
        return wait_s("tags", window, folder)
    fields: dict[str, Callable[[], Path]] = {
        "card": lambda: data_folder() / "soundscapes",
        "season": lambda: season(folder),
        "hour": lambda: write_wav(folder / "hour.wav", 60),
    }
    paths = [fields[case]()] if case in fields else [data_folder() / "songs"]
    began = time.perf_counter()
    if case in fields:
        session.first_jobs.survey(paths)
    elif case == "songs":
        session.first_jobs.tag_music(paths)
    else:
        session.open_demo(case)
    arrived = _RESULTS["boxes" if case in fields else "tags" if case == "songs" else case]
    wait_until(lambda: arrived(session), 10)
    return time.perf_counter() - began


def measure(case: str) -> None:
    with fresh_home() as folder:
        _application = Application()
        window = MainWindow(Session(default_project()))
        window.show()
        wait_for_jobs(window)
        print(wait_s(case, window, folder))
        window.close()
        shiboken6.delete(window)  # before the application, or plots may crash as Python exits


def main(cases: list[str]) -> None:
    command = [sys.executable, "-m", "benchmarks.first_results", "--one"]
    rows = [[CASES[c], f"{float(subprocess.check_output([*command, c])):.1f} s"] for c in cases]
    print_table(["From the click to", "Wait"], rows)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        measure(sys.argv[2])
    else:
        main(sys.argv[1:] or list(CASES))
