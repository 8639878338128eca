"""Recordings with what people said about them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from tagstudio.parts import Array
from tagstudio.species import is_species, name_key, species_names

PRESENT, ABSENT, UNKNOWN = 1, 0, -1
"""The values of a target matrix."""
MAJORITY = 0.5
"""A label with at least this share of the votes counts as present."""
_ROUNDING = 0.05


@dataclass(frozen=True)
class Labels:
    """A person's word on one recording. If `complete`, every label not present is absent."""

    present: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    complete: bool = False
    votes: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The share of listeners who gave a label, where they disagreed. See `with_votes`."""

    def __bool__(self) -> bool:
        return bool(self.present or self.absent or self.complete)

    def verdict(self, label: str) -> int:
        if label in self.present:
            return PRESENT
        return ABSENT if self.complete or label in self.absent else UNKNOWN

    def share(self, label: str) -> float:
        """Of the votes; without any, 1 if it is present and else 0."""
        return self.votes.get(label, float(label in self.present))

    def respelled(self, spell: Callable[[str], str]) -> "Labels":
        present, absent = frozenset(map(spell, self.present)), frozenset(map(spell, self.absent))
        votes = {spell(label): share for label, share in self.votes.items()}
        return Labels(present, absent, self.complete, votes)

    def with_verdict(self, label: str, verdict: int) -> "Labels":
        present, absent = self.present - {label}, self.absent - {label}
        return Labels(
            present | {label} if verdict == PRESENT else present,
            absent | {label} if verdict == ABSENT else absent,
            self.complete,
            {name: share for name, share in self.votes.items() if name != label},
        )

    def with_votes(self, shares: Mapping[str, float]) -> "Labels":
        """With each label's share of the votes, from 0 to 1. It is present from `MAJORITY` up."""
        carried = {label for label, share in shares.items() if share >= MAJORITY}
        return Labels(
            self.present.difference(shares) | carried,
            self.absent.union(shares) - carried,
            self.complete,
            {label: share for label, share in {**self.votes, **shares}.items() if 0 < share < 1},
        )


@dataclass(frozen=True)
class Example:
    """One recording of a dataset. `name` is its file as the user's table spells it."""

    path: Path
    name: str
    labels: Labels = Labels()
    group: str = ""
    fold: str = ""
    site: str = ""
    details: dict[str, str] = field(default_factory=dict)
    """Catalogue columns such as title and artist."""
    span_s: tuple[float, float] | None = None
    """The passage that the labels speak of, if not the whole recording"""
    position: tuple[float, float] | None = None
    """Latitude and longitude, in degrees"""
    line: int = field(default=0, compare=False)
    """Of the table that it came from, if any"""
    problem: str = ""
    """Why the file that the table names was not found"""
    audio_id: str = ""
    """What the file must hold, if the table says"""
    started: datetime | None = None
    corrections: dict[str, float | str] = field(default_factory=dict)
    """A person's `tempo_bpm`, `key` and `pitch_hz`, from an exported library"""
    vocabulary: frozenset[str] | None = field(default=None, compare=False)
    """In a project, the labels known to the file that made its list complete, if a file did"""


@dataclass(frozen=True)
class Dataset:
    name: str
    examples: tuple[Example, ...]
    source: str = ""
    """The file or folder that its labels were read from"""


def vocabulary(labels: Iterable[Labels]) -> tuple[str, ...]:
    """Every label that is present somewhere, in alphabetical order."""
    names = {name for item in labels for name in item.present}
    return tuple(sorted(names, key=lambda name: (name.casefold(), name)))


def target_matrix(labels: Sequence[Labels], names: Sequence[str]) -> Array:
    """int8 (recordings, names) of `PRESENT`, `ABSENT` and `UNKNOWN`."""
    column = {name: index for index, name in enumerate(names)}
    targets = np.full((len(labels), len(names)), UNKNOWN, np.int8)
    for row, item in zip(targets, labels, strict=True):
        if item.complete:
            row[:] = ABSENT
        row[[column[name] for name in item.absent if name in column]] = ABSENT
        row[[column[name] for name in item.present if name in column]] = PRESENT
    return targets


