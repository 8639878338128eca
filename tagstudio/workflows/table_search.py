"""Search a collection as the window does, and give the library table's rows that match."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from tagstudio.browse.conditions import Cells, Listing, verdict_rows
from tagstudio.browse.matching import find
from tagstudio.browse.query import parse
from tagstudio.browse.text_index import TextIndex
from tagstudio.browse.vocabulary import Vocabulary
from tagstudio.formats.annotations.titles import distinct
from tagstudio.progress import Progress
from tagstudio.project.recordings import Collection, Recording, list_recordings
from tagstudio.project.store import Project
from tagstudio.workflows.library_search import read_taggings
from tagstudio.workflows.model_choice import chosen_model
from tagstudio.workflows.project_tables import table_rows

_NUMBERS = ("tempo_bpm", "seconds", "a4_hz")
_UNSEARCHED = (
    *("file", "audio_id", "collection", "rejected", "complete", "source", "fold", "boxed"),
    *("problem", "started", "tempo_source", "key_source"),
)
"""Columns that the window does not show. Their words, such as `yes`, would match every row."""


def matching_rows(
    project: Project, collection: Collection, text: str, model_id: int | None, progress: Progress
) -> Iterator[Sequence[str]]:
    """A header and the matches, best first, with their `score`. `model_id` is asked first."""
    header, *rows = table_rows(project, "library", [collection], progress)
    listing = _listing(list_recordings(project, collection.id), header, rows)
    first = model_id or ((entry := chosen_model(project, collection)) and entry.id)
    taggings = sorted(read_taggings(project, collection.id), key=lambda t: t.model_id != first)
    query = parse(text, Vocabulary(taggings, {label for label, _ in listing.verdicts}), listing)
    for warning in query.warnings:
        progress.note(warning)
    found = find(query, listing)
    yield ("score", *distinct(header, ["score"]))
    for row in found.ranked(np.flatnonzero(found.matches)):
        yield ("" if found.scores is None else f"{found.scores[row]:.6f}", *rows[row])


def _listing(
    known: Sequence[Recording], header: Sequence[str], rows: Sequence[Sequence[str]]
) -> Listing:
    texts = {title: [row[n] for row in rows] for n, title in enumerate(header)}
    shown = {title: cells for title, cells in texts.items() if title not in _UNSEARCHED}
    shown = {
        "date": [started[:10] for started in texts["started"]],
        "time": [started[11:19] for started in texts["started"]],
        "folder": [recording.folder_name for recording in known],
        **shown,
        "title": [recording.display_name for recording in known],
        "file": [recording.name for recording in known],
    }

    @cache
    def cells(title: str) -> Cells:
        return TextIndex(shown[title]).numbers if title in _NUMBERS else TextIndex(shown[title])

    ids = np.array([recording.id for recording in known], np.int64)
    columns = {title: partial(cells, title) for title in shown}
    return Listing(ids, columns, verdict_rows(recording.labels for recording in known))
