"""Everything that is shown of an evaluation, computed once, away from its drawing."""

from dataclasses import dataclass, replace

import numpy as np

from tagstudio.evaluation.averages import MeanCurve, mean_curve
from tagstudio.evaluation.bootstrap import intervals
from tagstudio.evaluation.curves import Curve, curve
from tagstudio.evaluation.measures import (
    LabelScore,
    Rankings,
    label_scores,
    measures,
    rankings,
    scorable_labels,
)
from tagstudio.evaluation.result import Evaluation
from tagstudio.progress import SILENT, Progress

_LABEL_POINTS = 250
_AVERAGE_POINTS = 1000


@dataclass(frozen=True, eq=False)
class Summary:
    evaluation: Evaluation
    measures: dict[str, float | None]
    intervals: dict[str, tuple[float, float]]
    baseline: dict[str, float | None]
    labels: list[LabelScore]
    pooled: list[Curve | None]
    """For each label, what one threshold for all folds would accept. No area is taken from it."""
    curves: list[MeanCurve | None]
    """For each label, the curves whose areas are its AUC and average precision"""
    macro: MeanCurve | None
    """The macro-averaged curves, whose areas are the macro AUC and MAP"""
    micro: MeanCurve | None
    micro_average_precision: float | None
    site_checks: dict[str, dict[str, float | None]]
    """The measures of each of the evaluation's site checks"""
    name: str = ""
    """What a project calls it"""

    @property
    def headline(self) -> str:
        """The measure that sums it up."""
        return "accuracy" if self.evaluation.single_label else "macro_auc"

    def with_thresholds(self, thresholds: dict[str, float]) -> "Summary":
        evaluation = replace(self.evaluation, chosen_thresholds=thresholds)
        return replace(self, evaluation=evaluation, labels=label_scores(evaluation))


def summarise(evaluation: Evaluation, progress: Progress = SILENT) -> Summary:
    point = measures(evaluation)
    columns = zip(evaluation.truth.T, evaluation.scores.T, scorable_labels(evaluation), strict=True)
    ranked, micro = rankings(evaluation), curve(evaluation.truth, evaluation.scores)
    return Summary(
        evaluation,
        point,
        intervals(evaluation, point, progress),
        measures(evaluation.baseline()),
        label_scores(evaluation),
        [curve(truth, scores) if enough else None for truth, scores, enough in columns],
        [_drawn(ranked.of_label(index), _LABEL_POINTS) for index in range(len(evaluation.labels))],
        _drawn(ranked, _AVERAGE_POINTS),
        mean_curve([micro], np.ones(1), _AVERAGE_POINTS) if micro else None,
        micro.average_precision if micro else None,
        {name: measures(check) for name, check in evaluation.site_checks.items()},
    )


def _drawn(ranked: Rankings, most_points: int) -> MeanCurve | None:
    return mean_curve(ranked.curves, ranked.weights, most_points) if ranked.curves else None