def soft_targets(labels: Sequence[Labels], names: Sequence[str], targets: Array) -> Array:
    """float32 `targets`, with the share of the votes in place of each known one that has any."""
    column = {name: index for index, name in enumerate(names)}
    soft = targets.astype(np.float32)
    for row, item in zip(soft, labels, strict=True):
        voted = [name for name in item.votes if name in column]
        row[[column[name] for name in voted]] = [item.votes[name] for name in voted]
    return np.where(targets == UNKNOWN, np.float32(UNKNOWN), soft)


def hard_targets(soft: Array) -> Array:
    """The int8 target matrix of one that may hold shares of the votes."""
    return np.where(soft == UNKNOWN, UNKNOWN, soft >= MAJORITY).astype(np.int8)


def is_single_label(targets: Array) -> bool:
    """Whether each row is known to have exactly one of several labels.

    Shares of the votes must also sum to one, as they do when each listener chose one label.
    """
    one_each = ((targets >= MAJORITY).sum(axis=1) == 1) & (abs(targets.sum(axis=1) - 1) < _ROUNDING)
    return bool(targets.shape[1] > 1 and one_each.all() and (targets != UNKNOWN).all())


class Spellings:
    """Maps each way of writing a label to the first spelling seen.

    Case and spacing do not count, and a species is the same under either of its names or both.
    """

    def __init__(self, known: Iterable[str] = (), species: Iterable[tuple[str, str]] = ()) -> None:
        """`species` are earlier `pairs`."""
        self.pairs = set(species)
        """The keys of a common and a scientific name that were seen together"""
        self._first = {label_key(name): name for name in known}
        self._by_name: dict[str, str] = {}
        self._scientific: defaultdict[str, set[str]] = defaultdict(set)
        self._latin: set[str] = set()
        for pair in self.pairs:
            self._pair(*pair)
        for label in self._first.values():
            self._learn(label, self._names_of(label))

    def __call__(self, text: str, scientific: str = "") -> str:
        """`scientific` is the species' other name, where a table has a column for it."""
        key = label_key(text)
        if key in self._first and not scientific:
            return self._first[key]
        text = " ".join(text.split()).encode(errors="replace").decode()
        names = self._names_of(text, scientific)
        same = (self._by_name[name] for name in names if name in self._by_name)
        label = self._first.setdefault(key, next(same, text))
        self._learn(label, names)
        return label

    def link(self, old: str, new: str) -> None:
        """A species that is renamed or merged keeps its scientific name."""
        common = name_key((species_names(new) or (new,))[0])
        self.pairs |= {(common, name) for name in self._names_of(old) if name in self._latin}

    def _names_of(self, text: str, scientific: str = "") -> list[str]:
        """The keys under which it is a species, the scientific ones first."""
        both = species_names(text)
        if not both and scientific and text and is_species(text):
            both = (text, scientific)
        common = name_key(both[0] if both else text)
        if both and (latin := name_key(both[1])):
            self.pairs.add((common, latin))
            self._pair(common, latin)
            # One common name can stand for two species, in different parts of the world.
            return [latin, common] if len(self._scientific[common]) == 1 else [latin]
        return [*sorted(self._scientific[common]), common] if common in self._scientific else []

    def _pair(self, common: str, latin: str) -> None:
        self._latin.add(latin)
        self._scientific[common].add(latin)
        self._scientific[latin].add(latin)

    def _learn(self, label: str, names: list[str]) -> None:
        for name in (*names, name_key(label)):
            self._by_name.setdefault(name, label)

    def split(self, text: str) -> frozenset[str]:
        """The labels of a `;`-separated list."""
        return frozenset(self(name) for name in text.split(";") if name.strip())


def label_key(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split()).casefold())


def split_category(label: str) -> tuple[str, str]:
    """`("genre", "Jazz")` for `genre: Jazz`. A plain label has an empty category."""
    category, colon, name = label.partition(": ")
    return (category, name) if colon and category and name else ("", label)
