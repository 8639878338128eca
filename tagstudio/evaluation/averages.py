"""Weighted means of curves, drawn so that the area under the mean is the mean of the areas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.evaluation.curves import Curve
from tagstudio.parts import Array


@dataclass(frozen=True, eq=False)
class MeanCurve:
    """Mean ROC and precision-recall curves, each as x and y to be joined by straight lines."""

    roc: tuple[Array, Array]
    precision_recall: tuple[Array, Array]
    """In steps: each precision holds over the recall that its threshold adds"""


def mean_curve(curves: Sequence[Curve], weights: Array, most_points: int) -> MeanCurve:
    """The mean recall at each false-alarm rate, and the mean precision at each recall."""
    rocs, steps = [], []
    for curve in curves:
        rates, recalls = curve.roc
        precisions = curve.precision
        rocs.append(_Pieces.between(rates, recalls[:-1], recalls[1:]))
        steps.append(_Pieces.between(recalls, precisions, precisions))
    shares = weights / weights.sum()
    x, y = _mean(rocs, shares, most_points)
    roc = np.concatenate([[0], x, [1]]), np.concatenate([[0], y, [1]])
    return MeanCurve(roc, _mean(steps, shares, most_points))


@dataclass(frozen=True, eq=False)
class _Pieces:
    """A piecewise linear function on 0..1, which need not be continuous."""

    starts: Array
    heights: Array
    """At each start"""
    slopes: Array
    areas: Array
    """Up to each start"""

    @classmethod
    def between(cls, edges: Array, left: Array, right: Array) -> "_Pieces":
        wide = np.flatnonzero(widths := np.diff(edges))
        widths, left, right = widths[wide], left[wide], right[wide]
        areas = widths * (left + right) / 2
        return cls(edges[wide], left, (right - left) / widths, np.cumsum(areas) - areas)

    def at(self, x: Array) -> Array:
        """(3, len(x)): the area up to each x, and the height and slope from there on."""
        piece = self.starts.searchsorted(x, "right") - 1
        along, slopes = x - self.starts[piece], self.slopes[piece]
        heights = self.heights[piece] + slopes * along
        areas = self.areas[piece] + along * (self.heights[piece] + heights) / 2
        return np.array([areas, heights, slopes])


def _mean(functions: list[_Pieces], shares: Array, most_points: int) -> tuple[Array, Array]:
    """The weighted mean at every corner or, if those are too many, in strips of equal width."""
    edges = np.unique(np.concatenate([[1], *(function.starts for function in functions)]))
    if is_coarse := 2 * len(edges) > most_points:
        edges = np.linspace(0, 1, most_points - 1)
    total = np.zeros((3, len(edges)))
    for function, share in zip(functions, shares, strict=True):
        total += share * function.at(edges)
    areas, heights, slopes = total
    widths = np.diff(edges)
    if is_coarse:
        middles = np.concatenate([[0], edges[:-1] + widths / 2, [1]])
        return middles, np.pad(np.diff(areas) / widths, 1, "edge")
    ends = heights[:-1] + slopes[:-1] * widths
    return np.repeat(edges, 2)[1:-1], np.column_stack([heights[:-1], ends]).ravel()
