"""Import annotation files into a collection: people's boxes, detectors' results and verdicts."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from tagstudio.audio.file_time import file_clock
from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import (
    WHOLE_FILE,
    Annotated,
    by_recording,
    has_segments,
    implied_name,
)
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.files import (
    open_annotations,
)
from tagstudio.formats.annotations.own import (
    is_in_real_time,
    stated_audio_id,
)
from tagstudio.formats.annotations.scores import scored_header, table_scores
from tagstudio.formats.annotations.structure import holds_structure
from tagstudio.formats.matching import resolve, stem_key
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording
from tagstudio.project.sources import ImportedFile
from tagstudio.project.store import Project
from tagstudio.segments import Segment, segment_fields
from tagstudio.spool import Spool
from tagstudio.workflows.annotation_matching import RecordingFinder, Unmatched
from tagstudio.workflows.annotation_storing import ReadTable, ScoredRows, Stored, TableWriter
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.effort import Coverage, cover

_COMBINED_NAME = re.compile(
    r"combined|^birdnet[_ ]|^(all[_ ]?)?(results|detections)\.", re.IGNORECASE
)


@dataclass
class Imported(Stored):
    coverage: list[Coverage] = field(default_factory=list)
    """What each combined table of results is taken to have searched"""
    unmatched: list[Unmatched] = field(default_factory=list)
    failures: list[FileError] = field(default_factory=list)


@dataclass(frozen=True)
class ImportChoices:
    """The user's choices of how to read a table, and of the recordings that it belongs to."""

    onto: int | None = None
    by_name: bool = False
    """The name alone decides, even if the table gives another folder."""
    columns: Choices | None = None
    searched: str = ""
    """One of `effort.SCOPES`, for combined tables of results; empty for the default"""


def import_annotations(
    project: Project,
    collection_id: int,
    tables: Sequence[Path],
    choices: ImportChoices = ImportChoices(),
    progress: Progress = SILENT,
) -> Imported:
    """Import tables. Labelled rows with a score become detections, and other rows boxes.

    Each file replaces only its own earlier rows for the recordings that it names. Audio that a
    table names and the collection lacks is added, if it is where the table says or beside it.
    """
    read_files(project, collection_id, progress.muted(), new_too=False)
    finder = RecordingFinder(project, collection_id, progress.muted(), by_name=choices.by_name)
    writer = TableWriter(project, collection_id, result := Imported())
    with project.step(f"Import {tables[0].name}" if len(tables) == 1 else "Import Annotations"):
        for path in progress.track(tables, len(tables)):
            try:
                writer.add(_read(resolve(Path(), str(path)), choices, finder, result))
            except FileError as error:
                result.failures.append(error)
            if writer.is_full:
                writer.flush(progress)
                finder.store_facts()
        writer.flush(progress)
        finder.store_facts()
        scoped = [replace(table, scope=choices.searched) for table in writer.combined]
        result.coverage = cover(project, collection_id, scoped, progress.muted())
    return result


def _read(
    path: Path, choices: ImportChoices, finder: RecordingFinder, result: Imported
) -> list[ReadTable]:
    if holds_structure(path):
        raise FileError(path, "It holds sections or beats, which are not imported as labels.")
    read = open_annotations(path, choices.columns)
    result.failures += [FileError(path, cause) for file in read for cause in file.problems]
    files = [part for file in read for part in _by_audio_id(path, file)]
    try:
        with path.open("rb") as opened:
            digest = hashlib.file_digest(opened, "sha256").hexdigest()[:32]
    except OSError as error:
        raise FileError(path, error) from error
    titles = scored_header(path)
    # With no rows, only its name tells a combined table from one whose recording is missing.
    names_files = [file.file for file in files] != [implied_name(path)]
    is_empty = not (names_files or has_segments(files[0]))
    is_combined = _COMBINED_NAME.search(path.name) and implied_name(path) == path.stem
    if titles and is_empty and is_combined and not choices.onto:
        return [ReadTable(_origin(path, digest, path.name, titles), True, {}, False, frozenset())]
    ids: Sequence[int | None] = [choices.onto] * len(files)
    if not choices.onto:
        ids = finder.find(path, digest, files, result.unmatched)
    with_rows = (id_ for id_, file in zip(ids, files, strict=True) if id_ and has_segments(file))
    audio = finder.with_lengths(dict.fromkeys(with_rows))
    parts = _rows_by_source(path, files, ids, audio, result.failures)
    is_ours = bool(stated_audio_id(files[0]))

    # One program's files for many recordings are one source, known by what follows the name.
    stem = stem_key(files[0].file)
    for_one = len(files) == 1 and stem_key(path.name).startswith(stem) and stem
    name = f"*{_ending(path.name, stem)}" if for_one else path.name
    doubtful = None
    bears_its_name = len(files) == 1 and re.search(
        rf"(?<![^\W_]){re.escape(stem)}(?![^\W_])", stem_key(path.name)
    )
    if titles and names_files and parts and not (bears_its_name or is_ours or choices.onto):
        left_out = (f for f, id_ in zip(files, ids, strict=True) if id_ not in parts[""])
        doubtful = frozenset(stem_key(file.file) for file in left_out)
        if choices.searched != "listed":
            finder.add_the_rest()
    tables = []
    for source, rows in parts.items():
        origin = _origin(path, digest, name, titles)
        if is_ours:
            source_name = name if source in ("", "person") else source
            origin = replace(origin, name=source_name, layout=f"{origin.layout} {source}")
        tables.append(ReadTable(origin, bool(titles), rows, bool(choices.columns), doubtful))
    return tables


