"""The demo: small labelled collections of synthetic audio, written as ordinary datasets."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import soundfile

from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.files import replacing
from tagstudio.formats.label_table import read_label_table
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import text_file
from tagstudio.parallel import thread_map
from tagstudio.pipeline.train import Plan
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, recordings
from tagstudio.project.store import Project
from tagstudio.synthetic.birds import dawn
from tagstudio.synthetic.music import piece
from tagstudio.synthetic.scenes import scene
from tagstudio.synthetic.sounds import RATE_HZ, SyntheticClip
from tagstudio.workflows.adding import import_dataset
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.boxes import find_in_recordings
from tagstudio.workflows.scanning import scan_collection

Generator = Callable[[np.random.Generator, int], SyntheticClip]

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


def add_collections(project: Project, progress: Progress) -> None:
    """Write and import those that are missing. Each kind is sent with its collection."""
    for kind in progress.track(KINDS, len(KINDS)):
        table = table_path(project.path.parent, kind)
        if not table.is_file():
            write_collection(project.path.parent, kind, progress=progress.muted())
        id_ = import_dataset(project, read_label_table(table)).collection_id or 0
        read_files(project, id_, progress.muted())
        progress.send((kind, recordings.collection_by_id(project, id_)))


def scan_and_find_calls(
    project: Project, collection_id: int, model_id: int, progress: Progress
) -> None:
    scan_collection(project, collection_id, model_id, progress.part(0, 0.2))
    if not boxes.box_labels(project, collection_id):
        known = recordings.list_recordings(project, collection_id)
        find_in_recordings(
            project, collection_id, known, FindSettings(), default_detector(), progress.part(0.2, 1)
        )
