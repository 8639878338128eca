"""What a table of a project covers, and the cells that several tables share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagstudio.project import recordings
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.survey.occupancy import HistoryRule
from tagstudio.survey.tallies import Tallies, tally
from tagstudio.survey.thresholds import Thresholds
from tagstudio.workflows.survey_summary import site_positions
from tagstudio.workflows.surveys import Survey, each_survey

Rows = Iterator[Sequence[str]]
POSITION = ("latitude", "longitude")
SCORE_DECIMALS = 4


@dataclass(frozen=True)
class Selection:
    """The recordings that a table covers, and how its cells name and place them."""

    recordings: Mapping[int, Sequence[Recording]]
    """By the id of their collection"""
    files: Mapping[int, str]
    """By the id of the recording, as is `places`"""
    places: Mapping[int, Sequence[str]]
    place_titles: Sequence[str]
    thresholds: Mapping[str, float]
    """By label, in place of those that are stored"""
    positions: bool
    rule: HistoryRule

    def surveys(
        self, project: Project, collection_id: int, *, with_boxes: bool = False
    ) -> Iterator[Survey]:
        """One for each of the collection's sources of detections."""
        known = self.recordings[collection_id]
        return each_survey(project, collection_id, known, self.thresholds, with_boxes=with_boxes)

    def tallies(self, project: Project, *, by_species: bool) -> Iterator["_Tallied"]:
        for collection_id, known in self.recordings.items():
            name = recordings.collection_by_id(project, collection_id).name
            for survey in self.surveys(project, collection_id, with_boxes=True):
                counted = tally(survey.each_accepted(by_species=by_species), survey.efforts)
                placed = site_positions(counted, {r.id: r for r in known})
                places = {site: (name, *placed[site] * self.positions) for site in counted.sites}
                thresholds = survey.thresholds if survey.scan else None
                given = ((x, survey.by_label[x].relabelled()) for x in counted.labels)
                corrected = None if by_species else tally(given, survey.efforts)
                yield _Tallied(survey.name, thresholds, counted, places, corrected)


class _Tallied(NamedTuple):
    source: str
    thresholds: Thresholds | None
    tallies: Tallies
    places: Mapping[str, Sequence[str]]
    """For each site, its collection and any position"""
    corrected: Tallies | None
    """Of those that a person gave their label in place of the source's. Not by species."""


def score_cell(value: float | None) -> str:
    return "" if value is None else f"{value:.{SCORE_DECIMALS}f}"
