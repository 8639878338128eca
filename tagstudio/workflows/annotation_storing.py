"""Store the rows of annotation files as boxes, detections and verdicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from statistics import median

from tagstudio.formats.annotations.own import BOOKKEEPING, holds_our_boxes
from tagstudio.formats.tables import column_name
from tagstudio.progress import Progress
from tagstudio.project import boxes, scans, sources
from tagstudio.project.combined_tables import CombinedTable
from tagstudio.project.sources import ImportedFile
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import Speller
from tagstudio.segments import Segment
from tagstudio.spool import Spool
from tagstudio.survey.detections import VERDICT_NAMES, Detection

_ROWS_PER_TRANSACTION = 3000
_VERDICTS = {name: verdict for verdict, name in VERDICT_NAMES.items()}


@dataclass(frozen=True)
class ScoredRows:
    """Spooled segments, each with its score or `None`."""

    spool: Spool
    key: tuple[str, int]
    count: int

    def __iter__(self) -> Iterator[tuple[Segment, float | None]]:
        return ((Segment(*fields), score) for fields, score in self.spool.read(self.key))


@dataclass(frozen=True)
class ReadTable:
    origin: ImportedFile
    scored: bool
    rows: Mapping[int, Sequence[ScoredRows]]
    """By recording"""
    columns_chosen: bool
    """Whether a person chose its columns, and so may have changed how the same file reads"""
    doubtful: frozenset[str] | None = None
    """For a detector's combined table, the `stem_key` of each name whose rows were left out"""


@dataclass
class Stored:
    boxes: int = 0
    detections: int = 0
    verdicts: int = 0
    tables: int = 0
    recording_id: int | None = None
    """The first recording that a table named"""
    scan: tuple[int, int] | None = None
    """The ids of the collection and of the last source that got a detector's results"""


class TableWriter:
    """Stores tables in short transactions, so that an edit made meanwhile does not wait.

    It counts them in `stored`.
    """

    def __init__(self, project: Project, collection_id: int, stored: Stored) -> None:
        self._project, self._collection_id, self._stored = project, collection_id, stored
        self._waiting: list[ReadTable] = []
        self._waiting_rows = 0
        self.combined: list[CombinedTable] = []
        """Those of the stored tables in which a detector lists many recordings"""

    @property
    def is_full(self) -> bool:
        return self._waiting_rows > _ROWS_PER_TRANSACTION

    def add(self, tables: Sequence[ReadTable]) -> None:
        self._waiting += tables
        self._waiting_rows += sum(_cost(rows) for table in tables for rows in table.rows.values())

    def flush(self, progress: Progress) -> None:
        work = self._store(self._waiting)
        self._waiting, self._waiting_rows = [], 0
        while True:
            progress.check()
            with self._project.editing("Import Annotations"):
                stored = 0
                while stored < _ROWS_PER_TRANSACTION:
                    if (count := next(work, None)) is None:
                        return
                    stored += count

    def _store(self, tables: Sequence[ReadTable]) -> Iterator[int]:
        """Yields how many rows it has stored, whenever a transaction may end."""
        spellers: dict[int, Speller] = {}
        for table in (each for each in tables if each.rows or each.doubtful is not None):
            self._stored.tables += 1
            self._stored.recording_id = self._stored.recording_id or next(iter(table.rows), None)
            with self._project.editing("Import Annotations") as db:
                source_id = sources.source_of_file(
                    db, self._collection_id, table.origin, table.rows
                )
                before = sources.covered_by(db, source_id, table.origin)
                if source_id not in spellers:
                    spellers = {source_id: Speller(db, source_id)}
                if table.doubtful is not None:
                    self.combined.append(
                        CombinedTable(source_id, Path(table.origin.file), "", table.doubtful)
                    )
                    if not table.rows:
                        scans.set_window(db, source_id, 0)
            for id_, rows in table.rows.items():
                if table.columns_chosen or before.get(id_) != table.origin.digest:
                    self._replace(source_id, id_, table, spellers[source_id])
                yield _cost(rows)

    def _replace(self, source_id: int, id_: int, table: ReadTable, spell: Speller) -> None:
        rows = table.rows[id_]
        drawn, detections, verdicts = _by_kind(id_, chain(*rows), spell)
        with self._project.editing("Import Annotations") as db:
            search_id = sources.begin_search(
                db, source_id, id_, table.origin.file, table.origin.digest
            )
            # Their labels are spelt already, and a second time would repeat the renamings.
            scans.add_detections(db, source_id, search_id, str, detections)
            if detections or (table.scored and not any(each.count for each in rows)):
                lengths_s = [each.end_s - each.start_s for each in detections]
                scans.set_window(db, source_id, median(lengths_s or [0]))
                self._stored.scan = self._collection_id, source_id
            scans.replace_verdicts(db, source_id, id_, str, verdicts)
            self._stored.boxes += boxes.replace_imported(db, source_id, id_, drawn)
            spell.remember_species(db)
        self._stored.detections += len(detections)
        self._stored.verdicts += len(verdicts)


def _by_kind(
    id_: int, rows: Iterable[tuple[Segment, float | None]], spell: Speller
) -> tuple[list[tuple[Segment, float | None]], list[Detection], list[Detection]]:
    """A recording's boxes with their scores, its detections, and its verdicts."""
    drawn, detections, verdicts = [], [], []
    for segment, score in rows:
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
    return drawn, detections, verdicts


@lru_cache(maxsize=256)
def _special_titles(titles: tuple[str, ...]) -> tuple[str, str, str, bool]:
    """How these spell `scientific name`, `verdict` and `verified`, and if they are of our boxes."""
    spelt = {column_name(title): title for title in titles}
    scientific, verdict, verified = (
        spelt.get(n, n) for n in ("scientific name", "verdict", "verified")
    )
    return scientific, verdict, verified, holds_our_boxes(titles)


def _cost(rows: Sequence[ScoredRows]) -> int:
    """In rows. Each recording costs about ten more."""
    return sum(each.count for each in rows) + 10
