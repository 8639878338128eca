"""Probabilities as CSV: one row per stretch of a file and label."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tagstudio.evaluation.result import Evaluation
from tagstudio.parts import Array
from tagstudio.survey.detections import Detection

HEADER = ("file", "start", "end", "label", "probability")


def score_rows(
    file: str,
    span_s: tuple[float, float] | None,
    labels: Sequence[str],
    probabilities: Array,
    top: int | None = None,
) -> Iterator[tuple[str, ...]]:
    """The `top` most probable labels, or all. Ready features have no span, and no times."""
    times = (f"{span_s[0]:.3f}", f"{span_s[1]:.3f}") if span_s else ("", "")
    for index in np.argsort(-probabilities, kind="stable")[:top]:
        yield (file, *times, labels[index], f"{probabilities[index]:.6g}")


def detection_rows(file: str, detections: Iterable[Detection]) -> Iterator[tuple[str, ...]]:
    """In order of time."""
    for item in sorted(detections, key=lambda item: item.start_s):
        yield from score_rows(
            file, (item.start_s, item.end_s), [item.label], np.array([item.probability])
        )


def held_out_rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    """The header, then every label of every held-out recording."""
    yield HEADER
    for name, (start_s, end_s), scores in zip(
        evaluation.names, evaluation.spans_s.tolist(), evaluation.scores, strict=True
    ):
        yield from score_rows(name, (start_s, end_s) if end_s else None, evaluation.labels, scores)
