"""Which column of a table has which role: as the user chose, or else by its title."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tagstudio.errors import ColumnsError, SettingError
from tagstudio.formats.annotations.annotated import is_audio_name
from tagstudio.formats.annotations.cells import MISSING, rough_number
from tagstudio.formats.annotations.titles import (
    NO_COLUMN,
    ROLES,
    UNITS,
    distinct,
    spellings,
    title_key,
    unit_in,
)
from tagstudio.formats.tables import Row, Table

Choices = Mapping[str, str]
"""From a role to a column's title, to a title with its unit such as `Fmin:kHz`, or to `none`"""

_MOST_TITLES_NAMED = 40


class AnnotationColumnsError(ColumnsError):
    """A table of times was read, but what some of its columns mean is ambiguous."""

    roles: tuple[str, ...] = ()
    """Those that the user has to choose a column or a unit for"""
    ambiguity = ""
    """The cause without the list of columns"""


class Columns:
    """Assigns a table's columns to roles. The unassigned ones are the further columns."""

    def __init__(self, path: Path, table: Table, choices: Choices) -> None:
        self.path = path
        self.rows = table.rows
        self.titles = distinct(table.titles)
        self.keys = [title_key(title) for title in table.titles]
        self.unassigned = [n for n, title in enumerate(table.titles) if title or self.filled(n)]
        self.roles: dict[str, int | None] = {}
        """`None` where the user said that there is no such column"""
        self.units: dict[str, str] = {}
        self._ignored: set[str] = set()
        check_roles(choices)
        for role, text in choices.items():
            self._choose(role, text.strip())

    def assign(self, role: str, names: Sequence[str], unit: str = "") -> None:
        """Give an open role the first column of these names, in `unit` unless it states its own."""
        known = spellings(role, names)
        if self.is_open(role) and (index := self.take(*known)) is not None:
            self.roles[role] = index
        if (index := self.roles.get(role)) is not None and not self.units.get(role):
            default = unit if self.keys[index] in known else ""
            self.units[role] = unit_in(self.titles[index], role) or default

    def set_role(self, role: str, index: int) -> None:
        self.unassigned.remove(index)
        self.roles[role] = index

    def ignore(self, role: str) -> None:
        """Take no column for this role by its title."""
        self._ignored.add(role)

    def is_open(self, role: str) -> bool:
        return role not in self.roles and role not in self._ignored

    def has(self, role: str) -> bool:
        return self.roles.get(role) is not None

    def take(self, *names: str) -> int | None:
        """Remove from `unassigned`, and return, the column with the earliest of these names."""
        index = next(iter(self.named(names)), None)
        if index is not None:
            self.unassigned.remove(index)
        return index

    def named(self, names: Iterable[str]) -> list[int]:
        there = set(self.keys)
        wanted = [name for name in names if name in there]
        return [index for name in wanted for index in self.unassigned if self.keys[index] == name]

    def text(self, row: Row, role: str) -> str:
        index = self.roles.get(role)
        return "" if index is None else row.cells[index]

    def scale(self, role: str) -> float:
        return UNITS[role].get(self.units.get(role, ""), 1.0)

    def filled(self, index: int | None) -> bool:
        return index is not None and any(self.rows.column(index))

    def values(self, index: int | None) -> Iterator[str]:
        """A column's cells, without the missing ones."""
        return (text for text in self.rows.column(index) if text.casefold() not in MISSING)

    def numbers(self, index: int | None) -> Iterator[float]:
        return (value for value in map(rough_number, self.values(index)) if value is not None)

    def names_audio(self, index: int) -> bool:
        """Whether most of its values are names of audio files."""
        return sum(1 if is_audio_name(text) else -1 for text in self.values(index)) > 0

    def holds_probabilities(self, index: int) -> bool:
        within = all(n is not None and 0 <= n <= 1 for n in map(rough_number, self.values(index)))
        return within and any(0 < n < 1 for n in self.numbers(index))

    def error(self, ambiguities: Mapping[str, str]) -> AnnotationColumnsError:
        """The error for a sentence on each ambiguous role."""
        seen = ", ".join(f"“{title[:60]}”" for title in self.titles[:_MOST_TITLES_NAMED])
        more = len(self.titles) - _MOST_TITLES_NAMED
        seen += f" and {more:,} more" if more > 0 else ""
        cause = " ".join(dict.fromkeys(ambiguities.values()))
        error = AnnotationColumnsError(self.path, f"{cause} The columns are {seen}.")
        error.roles, error.ambiguity = tuple(ambiguities), cause
        return error

    def _choose(self, role: str, text: str) -> None:
        if text == NO_COLUMN or (text.casefold() == NO_COLUMN and text not in self.titles):
            self.roles[role] = None
            return
        title, _, word = text.rpartition(":")
        units = {unit.casefold(): unit for unit in UNITS.get(role, ())}
        unit = "" if text in self.titles else units.get(word.strip().casefold(), "")
        index = self._titled(title.strip() if unit else text)
        if index is None:
            hint = f" Its units are {', '.join(units.values())}." if units and title else ""
            cause = f"There is no column “{text}” for the {ROLES[role]}.{hint * (not unit)}"
            raise self.error({role: cause})
        if other := next((other for other, taken in self.roles.items() if taken == index), None):
            both = f"both the {ROLES[other]} and the {ROLES[role]}"
            raise self.error({role: f"“{self.titles[index]}” cannot be {both}."})
        self.unassigned = [left for left in self.unassigned if left != index]
        self.roles[role], self.units[role] = index, unit or unit_in(self.titles[index], role)

    def _titled(self, title: str) -> int | None:
        if title in self.titles:
            return self.titles.index(title)
        alike = [n for n, other in enumerate(self.titles) if title_key(other) == title_key(title)]
        return alike[0] if len(alike) == 1 else None


def check_roles(choices: Choices) -> None:
    if unknown := [role for role in choices if role not in ROLES]:
        raise SettingError(f"“{unknown[0]}” is no role. The roles are {', '.join(ROLES)}.")
