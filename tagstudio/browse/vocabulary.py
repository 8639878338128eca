"""Find the labels that a phrase names, among those of several models and the person's own."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tagstudio.browse.scores import Tagging
from tagstudio.browse.synonyms import LONGEST_PHRASE, Words, synonyms, words_of
from tagstudio.dataset import split_category

_LEAST_STEM = 3
_JOINTS = {"and", "or", "of", "for", "with", "the", "a", "in", "on"}
_ASIDE, _ALTERNATIVE = re.compile(r"\(.*?\)"), re.compile("[,/]")


class LabelIndex:
    """One list of labels, by the ways in which each can be named."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.exact: dict[Words, list[str]] = defaultdict(list)
        self.same: dict[frozenset[str], list[str]] = defaultdict(list)
        self.within: dict[Words, list[str]] = defaultdict(list)
        self.heads: dict[frozenset[str], list[str]] = defaultdict(list)
        """Those that stand for their whole category, as `voice: Singing` does"""
        self.categories: set[Words] = set()
        self.words: set[str] = set()
        table = synonyms()
        for label in labels:
            category, name = split_category(label)
            self.categories.add(before := words_of(category))
            self.words.update(words := words_of(name))
            names = {words, *map(words_of, _ALTERNATIVE.split(_ASIDE.sub(" ", name)))}
            names |= {table.without_fillers(each) for each in names if "music" in each}
            names = {key for each in names if each for key in (each, before + each)}
            # "Drum and bass" is not "bass and drums".
            keys = {table.key(each) for each in names if "and" not in words}
            parts = {
                table.meanings(words[start:stop])
                for start in range(len(words))
                for stop in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1)
                if not {words[start], words[stop - 1]} & _JOINTS
            }
            for exact in names:
                self.exact[exact].append(label)
            for key in keys | {key for key in [table.key(words)] if len(key) == 1}:
                self.same[key].append(label)
            if before and table.key(before) == table.key(words):
                self.heads[table.key(words)].append(label)
            for part in parts:
                self.within[part].append(label)


label_index = lru_cache(maxsize=32)(LabelIndex)


@dataclass(frozen=True)
class Meaning:
    """The labels that a phrase stands for. It holds where any of them does."""

    models: tuple[tuple[Tagging, tuple[str, ...]], ...]
    """Each model that has some, with those. The first that has scored a recording decides."""
    own: tuple[str, ...]
    """Those that people have confirmed or rejected"""
    exact: bool = False
    """Whether the very words were typed"""
    nearest: bool = False
    """Whether they only stand in, as Strings does for `viola`"""
    opposite: bool = False
    """Whether it is their absence that is meant"""

    @property
    def labels(self) -> tuple[str, ...]:
        return self.models[0][1] if self.models else self.own


class Vocabulary:
    def __init__(self, taggings: Sequence[Tagging], own: Iterable[str] = ()) -> None:
        """`taggings` are in order of preference."""
        self.taggings, own = taggings, tuple(sorted(own))
        self.labels = [*(label for each in taggings for label in each.labels), *own]
        self._indexes = [*(label_index(each.labels) for each in taggings), label_index(own)]

    def is_category(self, words: Words) -> bool:
        return bool(words) and any(words in index.categories for index in self._indexes)

    def exact(self, words: Words) -> Meaning | None:
        found = self._find(lambda index: index.exact.get(words, ()))
        return found and replace(found, exact=True)

    def whole(self, words: Words) -> Meaning | None:
        """The labels of this name, or else of the same meaning."""
        exact, key = self.exact(words), synonyms().key(words)
        same = self._find(
            lambda i: i.heads.get(key) or (*i.exact.get(words, ()), *i.same.get(key, ()))
        )
        if not (exact and same and same.models):
            return exact or same
        has_head = any(key in index.heads for index in self._indexes)
        return same if not exact.models or (has_head and exact.labels != same.labels) else exact

    def meaning(self, words: Words) -> Meaning | None:
        """Whole labels, their opposite, labels that contain the words, or else the nearest."""
        table = synonyms()
        if found := self.whole(words):
            return found
        meanings = table.meanings(words)
        if found := self.whole(table.opposites.get(frozenset(meanings), ())):
            return replace(found, opposite=True)
        if found := self._find(lambda index: index.within.get(meanings, ())):
            return found
        found = self._stand_in(words, set())
        rest = tuple(word for word in meanings if word not in table.modifiers)
        if rest and rest != meanings and not (found or self._modifier_is_tag(words)):
            found = self.meaning(words_of(" ".join(rest)))
        return found and replace(found, exact=False, nearest=True)

    def is_phrase(self, words: Words) -> bool:
        """Whether they belong together, even if they name no label."""
        return synonyms().knows(words) and not self._modifier_is_tag(words)

    def completed(self, words: Words) -> Meaning | None:
        """The meaning of a phrase whose last word is still being typed: `female voi`."""
        table = synonyms()
        for word in self._all_words:
            if word.startswith(words[-1]) and not table.is_filler(word):
                found = self.whole(phrase := (*words[:-1], word))
                if found and table.key(phrase) != table.key(words[:-1]):
                    return replace(found, exact=False)
        return None

    def akin(self, word: str) -> Meaning | None:
        """The labels meant by the start of a word (`elec`) or by a longer form (`rocky`)."""

        def with_words(wanted: Callable[[str], bool]) -> Meaning | None:
            keys = [synonyms().meanings([other]) for other in self._label_words if wanted(other)]
            return self._find(lambda i: [label for key in keys for label in i.within.get(key, ())])

        if found := with_words(lambda other: len(word) >= _LEAST_STEM and other.startswith(word)):
            return found
        least = max(_LEAST_STEM, len(word) - 3)
        found = with_words(lambda other: word.startswith(other) and len(other) > least)
        return found and replace(found, nearest=True)

    def suggestion(self, word: str) -> str:
        """A word with a meaning that this may be a misspelling of, or nothing."""
        others = [other for other in self._all_words if other[0] == word[:1] and other != word]
        close = difflib.get_close_matches(word, others, 5, 0.75)
        return next((other for other in close if self.meaning((other,))), "")

    @cached_property
    def _label_words(self) -> list[str]:
        return sorted(set().union(*(index.words for index in self._indexes)))

    @cached_property
    def _all_words(self) -> list[str]:
        return list(dict.fromkeys((*self._label_words, *synonyms().words)))

    def _modifier_is_tag(self, words: Words) -> bool:
        """As `acoustic` is for musicnn, so that `acoustic guitar` is two tags."""
        return any(self.whole((word,)) for word in synonyms().key(words) & synonyms().modifiers)

    def _stand_in(self, words: Words, tried: set[Words]) -> Meaning | None:
        table = synonyms()
        wider = [each for each in table.nearest.get(table.key(words), ()) if each not in tried]
        tried.update(wider)
        direct = next(filter(None, map(self.whole, wider)), None)
        return direct or next(filter(None, (self._stand_in(each, tried) for each in wider)), None)

    def _find(self, look: Callable[[LabelIndex], Iterable[str]]) -> Meaning | None:
        *of_models, own = (tuple(dict.fromkeys(look(index))) for index in self._indexes)
        models = tuple(pair for pair in zip(self.taggings, of_models, strict=True) if pair[1])
        return Meaning(models, own) if models or own else None
