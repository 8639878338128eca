"""Read rows straight from the pages of a damaged SQLite file, which SQLite itself gives up on.

The layout is that of https://sqlite.org/fileformat2.html.
"""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any

_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_TYPES: dict[str, tuple[type, ...]] = {
    "INTEGER": (int,),
    "REAL": (int, float),
    "TEXT": (str,),
    "BLOB": (bytes,),
    "": (int, float, str, bytes),
}
_PATHS = ("path", "source", "file")
_FLAGS = ("present", "verdict", "removed", "unfamiliar")
_BAD_PAGE = (ValueError, IndexError, struct.error)

Row = list[Any]


@dataclass
class Salvaged:
    """One table's rows."""

    columns: list[str]
    rows: list[Row] = field(default_factory=list)
    whole: bool = False
    """Whether all of it could be read"""


@dataclass(frozen=True)
class _Shape:
    """A table's columns in the order in which they are stored: name, type, whether required."""

    columns: list[tuple[str, str, bool]]
    has_rowid: bool

    def fit(self, rowid: int | None, values: Row) -> Row | None:
        if len(values) != len(self.columns) or self.has_rowid != (rowid is not None):
            return None
        row = [rowid, *values[1:]] if self.columns[0][0] == "id" else values
        for (name, kind, required), value in zip(self.columns, row, strict=True):
            allowed = (*_TYPES[kind], bytes) if name in _PATHS else _TYPES[kind]
            if (required or value is not None) and not isinstance(value, allowed):
                return None
            if name in _FLAGS and value not in range(-1, 4):
                return None
        return row


def salvage(data: bytes | mmap, tables_sql: str) -> dict[str, Salvaged]:
    """Every row that fits one of these tables, also on pages that no table leads to any more."""
    pages, shapes = _Pages(data), _shapes(tables_sql)
    found = {name: Salvaged([c[0] for c in shape.columns]) for name, shape in shapes.items()}
    listing = [values for page in pages.tree(1) for _, values in page or () if len(values) == 5]
    for _kind, name, _table, root, _sql in listing:
        whole = True
        for number, records in pages.numbered_tree(root if isinstance(root, int) else 0):
            rows = [shapes[name].fit(*record) for record in records or ()] if name in shapes else []
            if records is None or None in rows:
                whole = False
                pages.seen.discard(number)  # it may be another table's by now
            if name in found:
                found[name].rows += filter(None, rows)
        if name in found:
            found[name].whole = whole
    for records in pages.strays():
        fits = {
            name: [shape.fit(*record) for record in records]
            for name, shape in shapes.items()
            if len(shape.columns) > 2  # two columns could as well be an index
        }
        if len(names := [name for name, rows in fits.items() if None not in rows]) == 1:
            found[names[0]].rows += filter(None, fits[names[0]])
    return found


