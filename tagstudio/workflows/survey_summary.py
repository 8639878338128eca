"""A survey's results for each species: by site, date and hour, and as they accumulated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from tagstudio.evaluation.charts import Chart
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.project.recordings import Recording
from tagstudio.survey.accumulation import accumulate
from tagstudio.survey.count_grid import NO_SITE, Across, CountGrid, count_grid
from tagstudio.survey.daylight import DayAtPosition, Daylight, daylight
from tagstudio.survey.detections import Detection, concatenate, species_of
from tagstudio.survey.occupancy import (
    DetectionHistory,
    HistoryRule,
    detection_history,
    history_header,
)
from tagstudio.survey.queues import Scope
from tagstudio.survey.tallies import Tallies, tally
from tagstudio.workflows.surveys import Survey

VIEWS = {
    "site and day": "By site and day",
    "day": "By day",
    "site": "By site",
    "hour": "By hour of the day",
    "accumulation": "Species accumulation",
    "history": "Detection history",
}
_MOST_CELLS = 2_000_000
_HEAT_NOTE = "Colour: detections per searched hour. ✓: one is confirmed. Hatched: not searched."


@dataclass(frozen=True, eq=False)
class SurveySummary:
    survey: Survey
    tallies: Tallies
    """By species"""
    thresholds: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class SummaryView:
    """One of `VIEWS`, with whichever parts it has."""

    title: str
    note: str
    sheet: Callable[[], Sheet]
    """Its table, which is made only when it is wanted"""
    scope_of_row: Callable[[int], Scope]
    """What a row of that table counts"""
    scope: Scope
    """What all of it counts"""
    grid: CountGrid | None = None
    history: DetectionHistory | None = None
    daylight: Daylight | None = None
    chart: Chart | None = None


def summarise_survey(survey: Survey) -> SurveySummary:
    counted = tally(survey.each_accepted(by_species=True), survey.efforts)
    return SurveySummary(survey, counted, survey.thresholds_by_species(set(counted.labels)))


def summary_view(
    summary: SurveySummary,
    view: str,
    known: Mapping[int, Recording],
    *,
    species: str | None = None,
    site: str | None = None,
    rule: HistoryRule | None = None,
) -> SummaryView:
    """`known` are the recordings by id. Without a `species` or a `site`, all are counted."""
    counted, source = summary.tallies.only(species, site), summary.survey.name
    scope, threshold = counted.scope, summary.thresholds.get(species or "")
    subject = ", ".join([*(scope.labels or ["All species"]), *(s or NO_SITE for s in scope.sites)])
    title = f"{subject} ({source}{f', threshold {threshold}' if threshold else ''})"
    dated = len(counted.labels) * len(counted.sites) * len(summary.survey.efforts.dates)
    if view == "accumulation":
        curve = accumulate(counted)
        note = "A click or Enter shows the species that were new on a day."
        note = note if curve.dates else "This needs the recordings' start times."
        chart = replace(curve.chart(), title=title)
        return SummaryView(title, note, curve.sheet, curve.new.__getitem__, scope, chart=chart)
    if view == "history" and dated <= _MOST_CELLS:
        return _history_view(title, counted, source, rule or HistoryRule())
    across: Across = "Site" if view == "site" else "Hour" if view == "hour" else "Date"
    by_site, note = view in ("site and day", "history"), _HEAT_NOTE
    if by_site and dated > _MOST_CELLS:
        by_site, note = False, f"All sites are summed. Choose a species or a site. {note}"
    grid = count_grid(counted, across, by_site=by_site)
    sun = daylight_over(counted, known) if view == "hour" else None

    def scope_of_row(row: int) -> Scope:
        return grid.scope(*divmod(row, len(grid.columns)))

    sheet = partial(grid.sheet, source, summary.thresholds)
    note = sun.note if sun else note
    return SummaryView(title, note, sheet, scope_of_row, scope, grid, daylight=sun)


def daylight_over(
    counted: Tallies, known: Mapping[int, Recording], *, step_h: float = 0
) -> Daylight:
    """At each site on each searched date, by the position and the clock of one recording."""
    cells = counted.by_date
    recordings = map(known.get, cells.recording_id.tolist())
    days = (
        DayAtPosition(date, r.place.position, r.place.started.utcoffset())
        for date, r in zip(cells.when.tolist(), recordings, strict=True)
        if date and r and r.place.started
    )
    return daylight(days, step_h=step_h)


def site_positions(counted: Tallies, known: Mapping[int, Recording]) -> dict[str, list[str]]:
    """Each site's latitude and longitude as text, from its earliest date that has them."""
    cells, found = counted.by_date, {site: ["", ""] for site in counted.sites}
    for site, id_ in zip(cells.site[::-1].tolist(), cells.recording_id[::-1].tolist(), strict=True):
        if (recording := known.get(id_)) and recording.place.position:
            found[counted.sites[site]] = list(map(str, recording.place.position))
    return found


def detections_in(survey: Survey, scope: Scope) -> list[Detection]:
    """Those that count, in order of recording and time. For a survey of boxes, which is small."""
    found = concatenate(
        scope.select(results.accepted(), survey.efforts)
        for label, results in survey.by_label.items()
        if not scope.labels or species_of(label) in scope.labels
    )
    return sorted(found, key=lambda item: (item.recording_id, item.start_s))


def _history_view(title: str, counted: Tallies, source: str, rule: HistoryRule) -> SummaryView:
    history = detection_history(counted, rule)
    occasions, grid = history.occasions, history.grid

    def sheet() -> Sheet:
        rows: list[tuple[Cell, ...]] = [
            (site or NO_SITE, *observed, label, source, *covariates)
            for label, site, observed, covariates in history.rows(occasions)
        ]
        return Sheet(history_header(occasions, ("label", "source")), rows)

    def scope_of_row(row: int) -> Scope:
        return replace(grid.scope(row, 0), dates=())

    found = "confirmed" if rule.confirmed_only else "detected"
    note = (
        f"1: {found}. 0: searched, and not {found}. NA: not searched. R's unmarked reads the CSV."
    )
    note = note if occasions else "This needs the recordings' start times."
    return SummaryView(title, note, sheet, scope_of_row, counted.scope, grid, history)
