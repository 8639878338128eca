"""The parts of a parsed search, and how each is put in words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tagstudio.browse.conditions import Bounds
from tagstudio.browse.scores import Tagging
from tagstudio.browse.vocabulary import Meaning
from tagstudio.parts import Array

_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Tag:
    text: str
    meaning: Meaning
    bounds: Bounds | None = None
    """The scores that are wanted, if not those from the threshold up"""


@dataclass(frozen=True, eq=False)
class Filter:
    """Text, or a condition on a column."""

    text: str
    wording: str
    """Empty for a word that is neither a tag nor in any column"""
    holds: Array
    """bool (rows,)"""
    is_text: bool = False
    column: str = ""
    """The title of the column that a condition is on"""


@dataclass(frozen=True, eq=False)
class Not:
    term: "Term"


@dataclass(frozen=True, eq=False)
class AllOf:
    terms: tuple["Term", ...]


@dataclass(frozen=True, eq=False)
class AnyOf:
    terms: tuple["Term", ...]


Term = Tag | Filter | Not | AllOf | AnyOf


def leaves(term: Term) -> Iterator[Tag | Filter]:
    if isinstance(term, Tag | Filter):
        yield term
    else:
        for each in (term.term,) if isinstance(term, Not) else term.terms:
            yield from leaves(each)


def predicted_tags(term: Term) -> list[Tag]:
    """The tags in it that some model scores."""
    return [leaf for leaf in leaves(term) if isinstance(leaf, Tag) and leaf.meaning.models]


def explanation(term: Term, usual: Sequence[Tagging]) -> str:
    """Such as `not drums → instrument: Drums`. Any model but the `usual` is named."""
    meant = term.term if isinstance(term, Not) else term
    typed = _in_words(term, lambda leaf: leaf.text)
    return f"{typed} → {_in_words(meant, partial(_meaning, usual))}"


def shortfall(term: Term) -> str:
    """What is wrong with a row that fails it, such as `Has drums`."""
    verb, meant = ("Has", term.term) if isinstance(term, Not) else ("Lacks", term)
    return f"{verb} {_in_words(meant, lambda leaf: leaf.text)}"


def _in_words(term: Term, say: Callable[[Tag | Filter], str], *, nested: bool = False) -> str:
    if isinstance(term, Not):
        return f"not {_in_words(term.term, say, nested=True)}"
    if isinstance(term, AllOf | AnyOf):
        joint = " or " if isinstance(term, AnyOf) else " and "
        text = joint.join(_in_words(each, say, nested=True) for each in term.terms)
        return f"({text})" if nested else text
    return say(term)


def _meaning(usual: Sequence[Tagging], leaf: Tag | Filter) -> str:
    if isinstance(leaf, Filter):
        return leaf.wording or "nothing"
    meaning = leaf.meaning
    text = "the opposite of " * meaning.opposite + " or ".join(meaning.labels[:_MOST_NAMED])
    if more := len(meaning.labels[_MOST_NAMED:]):
        text += f" and {more} more"
    if leaf.bounds:
        text += f" {leaf.bounds.wording}"
    remarks = ["the nearest tag"] * meaning.nearest + ["your label"] * (not meaning.models)
    remarks += [tagging.name for tagging, _labels in meaning.models[:1] if tagging not in usual]
    return f"{text} ({', '.join(remarks)})" if remarks else text
