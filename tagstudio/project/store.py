"""An open project. There is no Save: each change is one transaction, from any thread."""

import itertools
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self

from tagstudio.errors import Cancelled, DamagedError, FileError
from tagstudio.project.backups import back_up, list_backups
from tagstudio.project.database import DAMAGED, check_whole, connect, explained, format_of
from tagstudio.project.history import History, UndoStep
from tagstudio.project.keys import Key, T
from tagstudio.project.lock import RENEWED_EVERY_S, ProjectLock
from tagstudio.project.migration import migrate
from tagstudio.project.schema import FORMAT_VERSION, REMOVED, create_tables
from tagstudio.project.snapshot import snapshot

Removable = Literal["collections", "recordings", "models", "evaluations"]

BACKUP_EVERY_S = 600
_CHECKED_AT_ONCE_BYTES = 16 << 20
"""A larger project is checked through its first backup, so that opening it stays quick."""
_ROWS_AT_ONCE = 1000


class _Turn(threading.local):
    step: int | None = None
    writing = False


class Project:
    def __init__(
        self, path: Path, program: str = "a TagStudio script", *, scratch: bool = False
    ) -> None:
        """Open it for changing, and create it if there is none. Others who try are told `program`.

        With `scratch`, open a private copy instead. That works while the project is being changed.
        """
        self.path = path.resolve()
        self.on_step: Callable[[UndoStep, bool | None], object] = lambda _step, _forwards: None
        """Called on the thread that made a step (`None`), undid it (false) or redid it (true)"""
        self.on_files_changed: Callable[[], object] = lambda: None
        """Called on whichever thread finds that recordings have gone, come back or been replaced"""
        self.on_trouble: Callable[[FileError], object] = lambda _error: None
        """Called from another thread if a backup fails or shows damage"""
        self._idle: list[sqlite3.Connection] = []
        self._turn, self._numbers = _Turn(), itertools.count(1)
        self._queue, self._writer_lock = threading.Lock(), threading.Lock()
        self.closed = False
        self._lock: ProjectLock | None = None
        self._damage: DamagedError | None = None
        self._unsaved = False
        """Whether it has changed since its last backup"""
        with ExitStack() as opened, explained(self.path):
            if scratch:
                self._file = opened.enter_context(snapshot(self.path))
            else:
                self._file = self.path
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._lock = ProjectLock(self.path, program)
                opened.callback(self._lock.release)
            self._open(opened)
            if self._lock:
                self._start_backups(opened)
            self._opened = opened.pop_all()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that no other thread uses meanwhile. A commit waits for it, so be brief."""
        if self._turn.writing:
            yield self._db
            return
        with self._explained():
            try:
                db = self._idle.pop()
            except IndexError:
                db = connect(self._file)
            try:
                yield db
            finally:
                self._idle.append(db)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and not for undo: for what files and models say, not people."""
        with self._transaction(None) as db:
            yield db

    @contextmanager
    def editing(self, title: str) -> Iterator[sqlite3.Connection]:
        """All or nothing, as a step of undo or as part of the step that this thread is making."""
        with self.step(title), self._transaction(self._turn.step or None) as db:
            yield db

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        """Make one step of this thread's edits. If they are cut short, it holds what was done."""
        if self._turn.step is not None:
            yield
            return
        self._turn.step = number = next(self._numbers)
        try:
            yield
        finally:
            self._turn.step = None
            with self._writer(), self._explained():
                step = self.history.finish(number, title)
            if step:
                self.on_step(step, None)

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """Keep this thread's edits out of undo, where they only follow changes on the disk."""
        before, self._turn.step = self._turn.step, 0
        try:
            yield
        finally:
            self._turn.step = before

    def undo(self) -> UndoStep | None:
        return self._replay(forwards=False)

    def redo(self) -> UndoStep | None:
        return self._replay(forwards=True)

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.reading() as db:
            return db.execute(sql, values).fetchall()

    def rows(self, sql: str, key: str, *values: object) -> Iterator[Any]:
        """A long result in order of `key`, read in pages so that no edit waits for the whole.

        `sql` selects `key` first, and ends in a condition.
        """
        after = 0
        while page := self.query(
            f"{sql} AND {key} > ? ORDER BY {key} LIMIT {_ROWS_AT_ONCE}", *values, after
        ):
            yield from page
            if len(page) < _ROWS_AT_ONCE:
                return
            after = page[-1][0]

    def recall(self, key: Key[T]) -> T:
        """The value that was last remembered for one of `keys`, or else the key's default."""
        rows = self.query("SELECT value FROM state WHERE key = ?", key.name)
        return key.decode(rows[0][0]) if rows else key.default

    def remember(self, key: Key[T], value: T) -> None:
        """Store a choice or a position. This is no step of undo."""
        if self.recall(key) != value:
            with self._transaction(None, worth_a_backup=False) as db:
                db.execute("REPLACE INTO state VALUES (?, ?)", (key.name, key.encode(value)))

    def remove(self, table: Removable, ids: Iterable[int]) -> None:
        with self.editing("Remove") as db:
            db.executemany(
                f"UPDATE {table} SET removed = {REMOVED} WHERE id = ?", ((id_,) for id_ in ids)
            )

    def check(self) -> None:
        """Raises `DamagedError` unless the whole file is sound."""
        with self.reading() as db:
            check_whole(db, self.path)

    def close(self) -> None:
        self.closed = True
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _open(self, opened: ExitStack) -> None:
        size = self._file.stat().st_size if self._file.exists() else 0
        if not size and self._file.exists() and list_backups(self.path):
            raise DamagedError(self.path, f"{DAMAGED} (the file is empty).")
        if self._lock and size:
            self._prepare_migration()
        self._db = db = opened.enter_context(closing(connect(self._file)))
        opened.callback(self._close_readers)
        version = format_of(db, self.path)
        if version == 1 and not self._lock:
            check_whole(db, self.path)
        db.execute("PRAGMA journal_mode = DELETE")
        db.execute(f"PRAGMA synchronous = {'FULL' if self._lock else 'OFF'}")
        if not version:
            create_tables(db)
        elif version < FORMAT_VERSION:
            migrate(db)
        elif size <= _CHECKED_AT_ONCE_BYTES:
            check_whole(db, self.path)
        db.execute("PRAGMA cache_spill = OFF")  # readers then wait only for the commit itself
        self.history = History(db)
        with self._transaction(None, worth_a_backup=False):
            _purge(db)
        self._unsaved = version != FORMAT_VERSION or size > _CHECKED_AT_ONCE_BYTES

    def _prepare_migration(self) -> None:
        """Check and back up a copy, since merely connecting to format 1 can write to it."""
        with self.path.open("rb") as file:
            uses_log = file.read(20)[18:] == b"\2\2"
            outdated = file.seek(60) and int.from_bytes(file.read(4)) == 1
        if uses_log or outdated:
            with snapshot(self.path) as copy, closing(connect(copy)) as db:
                if 0 < (version := format_of(db, self.path)) < FORMAT_VERSION:
                    check_whole(db, self.path)
                    db.execute("PRAGMA journal_mode = DELETE")
                    back_up(db, self.path, f"format {version}")()

    def _start_backups(self, opened: ExitStack) -> None:
        assert self._lock
        self._unsaved |= self._lock.after_crash or not list_backups(self.path)
        stop = threading.Event()
        thread = threading.Thread(target=self._keep_safe, args=(stop,), daemon=True)
        thread.start()
        opened.callback(self._back_up_at_close)
        opened.callback(thread.join)
        opened.callback(stop.set)

    def _keep_safe(self, stop: threading.Event) -> None:
        assert self._lock
        due = 0.0
        while not stop.wait(RENEWED_EVERY_S):
            self._lock.renew()
            if time.monotonic() >= due and self._unsaved:
                due = time.monotonic() + BACKUP_EVERY_S
                with suppress(Cancelled):
                    self._back_up(stop)

    def _back_up_at_close(self) -> None:
        if self._unsaved:
            self._back_up(threading.Event())

    def _back_up(self, stop: threading.Event) -> None:
        def let_others_write() -> None:
            self._writer_lock.release()
            with self._queue:
                self._writer_lock.acquire()
            if stop.is_set():
                self._unsaved = True
                raise Cancelled

        if self._damage:
            return
        try:
            with self._explained():
                with self._writer():
                    self._unsaved = False
                    keep = back_up(self._db, self.path, pause=let_others_write)
                keep()
        except FileError as error:
            self._unsaved = True
            self.on_trouble(error if self._damage else FileError(self.path, f"No backup: {error}"))

    def _close_readers(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _writer(self) -> Iterator[None]:
        with self._queue:  # first come, first served: a busy job cannot keep the window waiting
            self._writer_lock.acquire()
        try:
            yield
        finally:
            self._writer_lock.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with explained(self.path):
                yield
        except DamagedError as error:
            self._damage = error
            raise

    @contextmanager
    def _transaction(
        self, step: int | None, *, worth_a_backup: bool = True
    ) -> Iterator[sqlite3.Connection]:
        if self._turn.writing:
            yield self._db
            return
        with self._writer(), self._explained():
            if self._damage:  # writing would only spread it
                raise self._damage
            if self._lock:
                self._lock.check()
            self._turn.writing = True
            try:
                with self._db as db:
                    db.execute("BEGIN IMMEDIATE")
                    self.history.record_as(step)
                    before = db.total_changes
                    yield db
                    self._unsaved |= worth_a_backup and db.total_changes > before
            finally:
                self._turn.writing = False

    def _replay(self, *, forwards: bool) -> UndoStep | None:
        history = self.history
        with self._transaction(None) as db:
            source, target = (history.done, history.undone)[:: -1 if forwards else 1]
            if not source:
                return None
            history.replay(source[-1], forwards=forwards)
            db.commit()  # if that fails, the step stays where it is
            target.append(step := source.pop())
        self.on_step(step, forwards)
        return step


def _purge(db: sqlite3.Connection) -> None:
    """Delete what was removed, now that nobody can undo that any more."""
    for table in ("collections", "recordings", "models", "evaluations", "sources", "searches"):
        db.execute(f"DELETE FROM {table} WHERE removed")
    for table in ("renames", "deployments", "combined_tables"):
        db.execute(f"DELETE FROM {table} WHERE removed")
    db.execute(
        "DELETE FROM finds WHERE id NOT IN (SELECT find_id FROM answers)"
        " AND id NOT IN (SELECT max(id) FROM finds GROUP BY collection_id)"
    )
    db.execute(f"DELETE FROM boxes WHERE removed AND removed = {REMOVED}")
    for table in ("models", "evaluations", "sources"):
        gone = f"owner_id NOT IN (SELECT id FROM {table})"
        db.execute(f"DELETE FROM thresholds WHERE owner = '{table}' AND {gone}")


def free_name(db: sqlite3.Connection, table: str, name: str, where: str = "1") -> str:
    """`name`, numbered if the table has it already."""
    taken = {
        row[0] for row in db.execute(f"SELECT name FROM {table} WHERE NOT removed AND {where}")
    }
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(free for free in (name, *numbered) if free not in taken)
