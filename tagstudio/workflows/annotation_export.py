"""Export boxes and detections as annotation files for other programs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagstudio.audio.file_time import file_clock
from tagstudio.calls.measure import measurement_columns
from tagstudio.dataset import PRESENT
from tagstudio.errors import FileError
from tagstudio.files import common_folder, without_home
from tagstudio.formats.annotations.annotated import CONFIDENCE, Annotated
from tagstudio.formats.annotations.files import FORMATS, Format
from tagstudio.formats.annotations.own import site_and_clock
from tagstudio.formats.tables import is_position
from tagstudio.outputs import claim_output
from tagstudio.pipeline.segment import TABLE_SUFFIX, table_paths
from tagstudio.progress import SILENT, Progress
from tagstudio.project import scans, sources
from tagstudio.project.boxes import Box
from tagstudio.project.recordings import Recording
from tagstudio.project.scans import Scan
from tagstudio.project.store import Project
from tagstudio.result_tables import text_column
from tagstudio.segments import Segment
from tagstudio.spool import Spool
from tagstudio.survey.detections import UNREVIEWED, VERDICT_NAMES, Detections, concatenate
from tagstudio.survey.effort import Efforts
from tagstudio.survey.results import results_by_label
from tagstudio.survey.thresholds import Thresholds
from tagstudio.workflows.surveys import Survey

_WINDOWS_AT_ONCE, _ROWS_AT_ONCE = 100_000, 2000


def with_measurements(box: Box, columns: Mapping[str, str]) -> Mapping[str, str]:
    """A box's further columns, and after them those of its measurements that they lack."""
    if not box.measurements:
        return columns
    measured = measurement_columns(box.segment, box.measurements)
    return {**columns, **measured, **columns} if columns else measured


def boxes_to_export(
    known: Iterable[Recording], boxes_of: Callable[[int], Iterable[Box]]
) -> list[Annotated]:
    """`boxes_of` takes a recording's id. The result can be written once."""
    return annotated_recordings(known, lambda id_: map(_box_segment, boxes_of(id_)))


def survey_to_export(
    project: Project, survey: Survey, known: Iterable[Recording]
) -> list[Annotated]:
    """Its detections with their verdicts, and what a person confirmed in their place."""
    assert survey.scan
    spool, known, thresholds = Spool(), list(known), {survey.scan: survey.thresholds}
    for found, _ in sorted_detections(project, survey.collection_id, thresholds, known):
        for row in found.tuples():
            spool.append(row[0], row)

    def segments(id_: int) -> Iterator[Segment]:
        for _, start_s, end_s, label, probability, verdict, band_hz in spool.read(id_):
            extra = {
                CONFIDENCE: "" if probability is None else f"{probability:.4f}",
                "Verdict": VERDICT_NAMES[verdict],
                "Source": "person" if probability is None else survey.name,
            }
            if probability is not None or verdict == PRESENT:
                low_hz, high_hz = band_hz or (None, None)
                yield Segment(start_s, end_s, low_hz, high_hz, label, None, extra)

    return annotated_recordings(known, segments)


def sorted_detections(
    project: Project,
    collection_id: int,
    thresholds: Mapping[Scan, Thresholds],
    known: Iterable[Recording],
    progress: Progress = SILENT,
) -> Iterator[tuple[Detections, list[str]]]:
    """Runs of detections with each one's source's name, in order of recording and time.

    They are of the sources that have `thresholds`. Verdicts on none of the detections are among
    them, such as a label that a person gave instead.
    """
    counts, batch, size = scans.count_windows(project), [], 0
    for id_ in sorted(recording.id for recording in known):
        batch.append(id_)
        if (size := size + 10 + counts.get(id_, 0)) > _WINDOWS_AT_ONCE:
            yield from _detections_in(project, collection_id, thresholds, batch, progress)
            batch, size = [], 0
    if batch:
        yield from _detections_in(project, collection_id, thresholds, batch, progress)


