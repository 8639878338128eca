"""A model's detections through a collection, and what people said of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tagstudio.project.store import Project
from tagstudio.survey.detections import Detection

_LIVE = "JOIN recordings r ON r.id = recording_id WHERE NOT r.removed"


@dataclass(frozen=True)
class Scan:
    id: int
    name: str
    model_id: int | None
    """`None` for imported results"""
    window_s: float


def list_scans(project: Project, collection_id: int) -> list[Scan]:
    sql = (
        "SELECT s.id, s.name, model_id, window_s FROM scans s LEFT JOIN models m ON m.id = model_id"
        " WHERE collection_id = ? AND m.removed IS NOT 1 ORDER BY s.id"
    )
    return [Scan(*row) for row in project.query(sql, collection_id)]


def ensure_scan(
    project: Project, collection_id: int, name: str, model_id: int | None, window_s: float
) -> Scan:
    for scan in list_scans(project, collection_id):
        if (scan.model_id, scan.name) == (model_id, name):
            return scan
    with project.writing() as db:
        cursor = db.execute(
            "INSERT INTO scans (collection_id, name, model_id, window_s) VALUES (?, ?, ?, ?)",
            (collection_id, name, model_id, window_s),
        )
        return Scan(int(cursor.lastrowid or 0), name, model_id, window_s)


def set_detections(
    project: Project, scan_id: int, found: Iterable[tuple[int, Sequence[Detection]]]
) -> None:
    """By recording. One with none counts as searched, so that zero differs from not recorded."""
    with project.writing() as db:
        for recording_id, detections in found:
            key = (scan_id, recording_id)
            db.execute("DELETE FROM scanned WHERE scan_id = ? AND recording_id = ?", key)
            db.execute("INSERT INTO scanned VALUES (?, ?)", key)
            db.executemany(
                "INSERT INTO detections VALUES (?, ?, ?, ?, ?, ?)",
                ((*key, d.start_s, d.end_s, d.label, d.probability) for d in detections),
            )


def scanned_ids(project: Project, scan_id: int) -> set[int]:
    return {
        row[0]
        for row in project.query("SELECT recording_id FROM scanned WHERE scan_id = ?", scan_id)
    }


def detected_labels(project: Project, scan_id: int) -> list[str]:
    sql = "SELECT DISTINCT label FROM detections WHERE scan_id = ?"
    return [row[0] for row in project.query(sql, scan_id)]


def read_windows(project: Project, scan_id: int, label: str, least: float = 0.0) -> list[Detection]:
    rows = project.query(
        f"SELECT recording_id, start_s, end_s, label, probability FROM detections {_LIVE}"
        " AND scan_id = ? AND label = ? AND probability >= ?",
        scan_id,
        label,
        least,
    )
    return [Detection(*row) for row in rows]


def read_verdicts(project: Project, collection_id: int) -> list[Detection]:
    rows = project.query(
        f"SELECT recording_id, start_s, end_s, label, NULL, verdict FROM verdicts {_LIVE}"
        " AND collection_id = ?",
        collection_id,
    )
    return [Detection(*row) for row in rows]


def set_verdicts(project: Project, verdicts: Iterable[Detection]) -> None:
    """A verdict of `None` takes the earlier one back."""
    with project.writing() as db:
        for item in verdicts:
            key = (item.recording_id, item.label, item.start_s, item.end_s)
            db.execute(
                "DELETE FROM verdicts WHERE (recording_id, label, start_s, end_s) = (?, ?, ?, ?)",
                key,
            )
            if item.verdict is not None:
                db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)", (*key, item.verdict))
