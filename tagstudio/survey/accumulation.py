"""How the list of species grew, from one searched date to the next."""

from dataclasses import dataclass, replace

import numpy as np

from tagstudio.evaluation.charts import Chart, Line
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.parts import Array
from tagstudio.survey.count_grid import NO_TIME, count_grid
from tagstudio.survey.queues import Scope
from tagstudio.survey.tallies import KINDS, Tallies


@dataclass(frozen=True, eq=False)
class Accumulation:
    """One entry for each searched date. The numbers are totals up to and including it."""

    dates: list[str]
    hours: Array
    detected: Array
    confirmed: Array
    new: list[Scope]
    """The species that were first detected on that date"""

    def chart(self) -> Chart:
        days = np.arange(1, len(self.dates) + 1)
        lines = [
            Line("detected", days, self.detected, 1, marked=True),
            Line("confirmed", days, self.confirmed, 0, marked=True),
        ]
        x_title = f"Searched days, from {self.dates[0]}" if self.dates else "Searched days"
        return Chart("Species accumulation", x_title, "Species", lines, unit_square=False)

    def sheet(self) -> Sheet:
        header = ("Date", "Searched hours so far", "Species", "Confirmed species", "New species")
        numbers = (each.tolist() for each in (self.hours, self.detected, self.confirmed))
        new = ("; ".join(scope.labels) for scope in self.new)
        rows: list[tuple[Cell, ...]] = list(zip(self.dates, *numbers, new, strict=True))
        return Sheet(header, rows)


def accumulate(tallies: Tallies) -> Accumulation:
    """Audio whose date is unknown is left out."""
    grid = count_grid(tallies, "Date")
    kept = np.flatnonzero(grid.searched.any(axis=0) & (np.array(grid.columns) != NO_TIME))
    detected, confirmed = (
        counts[:, kept].cumsum(axis=1) > 0
        for counts in (grid.totals, grid.counts[..., KINDS.index("confirmed")])
    )
    first, labels = np.diff(detected, prepend=False), np.array(tallies.labels, object)
    new = [
        replace(grid.column_scopes[column], labels=tuple(labels[is_new]))
        for column, is_new in zip(kept, first.T, strict=True)
    ]
    hours = grid.hours[:1, kept].sum(axis=0).cumsum()
    dates = [grid.columns[column] for column in kept]
    return Accumulation(dates, hours, detected.sum(axis=0), confirmed.sum(axis=0), new)
