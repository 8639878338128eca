"""Parse a search such as `calm piano or harp, nothing electronic, year<1970`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from tagstudio.browse.conditions import Bounds, Listing
from tagstudio.browse.phrases import Phrases
from tagstudio.browse.synonyms import synonyms, words_of
from tagstudio.browse.terms import (
    AllOf,
    AnyOf,
    Filter,
    Not,
    Tag,
    Term,
    explanation,
    leaves,
    predicted_tags,
)
from tagstudio.browse.vocabulary import Vocabulary
from tagstudio.dataset import split_category
from tagstudio.errors import SettingError

_MOST_CHARACTERS = 500
_DEEPEST = 10
_Items = list[Term | str]


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...] = ()
    """All of these are wanted."""
    lines: tuple[str, ...] = ()
    """How it was understood"""
    warnings: tuple[str, ...] = ()
    """Words that mean nothing here, and columns that are not filled"""
    teachable: str = ""
    """A word or phrase in it that no model has a tag for"""
    bounds: tuple[Bounds, ...] = ()
    """What the score must lie within"""


def parse(text: str, vocabulary: Vocabulary, listing: Listing) -> Query:
    """Raises `SettingError`, with the cause, for a search that cannot be answered."""
    if len(text) > _MOST_CHARACTERS:
        raise SettingError(f"A search can have at most {_MOST_CHARACTERS} characters.")
    phrases, text = Phrases(vocabulary, listing), " ".join(text.split())
    items = list(_joined_unknowns(phrases.read(text)))
    terms = _group(iter(items), 0)
    found = list(leaves(AllOf(terms)))
    only_text = all(isinstance(leaf, Filter) and leaf.is_text for leaf in found)
    # "No Surprises" and "Song of the Earth" are titles.
    may_be_title = only_text and (phrases.left_out or {"or", "not"} & {*items})
    if may_be_title and ((whole := phrases.text(text)).wording or not found):
        terms, found, phrases.left_out = (whole,), [whole], []
    if phrases.score_bounds and not predicted_tags(AllOf(terms)):
        raise SettingError("A score needs a tag, as in: piano score>0.8")
    lines = [explanation(term, vocabulary.taggings[:1]) for term in terms if not _is_unknown(term)]
    lines += [f"Score {bounds.wording}" for bounds in phrases.score_bounds]
    if phrases.left_out:
        lines.append(f"Left out: {', '.join(phrases.left_out)}")
    tags = [leaf for leaf in found if isinstance(leaf, Tag)]
    readings = [text] * bool(tags and (items[1:] or phrases.left_out)) + [
        t.text for t in tags if not t.meaning.exact
    ]
    if also := next((each for each in readings if phrases.text(each).wording), ""):
        lines.append(f"To find “{also}” as text, put it in quotes.")
    unknown = [_not_found(leaf.text, vocabulary) for leaf in found if _is_unknown(leaf)]
    warnings = tuple(dict.fromkeys(unknown + phrases.notes))
    return Query(terms, tuple(lines), warnings, _teachable(found), tuple(phrases.score_bounds))


def _is_unknown(term: Term | str) -> bool:
    if isinstance(term, Not):
        return _is_unknown(term.term)
    return isinstance(term, Filter) and not term.wording


def _not_found(text: str, vocabulary: Vocabulary) -> str:
    if text.startswith("“"):
        return f"No text matches {text}."
    words = words_of(text)
    close = "" if synonyms().knows(words) or len(words) != 1 else vocabulary.suggestion(words[0])
    return f"No tag or text matches “{text}”." + f" Did you mean “{close}”?" * bool(close)


def _teachable(found: Sequence[Tag | Filter]) -> str:
    """An unknown word, or else one that has only a stand-in, or else one that is only text."""
    texts = [leaf for leaf in found if isinstance(leaf, Filter) and leaf.is_text]
    tags = [leaf for leaf in found if isinstance(leaf, Tag) and not leaf.bounds]
    names = [
        *(leaf.text for leaf in texts if not leaf.wording),
        *(tag.text for tag in tags if tag.meaning.nearest and tag.meaning.models),
        *(tag.meaning.own[0] for tag in tags if not (tag.meaning.models or tag.meaning.own[1:])),
        *(leaf.text for leaf in texts),
    ]
    return next((name for name in names if sum(map(str.isalpha, name)) > 1), "")


def _joined_unknowns(items: Iterator[Term | str]) -> Iterator[Term | str]:
    """`hurdy gurdy` is one thing to teach."""

    def is_unknown_word(item: Term | str) -> bool:
        if not (isinstance(item, Filter) and item.is_text):
            return False
        return not (item.wording or synonyms().knows(words_of(item.text)))

    for unknown, run in groupby(items, is_unknown_word):
        if unknown:
            words = [each for each in run if isinstance(each, Filter)]
            yield replace(words[0], text=" ".join(word.text for word in words))
        else:
            yield from run


def _group(items: Iterator[Term | str], depth: int) -> tuple[Term, ...]:
    """The terms up to the closing bracket. One that is missing, or spare, does no harm."""
    if depth > _DEEPEST:
        raise SettingError("There are too many brackets inside each other.")
    flat: _Items = []
    for item in items:
        if item == ")" and depth:
            break
        if item == "(":
            flat += [_all_of(inner)] if (inner := _group(items, depth + 1)) else []
        elif item != ")":
            flat.append(item)
    return _combined(flat)


@dataclass
class _Entry:
    """A term, with the marks before it."""

    term: Term
    marks: list[str]

    @property
    def negated(self) -> bool:
        return bool((self.marks.count("not") + self.marks.count("-")) % 2)

    @property
    def signed(self) -> Term:
        return Not(self.term) if self.negated else self.term

    @property
    def category(self) -> str | None:
        """That of its label, if it is a tag."""
        if isinstance(self.term, Tag):
            return split_category(self.term.meaning.labels[0])[0]
        return None


def _combined(flat: _Items) -> tuple[Term, ...]:
    """`or` joins its two neighbours, as in `calm piano or harp`."""
    entries, marks = [], list[str]()
    for item in flat:
        if isinstance(item, str):
            marks.append(item)
        else:
            entries.append(_Entry(item, marks))
            marks = []
    _join_parallels(entries)
    for earlier, entry, later in reversed(
        list(zip(entries, entries[1:], entries[2:], strict=False))
    ):
        listed = entry.marks == [","] and "or" in later.marks  # piano, harp or guitar
        if listed and entry.category is not None and earlier.category == entry.category:
            entry.marks = ["or"]
    choices: list[list[_Entry]] = []
    for entry in entries:
        if "or" in entry.marks and choices:
            choices[-1].append(entry)
        else:
            choices.append([entry])
    return tuple(map(_any_of, choices))


def _join_parallels(entries: list[_Entry]) -> None:
    """`slow piano or fast guitar` has two halves, as their tags are of the same categories."""
    for at in range(len(entries) - 2, 1, -1):
        if len(four := entries[at - 2 : at + 2]) == 4 and [e.marks for e in four[1:]] == [
            [],
            ["or"],
            [],
        ]:
            a, b, c, d = (entry.category for entry in four)
            if a and b and a != b and (a, b) == (c, d):
                halves = (four[:2], four[2:])
                entries[at - 2 : at + 2] = [
                    _Entry(AllOf((x.term, y.term)), x.marks) for x, y in halves
                ]


def _any_of(entries: list[_Entry]) -> Term:
    first, *rest = entries
    if not rest:
        return first.signed
    if first.negated and "not" in first.marks and not any(entry.negated for entry in rest):
        return Not(AnyOf(tuple(entry.term for entry in entries)))  # no drums or guitar
    return AnyOf(tuple(entry.signed for entry in entries))


def _all_of(terms: tuple[Term, ...]) -> Term:
    return AllOf(terms) if terms[1:] else terms[0]
