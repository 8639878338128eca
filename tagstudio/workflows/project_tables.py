"""A project's library, boxes, detections and survey results as tables of text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import cache, partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import IO

from tagstudio.audio.tags import DETAILS
from tagstudio.calls.measure import TITLES
from tagstudio.files import without_home
from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.annotations.csv_table import HEADER, segment_cells
from tagstudio.formats.annotations.derived import updated_columns
from tagstudio.formats.annotations.own import clock_text
from tagstudio.formats.annotations.titles import distinct
from tagstudio.formats.tables import is_position, write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.formats.text_columns import decimal_texts
from tagstudio.formats.vote_shares import VOTES_TITLE, votes_text
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, labels, recordings, scans, sources
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project
from tagstudio.result_tables import text_column
from tagstudio.segments import Segment
from tagstudio.survey.detections import UNREVIEWED, VERDICT_NAMES, Detections
from tagstudio.survey.occupancy import HistoryRule
from tagstudio.workflows.annotation_export import sorted_detections, with_measurements
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.boxes import measure_boxes
from tagstudio.workflows.scan_thresholds import checked_thresholds, overridden, read_thresholds
from tagstudio.workflows.survey_tables import calendar_rows, history_rows, species_rows, survey_rows
from tagstudio.workflows.table_selection import (
    POSITION,
    SCORE_DECIMALS,
    Rows,
    Selection,
    score_cell,
)

_PLACE = ("collection", "site", "audio_id")
_VERDICTS = VERDICT_NAMES | {UNREVIEWED: VERDICT_NAMES[None]}


def write_table(
    project: Project,
    name: str,
    collections: Sequence[Collection],
    target: Path | IO[str],
    progress: Progress = SILENT,
    *,
    positions: bool = False,
    thresholds: Mapping[str, float] | None = None,
    rule: HistoryRule | None = None,
) -> bool:
    """Write one of `TABLES` as CSV, to a stream or to a file that appears only once it is whole.

    Returns whether it has any row under its header.
    """
    folder = target.parent if isinstance(target, Path) else None
    rows = table_rows(
        project,
        name,
        collections,
        progress,
        folder=folder,
        positions=positions,
        thresholds=thresholds,
        rule=rule,
    )
    with spreadsheet_file(target) if isinstance(target, Path) else nullcontext(target) as file:
        start = list(islice(rows, 2))
        write_rows(file, chain(start, rows))
    return len(start) > 1


def table_rows(
    project: Project,
    name: str,
    collections: Sequence[Collection],
    progress: Progress = SILENT,
    *,
    folder: Path | None = None,
    positions: bool = False,
    thresholds: Mapping[str, float] | None = None,
    rule: HistoryRule | None = None,
) -> Rows:
    """The header and the rows of one of `TABLES`. `folder` is where the table will lie.

    Positions can give away a nest, so they are left out unless asked for, also in columns that
    came from a user's table. `thresholds` are by label, or for `ALL_LABELS`, and are not stored.
    """
    sourced = [scan for each in collections for scan in scans.list_scans(project, each.id)]
    thresholds = checked_thresholds(project, sourced, thresholds or {})
    known, files, places = {}, {}, {}
    for collection in collections:
        read_files(project, collection.id, progress.part(0, 0.3, "Checking files"))
        if name == "boxes":
            measure_boxes(project, collection.id, progress.part(0.3, 0.9, "Measuring boxes"))
        known[collection.id] = recordings.list_recordings(project, collection.id)
        for r in known[collection.id]:
            position = map(str, r.place.position or ("", "")) if positions else ()
            files[r.id] = without_home(r.file, folder)
            places[r.id] = (collection.name, r.place.site, r.audio_id, *position)
    titles, rule = (*_PLACE, *POSITION * positions), rule or HistoryRule()
    selection = Selection(known, files, places, titles, thresholds, positions, rule)
    rows = TABLES[name](project, selection, progress)
    header = next(rows)
    kept = [positions or not is_position(title) for title in header]
    rows = progress.cancellable(chain([header], rows))
    yield from rows if all(kept) else (list(compress(row, kept)) for row in rows)


def _library(project: Project, selection: Selection, _progress: Progress) -> Rows:
    header = (
        "file",
        "labels",
        "rejected",
        "complete",
        "source",
        *selection.place_titles,
        "started",
        "group",
        "fold",
    )
    header += (*DETAILS, "tempo_bpm", "key", "seconds", "boxed", "problem")
    header += ("tempo_source", "key_source", "a4_hz")
    everything = chain(*selection.recordings.values())
    further = list(dict.fromkeys(title for r in everything for title in r.catalogue))
    voted = any(r.labels.votes for known in selection.recordings.values() for r in known)
    tuned = any(r.music.own.pitch_hz for known in selection.recordings.values() for r in known)
    header += ("pitch_hz",) * tuned + (VOTES_TITLE,) * voted
    yield (*header, *distinct(further, header))
    for known in selection.recordings.values():
        said_by = labels.label_sources(project, [r.id for r in known])
        for r in known:
            yield (
                selection.files[r.id],
                *(";".join(sorted(names)) for names in (r.labels.present, r.labels.absent)),
                _yes(r.labels.complete),
                ";".join(sorted(set(said_by.get(r.id, {}).values()))),
                *selection.places[r.id],
                r.place.started.isoformat() if r.place.started else "",
                *(r.group, r.fold, *(getattr(r, name) for name in DETAILS)),
                *(f"{r.tempo_bpm:.1f}" if r.tempo_bpm else "", r.key),
                *(number_text(r.seconds or None), _yes(r.boxed), r.error),
                *(r.music.tempo_source, r.music.key_source, f"{r.music.a4_hz:.1f}" * bool(r.key)),
                *[number_text(r.music.own.pitch_hz)] * tuned,
                *[votes_text(r.labels.votes)] * voted,
                *(r.catalogue.get(title, "") for title in further),
            )


def _boxes(project: Project, selection: Selection, progress: Progress) -> Rows:
    header = (*HEADER, "source", "verified", "score", *selection.place_titles, "clock")
    known = list(chain(*selection.recordings.values()))
    came_with = dict.fromkeys(boxes.extra_titles(project, [r.id for r in known], progress), "")
    blank = dict.fromkeys([*TITLES, *updated_columns(Segment(0, 0, extra=came_with))], "")
    yield (*header, *distinct(list(blank), header))
    source_name = cache(lambda id_: sources.source_names(project)[id_])
    nothing = list(blank.values())
    for r in known:
        file, place, started = selection.files[r.id], selection.places[r.id], r.place.started
        for box in boxes.iter_boxes(project, r.id):
            segment = box.segment
            row = segment_cells(file, segment)
            row += (source_name(box.source_id), _yes(box.verified), score_cell(box.score), *place)
            row.append(clock_text(started, segment.start_s))
            further = with_measurements(box, segment.extra and updated_columns(segment))
            row += map(further.get, blank, nothing) if further else nothing
            yield row


def _detections(project: Project, selection: Selection, progress: Progress) -> Rows:
    header = ("file", "start", "end", "label", "score", "source", "clock", "verdict")

    def runs() -> Iterator[Rows]:
        for collection_id, known in selection.recordings.items():
            starts, given = {r.id: r.place.started for r in known}, selection.thresholds
            found = scans.list_scans(project, collection_id)
            thresholds = {scan: overridden(read_thresholds(project, scan), given) for scan in found}
            for run, names in sorted_detections(
                project, collection_id, thresholds, known, progress
            ):
                yield _detection_rows(run, names, starts, selection)

    titles = (*header, *selection.place_titles, "low_hz", "high_hz")
    return chain([titles], chain.from_iterable(runs()))


def _detection_rows(
    found: Detections,
    source_names: list[str],
    starts: Mapping[int, datetime | None],
    selection: Selection,
) -> Rows:
    """Made by column, since a survey has millions of them."""
    ids, empty = found.recording_id.tolist(), [""] * len(found)
    number_texts = partial(decimal_texts, decimals=9, trimmed=True)  # as `number_text`
    started = list(map(starts.__getitem__, ids))
    return zip(
        map(selection.files.__getitem__, ids),
        number_texts(found.start_s),
        number_texts(found.end_s),
        text_column(found.labels)[found.label].tolist(),
        decimal_texts(found.score, SCORE_DECIMALS),
        source_names,
        map(clock_text, started, found.start_s.tolist()) if any(started) else empty,
        map(_VERDICTS.__getitem__, found.verdict.tolist()),
        *zip(*map(selection.places.__getitem__, ids), strict=True),
        *((empty, empty) if found.band_hz is None else map(number_texts, found.band_hz.T)),
        strict=True,
    )


TABLES = {
    "library": _library,
    "boxes": _boxes,
    "detections": _detections,
    "species": species_rows,
    "calendar": calendar_rows,
    "survey": survey_rows,
    "history": history_rows,
}


def _yes(value: object) -> str:
    return "yes" if value else "no"
