"""Boxes and detections as annotation files for other programs."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tagstudio.audio.file_time import file_clock
from tagstudio.calls.measure import measurement_columns
from tagstudio.dataset import PRESENT
from tagstudio.errors import FileError
from tagstudio.files import without_home
from tagstudio.formats.annotations.annotated import CONFIDENCE, Annotated
from tagstudio.formats.annotations.files import FORMATS, Format
from tagstudio.formats.tables import is_position
from tagstudio.outputs import claim_output
from tagstudio.pipeline.segment import TABLE_SUFFIX, table_paths
from tagstudio.progress import SILENT, Progress
from tagstudio.project import scans
from tagstudio.project.boxes import Box
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.survey.detections import VERDICT_NAMES
from tagstudio.workflows.surveys import Survey, further_verdicts, reviewed_detections


def measured_columns(box: Box) -> dict[str, str]:
    """Columns that came with a box are kept as they were, and its measurements join them."""
    measured = measurement_columns(box.measurements) if box.measurements else {}
    return {
        **box.segment.extra,
        **{k: v for k, v in measured.items() if k not in box.segment.extra},
    }


def boxes_to_export(known: Iterable[Recording], chosen: Iterable[Box]) -> list[Annotated]:
    """Only a box that nobody has verified has its score, so a score marks it as a detector's."""
    segments = defaultdict(list)
    for box in chosen:
        extra = {k: text for k, text in measured_columns(box).items() if not is_position(k)}
        extra |= {} if box.verified else {"Score": f"{box.score:.3f}"}
        segments[box.recording_id].append(replace(box.segment, extra=extra))
    return _annotated(known, segments)


def survey_to_export(
    project: Project, survey: Survey, known: Iterable[Recording]
) -> list[Annotated]:
    """Its detections with their verdicts, and what a person confirmed in their place."""
    found, segments = reviewed_detections(project, survey), defaultdict(list)
    others = further_verdicts(scans.read_verdicts(project, survey.collection_id), found)
    found += [verdict for verdict in others if verdict.verdict == PRESENT]
    for item in sorted(found, key=lambda item: item.start_s):
        extra = {
            CONFIDENCE: "" if item.probability is None else f"{item.probability:.4f}",
            "Verdict": VERDICT_NAMES[item.verdict],
            "Source": "person" if item.probability is None else survey.name,
        }
        low_hz, high_hz = item.band_hz or (None, None)
        segments[item.recording_id].append(
            Segment(item.start_s, item.end_s, low_hz, high_hz, item.label, extra=extra)
        )
    return _annotated(known, segments)


def write_together(path: Path, kind: Format, files: Sequence[Annotated]) -> None:
    """Raven opens the recordings of a sequence by their full paths. Nothing else needs those."""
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
    root = Path(os.path.commonpath([path.parent for path in paths] or [folder]))
    tables = table_paths(((root, path) for path in paths), folder)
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


def _annotated(
    known: Iterable[Recording], segments: Mapping[int, list[Segment]]
) -> list[Annotated]:
    """A recording that could never be read is there too, if anything was marked in it."""
    return [_as_stored(r, segments.get(r.id, ())) for r in known if r.seconds or r.id in segments]


def _as_stored(recording: Recording, segments: Iterable[Segment]) -> Annotated:
    """Other programs play a time-expanded or triggered file as it is stored."""
    clock = file_clock(recording.path)
    length = (
        (clock.seconds, clock.rate_hz) if clock.differs else (recording.seconds, recording.rate_hz)
    )
    stored = tuple(map(clock.to_file, segments))
    return Annotated(str(recording.path), stored, length[0] or None, length[1] or None)
