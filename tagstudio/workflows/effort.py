"""Which recordings a combined table of results has searched. Detectors leave silent ones out."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tagstudio.formats.matching import stem_key
from tagstudio.progress import SILENT, Progress
from tagstudio.project import combined_tables as stored
from tagstudio.project.combined_tables import CombinedTable
from tagstudio.project.recordings import Recording, list_recordings
from tagstudio.project.store import Project
from tagstudio.spool import chunked
from tagstudio.workflows.audio_files import ROWS_PER_TRANSACTION, current_recordings

SCOPES = {
    "folder": "the recordings below its own folder",
    "named": "the recordings below the folders that it names",
    "listed": "only the recordings that it names",
    "collection": "all recordings of the collection",
}


@dataclass(frozen=True)
class Coverage:
    table: CombinedTable
    named: int
    silent: int
    """Recordings that it searched without naming them"""
    hours: float

    def __str__(self) -> str:
        return (
            f"{self.table.path.name} is taken to have searched {SCOPES[self.table.scope]}: "
            f"{self.named + self.silent:,}, with nothing found in {self.silent:,}."
        )


def cover(
    project: Project,
    collection_id: int,
    tables: Sequence[CombinedTable],
    progress: Progress = SILENT,
) -> list[Coverage]:
    """Mark what these tables searched. One without a scope keeps its own, or gets the default."""
    known = current_recordings(project, collection_id, progress) if tables else []
    earlier = {(t.source_id, t.path): t for t in stored.list_combined(project, collection_id)}
    done = []
    with project.step("Change What Was Searched"):
        for given in tables:
            before = earlier.get((given.source_id, given.path))
            named, silent = stored.searched_by(project, given)
            scope = given.scope or (before.scope if before else _default(given, named, known))
            if (table := replace(given, scope=scope)) != before:
                stored.put_combined(project, table)
            wanted = _in_scope(table, named, known)
            for batch in chunked(silent - wanted, ROWS_PER_TRANSACTION):
                stored.unmark_searched(project, table, batch)
            for batch in chunked(sorted(wanted - silent), ROWS_PER_TRANSACTION):
                stored.mark_searched(project, table, batch)
            done.append(_coverage(project, table, known))
    return done


def cover_new(
    project: Project, collection_id: int, ids: set[int], progress: Progress = SILENT
) -> None:
    """Mark recordings that are added after a table, if their files were there before it."""
    tables = stored.list_combined(project, collection_id) if ids else []
    known = current_recordings(project, collection_id, progress) if tables else []
    for table in tables:
        wanted = ids & _in_scope(table, stored.searched_by(project, table)[0], known)
        older = (r.id for r in known if r.id in wanted and _is_older(r.path, table.path))
        for batch in chunked(older, ROWS_PER_TRANSACTION):
            stored.mark_searched(project, table, batch)


def list_coverage(project: Project, collection_id: int) -> list[Coverage]:
    tables = stored.list_combined(project, collection_id)
    known = list_recordings(project, collection_id) if tables else []
    return [_coverage(project, table, known) for table in tables]


def _default(table: CombinedTable, named: set[int], known: Sequence[Recording]) -> str:
    below = _below(table.path.parent)
    return "folder" if all(r.file.startswith(below) for r in known if r.id in named) else "named"


def _in_scope(table: CombinedTable, named: set[int], known: Sequence[Recording]) -> set[int]:
    """The readable recordings that it searched and does not name."""
    holding = {r.file.rpartition(os.sep)[0] for r in known if r.id in named}
    folders = {
        "folder": (_below(table.path.parent),),
        "named": tuple(map(_below, holding)),
        "listed": (),
        "collection": ("",),
    }[table.scope]
    inside = (r for r in known if r.seconds and r.file.startswith(folders))
    return {
        r.id for r in inside if not table.doubtful or stem_key(r.file) not in table.doubtful
    } - named


def _coverage(project: Project, table: CombinedTable, known: Sequence[Recording]) -> Coverage:
    seconds = {recording.id: recording.seconds for recording in known}
    named, silent = (ids & seconds.keys() for ids in stored.searched_by(project, table))
    return Coverage(
        table, len(named), len(silent), sum(map(seconds.__getitem__, named | silent)) / 3600
    )


def _below(folder: Path | str) -> str:
    return str(folder).rstrip(os.sep) + os.sep


def _is_older(audio: Path, table: Path) -> bool:
    with suppress(OSError):
        return audio.stat().st_mtime <= table.stat().st_mtime
    return False
