"""The tables of a `.tagstudio` file, and opening one."""

import sqlite3
from pathlib import Path

from tagstudio.errors import FileError

PROJECT_SUFFIX = ".tagstudio"
FORMAT_VERSION = 1
_APPLICATION_ID = 0x54616753  # "TagS"

# A removed row stays until the project is next opened, so that removing can be undone.
# `labels` and `verdicts` are what a person said; `predictions`, `guesses` and `detections` are
# what a model said.
_TABLES = """
CREATE TABLE state (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    source TEXT NOT NULL UNIQUE,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    path TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    artist TEXT NOT NULL DEFAULT '',
    composer TEXT NOT NULL DEFAULT '',
    album TEXT NOT NULL DEFAULT '',
    year TEXT NOT NULL DEFAULT '',
    catalogue TEXT NOT NULL DEFAULT '{}',
    tempo_bpm REAL,
    key TEXT NOT NULL DEFAULT '',
    seconds REAL NOT NULL DEFAULT 0,
    rate_hz INTEGER NOT NULL DEFAULT 0,
    stamp TEXT NOT NULL DEFAULT '',
    error TEXT NOT NULL DEFAULT '',
    "group" TEXT NOT NULL DEFAULT '',
    fold TEXT NOT NULL DEFAULT '',
    site TEXT NOT NULL DEFAULT '',
    started TEXT,
    latitude REAL,
    longitude REAL,
    complete INTEGER NOT NULL DEFAULT 0,
    boxed INTEGER NOT NULL DEFAULT 0,
    imported_labels TEXT,
    removed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (collection_id, path)
);
CREATE INDEX removed_recordings ON recordings (removed) WHERE removed;
CREATE TABLE labels (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    label TEXT NOT NULL,
    present INTEGER NOT NULL,
    PRIMARY KEY (recording_id, label)
) WITHOUT ROWID;
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    content BLOB NOT NULL
);
CREATE TABLE predictions (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    unfamiliar INTEGER NOT NULL,
    scores BLOB NOT NULL,
    PRIMARY KEY (model_id, recording_id)
) WITHOUT ROWID;
CREATE INDEX predictions_of_recording ON predictions (recording_id);
CREATE TABLE evaluations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    collection_id INTEGER REFERENCES collections ON DELETE SET NULL,
    model_id INTEGER REFERENCES models ON DELETE SET NULL,
    created TEXT NOT NULL DEFAULT (datetime('now')),
    removed INTEGER NOT NULL DEFAULT 0,
    content BLOB NOT NULL
);
CREATE TABLE boxes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    removed INTEGER NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    low_hz REAL,
    high_hz REAL,
    channel INTEGER,
    label TEXT NOT NULL,
    score REAL,
    extra TEXT NOT NULL,
    measures TEXT,
    fingerprint BLOB,
    outline BLOB
);
CREATE INDEX boxes_of_recording ON boxes (recording_id, start_s, removed, label);
CREATE INDEX removed_boxes ON boxes (removed) WHERE removed;
CREATE TABLE guesses (
    box_id INTEGER NOT NULL REFERENCES boxes ON DELETE CASCADE,
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    label TEXT NOT NULL,
    probability REAL NOT NULL,
    PRIMARY KEY (box_id, model_id)
) WITHOUT ROWID;
CREATE TABLE scans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    name TEXT NOT NULL,
    model_id INTEGER REFERENCES models ON DELETE CASCADE,
    window_s REAL NOT NULL
);
CREATE TABLE scanned (
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    PRIMARY KEY (recording_id, scan_id)
) WITHOUT ROWID;
CREATE TABLE detections (
    scan_id INTEGER NOT NULL,
    recording_id INTEGER NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    label TEXT NOT NULL,
    probability REAL NOT NULL,
    FOREIGN KEY (recording_id, scan_id) REFERENCES scanned ON DELETE CASCADE
);
CREATE INDEX detections_of_label ON detections (scan_id, label);
CREATE INDEX detections_of_recording ON detections (recording_id, scan_id);
CREATE TABLE verdicts (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    label TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    verdict INTEGER NOT NULL,
    PRIMARY KEY (recording_id, label, start_s, end_s)
) WITHOUT ROWID;
CREATE TABLE thresholds (
    scan_id INTEGER REFERENCES scans ON DELETE CASCADE,
    evaluation_id INTEGER REFERENCES evaluations ON DELETE CASCADE,
    model_id INTEGER REFERENCES models ON DELETE CASCADE,
    label TEXT NOT NULL,
    value REAL NOT NULL
);
"""


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    connection.execute("PRAGMA foreign_keys = ON")
    # With write-ahead logging this survives a killed process without waiting for the disk.
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection


def check_format(connection: sqlite3.Connection, path: Path) -> None:
    """Create the tables in an empty file. Anything but a project of a known format is refused."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if not connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(
            f"BEGIN; {_TABLES} PRAGMA application_id = {_APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
        )
    elif application != _APPLICATION_ID:
        raise FileError(path, "Not a TagStudio project.")
    elif version > FORMAT_VERSION:
        raise FileError(
            path,
            f"This project has format {version}, from a newer TagStudio. This one reads up to "
            f"format {FORMAT_VERSION}. Update TagStudio to open it.",
        )
