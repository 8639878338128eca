"""Evaluations as line charts: numbers and titles, which the window and the report each draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.evaluation.averages import MeanCurve
from tagstudio.evaluation.curves import Curve, calibration
from tagstudio.evaluation.measures import MEASURES, TOO_FEW
from tagstudio.evaluation.summary import Summary
from tagstudio.evaluation.tables import titles
from tagstudio.parts import Array

COLOURS = ("#0077bb", "#ee7733", "#009988", "#cc3311", "#33bbee", "#ee3377", "#999933", "#aa4499")
"""Distinct with any kind of colour blindness, on light and dark."""
_MOST_POINTS = 1500
_LEAST_IN_BAND = 5


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    x: Array
    y: Array
    colour: int | None
    """An index into `COLOURS`. `None` draws it faintly, and leaves it out of the legend."""
    dashed: bool = False
    marked: bool = False
    joined: bool = True
    label: str | None = None
    """Whose it is, among the curves of all labels"""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_title: str
    y_title: str
    lines: list[Line]
    diagonal: bool = False
    unit_square: bool = True
    log_x: bool = False
    square_from: float = 0
    """Where both axes of a unit square start"""


def roc_chart(summaries: Sequence[Summary], label: str | None = None) -> Chart:
    lines = _curve_lines(summaries, label, roc=True)
    title = f"ROC: {label}" if label else "ROC"
    return Chart(title, "False positive rate", "True positive rate", lines, diagonal=True)


def precision_recall_chart(summaries: Sequence[Summary], label: str | None = None) -> Chart:
    title = f"Precision and recall: {label}" if label else "Precision and recall"
    return Chart(title, "Recall", "Precision", _curve_lines(summaries, label, roc=False))


def calibration_chart(summaries: Sequence[Summary]) -> Chart:
    lines = []
    for colour, (title, summary) in enumerate(zip(titles(summaries), summaries, strict=True)):
        said, found, counts = calibration(summary.evaluation.truth, summary.evaluation.scores)
        steady = counts >= _LEAST_IN_BAND
        lines.append(Line(title, said[steady], found[steady], colour, marked=True))
    return Chart("Calibration", "Predicted probability", "Share that is right", lines, True)


def swept_setting(summaries: Sequence[Summary]) -> str | None:
    """The one numeric setting in which these evaluations differ, if they differ in nothing else."""
    first, *others = (summary.evaluation for summary in summaries)
    if any((e.data, e.recipe, e.seed) != (first.data, first.recipe, first.seed) for e in others):
        return None
    differing = [
        key
        for key, value in first.settings.items()
        if any(other.settings.get(key) != value for other in others)
    ]
    if len(differing) != 1:
        return None
    values = [summary.evaluation.settings.get(differing[0]) for summary in summaries]
    return differing[0] if all(type(value) in (int, float) for value in values) else None


def sweep_chart(summaries: Sequence[Summary]) -> Chart | None:
    if (setting := swept_setting(summaries)) is None:
        return None
    ordered = sorted(summaries, key=lambda summary: summary.evaluation.settings[setting])
    x = np.array([summary.evaluation.settings[setting] for summary in ordered], float)
    lines: list[Line] = []
    for name in ("accuracy", "macro_auc", "map", "annotation_precision", "annotation_recall"):
        y = np.array([summary.measures.get(name) for summary in ordered], float)
        if (known := np.isfinite(y)).any():
            lines.append(Line(MEASURES[name][0], x[known], y[known], len(lines), marked=True))
    log_x = bool(x[0] > 0 and x[-1] >= 20 * x[0])
    return Chart(f"Effect of {setting}", setting, "Score", lines, unit_square=False, log_x=log_x)


def points(curve: Curve, *, roc: bool) -> tuple[Array, Array]:
    """The x and y of each of the curve's thresholds."""
    return (curve.false_alarm_rate, curve.recall) if roc else (curve.recall, curve.precision)


def threshold_track(curve: Curve, *, roc: bool) -> Line:
    """A faint line through the points that a threshold can be set to."""
    x, y = points(curve, roc=roc)
    kept = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS, dtype=int))
    return Line("thresholds", x[kept], y[kept], None)


def _curve_lines(summaries: Sequence[Summary], label: str | None, *, roc: bool) -> list[Line]:
    """One label's curves. Without a label, the averages, and for one evaluation every label too."""

    def line(
        name: str, measure: str, value: float | None, curve: MeanCurve | None, colour: int | None
    ) -> Line:
        if curve is None or value is None:
            return Line(f"{name}: {TOO_FEW}", np.empty(0), np.empty(0), colour)
        x, y = curve.roc if roc else curve.precision_recall
        return Line(f"{name} ({measure} {value:.3f})", x, y, colour)

    measure = "AUC" if roc else "AP"
    lines = []
    alone = len(summaries) == 1
    for colour, (title, summary) in enumerate(zip(titles(summaries), summaries, strict=True)):
        for score, curve in zip(summary.labels, summary.curves, strict=True):
            value = score.auc if roc else score.average_precision
            if score.label == label:
                lines.append(line(title, measure, value, curve, colour))
            elif label is None and alone and curve:
                faint = line(score.label, measure, value, curve, None)
                lines.append(replace(faint, label=score.label))
        if label is not None:
            continue
        name, auc = ("macro average", "AUC") if alone else (title, "macro AUC")
        macro = summary.measures["macro_auc" if roc else "map"]
        lines.append(line(name, auc if roc else "MAP", macro, summary.macro, colour))
        if alone:
            micro = summary.measures["micro_auc"] if roc else summary.micro_average_precision
            lines.append(
                replace(line("micro average", measure, micro, summary.micro, 1), dashed=True)
            )
    return lines
