"""Searching and sorting a large library in the real window.

python -m benchmarks.library [RECORDINGS]        needs a display

Its rows are one short file under made-up titles, with random scores of two starter models.
"""

import os
import resource
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import Qt

from benchmarks.harness import fresh_home, megabytes, print_table, timed
from benchmarks.window import wait_for_jobs, wait_until
from tagstudio.dataset import Example, Labels
from tagstudio.files import stamp_of
from tagstudio.pipeline.musicality import MUSIC
from tagstudio.project import facts, keys, recordings, results
from tagstudio.project.store import Project
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.state.session import Session
from tagstudio.workflows.ready import project_copy
from tagstudio.workflows.tag_export import write_list

_LINKS_PER_FILE = 30_000
_QUERIES = (
    "gentle jazz -electronic",
    "mine 7 abc -de",
    "woman singing or rain, nothing too sad, key:minor year:1960..1969 title>500",
)


def fill(folder: Path, count: int) -> Path:
    rng, examples = np.random.default_rng(0), []
    words = ["".join(rng.choice(list("abcdeéfghilmnoprstu"), 6)) for _ in range(5000)]
    for number in range(count):
        path = folder / f"{number}.wav"
        if number % _LINKS_PER_FILE:
            os.link(folder / f"{number - number % _LINKS_PER_FILE}.wav", path)
        else:
            soundfile.write(path, rng.normal(0, 0.1, 8000), 8000)
        first, second, artist, album = (words[n] for n in rng.integers(len(words), size=4))
        details = {"title": f"{first} {second} {number}", "artist": artist, "album": album}
        details["year"] = str(1900 + number % 125)
        examples.append(
            Example(path, path.name, Labels(frozenset({f"mine {number % 40}"})), details=details)
        )
    with Project(folder / "large.tagstudio") as project:
        recordings.add_examples(
            project, recordings.ensure_collection(project, "Large", "large"), examples
        )
        known = recordings.list_recordings(project, 1)
        facts.set_facts(
            project, ((r, facts.FileFacts(stamp_of(r.path), 1, 8000, "-")) for r in known)
        )
        for name in ("starter-sounds", MUSIC):
            project.remember(keys.model(1), model_id := project_copy(project, name))
            scores = rng.beta(1, 6, (count, len(results.read_model(project, model_id).labels)))
            results.add_predictions(
                project, model_id, {r.id: row for r, row in zip(known, scores, strict=True)}
            )
    return project.path


def main(count: int) -> None:
    with fresh_home() as folder:
        _application, path = Application(), fill(folder, count)

        def open_() -> MainWindow:
            (window := MainWindow(Session(path))).show()
            wait_until(lambda: window.library.model.ids)
            return window

        open_s, window = timed(open_)
        wait_for_jobs(window)
        pane, rows = window.library, [["Open, to the first rows", f"{open_s * 1000:.0f} ms"]]

        def slowest_ms(actions: list[Callable[[], object]]) -> str:
            def shown(action: Callable[[], object]) -> None:
                action()
                pane.table.viewport().repaint()

            return f"{1000 * max(timed(partial(shown, action))[0] for action in actions):.0f} ms"

        for query in _QUERIES:
            typed: list[Callable[[], object]] = [
                partial(pane.filter.setText, query[: n + 1]) for n in range(len(query))
            ]
            rows.append([f"Slowest keystroke of `{query}`, with its repaint", slowest_ms(typed)])
        pane.filter.clear()
        tagging = window.session.searcher.taggings[0]
        adds: list[Callable[[], object]] = [
            partial(pane.arrangement.add_tags, tagging.model_id, [label])
            for label in tagging.labels[:5]
        ]
        rows.append(["Slowest of five tags added as columns, with its repaint", slowest_ms(adds)])
        sorts: list[Callable[[], object]] = [
            partial(pane.table.sortByColumn, n, Qt.SortOrder.DescendingOrder)
            for n in range(pane.model.columnCount())
        ]
        rows.append(["Slowest sort of any column, with its repaint", slowest_ms(sorts)])
        listed = [window.session.library.recordings[id_] for id_ in pane.model.ids]
        export_s, _ = timed(lambda: write_list(folder / "list.csv", listed, pane.listed_columns()))
        rows.append(
            ["Export the list, which the window does in the background", f"{export_s:.1f} s"]
        )
        rows.append(
            [
                "Peak memory",
                f"{megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss):.0f} MB",
            ]
        )
        print_table([f"{count:,} recordings", "Takes"], rows)
        window.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
