"""Learn from yes and no, and choose what to ask next."""

from dataclasses import replace

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.base import logit, sigmoid
from tagstudio.search.candidates import Candidates
from tagstudio.search.lessons import fit_lesson, kinship
from tagstudio.search.search import Search

YES, NO, UNANSWERED = 1, -1, 0

_YES_LOGIT, _NO_LOGIT, _LEAST_LIFT = 3.0, -2.0, 0.5
_ASKED_LOGIT = 1.0
_SHORTLIST = 300
_VARIETY = 4.0


def learn(search: Search, pool: Candidates, answers: Array) -> Search:
    """`search` with these answers added: `YES`, `NO` or `UNANSWERED` for each of the pool.

    Every yes lifts its like in the ranking, but only an answer that the search did not expect
    changes how many pass. So a page of yeses lets in no strangers.
    """
    if not answers.any():
        return search
    answered, bar = pool[answers != UNANSWERED], logit(np.array(search.threshold))
    over, yes = logit(search.rescore(answered).scores) - bar, answers[answers != UNANSWERED] == YES
    surprise = np.where(yes, np.maximum(_YES_LOGIT - over, 0), np.minimum(_NO_LOGIT - over, 0))

    def corrected(wanted: Array) -> Search:
        lesson, constant = fit_lesson(answered.vectors, wanted)
        threshold = float(sigmoid(bar - constant))
        return replace(search, lessons=(*search.lessons, lesson), threshold=threshold)

    plain = corrected(surprise)
    lifted = corrected(np.where(yes, np.maximum(surprise, _LEAST_LIFT), surprise))
    passing = int((plain.rescore(pool).scores >= plain.threshold).sum())
    scores = -np.sort(-lifted.rescore(pool).scores)
    if passing < len(scores) and scores[passing] >= lifted.threshold:
        return replace(lifted, threshold=float(scores[max(passing - 1, 0) : passing + 1].mean()))
    return lifted


def ask_next(search: Search, pool: Candidates, answers: Array, count: int) -> Array:
    """The rows of the unanswered candidates whose answers would teach most.

    They are doubtful matches, unlike each other and those already answered. The pool must hold
    this search's scores.
    """
    rows = np.flatnonzero(answers == UNANSWERED)
    worth = -np.abs(logit(pool.scores[rows]) - logit(np.array(search.threshold)) - _ASKED_LOGIT)
    shortlist = np.argsort(-worth, kind="stable")[: max(_SHORTLIST, count)]
    rows, worth = rows[shortlist], worth[shortlist]
    if not len(rows):
        return rows
    vectors = pool.vectors[rows]
    known = np.multiply(*kinship(vectors, pool.vectors[answers != UNANSWERED]))
    covered, alike = 0.7 * known.max(axis=1, initial=0), np.multiply(*kinship(vectors, vectors))
    chosen = []
    for _ in range(min(count, len(rows))):
        chosen.append(best := np.argmax(worth - _VARIETY * covered))
        worth[best], covered = -np.inf, np.maximum(covered, alike[best])
    return rows[chosen]
