"""How late a 10 ms timer fires during each job, and when each workspace and tab is first opened.

python -m benchmarks.stalls [launch] [music] [field] [large] [season]        needs a display

Each part is a process of its own, in which nothing has been imported or built yet.
"""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget

from benchmarks.harness import data_folder, fresh_home, print_table, run_python
from benchmarks.library import fill
from benchmarks.live import add_synthetic_takes
from benchmarks.planted import season as simulated_season
from benchmarks.training import mp3_folder
from benchmarks.window import lateness_during, lateness_ms, started_window, wait_until
from tagstudio.dataset import PRESENT
from tagstudio.outputs import claim_output
from tagstudio.pipeline.train import Plan
from tagstudio.project.backups import backup_folder, list_backups
from tagstudio.project.labels import give_labels
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.state.session import Session
from tagstudio.workflows.project_tables import TABLES
from tagstudio.workflows.takes import Subject

Rows = Iterator[list[str]]


def late(window: MainWindow, title: str, start: Callable[[], object]) -> list[str]:
    return [title, *lateness_during(window, start)]


def each_tab(window: MainWindow, *workspaces: str) -> Rows:
    for name in workspaces:
        yield late(window, f"Open {name.title()}", partial(window.show_workspace, name))
        shown = [tabs for tabs in window.findChildren(QTabWidget) if tabs.isVisible()]
        for tabs in shown:
            for index in range(1, tabs.count()):
                title = f"Open {name.title()}: {tabs.tabText(index)}"
                yield late(window, title, partial(tabs.setCurrentIndex, index))
            tabs.setCurrentIndex(0)


def exports(window: MainWindow, folder: Path, *tables: str) -> Rows:
    session = window.session
    for name in tables:
        output, collections = (
            claim_output(folder / f"{name}.csv", name),
            session.library.collections,
        )
        export = partial(session.exporter.export_table, name, collections, output, positions=False)
        yield late(window, f"Export the table `{name}`", export)


def launch(folder: Path) -> Rows:
    (window := MainWindow(Session(fill(folder, 100)), plots_later=True)).show()
    wait_until(window.windowHandle().isExposed)
    warm_up, jobs = window.warm_up, window.session.context.jobs
    assert warm_up
    lateness = lateness_ms(window, lambda: not (warm_up.isActive() or jobs.active), browse=False)
    yield ["Load the plots after the launch", *lateness]
    yield from each_tab(window, "browse", "calls", "live", "train", "evaluate")
    window.close()


def music(folder: Path) -> Rows:
    window = started_window()
    session, songs = window.session, sorted(mp3_folder(100, 12).parent.glob("*.mp3"))[:20]
    yield late(window, "Add and tag 20 MP3s of 4 min", lambda: session.open(songs))
    yield late(window, "Estimate their tempo and key", session.analysis.measure_collection)
    yield from each_tab(window, "browse")
    export = partial(session.sections.export, window.library.model.ids[:5], "jams", folder)
    yield late(window, "Find and export the sections of five", export)
    session.player.mark((60, 70))
    yield late(window, "Find passages like one", window.commands["like_passage"].trigger)
    window.show_workspace("live")
    add_synthetic_takes(session, folder)
    for subject in Subject:
        title = f"Teach {subject.name.lower()} from synthetic takes"
        yield late(window, title, partial(session.teacher.train, subject))
    window.close()


def field(folder: Path) -> Rows:
    window = started_window()
    session = window.session
    yield late(window, "Import NIPS4B", lambda: session.open([data_folder() / "nips4b"]))
    window.show_workspace("calls")
    train = partial(session.experiments.train, [Plan()], evaluate=True)
    yield late(window, "Train and cross-validate", train)
    yield late(window, "Scan for species", session.review.scan)
    yield late(window, "Find calls", window.commands["find_everywhere"].trigger)
    session.boxes.select(list(session.boxes.in_view)[:3])
    yield late(window, "Find Like These", window.commands["find_like_these"].trigger)
    yield from each_tab(window, "calls", "train", "evaluate")
    yield from exports(window, folder, "boxes")
    window.close()


def large(folder: Path) -> Rows:
    window = started_window()
    session, path = window.session, fill(folder, 100_000)
    shutil.rmtree(backup_folder(path), ignore_errors=True)
    yield late(window, "Open 100,000 recordings", lambda: session.open([path]))
    if not list_backups(path):  # the first is made half a minute after opening
        lateness = lateness_ms(window, partial(list_backups, path), browse=False)
        yield ["Check and back up their project", *lateness]
    yield late(window, "Read them anew", session.library.reload)
    export, output = session.exporter.export_tags, claim_output(folder / "tags.csv", "tags")
    yield late(
        window, "Export their tags", lambda: export(window.library.model.ids, "wide", output)
    )
    for name in ("calls", "train"):
        yield late(window, f"Open {name.title()}", partial(window.show_workspace, name))
    session.context.edit("Label", lambda project: give_labels(project, [1], ["mine"], PRESENT))
    backups = list_backups(path)
    other = partial(session.switch_project, folder / "other.tagstudio")
    QTimer.singleShot(50, other)
    lateness = lateness_ms(window, lambda: list_backups(path) != backups, browse=False)
    yield ["Leave it, edited, for another project", *lateness]
    window.close()


def season(folder: Path) -> Rows:
    window = started_window()
    session, project = window.session, simulated_season()[0]
    cards = sorted(p for p in project.parent.iterdir() if p.is_dir() and "." not in p.name)
    yield late(window, "Add two cards of a season", lambda: session.open(cards[:2]))
    copy = Path(shutil.copy(project, folder))
    yield late(window, "Open the season of 50,000", lambda: session.open([copy]))
    yield from exports(window, folder, *(name for name in TABLES if name != "boxes"))
    window.close()


PARTS = {part.__name__: part for part in (launch, music, field, large, season)}

if __name__ == "__main__":
    if len(names := sys.argv[1:] or list(PARTS)) > 1:
        for name in names:
            run_python("-m", "benchmarks.stalls", name)
    else:
        with fresh_home() as home:
            _application = Application()
            header = [f"Event loop: {names[0]}", "For", "Late, 99th percentile", "Worst"]
            print_table(header, list(PARTS[names[0]](home)))
