"""Time a season's survey in the window and on the command line, and check every count.

    python -m benchmarks.season [window] [commands]

The season has 10 sites, 30 days, 50,000 recordings and 2,000,000 detections.
"""

import csv
import resource
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness import fresh_home, megabytes, print_table, run_python
from benchmarks.planted import Planted, season
from tagstudio.survey.count_grid import CountGrid

Row = tuple[str, str, str]
_HEADER = ("Work", "Takes", "Limit")


def check(what: str, found: object, planted: object) -> None:
    if found != planted or not found:
        sys.exit(f"{what} differs from what was planted.")


def by_species(counts: Counter[tuple]) -> dict[str, tuple[int, int, int, int]]:
    """Detections, confirmed ones, sites and days."""
    cells: dict[str, list[tuple]] = {}
    for (name, *cell), number in counts.items():
        cells.setdefault(name, []).append((*cell, number))
    return {
        name: (
            sum(number for *_, number in own),
            sum(number for *_, confirmed, number in own if confirmed),
            len({cell[0] for cell in own}),
            len({cell[1] for cell in own}),
        )
        for name, own in cells.items()
    }


def check_summary(
    by_day: CountGrid, by_hour: CountGrid, planted: Planted, threshold: float
) -> None:
    found, seconds = Counter[tuple](), {}
    for name, site, day, hours, yes, _, left, *_ in by_day.sheet("", {}).rows:
        if isinstance(hours, float) and hours:
            seconds[site, day] = round(3600 * hours)
            found.update({(name, site, day, True): yes, (name, site, day, False): left})
    counts = planted.counts(threshold, {})
    check("Summary by site and day", (+found, seconds), (counts, dict(planted.seconds())))
    hourly = (by_hour.totals.sum(axis=0).tolist(), (3600 * by_hour.hours[0]).round().tolist())
    check("Summary by hour", hourly, planted.by_hour(threshold))


def commands(project: Path, planted: Planted, folder: Path) -> Iterator[Row]:
    common, exceptions = 0.9, {str(planted.names[3]): 0.7}
    options = [f"--threshold={common}", *(f"--threshold={k}={v}" for k, v in exceptions.items())]
    counts, taken = planted.counts(common, exceptions), {}

    def export(table: str) -> Iterator[dict[str, str]]:
        out = folder / f"{table}.csv"
        taken[table] = run_python(
            "-m", "tagstudio", "export", project, table, *options, "--out", out
        )
        with out.open(encoding="utf-8-sig") as file:
            yield from csv.DictReader(file)

    columns = ("detections", "confirmed", "sites", "days")
    listed = {row["label"]: tuple(int(row[name]) for name in columns) for row in export("species")}
    check("export species", {k: v for k, v in listed.items() if v[0]}, by_species(counts))
    verdicts = Counter(row["verdict"] for row in export("detections"))
    check("export detections", verdicts, planted.listed(common, exceptions))
    found, seconds = Counter[tuple](), {}
    for row in export("survey"):
        place = row["site"], row["date"]
        seconds[place] = round(3600 * float(row["searched_hours"]))
        found[row["label"], *place, True] += int(row["confirmed"])
        found[row["label"], *place, False] += int(row["unreviewed"])
    check("export survey", (+found, seconds), (counts, dict(planted.seconds())))
    history = {
        (row["label"], row["site"], row[title.replace("y", "date")]): text
        for row in export("history")
        for title, text in row.items()
        if title.startswith("y.") and text != "NA"
    }
    names, heard = {name for name, *_ in counts}, {tuple(cell) for *cell, _ in counts}
    cells = ((name, *place) for name in names for place in seconds)
    check("export history", history, {cell: str(int(cell in heard)) for cell in cells})
    page = folder / "report.html"
    took_s, peak_mb = run_python("-m", "tagstudio", "report", project, *options, "--out", page)
    yield "`report`, whole command", f"{took_s:.1f} s, {peak_mb:.0f} MB", "600 MB"
    for table, (took_s, peak_mb) in taken.items():
        yield f"`export {table}`, whole command", f"{took_s:.1f} s, {peak_mb:.0f} MB", "600 MB"


