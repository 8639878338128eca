"""Find recordings again after they, or the project, have moved."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path, PurePath, PureWindowsPath

from tagstudio.dataset import label_key
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project, storable


def follow_move(project: Project) -> None:
    """Audio that has gone is looked for where it used to lie relative to the project."""
    here, before = project.path.parent, os.fsdecode(project.recall("folder") or "")
    if before == str(here):
        return
    for table, column in (("recordings", "path"), ("collections", "source")) if before else ():
        stored = [
            (id_, os.fsdecode(text))
            for id_, text in project.query(f"SELECT id, {column} FROM {table}")
        ]
        moved = ((id_, _moved(text, before, here)) for id_, text in stored if not _exists(text))
        found = [(storable(path), id_) for id_, path in moved if _exists(path)]
        with project.writing() as db:
            db.executemany(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE id = ?", found)
    project.remember("folder", storable(str(here)))


def relinks(known: Sequence[Recording], files: Iterable[Path]) -> dict[int, Path]:
    """For each missing recording, the one of `files` with its name, suffix aside.

    Among several, the most folder names in common decide, then the size. A tie is not guessed.
    """
    taken, by_stem = {recording.file for recording in known}, defaultdict(list)
    for path in files:
        if str(path) not in taken:
            by_stem[label_key(path.stem)].append(path)
    found = {}
    for recording in (each for each in known if not _exists(each.file)):
        old = PureWindowsPath(recording.file)
        fits = Counter(
            {path: _fit(old, recording.stamp, path) for path in by_stem[label_key(old.stem)]}
        )
        best = fits.most_common(2)
        if len(best) == 1 or (best and best[0][1] > best[1][1]):
            found[recording.id] = best[0]
    # Two sites' recorders write the same names. Only the better claim to a file stands.
    claims = defaultdict(list)
    for path, fit in found.values():
        claims[path].append(fit)
    return {
        id_: path
        for id_, (path, fit) in found.items()
        if sum(other >= fit for other in claims[path]) == 1
    }


def folders_in_common(one: Sequence[str], other: Sequence[str]) -> int:
    """Counted from the end."""
    pairs = zip(one[::-1], other[::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (never raises)


def _fit(old: PurePath, stamp: str, path: Path) -> int:
    same_size = stamp.partition(" ")[0] == str(path.stat().st_size) if path.is_file() else False
    return (
        4 * folders_in_common(old.parent.parts, path.parent.parts)
        + 2 * same_size
        + (old.name == path.name)
    )


def _moved(path: str, before: str, here: Path) -> str:
    """By their parts, as the project may come from a system with other separators."""
    old, folder = PureWindowsPath(path).parts, PureWindowsPath(before).parts
    shared = folders_in_common(old[::-1], folder[::-1])
    return (
        os.path.normpath(here.joinpath(*[".."] * (len(folder) - shared), *old[shared:]))
        if shared
        else path
    )
