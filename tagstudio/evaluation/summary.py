"""Everything that is shown of an evaluation, computed once, away from its drawing."""

from dataclasses import dataclass, replace

from tagstudio.evaluation.bootstrap import intervals
from tagstudio.evaluation.curves import Curve, curve
from tagstudio.evaluation.measures import LabelScore, label_scores, measures, scorable_labels
from tagstudio.evaluation.result import Evaluation
from tagstudio.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Summary:
    evaluation: Evaluation
    measures: dict[str, float | None]
    intervals: dict[str, tuple[float, float]]
    baseline: dict[str, float | None]
    labels: list[LabelScore]
    curves: list[Curve | None]
    """For each label, over the held-out scores of all folds together"""
    micro: Curve | None
    site_checks: dict[str, dict[str, float | None]]
    """The measures of each of the evaluation's"""

    def with_thresholds(self, thresholds: dict[str, float]) -> "Summary":
        evaluation = replace(self.evaluation, chosen_thresholds=thresholds)
        return replace(self, evaluation=evaluation, labels=label_scores(evaluation))


def summarise(evaluation: Evaluation, progress: Progress = SILENT) -> Summary:
    point = measures(evaluation)
    columns = zip(evaluation.truth.T, evaluation.scores.T, scorable_labels(evaluation), strict=True)
    return Summary(
        evaluation,
        point,
        intervals(evaluation, point, progress),
        measures(evaluation.baseline()),
        label_scores(evaluation),
        [curve(truth, scores) if enough else None for truth, scores, enough in columns],
        curve(evaluation.truth, evaluation.scores),
        {name: measures(check) for name, check in evaluation.site_checks.items()},
    )
