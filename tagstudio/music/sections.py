"""The sections of a piece, and the ways to edit them.

Sections follow one another without gaps. Each edit returns new sections, or the same ones if it
cannot be made.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import count, pairwise
from string import ascii_uppercase
from typing import NamedTuple

SHORTEST_S = 0.25


class Section(NamedTuple):
    start_s: float
    end_s: float
    name: str
    """Repeats share it."""


Sections = tuple[Section, ...]


def letter(number: int) -> str:
    """From 0: A to Z, then A2 to Z2, and so on."""
    round_, index = divmod(number, len(ascii_uppercase))
    return ascii_uppercase[index] + (str(round_ + 1) if round_ else "")


def between(edges_s: Sequence[float], names: Sequence[str]) -> Sections:
    spans_s = pairwise(round(float(edge_s), 3) for edge_s in edges_s)
    return tuple(Section(*span_s, name) for span_s, name in zip(spans_s, names, strict=True))


def index_at(sections: Sections, at_s: float) -> int:
    return max(bisect_right(sections, at_s, key=lambda section: section.start_s) - 1, 0)


def split(sections: Sections, at_s: float) -> Sections:
    """The later part gets the first letter that is not in use."""
    index = index_at(sections, at_s := round(at_s, 3))
    start_s, end_s, name = sections[index]
    if min(at_s - start_s, end_s - at_s) < SHORTEST_S:
        return sections
    taken = {section.name for section in sections}
    free = next(each for each in map(letter, count()) if each not in taken)
    parts = Section(start_s, at_s, name), Section(at_s, end_s, free)
    return (*sections[:index], *parts, *sections[index + 1 :])


def merge(sections: Sections, index: int) -> Sections:
    """Join a section to the one before it, whose name stays."""
    if not 0 < index < len(sections):
        return sections
    joined = sections[index - 1]._replace(end_s=sections[index].end_s)
    return (*sections[: index - 1], joined, *sections[index + 1 :])


def move_start(sections: Sections, index: int, to_s: float) -> Sections:
    """Move a boundary, as far as its neighbours allow."""
    if not 0 < index < len(sections):
        return sections
    before, after = sections[index - 1 : index + 1]
    to_s = round(min(max(to_s, before.start_s + SHORTEST_S), after.end_s - SHORTEST_S), 3)
    moved = before._replace(end_s=to_s), after._replace(start_s=to_s)
    return (*sections[: index - 1], *moved, *sections[index + 1 :])


def rename(sections: Sections, index: int, name: str, *, repeats: bool = False) -> Sections:
    """With `repeats`, every section of the same name is renamed."""
    old, name = sections[index].name, " ".join(name.split())
    return tuple(
        each._replace(name=name or old)
        if number == index or (repeats and each.name == old)
        else each
        for number, each in enumerate(sections)
    )
