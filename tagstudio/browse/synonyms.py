"""Reduce words to their meanings, by the table in `resources/synonyms.toml`."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from tagstudio.browse.text_index import folded

Words = tuple[str, ...]

LONGEST_PHRASE = 6
_WORD = re.compile(r"[^\W_]+[#+♯♭]*")
_PLURAL = re.compile(r"(?:(?<=ss|sh|ch)es|(?<=x)es|(?<![su])s)$")
_NOT_PLURAL = ("blues", "vibes")


def words_of(text: str) -> Words:
    """Folded, and without punctuation."""
    return tuple(_WORD.findall(folded(text)))


def singular(word: str) -> str:
    if len(word) < 4 or word[0].isdigit() or word in _NOT_PLURAL:
        return word
    # Both `melody` and `melodies` end in `ie` here, as do `cookie` and `cookies`.
    return f"{word[:-1]}ie" if word.endswith("y") else _PLURAL.sub("", word)


class Synonyms:
    def __init__(self, text: str) -> None:
        table = tomllib.loads(text)
        self._fillers, self.modifiers = (
            {singular(word) for word in words_of(table[name])} for name in ("fillers", "modifiers")
        )
        self._meanings: dict[Words, str] = {}
        for line in table["same"]:
            phrases = _phrases(line)
            self._meanings |= {_singulars(phrase): " ".join(phrases[0]) for phrase in phrases}
        self.opposites = {
            self.key(words_of(one)): words_of(other)
            for pair in table["opposites"]
            for one, other in (pair, pair[::-1])
        }
        self.nearest = {
            self.key(phrase): _phrases(wider)
            for narrower, wider in table["nearest"].items()
            for phrase in _phrases(narrower)
        }
        self._known = {*self.nearest, *(frozenset([each]) for each in self._meanings.values())}
        self.words = sorted(set(words_of(" ".join([*table["same"], *table["nearest"]]))))

    def meanings(self, words: Sequence[str]) -> Words:
        """Each word or phrase in its usual form: `women singing` is `female voice`."""
        rest, found = _singulars(words), []
        while rest:
            lengths = range(min(len(rest), LONGEST_PHRASE), 1, -1)
            used = next((n for n in lengths if rest[:n] in self._meanings), 1)
            found.append(self._meanings.get(rest[:used], rest[0]))
            rest = rest[used:]
        return tuple(found)

    def key(self, words: Sequence[str]) -> frozenset[str]:
        """The same for all ways to say one thing, in any order."""
        return frozenset(self.meanings(words))

    def is_filler(self, word: str) -> bool:
        return singular(word) in self._fillers

    def without_fillers(self, words: Sequence[str]) -> Words:
        return tuple(word for word in words if not self.is_filler(word))

    def knows(self, words: Sequence[str]) -> bool:
        key = self.key(words)
        return key in self._known or key - self.modifiers in self._known


@cache
def synonyms() -> Synonyms:
    return Synonyms((files("tagstudio.resources") / "synonyms.toml").read_text("utf-8"))


def _phrases(line: str) -> list[Words]:
    return [words_of(phrase) for phrase in line.split(",")]


def _singulars(words: Sequence[str]) -> Words:
    return tuple(map(singular, words))
