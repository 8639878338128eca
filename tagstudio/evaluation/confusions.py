"""Which label is taken for which, for classes and for tags."""

from dataclasses import dataclass

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.evaluation.result import Evaluation
from tagstudio.parts import Array

ANY = -1
"""In place of a label: the column of all that was missed, or the row of all false alarms"""


@dataclass(frozen=True, eq=False)
class Confusions:
    evaluation: Evaluation
    counts: Array
    """(labels + 1, labels + 1), true by predicted. The last row and column are those of `ANY`.

    The diagonal has what was found. Another cell has the recordings in which the row's label was
    missed while the column's was wrongly given. For classes that is the usual matrix.
    """

    def examples(self, label: int) -> int:
        return int(self.counts[label, label] + self.counts[label, ANY])

    def most_confused(self, most: int) -> list[int]:
        """Labels by their largest confusion, so that each stands beside what it is taken for."""
        between = self.counts[:ANY, :ANY] * (1 - np.eye(len(self.counts) - 1, dtype=int))
        between = between + between.T
        errors = self.counts[:ANY, ANY] + self.counts[ANY, :ANY]
        partners = between.argmax(axis=1)
        order = np.lexsort((-errors, -between.max(axis=1)))
        pairs = ((a, partners[a] if between[a].any() else a) for a in order)
        return list(dict.fromkeys(int(label) for pair in pairs for label in pair))[:most]

    def title(self, true: int, said: int) -> str:
        labels = self.evaluation.labels
        if ANY in (true, said):
            return f"{labels[true]}: missed" if said == ANY else f"{labels[said]}: false alarms"
        if self.evaluation.single_label:
            return f"{labels[true]} predicted as {labels[said]}"
        if true == said:
            return f"{labels[true]}: found"
        return f"{labels[true]} missed, and {labels[said]} wrongly given"

    def rows(self, true: int, said: int) -> Array:
        """The recordings of a cell, the surest first."""
        found, missed, wrong = _outcomes(self.evaluation)
        scores = self.evaluation.scores
        if said == ANY:
            chosen, doubt = missed[:, true], scores[:, true]
        elif true == said:
            chosen, doubt = found[:, said], -scores[:, said]
        else:
            chosen, doubt = wrong[:, said] & (true == ANY or missed[:, true]), -scores[:, said]
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(doubt[rows])]


def confusions(evaluation: Evaluation) -> Confusions:
    found, missed, wrong = _outcomes(evaluation)
    between = missed.T.astype(np.float32) @ wrong.astype(np.float32)
    counts = np.pad(between.astype(int) + np.diag(found.sum(axis=0)), (0, 1))
    counts[:ANY, ANY], counts[ANY, :ANY] = missed.sum(axis=0), wrong.sum(axis=0)
    return Confusions(evaluation, counts)


def _outcomes(evaluation: Evaluation) -> tuple[Array, Array, Array]:
    """bool (recordings, labels): found, missed and wrongly given."""
    said, present = evaluation.decisions(), evaluation.truth == PRESENT
    return present & said, present & ~said, (evaluation.truth == ABSENT) & said
