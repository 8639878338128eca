"""Whole processes at the usual size and at ten times that, each under a cap on its memory.

python -m benchmarks.scale [recording] [mp3] [boxes] [long] [detections]     on Linux

For 10,000 and 100,000 recordings, see `benchmarks.library`.
"""

import os
import resource
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.harness import data_folder, fresh_home, print_table, run_python
from benchmarks.training import mp3_folder
from tagstudio.project import boxes, facts, recordings, scans, sources
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection

CAP_BYTES = 3 << 30
"""On private, writable memory, of which libraries reserve far more than they use"""


def field_recording(folder: Path, hours: float) -> Path:
    """A real dawn chorus, over and over."""
    samples, rate_hz = soundfile.read(data_folder() / "boxes/powdermill.flac", dtype="int16")
    with soundfile.SoundFile(
        path := folder / "long.wav", "w", rate_hz, 1, "PCM_16", format="RF64"
    ) as file:
        while (missing := round(hours * 3600 * rate_hz) - file.frames) > 0:
            file.write(samples[:missing])
    return path


def long_mp3(folder: Path, hours: float) -> Path:
    """Four-minute files joined end to end, so that no header gives its length."""
    songs = sorted(mp3_folder(100, 12).parent.glob("*.mp3"))
    with (path := folder / "long.mp3").open("wb") as file:
        for number in range(round(hours * 15)):
            file.write(songs[number % len(songs)].read_bytes()[2000:])
    return path


def boxed_project(folder: Path, count: float, each: int = 0, *, detections: bool = False) -> Path:
    """Synthetic boxes or detections: `each` on every recording, or else all on one."""
    rng, each = np.random.default_rng(0), each or int(count)
    with Project(folder / "boxes.tagstudio") as project:
        collection = recordings.ensure_collection(project, "Boxes", "boxes")
        files = [(str(folder / f"{number}.wav"), "") for number in range(int(count) // each)]
        ids = recordings.add_files(project, collection, files)
        about = facts.FileFacts("-", 3.6 * each, 48_000, "0" * 32)
        facts.set_facts(project, [(r, about) for r in recordings.recordings_by_id(project, ids)])
        with project.writing() as db:
            source = sources.add_source(db, collection, "detector", "")
            scans.set_window(db, source, 1)
            for id_ in ids:
                rows = (
                    (3 * n + x, f"species {n % 30}", x)
                    for n, x in enumerate(rng.random(each).tolist())
                )
                if detections:
                    found = [Detection(id_, at_s, at_s + 1, label, x) for at_s, label, x in rows]
                    scans.set_detections(project, source, [(id_, found)])
                else:
                    drawn = [
                        Segment(at_s, at_s + x, 2000 * x, 6000 + x, label)
                        for at_s, label, x in rows
                    ]
                    boxes.replace_imported(db, source, id_, [(box, None) for box in drawn])
    return project.path


_VIEW = """
import sys; from pathlib import Path
from benchmarks.window import *
application, path = Application(), Path(sys.argv[1])
(window := MainWindow(Session(default_project()))).show()
window.session.tagger.choose(None, 1)
window.session.open([path]); view = window.panes.viewer.spectrogram
wait_until(lambda: view.mosaic and not view.mosaic.missing)
view.show_span(view.info.seconds - 30, view.info.seconds)
wait_until(lambda: view.mosaic.start and not view.mosaic.missing)
window.close()
"""
_EXPORT = """
import sys; from pathlib import Path
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.project import boxes, recordings, store
from tagstudio.workflows.annotation_export import boxes_to_export
project = store.Project(Path(sys.argv[1]), scratch=True)
known = recordings.list_recordings(project, 1)
files = boxes_to_export(known, lambda id_: boxes.iter_boxes(project, id_))
FORMATS["raven"].write(project.path.with_name("all.txt"), files)
"""

Work = tuple[str, Callable[[Path], Sequence[str | Path]]]

VIEW: Work = ("Open the window, see its start and its end", lambda path: ["-c", _VIEW, path])


def command(name: str, *arguments: str) -> Work:
    title = f"`{' '.join([name, *arguments])}`"
    return title, lambda path: [
        "-m",
        "tagstudio",
        name,
        *arguments,
        path,
        "--out",
        path.with_name(name),
    ]


def export(table: str) -> Work:
    arguments = ("-m", "tagstudio", "export")
    return f"`export PROJECT {table}`", lambda path: [
        *arguments,
        path,
        table,
        "--out",
        path.with_name(table),
    ]


RAVEN: Work = ("Export them as one Raven table", lambda path: ["-c", _EXPORT, path])
CONVERT: Work = (
    "`convert` that to CSV",
    lambda path: [
        *("-m", "tagstudio", "convert", "--to", "csv"),
        *map(path.with_name, ("all.txt", "all.csv")),
    ],
)
_MILLION = "100,000 and 1,000,000"

CASES: dict[str, tuple[str, float, Callable[[Path, float], Path], list[Work]]] = {
    "recording": ("2.4 and 24 hours of WAV", 2.4, field_recording, [VIEW, command("segment")]),
    "mp3": ("1.5 and 15 hours of MP3", 1.5, long_mp3, [VIEW, command("predict", "starter-music")]),
    "boxes": (
        f"{_MILLION} boxes, 1,000 a recording",
        100_000,
        partial(boxed_project, each=1000),
        [RAVEN, CONVERT, export("boxes")],
    ),
    "long": (f"{_MILLION} boxes on one recording", 100_000, boxed_project, [RAVEN]),
    "detections": (
        f"{_MILLION} detections, 1,000 a recording",
        100_000,
        partial(boxed_project, each=1000, detections=True),
        [export("detections")],
    ),
}


def main(names: list[str]) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    rows = []
    for title, usual, make, works in map(CASES.__getitem__, names):
        cells = [[title, name] for name, _arguments in works]
        for size in (usual, 10 * usual):
            with fresh_home() as folder:
                with ProcessPoolExecutor(1) as apart:  # or its memory would count as the work's
                    path = apart.submit(make, folder, size).result()
                for row, (_name, arguments) in zip(cells, works, strict=True):
                    row.append("{:.1f} s, {:.0f} MB".format(*run_python(*arguments(path))))
        rows += cells
    print_table(["Input", "Work", "Usual size", "Ten times"], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or list(CASES))
