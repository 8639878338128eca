"""A column of text, prepared so that searching and sorting 100,000 rows take milliseconds."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from tagstudio.parts import Array

_RUN = 20_000
_DIGITS, _ACCENTS = re.compile(r"\d+"), re.compile("[\u0300-\u036f]")
_NUMBER = re.compile(r"(?:^-)?(?:([1-9]\d{0,2}(?:,\d{3})+)(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?)")


def folded(text: str) -> str:
    """Text without case and accents, so that `dvorak` finds `Dvořák`."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.casefold()


def natural_key(text: str) -> str:
    """What to sort by, so that track 2 comes before track 10."""
    return _DIGITS.sub(lambda run: run.group().zfill(12), folded(text))


class TextIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        numbers: dict[str, int] = {}
        self._codes = np.array([numbers.setdefault(text, len(numbers)) for text in texts], int)
        self._distinct = [folded(text) for text in numbers]
        self._keys = keys = list(map(natural_key, self._distinct))
        ranks = np.empty(len(keys))
        # A sort holds the interpreter lock throughout, and merging sorted runs is far quicker.
        rows, key = range(len(keys)), keys.__getitem__
        runs = (sorted(rows[first : first + _RUN], key=key) for first in rows[::_RUN])
        ranks[sorted(chain.from_iterable(runs), key=key)] = np.arange(len(keys))
        if "" in numbers:
            ranks[numbers[""]] = np.nan
        self.ranks = ranks[self._codes]
        """(rows,): each row's place in alphabetical order; NaN where it is empty"""
        self.contains = lru_cache(maxsize=32)(self._contains)

    @cached_property
    def numbers(self) -> Array:
        """(rows,): the first number in each cell, as 1720 in `c. 1720`, or else NaN."""
        found = (_NUMBER.search(text) for text in self._distinct)
        values = [each[0].replace(",", "" if each[1] else ".") if each else "nan" for each in found]
        return np.array(list(map(float, values)))[self._codes]

    def where(self, test: Callable[[str], bool]) -> Array:
        """bool (rows,): whether each cell's folded text passes."""
        return np.array(list(map(test, self._distinct)), bool)[self._codes]

    def where_sorted(self, test: Callable[[str], bool]) -> Array:
        """The same, for each cell's `natural_key`."""
        return np.array(list(map(test, self._keys)), bool)[self._codes]

    def _contains(self, needle: str) -> Array:
        """bool (rows,), for folded text."""
        return np.array([needle in text for text in self._distinct], bool)[self._codes]
