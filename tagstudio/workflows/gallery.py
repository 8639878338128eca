"""Thumbnails of a collection's boxes, and their order by call type."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.calls.describe import thumbnail
from tagstudio.calls.grouping import call_types
from tagstudio.errors import DataError, FileError
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, recordings
from tagstudio.project.store import Project
from tagstudio.workflows.boxes import measure_boxes


def box_thumbnails(
    project: Project, ids: Sequence[int], side_px: int, progress: Progress = SILENT
) -> dict[int, Array]:
    """A uint8 (side_px, side_px) spectrogram of each box; zeros if its file cannot be read."""
    pictures = dict.fromkeys(ids, np.zeros((side_px, side_px), np.uint8))
    found = sorted(
        boxes.boxes_by_id(project, ids), key=lambda b: (b.recording_id, b.segment.start_s)
    )
    for recording_id, each in groupby(found, lambda box: box.recording_id):
        progress.check()
        with suppress(FileError), open_audio(recordings.path_of(project, recording_id)) as reader:
            pictures |= {box.id: thumbnail(reader, box.segment, side_px) for box in each}
    return pictures


def cluster_boxes(
    project: Project, collection_id: int, count: int, progress: Progress = SILENT
) -> dict[int, int]:
    """The call type of each box id, from 0 to `count` - 1. The most typical boxes come first."""
    ids, fingerprints = _fingerprints(project, collection_id, progress)
    types, order = call_types(fingerprints, count, progress)
    return dict(zip(ids[order].tolist(), types[order].tolist(), strict=True))


def _fingerprints(project: Project, collection_id: int, progress: Progress) -> tuple[Array, Array]:
    measure_boxes(project, collection_id, progress.muted())
    ids, fingerprints = boxes.fingerprints_in(project, collection_id)
    if not ids:
        raise DataError("None of the boxes could be read from its file.")
    return np.array(ids), fingerprints
