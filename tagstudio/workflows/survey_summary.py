"""Count a survey's detections for each species, by site, hour or date."""

from dataclasses import dataclass

from tagstudio.evaluation.tables import Sheet
from tagstudio.survey.tallies import Tally, tallies, tally_table
from tagstudio.workflows.surveys import Survey


@dataclass(frozen=True)
class SurveySummary:
    source: str
    grouping: str
    by_species: dict[str, list[Tally]]
    thresholds: dict[str, str]
    sheet: Sheet


def summarise_survey(survey: Survey, grouping: str) -> SurveySummary:
    """`grouping` is one of `tallies.GROUPINGS`."""
    counted = tallies(grouping, survey.each_accepted(by_species=True), survey.efforts)
    thresholds = survey.thresholds_by_species()
    sheet = tally_table(grouping, counted, survey.name, thresholds)
    return SurveySummary(survey.name, grouping, counted, thresholds, sheet)
