"""Write the demo's synthetic audio, as ordinary datasets and recorders' cards."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import soundfile

from tagstudio.files import replacing
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import text_file
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.segments import Segment
from tagstudio.synthetic import survey
from tagstudio.synthetic.birds import dawn
from tagstudio.synthetic.music import piece, song
from tagstudio.synthetic.scenes import scene, walk
from tagstudio.synthetic.sounds import RATE_HZ, SyntheticClip

Generator = Callable[[np.random.Generator, int], SyntheticClip]

KINDS: dict[str, tuple[str, Generator]] = {
    "music": ("Piece", piece),
    "birds": ("Dawn", dawn),
    "scenes": ("Scene", scene),
}
SOUGHT = "warbler"
"""The species of which the survey comes with a few boxes"""

_FIRST_DAWN = datetime(2026, 5, 1, 4)
_SONGS = 8
_SURVEY_SEED, _WALK_SEED, _SONG_SEED = 1, 2, 3
"""Not the clips' seed, so that no model has heard them"""


def table_path(parent: Path, kind: str) -> Path:
    return parent / f"Synthetic {kind}" / "labels.csv"


def examples_path(parent: Path) -> Path:
    """The survey's table of boxes. Its recordings and its deployment table lie beside it."""
    return parent / "Synthetic survey" / "examples.csv"


def song_paths(parent: Path) -> list[Path]:
    return [parent / "Synthetic songs" / f"Synthetic song {n + 1}.wav" for n in range(_SONGS)]


def walk_path(parent: Path) -> Path:
    return parent / "Synthetic walk.wav"


def write_collection(
    parent: Path, kind: str, count: int = 60, seed: int = 0, progress: Progress = SILENT
) -> Path:
    """Write `count` clips of one of `KINDS` into a folder below `parent`. Returns its table."""
    title, generate = KINDS[kind]
    table = table_path(parent, kind)

    def write(index: int) -> tuple[str, ...]:
        clip = generate(np.random.default_rng((seed, index)), index)
        # Birds are named as a field recorder would, so that they have a site and a clock.
        moment = _FIRST_DAWN + timedelta(days=index // 12, minutes=20 * (index % 12))
        ending = f"_{moment:%Y%m%d_%H%M%S}" if kind == "birds" else f"-{index + 1:03}"
        _write_audio(table.parent / (name := f"synthetic-{kind}{ending}.wav"), clip.samples)
        return name, ";".join(clip.labels), f"{title} {index + 1:02} (synthetic)"

    rows = list(progress.track(thread_map(write, range(count)), count))
    with text_file(table) as file:
        write_rows(file, [("file", "labels", "title"), *rows])
    return table


def write_survey(parent: Path, progress: Progress = SILENT) -> None:
    """Write a folder for each site, a deployment table, and last the table of `examples_path`."""
    table, visits = examples_path(parent), list(survey.schedule())

    def write(index: int) -> tuple[str, list[Segment]]:
        visit = visits[index]
        samples, calls = survey.soundscape(np.random.default_rng((_SURVEY_SEED, index)), visit)
        name = f"{visit.site}/{visit.started:%Y%m%d_%H%M%S}.wav"
        _write_audio(table.parent / name, samples)
        return name, [call for call in calls if call.label == SOUGHT]

    written = list(progress.track(thread_map(write, range(len(visits))), len(visits)))
    dates = (survey.FIRST_DAY + timedelta(days=days) for days in (0, survey.DAYS - 1))
    first, last = (f"{date:%Y-%m-%d}" for date in dates)
    with text_file(table.with_name("deployments.csv")) as file:
        sites = [(s, *position, first, last, "UTC+1", s) for s, position in survey.SITES.items()]
        titles = ("site", "latitude", "longitude", "start", "end", "time zone", "folder")
        write_rows(file, [titles, *sites])
    name, calls = next(each for each in written if each[1])
    with text_file(table) as file:
        rows = [(name, c.start_s, c.end_s, c.low_hz, c.high_hz, c.label) for c in calls]
        write_rows(file, [("file", "start", "end", "low_hz", "high_hz", "label"), *rows])


def write_songs(parent: Path, progress: Progress = SILENT) -> None:
    """Write those that are missing. They have no labels."""
    for index, path in enumerate(progress.track(song_paths(parent), _SONGS)):
        if not path.is_file():
            _write_audio(path, song(np.random.default_rng((_SONG_SEED, index)), index))


def write_walk(parent: Path) -> None:
    _write_audio(walk_path(parent), walk(np.random.default_rng(_WALK_SEED)))


def _write_audio(path: Path, samples: Array) -> None:
    with replacing(path) as scratch:
        soundfile.write(scratch, 0.5 * samples / (np.abs(samples).max() or 1), RATE_HZ)
