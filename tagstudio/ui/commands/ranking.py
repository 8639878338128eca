"""Finds names by some of their words: in any order, in part, misspelt, or put another way."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from math import log
from typing import NamedTuple

from tagstudio.browse.text_index import folded
from tagstudio.ui.commands.vocabulary import FILLERS, RISKY_VERBS, SUBJECTS, SYNONYMS

_WHOLE, _START, _MISSPELT, _OTHER, _INSIDE = 1.0, 0.85, 0.7, 0.7, 0.3
_TITLE, _SUBJECT, _PLACE, _HINT = 1.0, 0.95, 0.6, 0.4
_MISSING, _UNASKED = 0.4, 0.7
"""Taken from a score for each word not found, and for a risky verb that was not typed"""
_LEAST_MISSPELT, _LIKENESS = 4, 0.75


class Name(NamedTuple):
    title: str
    place: str = ""
    hint: str = ""
    """Further text that it may be found by"""
    handicap: float = 0
    """Taken from its score, in which a whole word of the title is worth 1"""


class Found(NamedTuple):
    number: int
    whole: bool
    """It answers every word."""
    safe: bool
    """It takes nothing away, or else the words say both what to do and to what."""


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))


def _singulars(text: str) -> list[str]:
    return [re.sub(r"(?<=x)es$|(?<=..[^s])s$", "", word) for word in _words(text)]


_GROUPS = [frozenset(_singulars(line)) for line in SYNONYMS]


class NameIndex:
    def __init__(self, names: Sequence[Name]) -> None:
        self._names = names
        self._titles = [_words(name.title) for name in names]
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        """For each word, the names that have it, and what it counts for there"""
        for number, name in enumerate(names):
            for text, weight in (
                (name.hint, _HINT),
                (name.place, _PLACE),
                (SUBJECTS.get(name.title, ""), _SUBJECT),
                (f"{name.title} {name.title.replace('-', '')}", _TITLE),
            ):
                for word in _singulars(text):
                    self._weights[word][number] = weight
        self._known = set(self._weights).union(*_GROUPS)

    def find(self, query: str) -> list[Found]:
        """Those that answer half of the words, or else the most, best first. No words find all."""
        if not (typed := _words(query)):
            numbers = (n for n, name in enumerate(self._names) if query.strip() in name.title)
            return [Found(number, True, not self._risky_verb(number)) for number in numbers]
        words = dict(zip(typed, _singulars(query), strict=True))
        needed = [word for word in words if word not in FILLERS] or list(words)
        meant = [self._meant(words[word]) for word in needed]
        scores = list(map(self._scores, meant))
        fillers = [self._weights.get(words[word], {}) for word in words if word not in needed]
        # A word that few names have says more about what is wanted.
        rarities = [1 / log(len(each) + 20) for each in scores]
        shares = [rarity * len(scores) / sum(rarities) for rarity in rarities]
        ranked = []
        lacks = {n: sum(n not in each for each in scores) for n in set().union(*scores)}
        most_missing = max(len(scores) // 2, min(lacks.values(), default=0))
        for number, missing in lacks.items():
            if missing > most_missing:
                continue
            title, verb = self._titles[number], self._risky_verb(number)
            unasked = bool(verb) and not any(verb in each for each in meant)
            score = sum(
                share * each.get(number, -_MISSING)
                for share, each in zip(shares, scores, strict=True)
            )
            score += 0.3 * sum(each.get(number, 0) for each in fillers)
            score -= self._names[number].handicap + 0.02 * len(title) + _UNASKED * unasked
            named = len(needed) > 1 and not (missing or unasked)
            safe = not verb or (len(typed) > 1 and title == typed) or named
            ranked.append((title != typed, -score, Found(number, not missing, safe)))
        return [found for _, _, found in sorted(ranked)]

    def _risky_verb(self, number: int) -> str:
        return next((word for word in self._titles[number][:1] if word in RISKY_VERBS), "")

    def _scores(self, meant: dict[str, float]) -> dict[int, float]:
        scores: dict[int, float] = {}
        for word, likeness in meant.items():
            for number, weight in self._weights[word].items():
                if weight > _HINT or likeness > _INSIDE:
                    scores[number] = max(scores.get(number, 0), likeness * weight)
        return scores

    def _meant(self, typed: str) -> dict[str, float]:
        """The known words that it may stand for, and how likely each is."""
        known = self._known
        meant = {word: _START for word in known if word.startswith(typed)}
        if (stem := re.sub(r"(?<=...)(ing|ed)$", "", typed)) != typed:
            meant |= dict.fromkeys(known & {stem, stem + "e", stem[:-1]}, _OTHER)
        if not meant and len(typed) >= _LEAST_MISSPELT:
            beginnings = {word: word[: len(typed) + 1] for word in known}
            close = get_close_matches(typed, set(beginnings.values()), 5, _LIKENESS)
            meant = {word: _MISSPELT for word in known if beginnings[word] in close}
        if typed in known:
            meant[typed] = _WHOLE
        if len(typed) > 2:
            spelt = {typed: _WHOLE} if typed in known else meant
            others = {
                word: _OTHER * spelt[each]
                for group in _GROUPS
                for each in sorted(group.intersection(spelt), key=spelt.__getitem__)
                for word in group
            }
            meant = {word: _INSIDE for word in known if typed in word} | others | meant
        return {word: likeness for word, likeness in meant.items() if word in self._weights}
