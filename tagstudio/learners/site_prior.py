"""Fit a site prior: count labels by site, and choose the smoothing by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagstudio.dataset import PRESENT, UNKNOWN, Example
from tagstudio.parts import Array
from tagstudio.predictors.site_prior import SitePrior, smoothed, unit_vectors
from tagstudio.progress import SILENT, Progress

# The first of each stands where the data cannot choose.
_SMOOTHINGS = (4.0, 2.0, 8.0, 16.0, 64.0, 1024.0)
_REACHES_KM = (1.0, 0.1, 0.3, 3.0, 10.0, 30.0, 100.0)


def fit_site_prior(
    examples: Sequence[Example],
    targets: Array,
    groups: Array,
    *,
    weight: float,
    single_label: bool,
    progress: Progress = SILENT,
) -> SitePrior | None:
    """`None` unless the examples have two sites or more. `targets` is (examples, labels).

    The smoothing and the reach are those that best predict each group's labels from the other
    groups. So sites that do not differ get a prior that does next to nothing.
    """
    placed = [row for row, example in enumerate(examples) if example.site]
    sites, site_of = np.unique([examples[row].site for row in placed], return_inverse=True)
    if len(sites) < 2:
        return None
    votes = np.stack([targets == PRESENT, targets != UNKNOWN], axis=1)
    overall = smoothed(votes.sum(axis=0), np.array(0.5), 1)
    visits, visit_of = np.unique(
        np.column_stack([site_of, groups[placed]]), axis=0, return_inverse=True
    )
    held = _sums(votes[placed], visit_of.ravel())
    counts = _sums(held, visits[:, 0])
    rest = counts[visits[:, 0]] - held
    positions = _centres([examples[row] for row in placed], site_of)
    prior = SitePrior(
        tuple(sites.tolist()), positions, counts, overall, 1.0, 1.0, weight, single_label
    )
    losses = {}
    for reach_km in _REACHES_KM[: 1 if np.isnan(positions).all() else None]:
        trial = replace(prior, reach_km=reach_km)
        nearby = np.array([trial.nearby_counts(place, row) for row, place in enumerate(positions)])
        for smoothing in _SMOOTHINGS:
            progress.check()
            around = smoothed(nearby, overall, smoothing)[visits[:, 0]]
            losses[smoothing, reach_km] = _log_loss(held, smoothed(rest, around, smoothing))
    smoothing, reach_km = min(losses, key=lambda choice: round(losses[choice], 6))
    return replace(prior, smoothing=smoothing, reach_km=reach_km)


def _sums(values: Array, owners: Array) -> Array:
    totals = np.zeros((owners.max() + 1, *values.shape[1:]))
    np.add.at(totals, owners, values)
    return totals


def _centres(examples: Sequence[Example], site_of: Array) -> Array:
    """(sites, 2): the mean position of each, or NaN. Degrees cannot be averaged across 180°."""
    positions = np.array([example.position or (np.nan, np.nan) for example in examples])
    sums = _sums(np.nan_to_num(unit_vectors(positions)), site_of)
    x, y, z = np.where(sums.any(axis=1, keepdims=True), sums, np.nan).T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


def _log_loss(counts: Array, frequencies: Array) -> float:
    present, absent = counts[:, 0], counts[:, 1] - counts[:, 0]
    return -float((present * np.log(frequencies) + absent * np.log1p(-frequencies)).sum())