def window(project: Path, folder: Path) -> Iterator[Row]:
    """Each wait lasts until the pane has its numbers and pictures, and has been painted."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QComboBox, QDoubleSpinBox

    from benchmarks.window import wait_for_jobs, wait_until
    from tagstudio.survey.queues import ORDERS
    from tagstudio.ui.application import Application
    from tagstudio.ui.main_window import MainWindow
    from tagstudio.ui.state.jobs import Lane
    from tagstudio.ui.state.session import Session

    _application, began = Application(), time.perf_counter()
    shown = MainWindow(session := Session(Path(shutil.copy(project, folder))))
    shown.showNormal()
    shown.resize(1280, 720)
    wait_until(lambda: session.survey.survey)
    yield "Open the project, until its survey is read", f"{time.perf_counter() - began:.1f} s", ""
    shown.show_workspace("calls")
    tabs, jobs, tables = shown.panes.calls, session.context.jobs, []
    review, grid = tabs.review, tabs.review.grid

    def wait(what: str, limit_ms: int, *actions: Callable[[], object]) -> Row:
        waits_ms = []
        for act in actions:
            wait_for_jobs(shown)
            start = time.perf_counter()
            act()
            wait_until(lambda: not any(job.lane is Lane.VIEW for job in jobs.active), 1)
            assert not grid.isVisible() or all(map(grid.cells.picture, grid.cells.items))
            shown.repaint()
            waits_ms.append(1000 * (time.perf_counter() - start))
        longest = f"; at most {max(waits_ms):.0f}" if actions[1:] else ""
        return what, f"{median(waits_ms):.0f} ms{longest}", f"{limit_ms} ms" if limit_ms else ""

    def pick(box: QComboBox, index: int) -> Callable[[], object]:
        def act() -> None:
            box.setCurrentIndex(index)
            box.activated.emit(index)

        return act

    def values(box: QDoubleSpinBox, *each: float) -> list[Callable[[], object]]:
        return [partial(box.setValue, value) for value in each]

    def key(
        code: Qt.Key, modifier: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> Callable[[], object]:
        return lambda: QTest.keyClick(grid, code, modifier)

    yield wait("Open Detected", 300, lambda: tabs.setCurrentWidget(tabs.detected))
    tables.append((0.0, tabs.detected.table.sheet_model.sheet.rows))
    yield wait("Open Summary", 300, lambda: tabs.setCurrentWidget(tabs.summary))
    yield wait("Open Review", 300, lambda: tabs.setCurrentWidget(review))
    orders = (pick(review.order, n % len(ORDERS)) for n in range(1, len(ORDERS) + 1))
    yield wait("Change the order, over all species", 300, *orders)
    yield wait("Change species", 300, *(pick(review.species, n) for n in (5, 4, 3, 2, 1)))
    yield wait("Next page", 100, *[key(Qt.Key.Key_PageDown)] * 9)
    yield wait("Change one species' threshold", 300, *values(review.threshold, 0.1, 0.5, 0.9))
    session.survey.set_threshold(review.species.currentData(), None)
    tabs.setCurrentWidget(tabs.detected)
    common = values(tabs.detected.common, 0.1, 0.9, 0.3, 0.7, 0.5)
    yield wait("Change the threshold for all", 300, *common)
    tables.append((0.5, tabs.detected.table.sheet_model.sheet.rows))
    tabs.setCurrentWidget(summary := tabs.summary)
    yield wait("Summary: change species", 300, *(pick(summary.species, n) for n in (3, 2, 1, 0)))
    yield wait("Summary: change the threshold", 300, *values(summary.threshold, 0.1, 0.9, 0.3, 0.5))
    by_day = summary.heat_map.cells.grid
    yield wait("Summary: change the view", 300, *(pick(summary.view, n) for n in (5, 4, 2, 1, 3)))
    assert by_day and summary.activity.shown
    by_hour = summary.activity.shown[1]
    tabs.setCurrentWidget(review)
    rest = key(Qt.Key.Key_Y, Qt.KeyboardModifier.ShiftModifier)
    yield wait("Say yes to a page, and get the next", 100, *[rest] * 5)
    yield wait("Read the survey anew, as after a change of site", 0, session.survey.reload)
    peak_mb = megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    yield "Peak memory of the window", f"{peak_mb:.0f} MB", "600 MB"
    shown.close()
    planted = season()[1]
    check_summary(by_day, by_hour, planted, 0.5)
    for threshold, rows in tables:
        listed = {row[0]: (row[1], row[6], row[3], row[4]) for row in rows if row[1]}
        check("Detected", listed, by_species(planted.counts(threshold, {})))


def main(parts: list[str]) -> None:
    with fresh_home() as folder:
        if parts == ["measure the window"]:
            print_table(_HEADER, list(window(season()[0], folder)))
            return
        # Each in a process of its own, which has only its own memory.
        run_python("-c", "from benchmarks.planted import season; season()")
        if "window" in parts:
            run_python("-m", "benchmarks.season", "measure the window")
        if "commands" in parts:
            print_table(_HEADER, list(commands(*season(), folder)))
    print("Every count equals what was planted.")


if __name__ == "__main__":
    main(sys.argv[1:] or ["window", "commands"])
