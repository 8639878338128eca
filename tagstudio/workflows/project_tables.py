"""Everything that people have entered into a project, as tables of text."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, compress
from pathlib import Path

from tagstudio.audio.tags import DETAILS
from tagstudio.calls.measure import COLUMNS
from tagstudio.files import without_home
from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.annotations.columns import distinct
from tagstudio.formats.annotations.csv_table import HEADER
from tagstudio.formats.annotations.derived import current, titles_of
from tagstudio.formats.tables import is_position
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, labels, recordings, scans, sources
from tagstudio.project.recordings import Collection, Recording
from tagstudio.project.store import Project
from tagstudio.survey.detections import VERDICT_NAMES
from tagstudio.workflows.annotation_export import measured_columns
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.boxes import measure_boxes
from tagstudio.workflows.surveys import further_verdicts, read_survey, reviewed_detections

Rows = Iterator[Sequence[str]]
_Listed = list[tuple[Collection, dict[int, Recording]]]
_WHERE = ("collection", "site", "audio_id")
_POSITION = ("latitude", "longitude")


def table_rows(
    project: Project,
    name: str,
    collections: Sequence[Collection],
    progress: Progress = SILENT,
    *,
    folder: Path | None = None,
    positions: bool = False,
) -> Rows:
    """The header and the rows of one of `TABLES`. `folder` is where the table will lie.

    Positions can give away a nest, so they are left out unless asked for, also in columns that
    came from a user's table.
    """
    listed = []
    for collection in collections:
        read_files(project, collection.id, progress.part(0, 0.3, "Checking files"))
        if name == "boxes":
            measure_boxes(project, collection.id, progress.part(0.3, 0.9, "Measuring boxes"))
        known = recordings.list_recordings(project, collection.id)
        listed.append((collection, {recording.id: recording for recording in known}))

    def where(collection: Collection, recording: Recording) -> tuple[str, ...]:
        position = map(str, recording.place.position or ("", "")) if positions else ()
        return (collection.name, recording.place.site, recording.audio_id, *position)

    rows = TABLES[name](project, listed, (*_WHERE, *_POSITION * positions), where)
    header = next(rows)
    kept = [positions or not is_position(title) for title in header]
    for row in chain([header], rows):
        progress.check()
        file, *cells = compress(row, kept)
        yield (without_home(file, folder), *cells)


_Where = Callable[[Collection, Recording], tuple[str, ...]]


def _library(project: Project, listed: _Listed, placing: Sequence[str], where: _Where) -> Rows:
    header = (
        "file",
        "labels",
        "rejected",
        "complete",
        "source",
        *placing,
        "started",
        "group",
        "fold",
    )
    header += (*DETAILS, "tempo_bpm", "key", "seconds", "boxed", "problem")
    further = titles_of(r.catalogue for _, known in listed for r in known.values())
    yield (*header, *distinct(further, header))
    for collection, known in listed:
        said_by = labels.label_sources(project, known)
        for r in known.values():
            yield (
                r.file,
                *(";".join(sorted(names)) for names in (r.labels.present, r.labels.absent)),
                _yes(r.labels.complete),
                ";".join(sorted(set(said_by.get(r.id, {}).values()))),
                *where(collection, r),
                r.place.started.isoformat() if r.place.started else "",
                *(r.group, r.fold, *(getattr(r, name) for name in DETAILS)),
                *(f"{r.tempo_bpm:.1f}" if r.tempo_bpm else "", r.key),
                *(number_text(r.seconds or None), _yes(r.boxed), r.error),
                *(r.catalogue.get(title, "") for title in further),
            )


def _boxes(project: Project, listed: _Listed, placing: Sequence[str], where: _Where) -> Rows:
    header = (*HEADER, "source", "verified", "score", *placing, "clock")
    found = [boxes.boxes_in(project, collection.id) for collection, _ in listed]
    extras = (measured_columns(box) for each in found for box in each)
    further, names = (
        titles_of([dict.fromkeys(COLUMNS.values(), ""), *extras]),
        sources.source_names(project),
    )
    yield (*header, *distinct(further, header))
    for (collection, known), each in zip(listed, found, strict=True):
        for box in (box for box in each if box.recording_id in known):
            recording, segment = known[box.recording_id], box.segment
            extra = measured_columns(box) | current(segment)
            yield (
                recording.file,
                "" if segment.channel is None else str(segment.channel + 1),
                *map(
                    number_text, (segment.start_s, segment.end_s, segment.low_hz, segment.high_hz)
                ),
                *(segment.label, names[box.source_id], _yes(box.verified), _score(box.score)),
                *(*where(collection, recording), _clock(recording, segment.start_s)),
                *(extra.get(title, "") for title in further),
            )


def _detections(project: Project, listed: _Listed, placing: Sequence[str], where: _Where) -> Rows:
    header = ("file", "start", "end", "label", "score", "source", "clock", "verdict")
    yield (*header, *placing, "low_hz", "high_hz")
    names = sources.source_names(project)
    for collection, known in listed:
        found = []
        for scan in scans.list_scans(project, collection.id):
            survey = read_survey(project, collection.id, scan, list(known.values()))
            found += [(item, scan.name) for item in reviewed_detections(project, survey)]
        said_by = scans.verdict_sources(project, collection.id)
        found += [(v, names[said_by[v]]) for v in further_verdicts(said_by, (d for d, _ in found))]
        for item, source in sorted(found, key=lambda pair: (pair[0].recording_id, pair[0].start_s)):
            if recording := known.get(item.recording_id):
                yield (
                    *(recording.file, number_text(item.start_s), number_text(item.end_s)),
                    *(item.label, _score(item.probability), source),
                    *(_clock(recording, item.start_s), VERDICT_NAMES[item.verdict]),
                    *where(collection, recording),
                    *map(number_text, item.band_hz or (None, None)),
                )


TABLES = {"library": _library, "boxes": _boxes, "detections": _detections}


def _yes(value: object) -> str:
    return "yes" if value else "no"


def _score(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}"


def _clock(recording: Recording, at_s: float) -> str:
    """On the recorder's own clock, with its zone if that is known."""
    if (started := recording.place.started) is None:
        return ""
    moment = started + timedelta(milliseconds=round(1000 * at_s))
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
