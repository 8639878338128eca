"""Score recordings, or the passages of one, for a parsed search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from tagstudio.browse.conditions import Listing
from tagstudio.browse.query import Query
from tagstudio.browse.scores import ScoreTable, Tagging
from tagstudio.browse.terms import AllOf, AnyOf, Filter, Not, Tag, Term, predicted_tags
from tagstudio.parts import Array

_SUREST = 0.999
"""A model's score stays this far inside 0 and 1, so that a person's word comes before it."""


class _Truth(NamedTuple):
    """Each (rows,). Where no model has scored a row, it has NaN and neither holds nor fails."""

    scores: Array
    holds: Array
    fails: Array


@dataclass(frozen=True, eq=False)
class Found:
    """The answer to a search. Each array has one entry for each row of the listing."""

    listed: Array
    """Whether it passes the text and the conditions"""
    matches: Array
    """Whether every tag is also on the wanted side of its threshold"""
    scores: Array | None
    """The product of the tags' probabilities; `None` if no model has a part in the search"""
    undecided: Array
    """Whether it could yet match, once a model has tagged it"""
    failed: Array
    """The number of the first term that it fails, or -1"""

    def ranked(self, rows: Array) -> Array:
        """Those of `rows` that are listed: the matches and then the rest, each best first."""
        rows = rows[self.listed[rows]]
        if self.scores is not None:
            rows = rows[np.argsort(-self.scores[rows], kind="stable")]
        return self.matches_first(rows)

    def matches_first(self, rows: Array) -> Array:
        """And the undecided last."""
        return rows[np.lexsort((self.undecided[rows], ~self.matches[rows]))]


def find(query: Query, listing: Listing) -> Found:
    listed, matches = np.ones((2, len(listing.ids)), bool)
    scores, failed = None, np.full(len(listing.ids), -1)
    for number, term in enumerate(query.terms):
        truth, tags = _truth(term, listing), predicted_tags(term)
        matches &= truth.holds
        failed[truth.fails & (failed < 0)] = number
        if all(tag.bounds for tag in tags):
            listed &= truth.holds
        if tags:
            scores = truth.scores if scores is None else scores * truth.scores
    if scores is not None:
        for bounds in query.bounds:
            listed &= bounds.hold(scores)
    return Found(listed, matches & listed, scores, ~matches & (failed < 0), failed)


def best_window(terms: Sequence[Term], heard: Mapping[Tagging, Array]) -> int:
    """Where the tags hold best, given their models' probabilities (windows, labels)."""
    ids, by_window = np.arange(len(next(iter(heard.values())))), {}
    for tagging, probabilities in heard.items():
        table = ScoreTable(ids, len(tagging.labels))
        table.matrix[:], table.scored[:] = probabilities, True
        by_window[tagging] = replace(tagging, scores=table)

    def audible(term: Term) -> Term | None:
        """Without what is the same throughout a recording."""
        if isinstance(term, Tag):
            models = tuple((by_window[t], names) for t, names in term.meaning.models if t in heard)
            return replace(term, meaning=replace(term.meaning, models=models)) if models else None
        if isinstance(term, Not):
            return Not(inner) if (inner := audible(term.term)) else None
        kept = () if isinstance(term, Filter) else tuple(filter(None, map(audible, term.terms)))
        return (AnyOf(kept) if isinstance(term, AnyOf) else AllOf(kept)) if kept else None

    whole = audible(AllOf(tuple(terms)))
    return int(_truth(whole, Listing(ids, {}, {})).scores.argmax()) if whole else 0


def reasons(terms: Sequence[Term], listing: Listing, row: int) -> list[str]:
    """For one row, a line on each tag: its probability, and whether it holds."""
    lines = []
    for tag in predicted_tags(AllOf(tuple(terms))):
        score, reached = (values[row] for values in _tag_scores(tag, listing))
        if np.isnan(score):
            lines.append(f"{tag.text}: not tagged yet")
        elif score in (0, 1):
            lines.append(f"{tag.text}: {'confirmed' if score else 'rejected'}")
        else:
            lines.append(f"{tag.text}: {score:.2f}, {'over' if reached else 'under'} its threshold")
    return lines


def _tag_scores(tag: Tag, listing: Listing) -> tuple[Array, Array]:
    """Each row's probability, or NaN, and whether it reaches the threshold."""
    meaning, ids = tag.meaning, listing.ids
    scores, reached = np.full(len(ids), np.nan if meaning.models else 0.0), np.zeros(len(ids), bool)
    for tagging, labels in meaning.models:
        if (open_ := np.isnan(scores)).any():
            columns, table = [tagging.labels.index(label) for label in labels], tagging.scores
            chosen = table.matrix[:, columns]
            for column, label in enumerate(labels):
                if rows := listing.verdicts.get((label, False)):
                    chosen[np.isin(table.ids, ids[list(rows)]), column] = 0
            best = np.clip(chosen.max(axis=1), 1 - _SUREST, _SUREST)
            scores[open_] = table.pick(ids[open_], best, np.nan)
            over = np.max(chosen >= tagging.thresholds[columns], axis=1)
            reached[open_] = table.pick(ids[open_], over, False)
    for present in (False, True):
        # Rejecting one of a model's several labels leaves the others.
        partly = meaning.labels if meaning.models and meaning.labels[1:] and not present else ()
        for label in (label for label in meaning.own if label not in partly):
            rows = list(listing.verdicts.get((label, present), ()))
            scores[rows], reached[rows] = present, present
    return (1 - scores, ~reached & ~np.isnan(scores)) if meaning.opposite else (scores, reached)


def _truth(term: Term, listing: Listing) -> _Truth:
    if isinstance(term, Filter):
        return _Truth(term.holds.astype(float), term.holds, ~term.holds)
    if isinstance(term, Tag):
        scores, holds = _tag_scores(term, listing)
        known = ~np.isnan(scores)
        if term.bounds:
            holds = term.bounds.hold(scores)
            scores = 1 - scores if term.bounds.low == -np.inf else scores
        return _Truth(scores, holds, known & ~holds)
    if isinstance(term, Not):
        inner = _truth(term.term, listing)
        return _Truth(1 - inner.scores, inner.fails, inner.holds)
    each, holding, failing = zip(*(_truth(part, listing) for part in term.terms), strict=True)
    if isinstance(term, AnyOf):
        return _Truth(reduce(np.fmax, each), np.any(holding, axis=0), np.all(failing, axis=0))
    return _Truth(np.prod(each, axis=0), np.all(holding, axis=0), np.any(failing, axis=0))
