"""How the detections of one search are stored: packed into one row, in order of their starts.

A season has millions, which are read as columns in the time that a few per cent would take as rows.
Each names its label by an id of `detected_labels`, so that renaming changes one row.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from tagstudio.parts import Array
from tagstudio.survey.detections import Detections

WINDOW = np.dtype([("start_s", "<f8"), ("end_s", "<f8"), ("score", "<f8"), ("label_id", "<u4")])
BAND = np.dtype(("<f8", 2))
"""Low and high, in Hz. NaN for a window that has no band."""

_NO_BAND = np.full(2, np.nan, "<f8").tobytes()

IS_WHOLE = (
    f"length(windows) = count * {WINDOW.itemsize}"
    f" AND coalesce(length(bands) = count * {BAND.itemsize}, 1)"
)
"""An SQL condition on a row of `detections`"""

Row = tuple[float, float, float, str, tuple[float, float] | None]
"""Start, end, score, label and band"""


def pack_search(
    db: sqlite3.Connection, source_id: int, search_id: int, rows: Sequence[Row]
) -> None:
    """A search that found nothing has a row too, so that a lost row can be told from it."""
    ids = _label_ids(db, source_id, dict.fromkeys(row[3] for row in rows))
    windows = np.array([(*row[:3], ids[row[3]]) for row in rows], WINDOW)
    order, bands = np.argsort(windows["start_s"], kind="stable"), None
    if any(row[4] for row in rows):
        bands = np.array([row[4] or (None, None) for row in rows], "<f8")[order].tobytes()
    values = (search_id, len(rows), windows[order].tobytes(), bands)
    db.execute("INSERT INTO detections VALUES (?, ?, ?, ?)", values)


def unpack_searches(
    rows: Sequence[tuple[int, int, bytes, bytes | None]],
) -> Iterator[tuple[int, Detections]]:
    """From each search's recording, count, windows and bands: each label's id and its windows."""
    ids, counts, packed, bands = zip(*rows, strict=True)
    windows = np.frombuffer(b"".join(packed), WINDOW)
    recording_id, band_hz = np.repeat(np.array(ids, np.int32), counts), None
    if any(bands):
        filled = (its or _NO_BAND * count for its, count in zip(bands, counts, strict=True))
        band_hz = np.frombuffer(b"".join(filled), BAND)
    # In the smallest type, since numpy sorts up to 16 bits by radix.
    label_id = windows["label_id"].astype(np.min_scalar_type(windows["label_id"].max(initial=0)))
    order = np.argsort(label_id, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(label_id.take(order))) + 1):
        if len(taken := windows.take(own)):
            yield (
                int(label_id[own[0]]),
                Detections.of_label(
                    "",
                    recording_id.take(own),
                    taken["start_s"].copy(),
                    taken["end_s"].copy(),
                    taken["score"].copy(),
                    None if band_hz is None else band_hz[own],
                ),
            )


def count_label_ids(packed: Iterable[bytes]) -> dict[int, int]:
    """How many windows have each id."""
    windows = bytearray()
    for each in packed:
        windows += each
    ids, counts = np.unique(np.frombuffer(windows, WINDOW)["label_id"], return_counts=True)
    return dict(zip(ids.tolist(), counts.tolist(), strict=True))


def move_windows(
    db: sqlite3.Connection, recording_id: int, new_time: Callable[[float], float]
) -> None:
    """Change the times of a recording's detections, by a function that keeps their order."""
    sql = "SELECT id, windows FROM detections JOIN searches USING (id) WHERE recording_id = ?"
    for id_, packed in db.execute(sql, (recording_id,)).fetchall():
        windows: Array = np.frombuffer(packed, WINDOW).copy()
        for name in ("start_s", "end_s"):
            windows[name] = list(map(new_time, windows[name].tolist()))
        db.execute("UPDATE detections SET windows = ? WHERE id = ?", (windows.tobytes(), id_))


def _label_ids(db: sqlite3.Connection, source_id: int, labels: Iterable[str]) -> dict[str, int]:
    found = {}
    for label in labels:
        key = (label, source_id)
        sql = "SELECT min(id) FROM detected_labels WHERE label = ? AND source_id = ?"
        found[label] = db.execute(sql, key).fetchone()[0] or int(
            db.execute("INSERT INTO detected_labels VALUES (NULL, ?, ?)", key).lastrowid or 0
        )
    return found
