"""Import annotation files into a collection: people's boxes, detectors' results and verdicts."""

import hashlib
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from statistics import median

from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.audio.file_time import file_clock
from tagstudio.audio.identity import audio_id
from tagstudio.errors import REPLACED, FileError
from tagstudio.formats.annotations.annotated import (
    WHOLE_FILE,
    Annotated,
    by_recording,
    implied_name,
)
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.files import (
    ANNOTATION_SUFFIXES,
    is_annotation_file,
    open_annotations,
)
from tagstudio.formats.annotations.own import BOOKKEEPING, holds_our_boxes, is_in_real_time
from tagstudio.formats.annotations.scores import is_score_title, table_scores
from tagstudio.formats.annotations.structure import holds_structure
from tagstudio.formats.matching import Matcher, resolve, stem_key
from tagstudio.formats.tables import column_name
from tagstudio.formats.text import read_head
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, facts, recordings, scans, sources
from tagstudio.project.combined_tables import CombinedTable
from tagstudio.project.recordings import Recording
from tagstudio.project.sources import ImportedFile
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import Speller
from tagstudio.segments import Segment, segment_fields
from tagstudio.spool import Spool
from tagstudio.survey.detections import VERDICT_NAMES, Detection
from tagstudio.workflows.audio_files import place_files, read_files
from tagstudio.workflows.effort import Coverage, cover
from tagstudio.workflows.examining import examine_all

_ROWS_PER_TRANSACTION = 3000
_COMBINED_NAME = re.compile(
    r"combined|^birdnet[_ ]|^(all[_ ]?)?(results|detections)\.", re.IGNORECASE
)
_VERDICTS = {name: verdict for verdict, name in VERDICT_NAMES.items()}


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


@dataclass(frozen=True)
class _Rows:
    """Spooled segments, each with its score or `None`."""

    spool: Spool
    key: tuple[str, int]
    count: int

    def __iter__(self) -> Iterator[tuple[Segment, float | None]]:
        return ((Segment(*fields), score) for fields, score in self.spool.read(self.key))


@dataclass(frozen=True)
class _Table:
    origin: ImportedFile
    scored: bool
    rows: Mapping[int, Sequence[_Rows]]
    """By recording"""
    columns_chosen: bool
    """Whether a person chose its columns, and so may have changed how the same file reads"""
    doubtful: frozenset[str] | None = None
    """For a detector's combined table, the `stem_key` of each name whose rows were left out"""


def tables_beside(audio: Sequence[Path]) -> dict[Path, Path]:
    """The annotation files in the folder of a recording that bear its name, with that recording."""
    named: dict[Path, dict[str, Path]] = {}
    for path in audio:
        named.setdefault(path.parent, {})[stem_key(path.name)] = path
    return {
        table: recording
        for folder, by_stem in named.items()
        for table in files_in(folder, ANNOTATION_SUFFIXES)
        if (recording := _recording_named_by(table, by_stem))
        and is_annotation_file(table)
        and not (_has_json_twin(table) or holds_structure(table))
    }


def is_detectors_table(path: Path) -> bool:
    with suppress(FileError):
        return bool(_scored_header(path))
    return False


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
    result, finder = Imported(), _RecordingFinder(project, collection_id, choices, progress.muted())
    waiting, size, combined = list[_Table](), 0, list[CombinedTable]()
    with project.step(f"Import {tables[0].name}" if len(tables) == 1 else "Import Annotations"):
        for path in progress.track(tables, len(tables)):
            try:
                read = _read(resolve(Path(), str(path)), choices, finder, result)
                waiting += read
                size += sum(_cost(rows) for table in read for rows in table.rows.values())
            except FileError as error:
                result.failures.append(error)
            if size > _ROWS_PER_TRANSACTION:
                _store(project, collection_id, waiting, result, combined, progress)
                finder.store_facts()
                waiting, size = [], 0
        _store(project, collection_id, waiting, result, combined, progress)
        finder.store_facts()
        scoped = [replace(table, scope=choices.searched) for table in combined]
        result.coverage = cover(project, collection_id, scoped, progress.muted())
    return result


def matching_collection(project: Project, table: Path, candidates: Sequence[int]) -> int | None:
    """The first of these collections that has a recording which the table names."""
    with suppress(FileError):
        names = [file.file for file in open_annotations(table)]
        for id_ in candidates:
            matcher = Matcher(r.file for r in recordings.list_recordings(project, id_))
            if any(match.index is not None for match in matcher.match(names, table.parent)):
                return id_
    return None


