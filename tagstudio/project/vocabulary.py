"""A project's labels: one spelling for each, and renaming and merging them everywhere."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tagstudio.dataset import PRESENT, Spellings, label_key
from tagstudio.errors import SettingError
from tagstudio.project.packing import count_label_ids
from tagstudio.project.schema import PERSON
from tagstudio.project.store import Project

_HOLDERS = {
    "labels": "1",
    "boxes": "NOT removed",
    "verdicts": "1",
    "detected_labels": "1",
    "thresholds": "1",
}
_LIVE = "JOIN recordings r ON r.id = recording_id WHERE NOT r.removed AND label != ''"


class Speller:
    """Maps one source's or model's name for a label to the project's spelling of it."""

    def __init__(self, db: sqlite3.Connection, source_id: int = PERSON, model_id: int = 0) -> None:
        self._species = set(db.execute("SELECT name, scientific FROM species"))
        self.spellings = Spellings(_labels_in_use(db), self._species)
        # A file or a model that was there at the time still says the old name. A person who types
        # it again means a new label.
        column, owner = ("last_model_id", model_id) if model_id else ("last_source_id", source_id)
        sql = f"SELECT old, new FROM renames WHERE NOT removed AND ?1 > 0 AND {column} >= ?1"
        self._renames = db.execute(f"{sql} ORDER BY id", (owner,)).fetchall()
        self._known: dict[tuple[str, str], str] = {("", ""): ""}

    def __call__(self, text: str, scientific: str = "") -> str:
        if (label := self._known.get((text, scientific))) is None:
            label = text
            for old, new in self._renames:
                label = new if label_key(label) == label_key(old) else label
            label = self._known[text, scientific] = self.spellings(label, scientific)
        return label

    def remember_species(self, db: sqlite3.Connection) -> None:
        db.executemany(
            "INSERT OR IGNORE INTO species VALUES (?, ?)", self.spellings.pairs - self._species
        )
        self._species |= self.spellings.pairs


@contextmanager
def spelling(db: sqlite3.Connection, source_id: int = PERSON) -> Iterator[Speller]:
    """A `Speller` for a source. Every label passes through one before it is stored."""
    (model_id,) = db.execute("SELECT model_id FROM sources WHERE id = ?", (source_id,)).fetchone()
    yield (speller := Speller(db, source_id, model_id or 0))
    speller.remember_species(db)


@dataclass(frozen=True)
class LabelUse:
    label: str
    recordings: int
    boxes: int
    verdicts: int
    detections: int


def label_uses(project: Project) -> list[LabelUse]:
    """Every label of the project, in alphabetical order."""
    counts = [
        Counter(dict(project.query(f"SELECT label, {rows} GROUP BY label")))
        for rows in (
            f"count(DISTINCT recording_id) FROM labels {_LIVE}",
            f"count(*) FROM boxes b {_LIVE} AND NOT b.removed",
            f"count(*) FROM verdicts {_LIVE}",
        )
    ]
    counts.append(_detection_counts(project))
    labels = sorted(set[str]().union(*counts), key=lambda label: (label.casefold(), label))
    return [LabelUse(label, *(each[label] for each in counts)) for label in labels]


def _detection_counts(project: Project) -> Counter[str]:
    sql = (
        "SELECT d.id, windows FROM detections d CROSS JOIN searches s USING (id)"
        " CROSS JOIN recordings r ON r.id = recording_id WHERE NOT (s.removed OR r.removed)"
    )
    by_id = count_label_ids(packed for _, packed in project.rows(sql, "d.id"))
    counts = Counter[str]()
    for id_, label in project.query("SELECT id, label FROM detected_labels"):
        counts[label] += by_id.get(id_, 0)
    return +counts


