"""Small labelled collections of synthetic audio, written as ordinary datasets."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import soundfile

from tagstudio.files import replacing
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import text_file
from tagstudio.parallel import thread_map
from tagstudio.pipeline.train import Plan
from tagstudio.progress import SILENT, Progress
from tagstudio.synthetic.birds import dawn
from tagstudio.synthetic.music import piece
from tagstudio.synthetic.scenes import scene
from tagstudio.synthetic.sounds import RATE_HZ, Clip

Generator = Callable[[np.random.Generator, int], Clip]

KINDS: dict[str, tuple[str, Generator]] = {
    "music": ("Synthetic piece", piece),
    "birds": ("Synthetic dawn", dawn),
    "scenes": ("Synthetic scene", scene),
}
DEMO_PLAN = Plan("bow-logistic", {"words": 96, "dictionary_frames": 10_000})
_FIRST_DAWN = datetime(2026, 5, 1, 4)


def table_path(parent: Path, kind: str) -> Path:
    return parent / f"Synthetic {kind}" / "labels.csv"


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
        name = f"synthetic-{kind}{ending}.wav"
        with replacing(table.parent / name) as scratch:
            soundfile.write(scratch, 0.5 * clip.samples / np.abs(clip.samples).max(), RATE_HZ)
        return name, ";".join(clip.labels), f"{title} {index + 1:02}"

    rows = list(progress.track(thread_map(write, range(count)), count))
    with text_file(table) as file:
        write_rows(file, [("file", "labels", "title"), *rows])
    return table
