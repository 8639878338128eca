"""How common each label is at each site, and what that adds to an acoustic probability."""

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
    """A site's frequencies lean on those of its neighbours, and theirs on the overall ones."""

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
        """(labels,): what to expect there without listening."""
        row = self._rows.get(site)
        place = np.array(position or (np.nan, np.nan))
        if row is not None and not np.isnan(self.positions[row]).any():
            place = self.positions[row]
        around = smoothed(self.nearby_counts(place, row), self.overall, self.smoothing)
        return around if row is None else smoothed(self.counts[row], around, self.smoothing)

    def nearby_counts(self, place: Array, own_row: int | None) -> Array:
        """(2, labels): the other sites' counts, each by its nearness to `place`."""
        nearness = np.nan_to_num(np.exp(-distances_km(place, self.positions) / self.reach_km))
        if own_row is not None:
            nearness[own_row] = 0
        return np.tensordot(nearness, self.counts, 1)

    def adjust(self, probabilities: Array, site: str, position: Position | None = None) -> Array:
        """float32 (labels,): acoustic `probabilities`, given where the recording was made."""
        if not self.knows(site) and position is None:
            return probabilities
        there = self.frequencies(site, position)
        return shifted(probabilities, there, self.overall, self.weight, self.single_label)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {site: row for row, site in enumerate(self.sites)}


def shifted(heard: Array, there: Array, overall: Array, weight: float, single_label: bool) -> Array:
    """float32 (labels,): `heard`, moved by how the frequencies `there` differ from the overall."""

    def logits(probabilities: Array) -> Array:
        inside = np.clip(probabilities.astype(float), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.log(inside if single_label else inside / (1 - inside))

    moved = logits(heard) + weight * (logits(there) - logits(overall))
    return link(moved, single_label=single_label).astype(np.float32)


def smoothed(counts: Array, expected: Array, smoothing: float) -> Array:
    """(..., labels) from counts (..., 2, labels), as if `smoothing` more rows were as expected."""
    return (counts[..., 0, :] + smoothing * expected) / (counts[..., 1, :] + smoothing)


def distances_km(place: Array, positions: Array) -> Array:
    """(positions,): straight through the globe, which for neighbours is the way over it."""
    return _EARTH_RADIUS_KM * np.linalg.norm(unit_vectors(positions) - unit_vectors(place), axis=-1)


def unit_vectors(positions: Array) -> Array:
    """(..., 3) from latitude and longitude (..., 2)."""
    latitude, longitude = np.radians(positions).T
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=-1)
