"""Finds names by some of their words: in any order, in part, misspelt, or put another way."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from tagstudio.browse.text_index import folded

_OTHER_WORDS = (
    "preferences settings options configure",
    "appearance theme dark light",
    "quit exit close",
    "remove delete erase discard clear forget",
    "export save write",
    "open load import add",
    "find search filter look detect",
    "shortcuts keys keyboard hotkeys bindings",
    "folder directory",
    "label tag annotate",
    "box boxes annotations selections",
    "recording recordings audio file files song songs track sound",
    "play pause stop",
    "loop repeat",
    "start rewind beginning",
    "like similar",
    "tempo bpm",
    "train fit learn teach",
    "evaluate evaluation test validate score",
    "measures metrics scores accuracy",
    "curves roc auc",
    "mistakes errors",
    "confusion matrix",
    "figure picture image plot chart png pdf svg",
    "table csv spreadsheet excel",
    "listen microphone mic",
    "present fullscreen projector presentation",
    "pane panel dock sidebar",
    "enlarge bigger larger grow wider",
    "shrink smaller narrower",
    "merge join combine",
    "split cut divide",
    "colour color",
    "catalogue catalog",
    "about version",
    "demo example",
    "ready pretrained download",
    "missing relink locate",
    "confirm accept yes",
)
_FILLERS = frozenset({"a", "an", "the", "to", "go", "show", "of", "my", "as", "this", "tab"})
"""Need not be found"""
_WHOLE, _START, _MISSPELT, _OTHER, _INSIDE = 1.0, 0.9, 0.7, 0.65, 0.4
_TITLE, _PLACE, _HINT = 1.0, 0.7, 0.35
_LEAST_MISSPELT, _LIKENESS = 4, 0.75


class Name(NamedTuple):
    title: str
    place: str = ""
    hint: str = ""
    """Further text that it may be found by"""
    handicap: float = 0
    """Taken from its score, in which a whole word of the title is worth 1"""


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))


class NameIndex:
    def __init__(self, names: Sequence[Name]) -> None:
        self._names = names
        self._titles = [_words(name.title) for name in names]
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        """For each word, the names that have it, and what it counts for there"""
        for number, (name, title) in enumerate(zip(names, self._titles, strict=True)):
            joined = _words(name.title.replace("-", ""))
            for words, weight in (
                (_words(name.hint), _HINT),
                (_words(name.place), _PLACE),
                (title + joined, _TITLE),
            ):
                for word in words:
                    self._weights[word][number] = weight

    def find(self, query: str) -> list[int]:
        """The numbers of the names that answer every word, best first. No words find them all."""
        if not (words := _words(query)):
            return [n for n, name in enumerate(self._names) if query.strip() in name.title]
        needed = [word for word in words if word not in _FILLERS] or words
        scores = {word: self._weights.get(word, {}) for word in words}
        scores |= {word: self._scores(word) for word in needed}
        found = set.intersection(*(set(scores[word]) for word in needed))

        def rank(number: int) -> tuple[bool, float, int]:
            title = self._titles[number]
            score = sum(each.get(number, 0) for each in scores.values())
            score -= self._names[number].handicap + 0.02 * len(title)
            return title != words, -score, number

        return sorted(found, key=rank)

    def _scores(self, typed: str) -> dict[int, float]:
        scores: dict[int, float] = {}
        for word, likeness in self._meant(typed).items():
            for number, weight in self._weights[word].items():
                if weight > _HINT or likeness >= _START:
                    scores[number] = max(scores.get(number, 0), likeness * weight)
        return scores

    def _meant(self, typed: str) -> dict[str, float]:
        """The known words that it may stand for, and how likely each is."""
        groups = [group.split() for group in _OTHER_WORDS]
        known = {*self._weights, *(word for group in groups for word in group)}
        meant = {word: _START for word in known if word.startswith(typed)}
        if not meant and len(typed) >= _LEAST_MISSPELT:
            beginnings = {word: word[: len(typed) + 1] for word in known}
            close = get_close_matches(typed, set(beginnings.values()), 5, _LIKENESS)
            meant = {word: _MISSPELT for word in known if beginnings[word] in close}
        if typed in known:
            meant[typed] = _WHOLE
        if len(typed) > 2:
            spelt = {typed} if typed in known else set(meant)
            others = {word: _OTHER for group in groups if spelt & set(group) for word in group}
            meant = {word: _INSIDE for word in known if typed in word} | others | meant
        return {word: likeness for word, likeness in meant.items() if word in self._weights}
