"""Update the paths of the audio after a project has been moved together with it."""

import os
from pathlib import Path, PureWindowsPath

from tagstudio.formats.matching import folders_in_common
from tagstudio.project import keys
from tagstudio.project.database import storable
from tagstudio.project.store import Project

_PATHS = (
    ("recordings", "path"),
    ("collections", "source"),
    ("searches", "file"),
    ("combined_tables", "file"),
)


def follow_move(project: Project) -> None:
    """Look for missing files where they used to lie relative to the project.

    Whether the audio there is the same is then checked as for any changed file.
    """
    here, before = project.path.parent, project.recall(keys.FOLDER)
    if before == str(here):
        return
    for table, column in _PATHS if before else ():
        rows = project.query(f"SELECT id, {column} FROM {table} WHERE {column} != ''")
        stored = [(id_, os.fsdecode(text)) for id_, text in rows]
        moved = ((id_, _moved(text, before, here)) for id_, text in stored if not _exists(text))
        found = [(storable(path), id_) for id_, path in moved if _exists(path)]
        with project.writing() as db:
            db.executemany(f"UPDATE {table} SET {column} = ? WHERE id = ?", found)
    project.remember(keys.FOLDER, str(here))


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (never raises)


def _moved(path: str, before: str, here: Path) -> str:
    """The path after the move. It compares parts, as another system may use other separators."""
    old, folder = PureWindowsPath(path).parts, PureWindowsPath(before).parts
    shared = folders_in_common(old[::-1], folder[::-1])
    return (
        os.path.normpath(here.joinpath(*[".."] * (len(folder) - shared), *old[shared:]))
        if shared
        else path
    )
