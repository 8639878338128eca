"""Count a survey's detections for each species, by site, hour or date."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagstudio.evaluation.tables import Sheet
from tagstudio.project.recordings import Recording
from tagstudio.project.scans import Scan
from tagstudio.project.store import Project
from tagstudio.survey.detections import species_of
from tagstudio.survey.tallies import Tally, tallies, tally_table
from tagstudio.workflows.surveys import accepted_detections, read_survey


@dataclass(frozen=True)
class SurveySummary:
    source: str
    grouping: str
    by_species: dict[str, list[Tally]]
    thresholds: dict[str, str]
    sheet: Sheet


def summarise_survey(
    project: Project,
    collection_id: int,
    scan: Scan | None,
    recordings: Sequence[Recording],
    grouping: str,
) -> SurveySummary:
    """Without a `scan`, labelled boxes are counted. `grouping` is one of `tallies.GROUPINGS`."""
    survey = read_survey(project, collection_id, scan, recordings)
    found = accepted_detections(project, survey, by_species=True)
    species = sorted({*map(species_of, survey.thresholds), *(item.label for item in found)})
    counted = tallies(grouping, species, found, survey.efforts)
    thresholds = survey.thresholds_by_species()
    sheet = tally_table(grouping, counted, survey.name, thresholds)
    return SurveySummary(survey.name, grouping, counted, thresholds, sheet)
