"""Import annotation files into a collection: people's boxes, detectors' results and verdicts."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from statistics import median

from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.audio.file_time import file_clock
from tagstudio.audio.identity import audio_id
from tagstudio.errors import REPLACED, FileError
from tagstudio.formats.annotations.annotated import WHOLE_FILE, Annotated, implied_name
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.files import (
    ANNOTATION_SUFFIXES,
    is_annotation_file,
    read_annotations,
)
from tagstudio.formats.annotations.own import BOOKKEEPING, holds_our_boxes, is_in_real_time
from tagstudio.formats.annotations.scores import is_score_title, table_scores
from tagstudio.formats.matching import Matcher, resolve, stem_key
from tagstudio.formats.tables import column_name
from tagstudio.formats.text import read_head
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, recordings, scans, sources
from tagstudio.project.sources import ImportedFile
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import Speller
from tagstudio.segments import Segment
from tagstudio.survey.detections import VERDICT_NAMES, Detection
from tagstudio.workflows.audio_files import place_files, read_files
from tagstudio.workflows.examining import examine

_ROWS_PER_TRANSACTION = 3000
_VERDICTS = {name: verdict for verdict, name in VERDICT_NAMES.items()}

_Row = tuple[Segment, float | None]


@dataclass(frozen=True)
class Unmatched:
    table: Path
    name: str
    problem: str
    by_name: bool
    """Whether the name alone would give one recording"""

    def __str__(self) -> str:
        return f"{self.table}: “{self.name}” {self.problem}."


@dataclass
class Imported:
    boxes: int = 0
    detections: int = 0
    verdicts: int = 0
    tables: int = 0
    recording_id: int | None = None
    """The first recording that a table named"""
    unmatched: list[Unmatched] = field(default_factory=list)
    failures: list[FileError] = field(default_factory=list)


@dataclass(frozen=True)
class ImportChoices:
    """The user's choices of how to read a table, and of the recordings that it belongs to."""

    onto: int | None = None
    by_name: bool = False
    """The name alone decides, even if the table gives another folder."""
    columns: Choices | None = None


@dataclass(frozen=True)
class _Table:
    origin: ImportedFile
    scored: bool
    rows: dict[int, list[_Row]]
    """By recording"""
    by_choice: bool
    """Whether a person chose its columns, and so may have changed how the same file reads"""


def tables_beside(audio: Sequence[Path]) -> dict[Path, Path]:
    """The annotation files in the folder of a recording that bear its name, with that recording."""
    named: dict[Path, dict[str, Path]] = {}
    for path in audio:
        named.setdefault(path.parent, {})[stem_key(path.name)] = path
    return {
        table: recording
        for folder, by_stem in named.items()
        for table in _files_in(folder, ANNOTATION_SUFFIXES)
        if (recording := _namesake(table, by_stem))
        and is_annotation_file(table)
        and not _repeats_json(table)
    }


def is_detectors_table(path: Path) -> bool:
    with suppress(FileError):
        return bool(_scored_header(path))
    return False


def import_annotations(
    project: Project,
    collection_id: int,
    tables: Sequence[Path],
    guidance: ImportChoices = ImportChoices(),
    progress: Progress = SILENT,
) -> Imported:
    """Import tables. Labelled rows with a score become detections, and other rows boxes.

    Each file replaces only its own earlier rows for the recordings that it names. Audio that a
    table names and the collection lacks is added, if it is where the table says or beside it.
    """
    read_files(project, collection_id, progress.muted(), new_too=False)
    result, finder = Imported(), _RecordingFinder(project, collection_id, guidance)
    waiting: list[_Table] = []
    with project.step(f"Import {tables[0].name}" if len(tables) == 1 else "Import Annotations"):
        for path in progress.track(tables, len(tables)):
            try:
                waiting += _read(resolve(Path(), str(path)), guidance.columns, finder, result)
            except FileError as error:
                result.failures.append(error)
            if sum(map(_size, waiting)) > _ROWS_PER_TRANSACTION:
                _store(project, collection_id, waiting, result, progress)
                waiting = []
        _store(project, collection_id, waiting, result, progress)
    return result


