"""Learn from yes and no, and choose what to ask next."""

from dataclasses import replace

import numpy as np

from tagstudio.parts import Array
from tagstudio.search.candidates import Candidates
from tagstudio.search.search import Search

YES, NO, UNANSWERED = 1, -1, 0


def learn(search: Search, pool: Candidates, answers: Array) -> Search:
    """`search` with these answers added: `YES`, `NO` or `UNANSWERED` for each of the pool."""
    if not answers.any():
        return search
    yes = np.concatenate([search.yes, pool.vectors[answers == YES]])
    return replace(search, yes=yes, no=np.concatenate([search.no, pool.vectors[answers == NO]]))


def ask_next(search: Search, pool: Candidates, answers: Array, count: int) -> Array:
    """The rows of the unanswered candidates whose answers would teach most, best first.

    The pool must hold this search's scores.
    """
    rows = np.flatnonzero(answers == UNANSWERED)
    return rows[np.argsort(np.abs(pool.scores[rows] - search.threshold), kind="stable")[:count]]
