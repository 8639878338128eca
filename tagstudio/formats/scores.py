"""Probabilities as a table: one row per stretch of a file and label."""

from collections.abc import Iterator, Sequence
from math import isnan

import numpy as np

from tagstudio.evaluation.result import Evaluation
from tagstudio.parts import Array
from tagstudio.result_tables import ResultTable, text_column

HEADER = ("file", "start", "end", "label", "probability")


def score_table(file: str, spans_s: Array, labels: Array, probabilities: Array) -> ResultTable:
    """From (rows, 2) seconds, and the label and probability of each row."""
    columns = (np.repeat(text_column([file]), len(labels)), *spans_s.T, labels, probabilities)
    return dict(zip(HEADER, columns, strict=True))


def ranked_table(
    file: str, spans_s: Array, labels: Sequence[str], probabilities: Array, top: int | None = None
) -> ResultTable:
    """The `top` most probable labels of each span, or all, from (spans, labels) probabilities.

    Ready features have no times, and their span is NaN.
    """
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :top]
    ranked = np.take_along_axis(probabilities, order, axis=1).ravel()
    spans_s = np.repeat(spans_s, order.shape[1], axis=0)
    return score_table(file, spans_s, text_column(labels)[order.ravel()], ranked)


def score_rows(table: ResultTable) -> Iterator[tuple[str, ...]]:
    """As text, without the header."""
    for file, start_s, end_s, label, probability in zip(*table.values(), strict=True):
        times = ("", "") if isnan(start_s) else (f"{start_s:.3f}", f"{end_s:.3f}")
        yield (file, *times, label, f"{probability:.6g}")


def held_out_tables(evaluation: Evaluation) -> Iterator[ResultTable]:
    """Every label of each held-out recording."""
    spans_s = np.where(evaluation.spans_s[:, 1:] > 0, evaluation.spans_s, np.nan)
    for name, span_s, scores in zip(evaluation.names, spans_s, evaluation.scores, strict=True):
        yield ranked_table(name, span_s[None], evaluation.labels, scores[None])


def held_out_rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    """The same as text, after the header."""
    yield HEADER
    for table in held_out_tables(evaluation):
        yield from score_rows(table)
