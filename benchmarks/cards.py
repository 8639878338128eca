"""Time the list, the calendar and a day of the simulated season, and check the calendar's hours.

python -m benchmarks.cards [window] [adding]
"""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox

from benchmarks.harness import fresh_home, print_table, run_python
from benchmarks.planted import season
from benchmarks.season import Row, check
from benchmarks.window import lateness_ms, wait_for_jobs, wait_until
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.state.session import Session


def window(folder: Path) -> Iterator[Row]:
    project, planted = season()
    _application = Application()
    shown = MainWindow(Session(Path(shutil.copy(project, folder))))
    shown.showNormal()
    shown.resize(1280, 720)
    shown.show_workspace("calls")
    wait_for_jobs(shown)
    tabs, filters = shown.panes.calls, shown.library.places

    def wait(what: str, act: Callable[[], object], done: Callable[[], object] = lambda: 1) -> Row:
        start = time.perf_counter()
        act()
        wait_until(done, 1)
        shown.repaint()
        return what, f"{1000 * (time.perf_counter() - start):,.0f} ms", ""

    def pick(box: QComboBox, index: int) -> None:
        box.setCurrentIndex(index)
        box.activated.emit(index)

    yield wait("Filter by hour", partial(pick, filters.from_hour, 4))
    yield wait("And by date", partial(pick, filters.first_day, 9))
    yield wait("And by site", partial(pick, filters.site, 3))
    calendar, day = tabs.calendar, tabs.day
    yield wait(
        "Open the calendar", partial(tabs.setCurrentWidget, calendar), calendar.model.rowCount
    )
    cells = calendar.model.calendar.cells
    seconds = {
        (site, str(on)): round(cell.seconds) for (site, on), cell in cells.items() if cell.ids
    }
    check("The calendar", seconds, dict(planted.seconds()))
    until = time.perf_counter() + 5
    _, usual, worst = lateness_ms(shown, lambda: time.perf_counter() > until, browse=False)
    yield "Lateness of a timer while levels are checked", f"{usual}; at worst {worst}", ""
    yield wait(
        "List a cell's recordings", lambda: calendar.table.clicked.emit(calendar.model.index(2, 3))
    )

    def draw(site: str, on: date) -> None:
        calendar.day_wanted.emit(site, on)

    for what in ("Draw a day", "Draw it again"):
        place, jobs = calendar.model.place(calendar.model.index(2, 3)), shown.session.context.jobs
        title = f"{what}, {cells[place].seconds / 3600:.1f} h of audio"
        yield wait(title, partial(draw, *place), lambda: day.drawn and not jobs.shown())  # noqa: B023
    shown.close()


def adding(folder: Path) -> Iterator[Row]:
    cards = sorted(
        path for path in season()[0].parent.iterdir() if path.is_dir() and "." not in path.name
    )
    rows = "".join(f"{card.name},52,5,-90\n" for card in cards)
    (table := folder / "sites.csv").write_text(f"site,lat,lon,offset (s)\n{rows}")
    for what, paths in (("the cards", cards), ("a deployment table", [table])):
        took_s, peak_mb = run_python("-m", "tagstudio", "add", folder / "new.tagstudio", *paths)
        yield f"`add` {what}", f"{took_s:.1f} s, {peak_mb:.0f} MB", ""


if __name__ == "__main__":
    with fresh_home() as home:
        for part in (adding, window):
            if part.__name__ in (sys.argv[1:] or part.__name__):
                print_table(("Work", "Takes"), [row[:2] for row in part(home)])
