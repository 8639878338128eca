"""A seeded random walk over the real window's menus, keys, mouse actions and file dialogs.

For a long one, on a display:
TAGSTUDIO_SEQUENCE_S=1800 QT_QPA_PLATFORM=xcb python -m pytest -n0 -s tests/ui/test_random_walk.py
"""

import os
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing
from itertools import count

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tagstudio.project import boxes, recordings, scans
from tagstudio.project.store import Project
from tests.ui.driving import drop, settle
from tests.ui.walker import Walker, make_season

_ACTIONS_OF_A_SITTING = 60
_SITTINGS = 2


def shown(window):
    """The person's work as the window has it."""
    session = window.session
    known = session.library.recordings
    return {
        "recordings": {id_: (r.labels, r.place, r.boxed) for id_, r in known.items()},
        "boxes": {id_: box.segment for id_, box in session.boxes.in_view.items()},
        "verdicts": set(session.survey.verdicts) if session.survey.survey else None,
    }


def stored(path, collection, current, with_verdicts):
    with Project(path) as project:
        known = recordings.list_recordings(project, collection)
        return {
            "recordings": {r.id: (r.labels, r.place, r.boxed) for r in known},
            "boxes": {box.id: box.segment for box in boxes.boxes_of(project, current)},
            "verdicts": set(scans.read_verdicts(project, collection)) if with_verdicts else None,
        }


def sit_down(qtbot, open_window, folder, rng, done):
    window = open_window(folder / "season.tagstudio")
    if not window.session.library.collections:
        drop(qtbot, window, folder / "cards")
    walker = Walker(qtbot, window, folder, rng, done)
    for _ in range(_ACTIONS_OF_A_SITTING):
        walker.act()
    walker.finish()
    settle(qtbot, window)
    library, path, expected = (
        window.session.library,
        window.session.context.project.path,
        shown(window),
    )
    ids = (
        library.collection.id if library.collection else 0,
        library.current.id if library.current else 0,
    )
    window.close()
    window.deleteLater()  # or the walker would look through more windows at each sitting
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    for kind, found in stored(path, *ids, expected["verdicts"] is not None).items():
        assert found == expected[kind]
    done["sittings"] += 1


def test_a_random_walk_raises_nothing_and_loses_nothing(qtbot, open_window, tmp_path, birds_table):
    deadline, done = time.monotonic() + float(os.environ.get("TAGSTUDIO_SEQUENCE_S", 0)), Counter()
    for seed in count(int(os.environ.get("TAGSTUDIO_SEQUENCE_SEED", 0))):
        print("seed", seed, flush=True)
        folder, rng = make_season(tmp_path / str(seed), birds_table), random.Random(seed)
        for _ in range(_SITTINGS):
            sit_down(qtbot, open_window, folder, rng, done)
        if time.monotonic() > deadline:
            break
    print(dict(done))
    assert min(done[kind] for kind in ("menu", "drag", "file dialog", "edits")) > 0
