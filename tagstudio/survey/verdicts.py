"""Which detections a verdict applies to. Each covers only its own label and interval."""

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.parts import Array
from tagstudio.survey.detections import SLACK_S, UNREVIEWED, Detections


def verdicts_on(items: Detections, verdicts: Detections) -> Array:
    """Each item's verdict, or `UNREVIEWED`. `verdicts` are in order."""
    rows, said = applying(items, verdicts)
    found = np.full(len(items), UNREVIEWED, np.int8)
    last = len(rows) - 1 - np.unique(rows[::-1], return_index=True)[1]
    found[rows[last]] = verdicts.verdict[said[last]]
    return found


def applying(items: Detections, verdicts: Detections) -> tuple[Array, Array]:
    """Pairs of an item's row and the row of a verdict that applies to it, the weakest first.

    These are a no on an interval around it, a yes on one within it, and any on its own.
    """
    said, rows = verdicts.near(items)
    pairs, given = (items[rows], verdicts[said]), verdicts.verdict[said]
    within, around = holds(*pairs), holds(*pairs[::-1])
    kinds = (around & (given == ABSENT), within & (given == PRESENT), within & around)
    kept = np.concatenate([np.flatnonzero(kind) for kind in kinds])
    return rows[kept], said[kept]


def holds(outer: Detections, inner: Detections) -> Array:
    """Row by row, whether one interval contains the other."""
    begins_within: Array = outer.start_s - SLACK_S <= inner.start_s
    return begins_within & (inner.end_s <= outer.end_s + SLACK_S)


def overlapped(items: Detections, others: Detections) -> Array:
    """Whether each item shares time with one of `others`, one label's rows that are in order."""
    others = others[others.rows_in(items.recording_id)]
    theirs, rows = others.near(items)
    one, other = items[rows], others[theirs]
    shared_s = np.minimum(one.end_s, other.end_s) - np.maximum(one.start_s, other.start_s)
    found = np.zeros(len(items), bool)
    found[rows[(shared_s > SLACK_S) | holds(one, other) | holds(other, one)]] = True
    return found


def corrections(verdicts: Detections) -> tuple[Array, Array]:
    """Pairs of rows: a no, and a yes for another label on the very same interval."""
    no, yes = (np.flatnonzero(verdicts.verdict == given) for given in (ABSENT, PRESENT))
    no = no[np.lexsort((verdicts.start_s[no], verdicts.recording_id[no]))]
    rejected, confirmed = verdicts[no].named(""), verdicts[yes].named("")
    wrong, right = rejected.near(confirmed)
    same = rejected.start_s[wrong] == confirmed.start_s[right]
    same &= rejected.end_s[wrong] == confirmed.end_s[right]
    return no[wrong[same]], yes[right[same]]