def matching_collection(project: Project, table: Path, candidates: Sequence[int]) -> int | None:
    """The first of these collections that has a recording which the table names."""
    with suppress(FileError):
        names = [file.file for file in read_annotations(table)]
        for id_ in candidates:
            matcher = Matcher(r.file for r in recordings.list_recordings(project, id_))
            if any(match.index is not None for match in matcher.match(names, table.parent)):
                return id_
    return None


class _RecordingFinder:
    def __init__(self, project: Project, collection_id: int, guidance: ImportChoices) -> None:
        self._project, self._collection_id, self._guidance = project, collection_id, guidance
        known = recordings.list_recordings(project, collection_id)
        self._ids = {r.file: r.id for r in known if r.error != REPLACED}
        self._seconds = {r.id: r.seconds for r in known}
        self._by_content = {(r.audio_id, stem_key(r.file)): r.id for r in known}
        self._renamed = {r.audio_id: r.id for r in known}
        self._replaced = [r for r in known if r.error == REPLACED]
        self._swapped = {recording.file for recording in self._replaced}
        self._matcher = Matcher(self._ids)
        self._look_in = lru_cache(maxsize=None)(self._add_audio_in)

    def find(
        self, table: Path, digest: str, files: Sequence[Annotated], unmatched: list[Unmatched]
    ) -> list[int | None]:
        if self._guidance.onto:
            return [self._guidance.onto] * len(files)
        names, indexes = [file.file for file in files], []
        for folder in {table.parent, *(resolve(table.parent, name).parent for name in names)}:
            self._look_in(folder)
        known = [self._already_known(file, digest) for file in files]
        for file, id_, match in zip(
            files, known, self._matcher.match(names, table.parent), strict=True
        ):
            index = (
                match.namesake if self._guidance.by_name and match.index is None else match.index
            )
            if id_ is None and _column(file, "audio id") and index is not None:
                # Only audio that has not been read yet can still turn out to be the one.
                unknown = self._matcher.files[index] not in self._ids
                if not (unknown and _holds(self._matcher.files[index], _column(file, "audio id"))):
                    unmatched.append(Unmatched(table, file.file, "is now other audio", False))
                    index = None
            elif id_ is None and index is not None and self._may_be_of_earlier(table, index):
                problem = "could be the recording that is there now, or the one that it replaced"
                unmatched.append(Unmatched(table, file.file, problem, True))
                index = None
            elif id_ is None and index is None:
                namesake = match.namesake is not None
                unmatched.append(Unmatched(table, file.file, match.problem, namesake))
            indexes.append(index if id_ is None else None)
        paths = [None if index is None else self._matcher.files[index] for index in indexes]
        if new := [Path(path) for path in dict.fromkeys(paths) if path and path not in self._ids]:
            ids, _ = place_files(self._project, self._collection_id, new)
            self._ids |= dict(zip(map(str, new), ids, strict=True))
        return [id_ or self._ids.get(path or "") for id_, path in zip(known, paths, strict=True)]

    def path_of(self, id_: int) -> Path:
        return recordings.path_of(self._project, id_)

    def seconds_of(self, id_: int) -> float:
        """A recording's length; zero if its audio cannot be read."""
        return self._seconds.get(id_) or examine(self.path_of(id_)).seconds

    def _may_be_of_earlier(self, table: Path, index: int) -> bool:
        """Whether a table is older than the audio, and did not come with it on its card."""
        audio = Path(self._matcher.files[index])
        if (
            self._guidance.by_name
            or str(audio) not in self._swapped
            or audio.parent == table.parent
        ):
            return False
        with suppress(OSError):
            return table.stat().st_mtime < audio.stat().st_mtime
        return False

    def _already_known(self, file: Annotated, digest: str) -> int | None:
        """Match by the audio id in our own export, or by an earlier import of this table."""
        if content := _column(file, "audio id"):
            return self._by_content.get((content, stem_key(file.file)), self._renamed.get(content))
        for recording in self._replaced if file.segments else ():
            if stem_key(recording.file) == stem_key(file.file) and sources.has_read(
                self._project, recording.id, digest
            ):
                return recording.id
        return None

    def _add_audio_in(self, folder: Path) -> None:
        self._matcher.extend(map(str, _files_in(folder, AUDIO_SUFFIXES)))