class _RecordingFinder:
    def __init__(
        self, project: Project, collection_id: int, choices: ImportChoices, progress: Progress
    ) -> None:
        self._progress = progress
        self._new_folders: set[Path] = set()
        self._examined: dict[int, tuple[Recording, facts.FileFacts]] = {}
        self._project, self._collection_id, self._choices = project, collection_id, choices
        known = recordings.list_recordings(project, collection_id)
        self._ids = {r.file: r.id for r in known if r.error != REPLACED}
        self._identified = {r.file for r in known if r.audio_id and r.error != REPLACED}
        self._by_content = {(r.audio_id, stem_key(r.file)): r.id for r in known}
        self._renamed = {r.audio_id: r.id for r in known}
        self._replaced = [r for r in known if r.error == REPLACED]
        self._swapped = {recording.file for recording in self._replaced}
        self._matcher = Matcher(self._ids)
        self._look_in = lru_cache(maxsize=None)(self._add_audio_in)

    def find(
        self, table: Path, digest: str, files: Sequence[Annotated], unmatched: list[Unmatched]
    ) -> list[int | None]:
        if self._choices.onto:
            return [self._choices.onto] * len(files)
        names, indexes = [file.file for file in files], []
        for folder in {table.parent, *(resolve(table.parent, name).parent for name in names)}:
            self._look_in(folder)
        known = [self._already_known(file, digest) for file in files]
        for file, id_, match in zip(
            files, known, self._matcher.match(names, table.parent), strict=True
        ):
            index = match.namesake if self._choices.by_name and match.index is None else match.index
            if id_ is None and _column(file, "audio id") and index is not None:
                # Only audio that has not been read yet can still turn out to be the one.
                unknown = self._matcher.files[index] not in self._identified
                if not (
                    unknown and _has_audio_id(self._matcher.files[index], _column(file, "audio id"))
                ):
                    unmatched.append(Unmatched(table, file.file, "is now other audio", False))
                    index = None
            elif id_ is None and index is not None and self._may_predate_audio(table, index):
                problem = "could be the recording that is there now, or the one that it replaced"
                unmatched.append(Unmatched(table, file.file, problem, True))
                index = None
            elif id_ is None and index is None:
                namesake = match.namesake is not None
                unmatched.append(Unmatched(table, file.file, match.problem, namesake))
            indexes.append(index if id_ is None else None)
        paths = [None if index is None else self._matcher.files[index] for index in indexes]
        if new := [Path(path) for path in dict.fromkeys(paths) if path and path not in self._ids]:
            self._add(new)
        self._new_folders = {path.parent for path in new}
        return [id_ or self._ids.get(path or "") for id_, path in zip(known, paths, strict=True)]

    def add_the_rest(self) -> None:
        """Add the audio beside what the last table brought in, which that table also searched."""
        beside = (f for at in sorted(self._new_folders) for f in files_in(at, AUDIO_SUFFIXES))
        if rest := [file for file in beside if str(file) not in self._ids]:
            self._add(rest)

    def _add(self, files: Sequence[Path]) -> None:
        ids, _ = place_files(self._project, self._collection_id, files)
        self._ids |= dict(zip(map(str, files), ids, strict=True))

    def with_lengths(self, ids: Iterable[int]) -> dict[int, Recording]:
        """These recordings, with a length of zero if their audio cannot be read."""
        found = {r.id: r for r in recordings.recordings_by_id(self._project, ids)}
        unread = [r for r in found.values() if not (r.seconds or r.id in self._examined)]
        seen = examine_all([recording.file for recording in unread], self._progress)
        self._examined |= {r.id: (r, its) for its, r in zip(seen, unread, strict=True)}
        for id_ in found.keys() & self._examined.keys():
            found[id_] = found[id_]._replace(seconds=self._examined[id_][1].seconds)
        return found

    def store_facts(self) -> None:
        """Keep what was read of new audio, so that it need not be read again."""
        if new := [(r, its) for r, its in self._examined.values() if not (r.stamp or its.error)]:
            facts.set_facts(self._project, new)
        self._examined.clear()

    def _may_predate_audio(self, table: Path, index: int) -> bool:
        """Whether a table is older than the audio, and did not come with it on its card."""
        audio = Path(self._matcher.files[index])
        if self._choices.by_name or str(audio) not in self._swapped or audio.parent == table.parent:
            return False
        with suppress(OSError):
            return table.stat().st_mtime < audio.stat().st_mtime
        return False

    def _already_known(self, file: Annotated, digest: str) -> int | None:
        """Match by the audio id in our own export, or by an earlier import of this table."""
        if content := _column(file, "audio id"):
            return self._by_content.get((content, stem_key(file.file)), self._renamed.get(content))
        for recording in self._replaced if _has_segments(file) else ():
            if stem_key(recording.file) == stem_key(file.file) and sources.has_read(
                self._project, recording.id, digest
            ):
                return recording.id
        return None

    def _add_audio_in(self, folder: Path) -> None:
        self._matcher.extend(map(str, files_in(folder, AUDIO_SUFFIXES)))