def _rows_by_source(
    path: Path,
    files: Sequence[Annotated],
    ids: Sequence[int | None],
    audio: Mapping[int, Recording],
    failures: list[FileError],
) -> dict[str, dict[int, list[ScoredRows]]]:
    """By source and recording, the rows that begin within their recording, in its real time."""
    scores = iter(table_scores(segment for file in files for segment in file.segments))
    spool = Spool()
    # The sources in our own export stay apart. Its person is the file's, not this project's.
    is_ours = bool(stated_audio_id(files[0]))
    parts: dict[str, dict[int, list[ScoredRows]]] = {}
    for index, (file, id_) in enumerate(zip(files, ids, strict=True)):
        recording = audio.get(id_ or 0)
        segments, until_s = file.segments, math.inf
        if recording and not is_in_real_time(file):
            segments = _in_real_time(segments, recording.path)
            until_s = recording.seconds or until_s
        kept, late = Counter[str](), 0
        for segment, score in zip(segments, scores, strict=False):
            if segment.start_s >= until_s:
                late += 1
            elif recording:
                if segment.extra.get(WHOLE_FILE):
                    segment = replace(segment, end_s=recording.seconds)
                source = segment.extra.get("source", "") if is_ours else ""
                spool.append((source, index), (segment_fields(segment), score))
                kept[source] += 1
        if recording and late:
            failures.append(FileError(path, _late_rows(recording, late, kept.total())))
        if id_ and late <= kept.total():  # where most miss, the rest fit only by chance
            for source, count in (kept if is_ours else {"": kept[""]}).items():
                parts.setdefault(source, {}).setdefault(id_, []).append(
                    ScoredRows(spool, (source, index), count)
                )
    return parts


def _origin(path: Path, digest: str, name: str, titles: Sequence[str]) -> ImportedFile:
    return ImportedFile(str(path), digest, name, " ".join([name.casefold(), *titles]))


def _late_rows(recording: Recording, late: int, in_time: int) -> str:
    return (
        f"{late:,} of its {late + in_time:,} rows for {recording.path.name} begin after the end of "
        f"that recording, which lasts {recording.seconds:.6g} s. Check the unit of its times. "
        + ("None was imported." if late > in_time else "They were left out.")
    )


def _in_real_time(segments: Iterable[Segment], audio: Path) -> Iterable[Segment]:
    """A band above the stored file's Nyquist frequency shows that they are in real time already."""
    clock = file_clock(audio)
    if not clock.differs or any(0 < (clock.rate_hz or 0) / 2 <= (s.low_hz or 0) for s in segments):
        return segments
    return map(clock.from_file, segments)


def _by_audio_id(table: Path, file: Annotated) -> list[Annotated]:
    """Split rows by audio id, since two recordings of our own export can share a path."""
    if not any("audio_id" in segment.extra for segment in islice(file.segments, 1)):
        return [file]
    groups = by_recording(table, ((s.extra.get("audio_id", ""), [s]) for s in file.segments))
    return [replace(file, segments=group.segments) for group in groups]


def _ending(name: str, stem: str) -> str:
    """What follows the recording's name, which may be spelt with other accents."""
    ends = (end for end in range(len(name)) if stem_key(f"{name[:end]}.wav") == stem)
    return name[next(ends, 0) :]
