"""Detection histories for occupancy models, in the wide layout of R's `unmarked`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.errors import SettingError
from tagstudio.parts import Array
from tagstudio.survey.count_grid import NO_TIME, CountGrid, count_grid
from tagstudio.survey.tallies import KINDS, Tallies

MISSING = "NA"
MOST_OCCASION_DAYS = 366


@dataclass(frozen=True)
class HistoryRule:
    days: int = 1
    """The length of one occasion"""
    confirmed_only: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.days, int) and 1 <= self.days <= MOST_OCCASION_DAYS):
            raise SettingError(
                f"An occasion is 1 to {MOST_OCCASION_DAYS} whole days, not {self.days}."
            )


@dataclass(frozen=True, eq=False)
class DetectionHistory:
    """A row for each species and site. Audio whose date is unknown is in no occasion."""

    grid: CountGrid
    detected: Array
    """bool (rows, occasions), which holds only where the grid was searched"""

    @property
    def occasions(self) -> int:
        return int(self.detected.shape[1])

    def text(self, row: int, occasion: int) -> str:
        return (
            str(int(self.detected[row, occasion])) if self.grid.searched[row, occasion] else MISSING
        )

    def rows(self, occasions: int) -> Iterator[tuple[str, str, list[str], list[str]]]:
        """Each label, site, and cells for `y` and for the covariates, padded to `occasions`."""
        grid, own = self.grid, range(self.occasions)
        padding = [MISSING] * (occasions - self.occasions)
        dates = [*grid.columns[: self.occasions], *padding]
        for row, (label, site) in enumerate(grid.rows):
            hours = [f"{h:.6g}" for h in grid.hours[row, : self.occasions].tolist()]
            observed = [self.text(row, occasion) for occasion in own]
            yield label, site, [*observed, *padding], [*hours, *padding, *dates]


def detection_history(tallies: Tallies, rule: HistoryRule) -> DetectionHistory:
    grid = count_grid(tallies, "Date", by_site=True, days=rule.days)
    counts = grid.counts[..., KINDS.index("confirmed")] if rule.confirmed_only else grid.totals
    return DetectionHistory(
        grid, np.asarray(counts[:, : len(grid.columns) - (NO_TIME in grid.columns)] > 0)
    )


def history_header(occasions: int, site_covariates: Sequence[str]) -> tuple[str, ...]:
    """`unmarked` wants the site first, then the observations, then the covariates."""
    y, hours, dates = (
        [f"{name}.{number}" for number in range(1, occasions + 1)]
        for name in ("y", "hours", "date")
    )
    return ("site", *y, *site_covariates, *hours, *dates)