def _read(
    path: Path, choices: ImportChoices, finder: _RecordingFinder, result: Imported
) -> list[_Table]:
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
    scores = iter(table_scores(segment for file in files for segment in file.segments))
    titles = _scored_header(path)
    # With no rows, only its name tells a combined table from one whose recording is missing.
    names_files = [file.file for file in files] != [implied_name(path)]
    is_empty = not (names_files or _has_segments(files[0]))
    is_combined = _COMBINED_NAME.search(path.name) and implied_name(path) == path.stem
    if titles and is_empty and is_combined and not choices.onto:
        return [_Table(_origin(path, digest, path.name, titles), True, {}, False, frozenset())]
    ids = finder.find(path, digest, files, result.unmatched)
    with_rows = (id_ for id_, file in zip(ids, files, strict=True) if id_ and _has_segments(file))
    audio, spool = finder.with_lengths(dict.fromkeys(with_rows)), Spool()
    # The sources in our own export stay apart. Its person is the file's, not this project's.
    is_ours = bool(_column(files[0], "audio id"))
    parts: dict[str, dict[int, list[_Rows]]] = {}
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
            result.failures.append(FileError(path, _late_rows(recording, late, kept.total())))
        if id_ and late <= kept.total():  # where most miss, the rest fit only by chance
            for source, count in (kept if is_ours else {"": kept[""]}).items():
                parts.setdefault(source, {}).setdefault(id_, []).append(
                    _Rows(spool, (source, index), count)
                )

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
        tables.append(_Table(origin, bool(titles), rows, bool(choices.columns), doubtful))
    return tables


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
    combined: list[CombinedTable],
    progress: Progress,
) -> None:
    """Store the tables in short transactions, so that an edit made meanwhile does not wait."""
    work = _store_rows(project, collection_id, tables, result, combined)
    while True:
        progress.check()
        with project.editing("Import Annotations"):
            stored = 0
            while stored < _ROWS_PER_TRANSACTION:
                if (count := next(work, None)) is None:
                    return
                stored += count


def _store_rows(
    project: Project,
    collection_id: int,
    tables: Sequence[_Table],
    result: Imported,
    combined: list[CombinedTable],
) -> Iterator[int]:
    """Yields how many rows it has stored, whenever a transaction may end. Fills `combined`."""
    spellers: dict[int, Speller] = {}
    for table in (each for each in tables if each.rows or each.doubtful is not None):
        result.tables += 1
        result.recording_id = result.recording_id or next(iter(table.rows), None)
        with project.editing("Import Annotations") as db:
            source_id = sources.source_of_file(db, collection_id, table.origin, table.rows)
            before = sources.covered_by(db, source_id, table.origin)
            if source_id not in spellers:
                spellers = {source_id: Speller(db, source_id)}
            if table.doubtful is not None:
                combined.append(
                    CombinedTable(source_id, Path(table.origin.file), "", table.doubtful)
                )
                if not table.rows:
                    scans.set_window(db, source_id, 0)
        for id_, rows in table.rows.items():
            if table.columns_chosen or before.get(id_) != table.origin.digest:
                _replace(project, source_id, id_, table, rows, spellers[source_id], result)
            yield _cost(rows)