def rename_labels(project: Project, olds: list[str], text: str) -> str:
    """Give these labels one name. If another label has it, they join that one. Returns the name.

    Where one of them was present and another absent, the merged label is present.
    """
    if not (new := " ".join(text.split())) or ";" in new:
        raise SettingError("A label needs a name, without a semicolon.")
    with project.editing(f"Rename to “{new}”") as db, spelling(db) as spell:
        others = (label for label in _labels_in_use(db) if label not in olds)
        new = next((label for label in others if label_key(label) == label_key(new)), new)
        for old in olds:
            if old != new:
                _rename(db, old, new)
                spell.spellings.link(old, new)
    return new


def renamed(project: Project, ids: list[int], *, undone: bool = False) -> dict[str, str]:
    """What each label is called after these renamings, or after they were `undone`.

    A label that others had been merged into is still there after the undo, and keeps its name.
    """
    sql = "SELECT old, new FROM renames WHERE id = ?"
    pairs = [row for id_ in ids for row in project.query(sql, id_)]
    if not undone:
        return dict(pairs)
    return {new: old for old, new in pairs if not _is_in_use(project, new)}


def _is_in_use(project: Project, label: str) -> bool:
    return any(
        project.query(f"SELECT 1 FROM {table} WHERE {condition} AND label = ? LIMIT 1", label)
        for table, condition in _HOLDERS.items()
    )


def _rename(db: sqlite3.Connection, old: str, new: str) -> None:
    having = db.execute(
        f"SELECT DISTINCT recording_id FROM labels l WHERE label IN (?, ?) AND verdict = {PRESENT}"
        " AND NOT EXISTS (SELECT 1 FROM labels WHERE (recording_id, label, source_id)"
        f" = (l.recording_id, l.label, {PERSON}) AND verdict != {PRESENT})",
        (old, new),
    ).fetchall()
    yes_wins = f"verdict = iif({PRESENT} IN (verdict, excluded.verdict), {PRESENT}, verdict)"
    larger = "max(coalesce(share, verdict), coalesce(excluded.share, excluded.verdict))"
    most_votes = f"share = iif({larger} IN (share, excluded.share), {larger}, NULL)"
    for table, columns, conflict in (
        ("labels", "recording_id, source_id, verdict, share", f"{yes_wins}, {most_votes}"),
        ("verdicts", "recording_id, start_s, end_s, source_id, verdict", yes_wins),
        ("thresholds", "owner, owner_id, value", "value = value"),
    ):
        db.execute(
            f"INSERT INTO {table} (label, {columns}) SELECT ?, {columns} FROM {table}"
            f" WHERE label = ? ON CONFLICT DO UPDATE SET {conflict}",
            (new, old),
        )
        db.execute(f"DELETE FROM {table} WHERE label = ?", (old,))
    db.executemany(
        f"DELETE FROM labels WHERE (recording_id, label, source_id) = (?, ?, {PERSON})"
        f" AND verdict != {PRESENT}",
        ((id_, new) for (id_,) in having),
    )
    for table in ("boxes", "detected_labels", "finds"):
        db.execute(f"UPDATE {table} SET label = ? WHERE label = ?", (new, old))
    db.execute("DELETE FROM guesses WHERE label = ?", (old,))
    db.execute(
        "INSERT INTO renames (old, new, last_source_id, last_model_id) VALUES"
        " (?, ?, (SELECT max(id) FROM sources), (SELECT coalesce(max(id), 0) FROM models))",
        (old, new),
    )


def _labels_in_use(db: sqlite3.Connection) -> list[str]:
    """Every stored label. It skips through each index, so the number of rows hardly matters."""
    found = []
    for table, condition in _HOLDERS.items():
        following = f"SELECT min(label) FROM {table} WHERE {condition} AND label >"
        found += db.execute(
            f"WITH RECURSIVE hop(name) AS ({following} '' UNION ALL"
            f" SELECT ({following} name) FROM hop WHERE name NOT NULL)"
            " SELECT name FROM hop WHERE name NOT NULL"
        ).fetchall()
    return list(dict.fromkeys(name for (name,) in found))
