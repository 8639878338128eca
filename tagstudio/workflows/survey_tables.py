"""The tables that sum a survey up: species, calendar, counts and detection histories."""

import numpy as np

from tagstudio.formats.annotations.cells import number_text
from tagstudio.progress import Progress
from tagstudio.project import recordings
from tagstudio.project.store import Project
from tagstudio.survey.count_grid import NO_SITE
from tagstudio.survey.occupancy import detection_history, history_header
from tagstudio.survey.tallies import KINDS
from tagstudio.workflows.recording_calendar import (
    RecordingCalendar,
    measure_recordings,
    read_calendar,
)
from tagstudio.workflows.table_selection import POSITION, Rows, Selection, score_cell


def species_rows(project: Project, selection: Selection, _progress: Progress) -> Rows:
    counts = ("detections", "confirmed", "unsure", "rejected", "corrected")
    example = ("example_file", "example_start", "example_end")
    yield (
        "label",
        "source",
        "threshold",
        *counts,
        "best_score",
        "sites",
        "days",
        *example,
        "collection",
    )
    for collection_id in selection.recordings:
        name = recordings.collection_by_id(project, collection_id).name
        for survey in selection.surveys(project, collection_id):
            for found in survey.detected():
                best, where = found.example, ["", "", ""]
                if best:
                    where = [
                        selection.files[best.recording_id],
                        *map(number_text, (best.start_s, best.end_s)),
                    ]
                yield (
                    *(found.label, survey.name, number_text(found.threshold)),
                    *map(str, (found.count, found.confirmed, found.unsure, found.rejected)),
                    str(found.corrected),
                    *(
                        score_cell(found.best_score),
                        str(found.sites),
                        str(found.days),
                        *where,
                        name,
                    ),
                )


def calendar_rows(project: Project, selection: Selection, progress: Progress) -> Rows:
    yield (*RecordingCalendar().sheet().header, "collection")
    for collection_id, known in selection.recordings.items():
        name = recordings.collection_by_id(project, collection_id).name
        measure_recordings(project, collection_id, known, progress.part(0.3, 1, "Checking levels"))
        for row in read_calendar(project, collection_id, known).sheet().rows:
            yield (*map(str, row), name)


def survey_rows(project: Project, selection: Selection, _progress: Progress) -> Rows:
    header = ("label", "source", "site", "date", "searched_hours", *KINDS, "corrected")
    yield (*header, "threshold", "collection", *POSITION * selection.positions)
    every = selection.tallies(project, by_species=False)
    for source, thresholds, counted, places, corrected in every:
        assert corrected
        cells = counted.by_date
        columns = np.dstack([cells.counts, corrected.by_date.counts.sum(axis=2)])
        sites = [counted.sites[site] for site in cells.site.tolist()]
        dates = [str(date or "") for date in cells.when.tolist()]
        searched = list(zip(sites, dates, map(number_text, cells.hours.tolist()), strict=True))
        for label, counts in zip(counted.labels, columns, strict=True):
            threshold = number_text(thresholds.of(label) if thresholds else None)
            for cell, found in zip(searched, counts.tolist(), strict=True):
                yield (label, source, *cell, *map(str, found), threshold, *places[cell[0]])


def history_rows(project: Project, selection: Selection, _progress: Progress) -> Rows:
    every, rule = list(selection.tallies(project, by_species=True)), selection.rule
    # One species at a time, since all of them at every site and date may be too many to hold.
    firsts = (each.tallies.only(label) for each in every for label in each.tallies.labels[:1])
    occasions = max((detection_history(one, rule).occasions for one in firsts), default=0)
    covariates = ("label", "source", "collection", *POSITION * selection.positions)
    yield history_header(occasions, covariates)
    for source, _, counted, places, _ in every:
        for one in map(counted.only, counted.labels):
            for label, site, observed, effort in detection_history(one, rule).rows(occasions):
                yield (site or NO_SITE, *observed, label, source, *places[site], *effort)
