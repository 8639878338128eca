"""Take the words of a search for tags, conditions and text, the longest phrase first."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tagstudio.browse.conditions import Bounds, Listing, column_condition, empty_cells, score_bounds
from tagstudio.browse.synonyms import LONGEST_PHRASE, synonyms, words_of
from tagstudio.browse.terms import AnyOf, Filter, Not, Tag, Term
from tagstudio.browse.tokens import Token, tokens_of
from tagstudio.browse.vocabulary import Vocabulary
from tagstudio.errors import SettingError

NEGATIONS = frozenset(
    {"not", "no", "non", "nothing", "none", "never", "without", "except", "excluding", "minus"}
    | {"neither", "nor", "isn't", "aren't", "isn’t", "aren’t"}
)
_EVERYTHING = ("anything", "everything", "all")
_NEGATED = re.compile(r"(?:non?|not)-(.+)|(.{3,})less", re.IGNORECASE)
_SPOKEN = (
    (r"(?:a )?(m(?:aj|in)or) keys?", "key", ":"),
    (r"([a-g](?:[#♯b♭]|[ -]sharp|[ -]flat)? m(?:aj|in)or)", "key", ":"),
    (r"(\d+(?:(?:\.\.|[–-])\d+)?) ?bpm", "tempo", ":"),
    (r"(?:over|above) (\d+) ?bpm|faster than (\d+)(?: ?bpm)?", "tempo", ">"),
    (r"(?:under|below) (\d+) ?bpm|slower than (\d+)(?: ?bpm)?", "tempo", "<"),
    (r"before (\d{4})", "year", "<"),
    (r"after (\d{4})", "year", ">"),
    (r"since (\d{4})", "year", ">="),
    (r"(\d{3}0s)", "year", ":"),
)
"""Conditions in plain words: a pattern whose group is the value, the column, and the sign"""
_REST_OF_KEY = ("sharp", "flat", "major", "minor", "maj", "min")
ESTIMATE_REMEDY = " Browse > Estimate Tempo and Key fills it."
_REMEDIES = dict.fromkeys(("Tempo", "Key"), ESTIMATE_REMEDY)
_TEXT = "text in the columns"


class Phrases:
    def __init__(self, vocabulary: Vocabulary, listing: Listing) -> None:
        self._vocabulary, self._listing = vocabulary, listing
        self._tokens: list[Token] = []
        self._lone = self._after_tag = False
        self.left_out: list[str] = []
        self.notes: list[str] = []
        self.score_bounds: list[Bounds] = []
        """From conditions on the score of the whole search"""

    def read(self, query: str) -> Iterator[Term | str]:
        """Terms, between the marks `( ) , - or not`. Raises `SettingError` for a bad condition."""
        self._tokens = list(tokens_of(query))
        self._lone = len(self._tokens) == 1
        while self._tokens:
            if item := self._next():
                self._after_tag = isinstance(item, Tag)
                yield item

    def text(self, text: str) -> Filter:
        """A word of music must begin a word there: `harp` is not in `F sharp`."""
        holds = self._listing.contains(text, begins_word=synonyms().knows(words_of(text)))
        return Filter(text, _TEXT * bool(holds.any()), holds, is_text=True)

    def _take(self, count: int) -> str:
        taken, self._tokens = self._tokens[:count], self._tokens[count:]
        return " ".join(token.typed for token in taken)

    def _runs(self) -> Iterator[list[Token]]:
        """The phrases that could begin here, longest first. A condition can only end one."""
        run: list[Token] = []
        for token in self._tokens[:LONGEST_PHRASE]:
            if token.kind != "word" or (run and run[-1].sign):
                break
            run.append(token)
        return (run[:count] for count in range(len(run), 0, -1))

    def _next(self) -> Term | str | None:
        first = self._tokens[0]
        if first.kind == "mark":
            return {"|": "or", "!": "-"}.get(self._take(1), first.text)
        if first.sign:
            return self._condition([first])
        if first.kind == "quoted":
            self._take(1)
            return replace(self.text(first.text), text=f"“{first.text}”", is_text=False)
        for run in self._runs():
            if term := self._spoken_condition(run) or (self._phrase(run) if run[1:] else None):
                return term
        return self._word(first)

    def _phrase(self, run: list[Token]) -> Term | None:
        name = " ".join(token.text for token in run)
        words, vocabulary = words_of(name), self._vocabulary
        if not (words_of(run[0].text) and words_of(run[-1].text)):
            return None
        if run[-1].sign:
            column = self._listing.title_of(name)
            tag = not self._listing.title_of(run[-1].text) and vocabulary.meaning(words)
            return self._condition(run) if column or tag else None
        if meaning := vocabulary.meaning(words):
            return Tag(self._take(len(run)), meaning)
        if vocabulary.is_phrase(words):
            return self.text(self._take(len(run)))
        unfinished = len(run) == len(self._tokens) and not (
            vocabulary.meaning(words[-1:]) or run[-1].plain in (*NEGATIONS, "or")
        )
        if unfinished and (meaning := vocabulary.completed(words)):
            return Tag(self._take(len(run)), meaning)
        return None

    def _spoken_condition(self, run: list[Token]) -> Term | None:
        """Such as `before 1970` or `F# minor`, which may as well stand in a title."""
        said = " ".join(token.plain for token in run)
        for pattern, name, sign in _SPOKEN:
            if (match := re.fullmatch(pattern, said)) and (title := self._listing.title_of(name)):
                text = self._take(len(run))
                found = self._on_column(text, title, sign, match[match.lastindex or 0])
                if (written := self.text(text)).wording:
                    wording, holds = f"{found.wording}, or {_TEXT}", found.holds | written.holds
                    return Filter(text, wording, holds, column=title)
                return found
        return None

    def _word(self, token: Token) -> Term | str | None:
        word, words, vocabulary = token.plain, words_of(token.text), self._vocabulary
        following = self._tokens[1].plain if self._tokens[1:] else ""
        self._take(1)
        if word in _EVERYTHING and following == "but":
            self._take(1)
            return "not"
        if word in ("or", "and/or"):
            return "or"
        if word in NEGATIONS and not (word == "no" and following.isdecimal()):  # Symphony no 5
            return "not"
        if word in ("&", "+", "-", "&&") or (len(words) == 1 and synonyms().is_filler(words[0])):
            meaning = (vocabulary.meaning if self._lone else vocabulary.exact)(words)
            if meaning and (meaning.own or not self._after_tag):
                return Tag(token.text, meaning)
            self.left_out.append(token.text)
            return None
        if meaning := vocabulary.meaning(words):
            return Tag(token.text, meaning)
        if (text := self.text(token.text)).wording or synonyms().knows(words):
            return text
        negated = _NEGATED.fullmatch(token.text)
        if negated and (negated[1] or vocabulary.meaning(words_of(negated[2]))):
            self._tokens.insert(0, Token(rest := negated[1] or negated[2], "word", rest))
            return "-"
        parts = [vocabulary.meaning(words_of(part)) for part in token.text.split("/")]
        if parts[1:] and all(parts):
            pairs = zip(token.text.split("/"), filter(None, parts), strict=True)
            return AnyOf(tuple(Tag(*pair) for pair in pairs))
        if len(words) == 1:
            meaning = vocabulary.akin(words[0])
        else:  # fast-paced
            meaning = vocabulary.meaning(synonyms().without_fillers(words))
        return Tag(token.text, meaning) if meaning else text

    def _condition(self, run: list[Token]) -> Term | None:
        last, name = run[-1], " ".join(token.text for token in run)
        typed, title = self._take(len(run)), self._listing.title_of(name)
        if last.sign == ":" and self._names_a_tag(name, title, last.value or ""):
            return self._in_category(name, last.value or "")
        sign, value = last.sign.replace("!=", ":"), last.value
        if not title and words_of(name) == ("score",) and value:
            self.score_bounds.append(score_bounds("score", sign, value))
            return None
        meaning = None if title else self._vocabulary.meaning(words_of(name))
        if not title and (text := self.text(typed)).wording:  # such as 12:30
            return text
        if not (title or meaning):
            raise SettingError(self._listing.no_such_column(name))
        if value is None:
            raise SettingError(f"Give a value after {typed}")
        while title.casefold() == "key" and self._tokens and self._tokens[0].plain in _REST_OF_KEY:
            value, typed = (f"{each} {self._tokens[0].text}" for each in (value, typed))
            self._take(1)
        shown = typed.replace("!=", ":", 1) if last.sign == "!=" else typed
        term: Term = (
            Tag(shown, meaning, score_bounds(name, sign, value))
            if meaning
            else self._on_column(shown, title, sign, value)
        )
        return Not(term) if last.sign == "!=" else term

    def _names_a_tag(self, name: str, title: str, value: str) -> bool:
        """Whether it is like `genre:jazz`. A column of that name with that value comes first."""
        if not (words_of(value) and self._vocabulary.is_category(words_of(name))):
            return False
        if not title:
            return True
        cells = self._listing.columns[title]()
        if isinstance(cells, np.ndarray):
            return value[0].isalpha()
        tag = self._vocabulary.meaning(words_of(value))
        return bool(tag) and not column_condition(title, cells, ":", value)[0].any()

    def _in_category(self, category: str, value: str) -> Term | None:
        rest = list(tokens_of(value))
        self._tokens = [Token(category, "word", f"{category}:"), *rest, *self._tokens]
        for run in self._runs():
            if run[1:] and (term := self._phrase(run)):
                return term
        self._take(1)
        return None

    def _on_column(self, typed: str, title: str, sign: str, value: str) -> Filter:
        cells = self._listing.columns[title]()
        holds, wording = column_condition(title, cells, sign, value.strip())
        empty = int(empty_cells(cells).sum())
        if value and empty and (title in _REMEDIES or empty == len(holds)):
            remedy = _REMEDIES.get(title, "")
            self.notes.append(f"{title} is empty for {empty:,} of {len(holds):,}.{remedy}")
        return Filter(typed, wording, holds, column=title)