def _read(
    path: Path, columns: Choices | None, finder: _RecordingFinder, result: Imported
) -> list[_Table]:
    read = read_annotations(path, columns)
    result.failures += [FileError(path, cause) for file in read for cause in file.problems]
    files = [part for file in read for part in _by_audio_id(file)]
    try:
        with path.open("rb") as opened:
            digest = hashlib.file_digest(opened, "sha256").hexdigest()[:32]
    except OSError as error:
        raise FileError(path, error) from error
    scores = iter(table_scores([segment for file in files for segment in file.segments]))
    rows: dict[int, list[_Row]] = {}
    for file, id_ in zip(files, finder.find(path, digest, files, result.unmatched), strict=True):
        own = [(segment, next(scores)) for segment in file.segments]
        if not id_:
            continue
        seconds = finder.seconds_of(id_) if own else 0
        if own and not is_in_real_time(file):
            placed = _in_real_time(own, audio := finder.path_of(id_))
            own = [row for row in placed if not 0 < seconds <= row[0].start_s]
            if late := len(placed) - len(own):
                cause = (
                    f"{late:,} of its {len(placed):,} rows for {audio.name} begin after the end "
                    f"of that recording, which lasts {seconds:.6g} s. Check the unit of its times."
                )
                # Where most miss, the rest fit only by chance.
                skipped = late > len(own)
                outcome = "None was imported." if skipped else "They were left out."
                result.failures.append(FileError(path, f"{cause} {outcome}"))
                if skipped:
                    continue
        rows.setdefault(id_, []).extend(
            (replace(s, end_s=seconds) if s.extra.get(WHOLE_FILE) else s, p) for s, p in own
        )

    # One program's files for many recordings are one source, known by what follows the name.
    stem = stem_key(files[0].file)
    for_one = len(files) == 1 and stem_key(path.name).startswith(stem) and stem
    name = f"*{_ending(path.name, stem)}" if for_one else path.name
    titles = _scored_header(path)
    layout = " ".join([name.casefold(), *titles])
    table = _Table(ImportedFile(str(path), digest, name, layout), bool(titles), rows, bool(columns))
    return _by_source(table) if _column(files[0], "audio id") else [table]


def _in_real_time(rows: list[_Row], audio: Path) -> list[_Row]:
    """Convert rows to real time, unless a band above the file's range shows that they are."""
    clock = file_clock(audio)
    top_hz = (clock.rate_hz or 0) / 2 if clock.differs else 0
    if any(0 < top_hz <= (segment.low_hz or 0) for segment, _ in rows):
        return rows
    return [(clock.from_file(segment), score) for segment, score in rows]


def _by_source(table: _Table) -> list[_Table]:
    """Split our own export by source. Its `person` rows get the file as their source."""
    parts: dict[str, dict[int, list[_Row]]] = {}
    for id_, rows in table.rows.items():
        for row in rows:
            parts.setdefault(row[0].extra.get("source", ""), {}).setdefault(id_, []).append(row)
    origin, tables = table.origin, []
    for source, rows_of in parts.items():
        name = origin.name if source in ("", "person") else source
        own = replace(origin, name=name, layout=f"{origin.layout} {source}")
        tables.append(replace(table, origin=own, rows=rows_of))
    return tables


def _scored_header(path: Path) -> list[str]:
    """The column names, if one is a score's. They tell one detector's tables from another's."""
    header = next((line for line in read_head(path) if line.strip()), "")
    titles = [title.strip('"') for title in re.split(r"[,;\t|]", header[:2000].strip())]
    names = list(map(column_name, titles))
    return names if any(map(is_score_title, titles)) and not holds_our_boxes(names) else []


def _store(
    project: Project,
    collection_id: int,
    tables: Sequence[_Table],
    result: Imported,
    progress: Progress,
) -> None:
    """Store the tables in short transactions, so that an edit made meanwhile does not wait."""
    work = _store_rows(project, collection_id, tables, result)
    while True:
        progress.check()
        with project.editing("Import Annotations"):
            stored = 0
            while stored < _ROWS_PER_TRANSACTION:
                if (count := next(work, None)) is None:
                    return
                stored += count