def _detections_in(
    project: Project,
    collection_id: int,
    thresholds: Mapping[Scan, Thresholds],
    ids: Sequence[int],
    progress: Progress,
) -> Iterator[tuple[Detections, list[str]]]:
    unmatched = scans.verdict_sources(project, collection_id, ids)
    verdicts, names = Detections.of(unmatched).in_order(), sources.source_names(project)
    efforts = Efforts.of((id_, 0, "", None) for id_ in ids)
    parts: list[tuple[Detections, str]] = []
    for scan, its in thresholds.items():
        progress.check()
        windows = scans.read_windows(project, scan.id, ids)
        for results in results_by_label(windows, its.of, verdicts, efforts, {}).values():
            parts.append((found := results.reviewed(), scan.name))
            for item in found[found.verdict != UNREVIEWED]:
                unmatched.pop(replace(item, probability=None), None)
    for id_ in dict.fromkeys(unmatched.values()):
        own = (item for item, source_id in unmatched.items() if source_id == id_)
        parts.append((Detections.of(own), names[id_]))
    ends, titles = np.cumsum([len(part) for part, _ in parts]), text_column(n for _, n in parts)
    found = concatenate(part for part, _ in parts)
    order = np.lexsort((found.start_s, found.recording_id))
    for first in range(0, len(order), _ROWS_AT_ONCE):
        progress.check()
        rows = order[first : first + _ROWS_AT_ONCE]
        yield found[rows], titles[np.searchsorted(ends, rows, "right")].tolist()


def write_together(path: Path, kind: Format, files: Sequence[Annotated]) -> None:
    """Write one file. Only a Raven table of several recordings keeps their full paths."""
    if not (kind is FORMATS["raven"] and files[1:]):
        files = [replace(file, file=without_home(file.file, path.parent)) for file in files]
    kind.write(path, files)


def write_each(
    folder: Path,
    kind: Format,
    what: str,
    files: Sequence[Annotated],
    progress: Progress = SILENT,
    *,
    overwrite: bool = False,
) -> list[FileError]:
    """One file for each recording, subfolders mirrored. Returns those that were not written.

    Only an unedited export of the same `what`, such as boxes, is replaced.
    """
    paths, failures = [Path(file.file) for file in files], []
    roots = {
        drive: common_folder(path.parent for path in paths if path.anchor == drive)
        for drive in {path.anchor for path in paths}
    }
    tables = table_paths(((roots[path.anchor], path) for path in paths), folder)
    for path, file in progress.track(zip(paths, files, strict=True), len(files)):
        name = tables[path].name.removesuffix(TABLE_SUFFIX) + kind.suffix
        try:
            output = claim_output(
                tables[path].with_name(name), f"{what} as {kind.title}", overwrite=overwrite
            )
            with output.writing() as target:
                write_together(target, kind, [file])
        except FileError as error:
            failures.append(error)
    return failures


def _box_segment(box: Box) -> Segment:
    """A box as a segment. Only an unverified box keeps its score, which marks it as detected."""
    s = box.segment
    extra = with_measurements(box, s.extra)
    if s.extra and any(map(is_position, s.extra)):
        extra = {title: text for title, text in extra.items() if not is_position(title)}
    if not box.verified:
        extra = {**extra, "Score": f"{box.score:.3f}"} | ({"Verified": "no"} if s.label else {})
    if extra is s.extra:
        return s
    return Segment(s.start_s, s.end_s, s.low_hz, s.high_hz, s.label, s.channel, extra)


def annotated_recordings(
    known: Iterable[Recording], segments_of: Callable[[int], Iterator[Segment]]
) -> list[Annotated]:
    """One `Annotated` for each recording that is readable or has segments."""
    listed = (r for r in known if r.seconds or next(segments_of(r.id), None))
    return [_in_file_time(recording, segments_of(recording.id)) for recording in listed]


def _in_file_time(recording: Recording, segments: Iterable[Segment]) -> Annotated:
    """Convert times to the file's stored time, which is how other programs play it."""
    clock = file_clock(recording.path)
    length = (
        (clock.seconds, clock.rate_hz) if clock.differs else (recording.seconds, recording.rate_hz)
    )
    if recording.place.site or recording.place.started:
        segments = (_with_site_and_clock(recording, segment) for segment in segments)
    stored = map(clock.to_file, segments) if clock.differs else segments
    return Annotated(
        str(recording.path),
        stored,
        length[0] or None,
        length[1] or None,
        (),
        clock.count_channels,
        recording.title,
        recording.artist,
    )


def _with_site_and_clock(recording: Recording, s: Segment) -> Segment:
    """Columns of these titles that came with the segment stay as they are."""
    known = site_and_clock(recording.place.site, recording.place.started, s.start_s)
    extra = {**s.extra, **{k: text for k, text in known.items() if not s.extra.get(k)}}
    return Segment(s.start_s, s.end_s, s.low_hz, s.high_hz, s.label, s.channel, extra)
