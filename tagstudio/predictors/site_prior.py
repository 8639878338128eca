"""Label frequencies by site, and how they adjust acoustic probabilities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.predictors.base import link

Position = tuple[float, float]

_EARTH_RADIUS_KM = 6371.0
_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True, eq=False)
class SitePrior(Part, kind="site-prior"):
    """Each site's label frequencies, smoothed towards its neighbours' and the overall ones."""

    sites: tuple[str, ...]
    positions: Array
    """(sites, 2): latitude and longitude in degrees, NaN where unknown"""
    counts: Array
    """(sites, 2, labels): the recordings that have each label, and those judged for it"""
    overall: Array
    """(labels,): the frequencies in all training recordings, strictly between 0 and 1"""
    smoothing: float
    """How many recordings the wider frequencies count for"""
    reach_km: float
    """A neighbour's recordings count less by a factor of e for each such distance"""
    weight: float
    """The share of the site's evidence that the sound is taken not to hold already"""
    single_label: bool

    def knows(self, site: str) -> bool:
        return site in self._rows

    def frequencies(self, site: str, position: Position | None = None) -> Array:
        """(labels,): the labels' prior probabilities at a site."""
        row = self._rows.get(site)
        place = np.array(position or (np.nan, np.nan))
        if row is not None and not np.isnan(self.positions[row]).any():
            place = self.positions[row]
        around = smoothed(self.nearby_counts(place, row), self.overall, self.smoothing)
        return around if row is None else smoothed(self.counts[row], around, self.smoothing)

    def nearby_counts(self, place: Array, own_row: int | None) -> Array:
        """(2, labels): the other sites' counts, each by its nearness to `place`."""
        weights = np.nan_to_num(np.exp(-distances_km(place, self.positions) / self.reach_km))
        if own_row is not None:
            weights[own_row] = 0
        return np.tensordot(weights, self.counts, 1)

    def adjust(self, probabilities: Array, site: str, position: Position | None = None) -> Array:
        """float32 (labels,): acoustic `probabilities`, given where the recording was made."""
        if not self.knows(site) and position is None:
            return probabilities
        local = self.frequencies(site, position)
        return apply_prior_shift(probabilities, local, self.overall, self.weight, self.single_label)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {site: row for row, site in enumerate(self.sites)}


def apply_prior_shift(
    acoustic: Array, local: Array, overall: Array, weight: float, single_label: bool
) -> Array:
    """float32 (labels,): `acoustic`, moved by the log-odds of `local` against `overall`."""

    def logits(probabilities: Array) -> Array:
        inside = np.clip(probabilities.astype(float), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.log(inside if single_label else inside / (1 - inside))

    moved = logits(acoustic) + weight * (logits(local) - logits(overall))
    return link(moved, single_label=single_label).astype(np.float32)


def smoothed(counts: Array, expected: Array, smoothing: float) -> Array:
    """(..., labels) from counts (..., 2, labels), as if `smoothing` more rows were as expected."""
    return (counts[..., 0, :] + smoothing * expected) / (counts[..., 1, :] + smoothing)


def distances_km(place: Array, positions: Array) -> Array:
    """(positions,): chord distances, which for neighbours equal those over the surface."""
    return _EARTH_RADIUS_KM * np.linalg.norm(unit_vectors(positions) - unit_vectors(place), axis=-1)


def unit_vectors(positions: Array) -> Array:
    """(..., 3) from latitude and longitude (..., 2)."""
    latitude, longitude = np.radians(positions).T
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=-1)