def _store_rows(
    project: Project, collection_id: int, tables: Sequence[_Table], result: Imported
) -> Iterator[int]:
    """Yields how many rows it has stored, whenever a transaction may end."""
    spellers: dict[int, Speller] = {}
    for table in (each for each in tables if each.rows):
        result.tables += 1
        result.recording_id = result.recording_id or next(iter(table.rows))
        with project.editing("Import Annotations") as db:
            source_id = sources.source_of_file(db, collection_id, table.origin, table.rows)
            before = sources.covered_by(db, source_id, table.origin)
            if source_id not in spellers:
                spellers = {source_id: Speller(db, source_id)}
        for id_, rows in table.rows.items():
            if table.by_choice or before.get(id_) != table.origin.digest:
                _replace(project, source_id, id_, table, rows, spellers[source_id], result)
            yield len(rows) + 10


def _replace(
    project: Project,
    source_id: int,
    id_: int,
    table: _Table,
    rows: Sequence[_Row],
    spell: Speller,
    result: Imported,
) -> None:
    drawn, detections, verdicts = [], [], []
    for segment, score in rows:
        columns = {column_name(title): text for title, text in segment.extra.items()}
        label = spell(segment.label, columns.get("scientific name", "")) if segment.label else ""
        banded = segment.low_hz is not None and segment.high_hz is not None
        band_hz = (segment.low_hz or 0.0, segment.high_hz or 0.0) if banded else None
        found = Detection(id_, segment.start_s, segment.end_s, label, score, None, band_hz)
        verdict = _VERDICTS.get(columns.get("verdict", "").casefold()) if label else None
        if verdict is not None:
            verdicts.append(replace(found, verdict=verdict))
        if holds_our_boxes(columns):
            kept = {k: v for k, v in segment.extra.items() if column_name(k) not in BOOKKEEPING}
            by_hand = label or columns.get("verified") == "yes"
            drawn.append((replace(segment, label=label, extra=kept), None if by_hand else score))
        elif label and score is not None:
            detections.append(found)
        elif verdict is None:
            drawn.append((replace(segment, label=label), score))
    with project.editing("Import Annotations") as db:
        search_id = sources.begin_search(db, source_id, id_, table.origin)
        scans.add_detections(db, source_id, search_id, spell, detections)
        if detections or (table.scored and not rows):
            lengths_s = [each.end_s - each.start_s for each in detections]
            scans.set_window(db, source_id, median(lengths_s or [0]))
        scans.replace_verdicts(db, source_id, id_, spell, verdicts)
        result.boxes += boxes.replace_imported(db, source_id, id_, drawn)
        spell.remember_species(db)
    result.detections += len(detections)
    result.verdicts += len(verdicts)


def _by_audio_id(file: Annotated) -> list[Annotated]:
    """Split rows by audio id, since two recordings of our own export can share a path."""
    groups: dict[str, list[Segment]] = {}
    for segment in file.segments:
        groups.setdefault(segment.extra.get("audio_id", ""), []).append(segment)
    return [replace(file, segments=tuple(each)) for each in groups.values()] or [file]


def _column(file: Annotated, name: str) -> str:
    columns = next((segment.extra for segment in file.segments), dict[str, str]())
    return next((text for title, text in columns.items() if column_name(title) == name), "")


def _holds(file: str, content: str) -> bool:
    with suppress(FileError):
        return audio_id(Path(file)) == content
    return False


def _size(table: _Table) -> int:
    return sum(len(rows) + 10 for rows in table.rows.values())


def _ending(name: str, stem: str) -> str:
    """What follows the recording's name, which may be spelt with other accents."""
    ends = (end for end in range(len(name)) if stem_key(f"{name[:end]}.wav") == stem)
    return name[next(ends, 0) :]


def _namesake(table: Path, by_stem: Mapping[str, Path]) -> Path | None:
    """Match a table's name to a recording, allowing for added endings as in `dawn.perch.csv`."""
    name = table.name
    starts = (
        implied_name(table),
        *(name[:n] for n in range(len(name), 0, -1) if name[n:][:1] == "."),
    )
    return next(filter(None, (by_stem.get(stem_key(start)) for start in starts)), None)


def _repeats_json(table: Path) -> bool:
    """Whether it is batdetect2's `a.wav.csv`, which repeats the calls of `a.wav.json`."""
    return table.suffix == ".csv" and is_annotation_file(table.with_suffix(".json"))


def _files_in(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (much quicker for 100,000 files)
    except (OSError, ValueError):
        return []
    wanted = (n for n in names if n[n.rfind(".") :].lower() in suffixes and not n.startswith("."))
    return [folder / name for name in wanted]
