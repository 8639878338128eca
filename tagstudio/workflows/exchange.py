"""Annotation files into a project's recordings, and boxes and detections out of it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from statistics import median

from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.calls.measure import measurement_columns
from tagstudio.dataset import PRESENT, Example, Spellings
from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    Annotated,
    confidence_of,
    implied_name,
    recording_stem,
)
from tagstudio.formats.annotations.files import (
    ANNOTATION_SUFFIXES,
    Format,
    is_annotation_file,
    read_annotations,
)
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, recordings, scans
from tagstudio.project.boxes import Box
from tagstudio.project.moving import folders_in_common
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection
from tagstudio.workflows.segment import TABLE_SUFFIX, table_paths

IMPORTED_SCAN = "Imported results"


@dataclass(frozen=True)
class Imported:
    box_ids: list[int] = field(default_factory=list)
    """Stored but hidden, so that the caller can show them as one undoable edit"""
    detections: int = 0
    recording_id: int | None = None
    unmatched: list[tuple[Path, str]] = field(default_factory=list)
    """Tables, with the name of a recording that is not in the collection or is there twice"""
    failures: list[FileError] = field(default_factory=list)


def tables_beside(audio: Sequence[Path]) -> list[Path]:
    """The annotation files that lie in the folder of a recording and bear its name."""
    stems = defaultdict(set)
    for path in audio:
        stems[path.parent].add(path.stem.casefold())
    return [
        path
        for folder, names in stems.items()
        for path in sorted(folder.glob("*"))
        if path.suffix.lower() in ANNOTATION_SUFFIXES
        and recording_stem(implied_name(path)).casefold() in names
        and is_annotation_file(path)
    ]


def import_annotations(
    project: Project,
    collection_id: int,
    tables: Sequence[Path],
    onto: int | None = None,
    progress: Progress = SILENT,
) -> Imported:
    """Rows with a confidence become detections to review, and the others boxes.

    A recording that the collection lacks is looked for beside the table. `onto` overrides the
    table's word on which recording it is of. A box that is already there is not added again.
    """
    failures, unmatched, by_recording = [], [], defaultdict(list)
    index = _index(project, collection_id)
    for table in progress.track(tables, len(tables)):
        try:
            files = read_annotations(table)
        except FileError as error:
            failures.append(error)
            continue
        if onto is None and (absent := {_stem(f.file) for f in files} - index.keys()):
            beside = (p for p in table.parent.glob("*") if p.stem.casefold() in absent)
            if audio := [Example(p, p.name) for p in beside if p.suffix.lower() in AUDIO_SUFFIXES]:
                recordings.add_examples(project, collection_id, audio)
                index = _index(project, collection_id)
        for file in files:
            if id_ := onto or _match(file.file, table, index.get(_stem(file.file), [])):
                by_recording[id_].append(file.segments)
            else:
                unmatched.append((table, file.file))

    spell = Spellings(boxes.label_counts(project, collection_id))
    new_boxes, detections = [], defaultdict(list)
    for id_, lists in by_recording.items():
        there = {_place(box.segment) for box in boxes.boxes_of(project, id_)}
        for segment in (replace(s, label=spell(s.label)) for each in lists for s in each):
            if (confidence := confidence_of(segment)) is not None and segment.label:
                found = Detection(id_, segment.start_s, segment.end_s, segment.label, confidence)
                detections[id_].append(found)
            elif _place(segment) not in there:
                new_boxes.append((id_, segment))
    if detections:
        window_s = median(d.end_s - d.start_s for each in detections.values() for d in each)
        scan = scans.ensure_scan(project, collection_id, IMPORTED_SCAN, None, window_s or 3.0)
        silent: list[tuple[int, list[Detection]]] = [
            (id_, []) for id_, lists in by_recording.items() if not any(lists)
        ]
        scans.set_detections(project, scan.id, [*silent, *detections.items()])
    count, first = sum(map(len, detections.values())), next(iter(by_recording), None)
    return Imported(boxes.add_boxes(project, new_boxes), count, first, unmatched, failures)


def boxes_to_export(known: Iterable[Recording], chosen: Iterable[Box]) -> list[Annotated]:
    """Columns that came with a box are kept as they were, and its measurements join them."""
    segments = defaultdict(list)
    for box in chosen:
        extra = dict(box.segment.extra)
        extra |= {} if box.score is None else {"Score": f"{box.score:.3f}"}
        measured = measurement_columns(box.measurements) if box.measurements else {}
        segments[box.recording_id].append(
            replace(
                box.segment, extra=extra | {k: v for k, v in measured.items() if k not in extra}
            )
        )
    return _annotated(known, segments)


def detections_to_export(
    known: Iterable[Recording], found: Iterable[Detection], source: str
) -> list[Annotated]:
    segments = defaultdict(list)
    for item in sorted(found, key=lambda item: item.start_s):
        extra = {
            CONFIDENCE: "" if item.probability is None else f"{item.probability:.4f}",
            "Verified": "yes" if item.verdict == PRESENT else "no",
            "Model": source,
        }
        segments[item.recording_id].append(
            Segment(item.start_s, item.end_s, label=item.label, extra=extra)
        )
    return _annotated(known, segments)


def write_each(
    folder: Path, kind: Format, files: Sequence[Annotated], progress: Progress = SILENT
) -> None:
    """One file for each recording, subfolders mirrored. Nothing that exists is replaced."""
    paths = [Path(file.file) for file in files]
    root = Path(os.path.commonpath([path.parent for path in paths]))
    tables = table_paths(((root, path) for path in paths), folder)
    targets = [
        t.with_name(t.name.removesuffix(TABLE_SUFFIX) + kind.suffix) for t in tables.values()
    ]
    if taken := next((target for target in targets if target.exists()), None):
        raise FileError(
            taken, "This file exists already. Nothing was written; choose a new folder."
        )
    for target, file in progress.track(zip(targets, files, strict=True), len(files)):
        kind.write(target, [file])


def _annotated(
    known: Iterable[Recording], segments: Mapping[int, list[Segment]]
) -> list[Annotated]:
    return [
        Annotated(r.file, tuple(segments.get(r.id, ())), r.seconds, r.rate_hz)
        for r in known
        if r.seconds
    ]


def _index(project: Project, collection_id: int) -> dict[str, list[Recording]]:
    index = defaultdict(list)
    for recording in recordings.list_recordings(project, collection_id):
        index[_stem(recording.file)].append(recording)
    return dict(index)


def _stem(file: str) -> str:
    return recording_stem(file).casefold()


def _match(file: str, table: Path, candidates: Sequence[Recording]) -> int | None:
    """Recorders at several sites write the same names. The folders decide, or nothing does."""
    named = PureWindowsPath(file).parent.parts or table.absolute().parent.parts
    shared = Counter({r.id: folders_in_common(named, r.path.parent.parts) for r in candidates})
    best = shared.most_common(2)
    return best[0][0] if len(best) == 1 or (best and best[0][1] > best[1][1]) else None


def _place(segment: Segment) -> tuple[object, ...]:
    return (
        round(segment.start_s, 3),
        round(segment.end_s, 3),
        round(segment.low_hz or 0),
        segment.label,
    )
