"""A paired test of two evaluations of the same recordings.

The difference's standard error comes from a jackknife that leaves out one whole group at a time,
from both evaluations at once. Unlike a percentile bootstrap it holds its error rate with few
groups, and its p-values go as low as a correction for many labels needs.
"""

from dataclasses import dataclass

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.errors import DataError
from tagstudio.evaluation.bootstrap import resampled
from tagstudio.evaluation.result import Evaluation
from tagstudio.evaluation.splits import linked_groups
from tagstudio.evaluation.summary import Summary
from tagstudio.evaluation.tables import titles
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

ALPHA = 0.05
LEAST_GROUPS = 5
"""A label is tested if this many groups have it, and this many lack it."""
_MOST_WEIGHTS = 4_000_000
_LEAST_BLOCKS = 100


@dataclass(frozen=True)
class Difference:
    """One figure of both evaluations. Without enough groups there is no interval and no p."""

    first: float
    second: float
    interval: tuple[float, float] | None
    """95%, of `value`"""
    p: float | None
    """Two-sided"""

    @property
    def value(self) -> float:
        return self.first - self.second


@dataclass(frozen=True)
class LabelDifference:
    label: str
    examples: int
    auc: Difference | None
    p_holm: float | None
    """Corrected for the number of labels tested"""

    @property
    def differs(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA


@dataclass(frozen=True, eq=False)
class PairedTest:
    names: tuple[str, str]
    recordings: int
    groups: int
    measures: dict[str, Difference]
    """The headline measure comes first."""
    labels: list[LabelDifference]
    """In the order of the first evaluation"""


def paired_test(first: Summary, second: Summary, progress: Progress = SILENT) -> PairedTest:
    """First minus second. Raises `DataError` unless they share their recordings and labels."""
    one, other = first.evaluation, second.evaluation
    name, other_name = titles([first, second])
    try:
        rows, other_rows = _paired_rows(one, other)
        columns = _paired_labels(one, other, rows, other_rows)
    except DataError as error:
        raise DataError(
            f"“{name}” and “{other_name}” cannot be paired: {error} "
            "Evaluate both on the same recordings, with the same labels."
        ) from None
    groups = linked_groups(one.groups[rows].tolist(), other.groups[other_rows].tolist())
    if groups.max() == 0:
        raise DataError("All recordings are in one group, so a difference cannot be tested.")
    blocks = _blocks(groups)
    left_out = 1 - np.eye(blocks.max() + 1)
    draws, label_draws = resampled(one, blocks[np.argsort(rows)], left_out, progress)
    other_draws, other_label_draws = resampled(
        other, blocks[np.argsort(other_rows)], left_out, progress
    )

    parts, testable = _variance_parts(one.truth[rows], one.folds[rows], blocks)

    aucs: dict[int, Difference] = {}
    for column, other_column in columns.items():
        a, b = first.labels[column].auc, second.labels[other_column].auc
        if a is not None and b is not None:
            jackknifed = label_draws[column] - other_label_draws[other_column]
            aucs[column] = _difference(a, b, jackknifed, parts[:, column] * testable[column])
    measures = {}
    for measure in draws:
        a, b = first.measures[measure], second.measures.get(measure)
        if a is not None and b is not None:
            own = np.bincount(blocks) if measure == "accuracy" else parts[:, list(aucs)].sum(axis=1)
            measures[measure] = _difference(a, b, draws[measure] - other_draws[measure], own)
    if not measures:
        raise DataError("No label has enough examples to be scored, so there is nothing to test.")
    tested = {column: auc.p for column, auc in aucs.items() if auc.p is not None}
    corrected = dict(zip(tested, holm(np.array(list(tested.values()))).tolist(), strict=True))
    labels = [
        LabelDifference(one.labels[c], first.labels[c].examples, aucs.get(c), corrected.get(c))
        for c in columns
    ]
    return PairedTest((name, other_name), len(rows), int(groups.max()) + 1, measures, labels)


def disputed_rows(one: Evaluation, other: Evaluation, label: str) -> Array:
    """Rows of `one` that have the label, by how differently the two evaluations rank them."""
    rows, other_rows = _paired_rows(one, other)
    scores = (e.scores[r, e.labels.index(label)] for e, r in ((one, rows), (other, other_rows)))
    ours, theirs = (np.sort(each).searchsorted(each) for each in scores)
    rows = rows[np.argsort(-np.abs(ours - theirs), kind="stable")]
    return rows[one.truth[rows, one.labels.index(label)] == PRESENT]


def holm(p: Array) -> Array:
    """p-values corrected so that the chance of any false finding among them is kept."""
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def _difference(first: float, second: float, jackknifed: Array, parts: Array) -> Difference:
    """A t test, whose degrees of freedom are Satterthwaite's for these `parts` of the variance."""
    from scipy.special import stdtr, stdtrit  # prediction does without SciPy

    if np.count_nonzero(parts) < 2 or not np.isfinite(jackknifed).all():
        return Difference(first, second, None, None)
    value, error = first - second, float(np.sqrt((len(jackknifed) - 1) * jackknifed.var()))
    freedom = max(float(parts.sum() ** 2 / np.square(parts).sum()) - 1, 1)
    if error > 1e-12:
        p = float(2 * stdtr(freedom, -abs(value) / error))
    else:  # every group agrees, which is as much as a sign test can show
        p = 0.5**freedom if abs(value) > 1e-12 else 1.0
    reach = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return Difference(first, second, (max(value - reach, -1.0), min(value + reach, 1.0)), p)


def _variance_parts(truth: Array, folds: Array, blocks: Array) -> tuple[Array, Array]:
    """Each block's part in the variance of each label's AUC, were all recordings equally noisy.

    (blocks, labels), and bool (labels,): whether enough blocks have the label, and lack it.
    """
    parts = np.zeros((2, blocks.max() + 1, truth.shape[1]))
    for part, kind in zip(parts, (truth == PRESENT, truth == ABSENT), strict=True):
        in_fold = np.zeros((folds.max() + 1, truth.shape[1]))
        np.add.at(in_fold, folds, kind)
        np.add.at(part, blocks, kind / np.maximum(in_fold, 1)[folds] ** 2)
    return parts.sum(axis=0), (parts > 0).sum(axis=1).min(axis=0) >= LEAST_GROUPS


def _blocks(groups: Array) -> Array:
    """What is left out at a time: a group or, of very many, a random set of whole groups."""
    most = max(_MOST_WEIGHTS // len(groups), _LEAST_BLOCKS)
    return np.random.default_rng(0).permutation(groups.max() + 1)[groups] % most


def _paired_rows(one: Evaluation, other: Evaluation) -> tuple[Array, Array]:
    """The rows of each, in an order in which they are the same recordings."""
    shared = 0
    # Audio may have moved between two evaluations of one dataset.
    for field in ("paths", "names") if one.data == other.data else ("paths",):
        ours, theirs = (
            list(zip(getattr(each, field), *each.spans_s.round(3).T.tolist(), strict=True))
            for each in (one, other)
        )
        if sorted(ours) == sorted(theirs):
            return _order(ours), _order(theirs)
        shared = max(shared, len(set(ours) & set(theirs)))
    raise DataError(
        f"they were tested on {len(one.paths):,} and {len(other.paths):,} recordings, "
        f"and share {f'only {shared:,}' if shared else 'none'}."
    )


def _order(keys: list[tuple[str, float, float]]) -> Array:
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def _paired_labels(
    one: Evaluation, other: Evaluation, rows: Array, other_rows: Array
) -> dict[int, int]:
    """Each label's column in the other. Labels of which the data say nothing are left out."""
    ours, theirs = (
        {each.labels[c]: c for c in np.flatnonzero((each.truth != UNKNOWN).any(axis=0)).tolist()}
        for each in (one, other)
    )
    if odd := sorted(ours.keys() ^ theirs.keys()):
        more = f", or {len(odd) - 1} more" if odd[1:] else ""
        raise DataError(f"one of them does not have the label “{odd[0]}”{more}.")
    columns = {column: theirs[label] for label, column in ours.items()}
    same = one.truth[rows][:, list(columns)] == other.truth[other_rows][:, list(columns.values())]
    if changed := int((~same).any(axis=1).sum()):
        raise DataError(f"the labels differ in {changed:,} of their {len(rows):,} recordings.")
    return columns
