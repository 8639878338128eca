"""Kill the real window at random moments of its work, and check that nothing is lost.

python -m benchmarks.kills [COUNT]
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks.harness import fresh_home, print_table
from tagstudio.audio.decode import probe
from tagstudio.models.model_file import load_model, save_model
from tagstudio.outputs import claim_output
from tagstudio.pipeline.train import Plan
from tagstudio.progress import SILENT
from tagstudio.project import keys, recordings, results
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.demo_audio import write_collection
from tagstudio.workflows.experiments import train_collection

KINDS = ("labelling", "import", "training", "recording", "export")

_PLAN = Plan("bow-logistic", {"words": 96, "dictionary_frames": 10_000})
_SONGS, _TABLE_ROWS = 20, 2500
_RECORDING_LAG_S = 0.5
"""The clock on the button may be this far ahead of the disk."""


def prepare(folder: Path) -> None:
    """A project with a model, which each trial copies."""
    with Project(folder / "start.tagstudio") as project:
        add_paths(project, [write_collection(folder, "music", _SONGS)])
        stored = train_collection(project, recordings.list_collections(project)[0], _PLAN, SILENT)
        project.remember(keys.model(1), stored.id)
        save_model(results.read_model(project, stored.id), folder / "model.tsmodel")
    soundfile.write(folder / "room.wav", np.random.default_rng(0).normal(0, 0.1, 60 * 8000), 8000)


def trial(folder: Path, kind: str, delay_s: float, number: int) -> int:
    """Returns how many things the window had shown as done. Raises if any of them is lost."""
    path = Path(shutil.copy(folder / "start.tagstudio", folder / f"{number}.tagstudio"))
    command = [sys.executable, "-m", "benchmarks.kills", kind, str(path)]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        env=environment,
        text=True,
        cwd=Path(__file__).parent.parent,
    ) as victim:
        assert victim.stdout
        first = victim.stdout.readline()
        threading.Timer(delay_s, os.kill, (victim.pid, 9)).start()
        lines = [first, *victim.stdout]
    assert abs(victim.returncode) == 9, "it ended before it was killed"
    shown = [json.loads(line) for line in lines if line.endswith("\n")]
    with Project(path) as project:
        assert project.query("PRAGMA integrity_check") == [("ok",)]
        _check(project, kind, shown)
    return len(shown)


def _check(project: Project, kind: str, shown: list[Any]) -> None:
    folder = project.path.parent
    if kind == "labelling":
        labels = {r.id: r.labels.present for r in recordings.list_recordings(project, 1)}
        assert all(label in labels[id_] for id_, label in shown)
    elif kind == "import":
        for id_ in shown:
            rows = recordings.list_recordings(project, id_)
            assert sum(bool(row.labels.present) for row in rows) == _TABLE_ROWS
    elif kind == "training":
        assert set(shown) <= {entry.id for entry in results.list_models(project)}
        assert all(results.read_model(project, e.id).labels for e in results.list_models(project))
        load_model(folder / "model.tsmodel")
    elif kind == "recording":
        (row,) = recordings.list_recordings(project, 2)
        assert probe(row.path).seconds > shown[-1] - _RECORDING_LAG_S
    else:
        table = list(csv.reader((folder / "tags.csv").read_text().splitlines()))
        assert (len(table), {len(row) for row in table}) == (_SONGS * 100 + 1, {len(table[0])})


def work_until_killed(kind: str, path: Path) -> None:
    from benchmarks.window import wait_for_jobs, wait_until
    from tagstudio.ui.application import Application
    from tagstudio.ui.main_window import MainWindow
    from tagstudio.ui.state.session import Session

    _application, folder = Application(), path.parent
    (window := MainWindow(session := Session(path))).show()
    wait_for_jobs(window)
    library, ids = session.library, list(session.library.recordings)

    def label(number: int) -> object:
        library.select([id_ := ids[number % len(ids)]])
        library.add_labels(f"label {number}", [])
        return id_, f"label {number}"

    def import_(number: int) -> object:
        rows = "".join(f"{row}.wav,a;b{row % 9}\n" for row in range(_TABLE_ROWS))
        (table := folder / f"{path.stem}-{number}.csv").write_text(f"file,labels\n{rows}")
        session.open([table])
        wait_until(lambda: library.collection and library.collection.source == str(table))
        return library.collections[-1].id

    def train(_number: int) -> object:
        session.experiments.train([_PLAN], evaluate=False)
        wait_for_jobs(window)
        session.tagger.save_file(claim_output(folder / "model.tsmodel", "model", overwrite=True))
        return session.tagger.entries[-1].id

    def record(number: int) -> object:
        recorder = session.recorder
        if number == 0:
            session.live.start(folder / "room.wav", then=recorder.toggle_recording)
        wait_until(lambda: recorder.recording and recorder.recording.seconds > 0.6 + 0.05 * number)
        return recorder.recording and recorder.recording.seconds

    def export(_number: int) -> object:
        session.exporter.export_tags(
            ids * 100, "wide", claim_output(folder / "tags.csv", "tags", overwrite=True)
        )
        wait_for_jobs(window)
        return None

    steps: dict[str, Callable[[int], object]] = dict(
        zip(KINDS, (label, import_, train, record, export), strict=True)
    )
    for number in count():
        print(json.dumps(steps[kind](number)), flush=True)


def main(trials: int) -> None:
    rng, shown = np.random.default_rng(0), {kind: list[int]() for kind in KINDS}
    with fresh_home() as folder:
        prepare(folder)
        for number in range(trials):
            kind = KINDS[number % len(KINDS)]
            shown[kind].append(trial(folder, kind, rng.uniform(0, 1.5), number))
    print_table(
        ["Killed during", "Kills survived", "Steps shown as done, all found"],
        [[k, len(v), sum(v)] for k, v in shown.items()],
    )


if __name__ == "__main__":
    if sys.argv[2:]:
        work_until_killed(sys.argv[1], Path(sys.argv[2]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 50)
