"""Rolling backups of a project, in a folder beside it. Only an undamaged copy is kept."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tagstudio.files import move_into_place, replacing
from tagstudio.project.database import check_whole, explained

_NEWEST, _EARLIER_DAYS = 3, 2
_PAGES_AT_ONCE = 512
_SUFFIX, _TIME = ".backup", "%Y-%m-%dT%H%M%S.%fZ"


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    rolling: bool
    """False for a backup made before a migration, which is never deleted"""

    def __str__(self) -> str:
        return f"{self.made.astimezone():%Y-%m-%d %H:%M}"


def backup_folder(project: Path) -> Path:
    return project.with_name(f"{project.name}.backups")


def list_backups(project: Path) -> list[Backup]:
    """Newest first."""
    found = []
    for path in backup_folder(project).glob(f"[0-9]*{_SUFFIX}"):
        moment, _, note = path.stem.partition(" ")
        with suppress(ValueError):
            found.append(
                Backup(path, datetime.strptime(moment, _TIME).replace(tzinfo=UTC), not note)
            )
    return sorted(found, key=lambda backup: backup.made, reverse=True)


def back_up(
    db: sqlite3.Connection, project: Path, note: str = "", pause: Callable[[], None] = lambda: None
) -> Callable[[], None]:
    """Copy `db`, calling `pause` between stretches of it.

    The copy counts only once the returned function has been called, which no longer needs `db`.
    That raises `DamagedError` if the project is damaged, and then keeps the earlier backups.
    """
    folder = backup_folder(project)
    name = f"{datetime.now(UTC):{_TIME}} {note}".strip() + _SUFFIX
    with explained(project):
        folder.mkdir(exist_ok=True)
        unchecked = folder / ".unchecked"
        for path in folder.glob(".*"):  # left by a crash
            path.unlink()
        with closing(sqlite3.connect(unchecked)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            copy.execute("PRAGMA synchronous = OFF")
            db.backup(copy, pages=_PAGES_AT_ONCE, progress=lambda *_: pause())

    def keep() -> None:
        with replacing(folder / name, durable=True) as scratch:
            move_into_place(unchecked, scratch)
            with explained(project), closing(sqlite3.connect(scratch)) as copy:
                check_whole(copy, project)
        _roll(project)

    return keep


def _roll(project: Path) -> None:
    """Delete old backups, but keep earlier days', which many short commands would push out."""
    rolling = [backup for backup in list_backups(project) if backup.rolling]
    days = {backup.made.date() for backup in rolling[:_NEWEST]}
    most_days = len(days) + _EARLIER_DAYS
    for backup in rolling[_NEWEST:]:
        if backup.made.date() in days or len(days) == most_days:
            with suppress(OSError):
                backup.path.unlink()
        else:
            days.add(backup.made.date())