def _replace(
    project: Project,
    source_id: int,
    id_: int,
    table: _Table,
    rows: Sequence[_Rows],
    spell: Speller,
    result: Imported,
) -> None:
    drawn, detections, verdicts = [], [], []
    for segment, score in chain(*rows):
        extra = segment.extra
        scientific, said, verified, is_our_box = _special_titles(tuple(extra))
        label = spell(segment.label, extra.get(scientific, "")) if segment.label else ""
        verdict = _VERDICTS.get(extra[said].casefold()) if label and said in extra else None
        low_hz, high_hz = segment.low_hz, segment.high_hz
        band_hz = None if low_hz is None or high_hz is None else (low_hz, high_hz)
        place = (id_, segment.start_s, segment.end_s, label, score)
        if verdict is not None:
            verdicts.append(Detection(*place, verdict, band_hz))
        if is_our_box:
            kept = {k: v for k, v in extra.items() if column_name(k) not in BOOKKEEPING}
            by_hand = extra.get(verified) == "yes" or (label and extra.get(verified) != "no")
            drawn.append((replace(segment, label=label, extra=kept), None if by_hand else score))
        elif label and score is not None:
            detections.append(Detection(*place, None, band_hz))
        elif verdict is None:
            drawn.append(
                (segment if label == segment.label else replace(segment, label=label), score)
            )
    with project.editing("Import Annotations") as db:
        search_id = sources.begin_search(db, source_id, id_, table.origin.file, table.origin.digest)
        # Their labels are spelt already, and a second time would repeat the renamings.
        scans.add_detections(db, source_id, search_id, str, detections)
        if detections or (table.scored and not any(each.count for each in rows)):
            lengths_s = [each.end_s - each.start_s for each in detections]
            scans.set_window(db, source_id, median(lengths_s or [0]))
        scans.replace_verdicts(db, source_id, id_, str, verdicts)
        result.boxes += boxes.replace_imported(db, source_id, id_, drawn)
        spell.remember_species(db)
    result.detections += len(detections)
    result.verdicts += len(verdicts)


@lru_cache(maxsize=256)
def _special_titles(titles: tuple[str, ...]) -> tuple[str, str, str, bool]:
    """How these spell `scientific name`, `verdict` and `verified`, and if they are of our boxes."""
    spelt = {column_name(title): title for title in titles}
    scientific, verdict, verified = (
        spelt.get(n, n) for n in ("scientific name", "verdict", "verified")
    )
    return scientific, verdict, verified, holds_our_boxes(titles)


def _by_audio_id(table: Path, file: Annotated) -> list[Annotated]:
    """Split rows by audio id, since two recordings of our own export can share a path."""
    if not any("audio_id" in segment.extra for segment in islice(file.segments, 1)):
        return [file]
    groups = by_recording(table, ((s.extra.get("audio_id", ""), [s]) for s in file.segments))
    return [replace(file, segments=group.segments) for group in groups]


def _column(file: Annotated, name: str) -> str:
    columns = next((segment.extra for segment in file.segments), dict[str, str]())
    return next((text for title, text in columns.items() if column_name(title) == name), "")


def _has_audio_id(file: str, content: str) -> bool:
    with suppress(FileError):
        return audio_id(Path(file)) == content
    return False


def _cost(rows: Sequence[_Rows]) -> int:
    """In rows. Each recording costs about ten more."""
    return sum(each.count for each in rows) + 10


def _has_segments(file: Annotated) -> bool:
    return any(True for _ in file.segments)


def _ending(name: str, stem: str) -> str:
    """What follows the recording's name, which may be spelt with other accents."""
    ends = (end for end in range(len(name)) if stem_key(f"{name[:end]}.wav") == stem)
    return name[next(ends, 0) :]


def _recording_named_by(table: Path, by_stem: Mapping[str, Path]) -> Path | None:
    """Match a table's name to a recording, allowing for added endings as in `dawn.perch.csv`."""
    name = table.name
    starts = (
        implied_name(table),
        *(name[:n] for n in range(len(name), 0, -1) if name[n:][:1] == "."),
    )
    return next(filter(None, (by_stem.get(stem_key(start)) for start in starts)), None)


def _has_json_twin(table: Path) -> bool:
    """Whether it is batdetect2's `a.wav.csv`, which repeats the calls of `a.wav.json`."""
    return table.suffix == ".csv" and is_annotation_file(table.with_suffix(".json"))


def files_in(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (much quicker for 100,000 files)
    except (OSError, ValueError):
        return []
    wanted = (n for n in names if n[n.rfind(".") :].lower() in suffixes and not n.startswith("."))
    return [folder / name for name in wanted]
