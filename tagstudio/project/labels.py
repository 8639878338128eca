"""Labels of whole recordings. Each source has its own rows, and the person's take precedence."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, Labels
from tagstudio.project.schema import OTHER_LABELS, PERSON
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import Speller, spelling

LABELS_SQL = (
    "(SELECT json_group_array(json_array(label, source_id, verdict, share))"
    " FROM labels WHERE recording_id = recordings.id)"
)
"""A recording's rows, for `effective_labels`"""

_PUT = (
    "INSERT INTO labels VALUES (?, ?, ?, ?, ?)"
    " ON CONFLICT DO UPDATE SET verdict = excluded.verdict, share = excluded.share"
)


def effective_labels(rows: str) -> Labels:
    """Combine the rows of all sources. The person's win, and among files present wins."""
    ordered = sorted(json.loads(rows), key=lambda row: (row[1] == PERSON, row[3] or row[2]))
    said = {label: verdict for label, _source, verdict, _share in ordered}
    shares = {label: share for label, _source, _verdict, share in ordered}
    complete = said.pop(OTHER_LABELS, UNKNOWN) == ABSENT
    present, absent = (frozenset(k for k in said if said[k] == each) for each in (PRESENT, ABSENT))
    return Labels(present, absent, complete, {k: share for k, share in shares.items() if share})


def give_labels(
    project: Project, recording_ids: Iterable[int], names: Iterable[str], verdict: int
) -> None:
    """Store the person's verdict on labels. `UNKNOWN` clears it, and overrides any file's too."""
    ids = list(recording_ids)
    with project.editing("Label") as db, spelling(db) as spell:
        for label in map(spell, names):
            db.executemany(_PUT, ((id_, label, PERSON, verdict, None) for id_ in ids))
            if verdict == UNKNOWN:
                db.executemany(
                    "DELETE FROM labels WHERE (recording_id, label) = (?1, ?2)"
                    " AND (SELECT count(*) FROM labels WHERE (recording_id, label) = (?1, ?2)) = 1",
                    ((id_, label) for id_ in ids),
                )


def mark_complete(project: Project, recording_ids: Iterable[int], complete: bool) -> None:
    give_labels(project, recording_ids, [OTHER_LABELS], ABSENT if complete else UNKNOWN)


def replace_labels(
    db: sqlite3.Connection, source_id: int, spell: Speller, labels: Mapping[int, Labels]
) -> None:
    """Replace a source's labels of these recordings."""
    wanted: dict[tuple[int, str], tuple[int, float | None]] = {}
    for id_, item in labels.items():
        absent = (*item.absent, *[OTHER_LABELS] * item.complete)
        for name in sorted((*absent, *item.present), key=item.share):
            wanted[id_, spell(name)] = item.verdict(name), item.votes.get(name)
    before = db.execute(
        "SELECT recording_id, label FROM labels"
        " WHERE recording_id IN (SELECT value FROM json_each(?)) AND source_id = ?",
        (json.dumps(list(labels)), source_id),
    ).fetchall()
    db.executemany(
        "DELETE FROM labels WHERE (recording_id, label, source_id) = (?, ?, ?)",
        ((*key, source_id) for key in before if key not in wanted),
    )
    db.executemany(_PUT, ((*key, source_id, *said) for key, said in wanted.items()))


def list_vocabularies(project: Project, collection_id: int) -> dict[int, frozenset[str]]:
    """For each recording whose list a file made complete, the labels that such files know."""
    known: defaultdict[int, set[str]] = defaultdict(set)
    sql = f"SELECT DISTINCT source_id, label FROM labels WHERE source_id != {PERSON} AND label != ?"
    for source_id, label in project.query(sql, OTHER_LABELS):
        known[source_id].add(label)

    @cache
    def of(sources: str) -> frozenset[str]:
        return frozenset().union(*(known[id_] for id_ in json.loads(sources)))

    lists = project.query(
        "SELECT recording_id, json_group_array(source_id) FROM labels"
        " JOIN recordings ON id = recording_id WHERE (collection_id, label) = (?, ?)"
        f" GROUP BY recording_id HAVING NOT max(source_id = {PERSON}) AND max(verdict) = {ABSENT}",
        collection_id,
        OTHER_LABELS,
    )
    return {id_: of(sources) for id_, sources in lists}


def label_sources(project: Project, recording_ids: Iterable[int]) -> dict[int, dict[str, str]]:
    """For each recording, the name of the source that decides each label."""
    found: dict[int, dict[str, str]] = {}
    for id_, label, name in project.query(
        "SELECT recording_id, label, name FROM labels JOIN sources ON id = source_id"
        " WHERE recording_id IN (SELECT value FROM json_each(?))"
        f" ORDER BY source_id = {PERSON}, verdict",
        json.dumps(list(recording_ids)),
    ):
        found.setdefault(id_, {})[label] = name
    return found


def listed_by(project: Project, source_id: int) -> dict[int, set[str]]:
    """For each recording that a source lists, the labels that it gives as present."""
    found: dict[int, set[str]] = {}
    sql = "SELECT recording_id, label, verdict FROM labels WHERE source_id = ?"
    for id_, label, verdict in project.query(sql, source_id):
        found.setdefault(id_, set()).update([label] * (verdict == PRESENT))
    return found
