"""What a click on a curve means: a label, a threshold, and the recordings from there up."""

import numpy as np
from PySide6.QtCore import QPointF

from tagstudio.dataset import UNKNOWN
from tagstudio.evaluation import charts
from tagstudio.evaluation.charts import Line
from tagstudio.evaluation.curves import Curve
from tagstudio.evaluation.summary import Summary

REACH = 0.06


def nearest_threshold(curve: Curve, point: QPointF, *, roc: bool) -> tuple[float, int]:
    """The distance to it, and its index."""
    x, y = charts.points(curve, roc=roc)
    distances = np.hypot(x - point.x(), y - point.y())
    return float(distances.min()), int(distances.argmin())


def nearest_label(summary: Summary, point: QPointF, on: Line | None, *, roc: bool) -> int | None:
    """Curves cross, so the line that the keyboard is `on` counts before any other."""
    if on and on.label in summary.evaluation.labels:
        return summary.evaluation.labels.index(on.label)
    distances = [_distance(summary, label, point, roc) for label in range(len(summary.curves))]
    return int(np.argmin(distances)) if min(distances) <= REACH else None


def recordings_at(
    summary: Summary, label: int, point: QPointF, *, roc: bool
) -> tuple[str, list[int]] | None:
    """A title and the evaluation's rows, if the point is on the label's curve."""
    if (curve := summary.pooled[label]) is None:
        return None
    distance, nearest = nearest_threshold(curve, point, roc=roc)
    if min(distance, _distance(summary, label, point, roc)) > REACH:
        return None
    evaluation, threshold = summary.evaluation, curve.thresholds[nearest]
    scores, truth = evaluation.scores[:, label], evaluation.truth[:, label]
    rows = np.flatnonzero((scores >= threshold) & (truth != UNKNOWN))
    title = f"{evaluation.labels[label]} at {threshold:.2f} or more, least sure first"
    return title, rows[np.argsort(scores[rows])].tolist()


def _distance(summary: Summary, label: int, point: QPointF, roc: bool) -> float:
    """To the line that is drawn for a label."""
    if (curve := summary.curves[label]) is None:
        return np.inf
    corners = np.column_stack(curve.roc if roc else curve.precision_recall)
    sides, offsets = np.diff(corners, axis=0), (point.x(), point.y()) - corners[:-1]
    along = (sides * offsets).sum(axis=1) / np.maximum(np.square(sides).sum(axis=1), 1e-12)
    return float(np.hypot(*(offsets - along.clip(0, 1)[:, None] * sides).T).min())
