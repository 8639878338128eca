"""A column of text, prepared so that searching and sorting 100,000 rows take milliseconds."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from tagstudio.parts import Array

_DIGITS, _ACCENTS = re.compile(r"\d+"), re.compile("[\u0300-\u036f]")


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
        keys = list(map(natural_key, self._distinct))
        ranks = np.empty(len(keys))
        ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
        if "" in numbers:
            ranks[numbers[""]] = np.nan
        self.ranks = ranks[self._codes]
        """(rows,): each row's place in alphabetical order; NaN where it is empty"""
        self.contains = lru_cache(maxsize=16)(self._contains)

    def _contains(self, needle: str) -> Array:
        """bool (rows,), for folded text."""
        return np.array([needle in text for text in self._distinct], bool)[self._codes]
