"""Whole processes at the usual size and at ten times that, each under a cap on its memory.

python -m benchmarks.scale [recording] [mp3] [segments]        on Linux

For 10,000 and 100,000 recordings, see `benchmarks.library`.
"""

import os
import resource
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.harness import data_folder, fresh_home, print_table, run_python
from benchmarks.training import mp3_folder
from tagstudio.project import boxes, facts, recordings
from tagstudio.project.store import Project
from tagstudio.segments import Segment

CAP_BYTES = 3 << 30
"""On private, writable memory, of which libraries reserve far more than they use"""
_BOXES_EACH = 1000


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


def boxed_project(folder: Path, count: float) -> Path:
    soundfile.write(folder / "a.wav", np.zeros(8000), 8000)
    with Project(folder / "boxes.tagstudio") as project:
        collection = recordings.ensure_collection(project, "Boxes", "boxes")
        for number in range(int(count) // _BOXES_EACH):
            (id_,) = recordings.add_files(
                project, collection, [(str(folder / f"{number}.wav"), "")]
            )
            (recording,) = recordings.recordings_by_id(project, [id_])
            facts.set_facts(project, [(recording, facts.FileFacts("-", 3600, 48_000, "-"))])
            drawn = (
                (id_, Segment(3 * n, 3 * n + 1, 2000, 6000, f"species {n % 30}"))
                for n in range(_BOXES_EACH)
            )
            boxes.change_boxes(project, [], drawn)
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


CASES: dict[str, tuple[str, float, Callable[[Path, float], Path], list[Work]]] = {
    "recording": ("2.4 and 24 hours of WAV", 2.4, field_recording, [VIEW, command("segment")]),
    "mp3": ("1.5 and 15 hours of MP3", 1.5, long_mp3, [VIEW, command("predict", "starter-music")]),
    "segments": (
        "100,000 and 1,000,000 segments",
        100_000,
        boxed_project,
        [
            ("Export them as one Raven table", lambda path: ["-c", _EXPORT, path]),
            (
                "`convert` that to CSV",
                lambda p: [
                    "-m",
                    "tagstudio",
                    "convert",
                    p.with_name("all.txt"),
                    p.with_name("all.csv"),
                    "--to",
                    "csv",
                ],
            ),
        ],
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
                path = make(folder, size)
                for row, (_name, arguments) in zip(cells, works, strict=True):
                    row.append("{:.1f} s, {:.0f} MB".format(*run_python(*arguments(path))))
        rows += cells
    print_table(["Input", "Work", "Usual size", "Ten times"], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or list(CASES))