def _shapes(tables_sql: str) -> dict[str, _Shape]:
    shapes = {}
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(tables_sql)
        listing = (
            "SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        for name, sql in db.execute(listing).fetchall():
            columns = db.execute(f"PRAGMA table_info({name})").fetchall()
            if not (has_rowid := "WITHOUT ROWID" not in sql):
                columns.sort(key=lambda column: column[5] or len(sql))  # the key comes first
            shapes[name] = _Shape([(c[1], c[2], bool(c[3])) for c in columns], has_rowid)
    return shapes


_Records = list[tuple[int | None, Row]]


class _Pages:
    def __init__(self, data: bytes | mmap) -> None:
        stated = int.from_bytes(data[16:18])
        self._data, self._size = data, stated if stated in (1 << n for n in range(9, 16)) else 4096
        self._count = len(data) // self._size
        self.seen: set[int] = set()

    def tree(self, root: int) -> Iterator[_Records | None]:
        return (records for _, records in self.numbered_tree(root))

    def numbered_tree(self, root: int) -> Iterator[tuple[int, _Records | None]]:
        """The records of each page below a root; `None` for a page that cannot be read."""
        waiting, visited = [root], set()
        while waiting:
            number = waiting.pop()
            try:
                if number in visited:
                    raise ValueError("a loop")
                visited.add(number)
                records, children = self._read(number)
            except _BAD_PAGE:
                yield number, None
                continue
            self.seen.add(number)
            waiting += children
            yield number, records

    def strays(self) -> Iterator[_Records]:
        """The records of the pages that are neither in a tree nor free."""
        trunk, free = int.from_bytes(self._data[32:36]), set()
        with suppress(*_BAD_PAGE):
            while trunk and trunk not in free:
                page = self._page(trunk)
                following, count = struct.unpack_from(">II", page)
                free |= {trunk, *struct.unpack_from(f">{count}I", page, 8)}
                trunk = following
        for number in sorted(set(range(2, self._count + 1)) - self.seen - free):
            with suppress(*_BAD_PAGE):
                if records := self._read(number)[0]:
                    yield records

    def _page(self, number: int) -> bytes:
        if not 1 <= number <= self._count:
            raise ValueError("past the end")
        return self._data[(number - 1) * self._size : number * self._size]

    def _read(self, number: int) -> tuple[_Records, list[int]]:
        page, start = self._page(number), 100 if number == 1 else 0
        kind, count = struct.unpack_from(">B2xH", page, start)
        if kind not in (_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF):
            raise ValueError("no page of a tree")
        is_branch, records = kind < _INDEX_LEAF, _Records()
        children = list(struct.unpack_from(">I", page, start + 8)) if is_branch else []
        for offset in struct.unpack_from(f">{count}H", page, start + (12 if is_branch else 8)):
            if is_branch:
                children += struct.unpack_from(">I", page, offset)
            if kind != _TABLE_BRANCH:
                length, offset = _varint(page, offset + 4 * is_branch)
                rowid, offset = _varint(page, offset) if kind == _TABLE_LEAF else (None, offset)
                try:
                    records.append((rowid, _values(self._payload(page, offset, length, kind))))
                except _BAD_PAGE:
                    records.append((rowid, []))
        return records, children

    def _payload(self, page: bytes, offset: int, length: int, kind: int) -> bytes:
        """A cell's bytes, with those on overflow pages. A broken chain cuts them short."""
        most = self._size - 35 if kind == _TABLE_LEAF else (self._size - 12) * 64 // 255 - 23
        if length <= most:
            return page[offset : offset + length]
        least = (self._size - 12) * 32 // 255 - 23
        local = least + (length - least) % (self._size - 4)
        local = local if local <= most else least
        parts, link = [page[offset : offset + local]], page[offset + local :]
        with suppress(ValueError):
            for _ in range(min(-(-(length - local) // (self._size - 4)), self._count)):
                parts.append((link := self._page(int.from_bytes(link[:4])))[4:])
        return b"".join(parts)[:length]


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """Its value, and the offset after it."""
    value = 0
    for position in range(offset, offset + 8):
        value = value << 7 | data[position] & 0x7F
        if data[position] < 0x80:
            return value, position + 1
    return (value << 8 | data[offset + 8]) - (value >> 55 << 64), offset + 9


def _values(record: bytes) -> Row:
    """A value that is cut short reads as `None`."""
    position, offset = _varint(record, 0)
    header_end, values = position, Row()
    while offset < header_end:
        code, offset = _varint(record, offset)
        size = (code - 12) // 2 if code >= 12 else (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)[code]
        data, position = record[position : position + size], position + size
        if code == 0 or len(data) < size:
            values.append(None)
        elif code >= 12:
            values.append(data.decode(errors="replace") if code % 2 else data)
        elif code == 7:
            values += struct.unpack(">d", data)
        else:
            values.append(code - 8 if code >= 8 else int.from_bytes(data, signed=True))
    return values
