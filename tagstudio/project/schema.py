"""The tables of a `.tagstudio` file."""

import sqlite3

PROJECT_SUFFIX = ".tagstudio"
FORMAT_VERSION = 2
APPLICATION_ID = 0x54616753  # "TagS"

PERSON, DETECTOR = 0, -1
"""The two sources that every project has: whoever uses it, and the call detector."""

REMOVED, DISMISSED, DUPLICATE = 1, 2, 3
"""Values of `removed`. Such a row stays until the project is next opened, so that removing can
be undone. A box that a person dismissed stays for good, or its source would bring it back, and
so does one that another source had given already."""

OTHER_LABELS = ""
"""In `labels`, this stands for every label that has no row. If it is absent, a list is complete."""

TYPED = ""
"""In `stamped`, this says that a person typed the start. Otherwise that column has the recorder's
own time, once a deployment has corrected it."""

CORRECTED = ("own_tempo_bpm", "own_key", "own_pitch_hz")
"""The columns of `recordings` that hold a person's corrections, and are otherwise NULL"""

TABLES = f"""
CREATE TABLE state (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    path TEXT NOT NULL,
    audio_id TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    artist TEXT NOT NULL DEFAULT '',
    composer TEXT NOT NULL DEFAULT '',
    album TEXT NOT NULL DEFAULT '',
    year TEXT NOT NULL DEFAULT '',
    file_tags TEXT NOT NULL DEFAULT '{{}}',
    catalogue TEXT NOT NULL DEFAULT '{{}}',
    tempo_bpm REAL,
    key TEXT NOT NULL DEFAULT '',
    tuning_cents REAL,
    other_tempo_bpm REAL NOT NULL DEFAULT 0,
    other_key TEXT NOT NULL DEFAULT '',
    tempo_in_doubt INTEGER NOT NULL DEFAULT 0,
    key_in_doubt INTEGER NOT NULL DEFAULT 0,
    baroque_by_title INTEGER NOT NULL DEFAULT 0,
    own_tempo_bpm REAL,
    own_key TEXT,
    own_pitch_hz REAL,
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
    stamped TEXT,
    level_db REAL,
    clipped REAL,
    boxed INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX recordings_at_path ON recordings (collection_id, path);
CREATE INDEX removed_recordings ON recordings (removed) WHERE removed;
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    collection_id INTEGER REFERENCES collections ON DELETE SET NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    content BLOB NOT NULL
);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL CHECK (kind IN ('person', 'model', 'file')),
    name TEXT NOT NULL,
    collection_id INTEGER REFERENCES collections ON DELETE CASCADE,
    model_id INTEGER REFERENCES models ON DELETE CASCADE,
    layout TEXT NOT NULL DEFAULT '',
    window_s REAL NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0
);
INSERT INTO sources (id, kind, name)
VALUES ({PERSON}, 'person', 'person'), ({DETECTOR}, 'model', 'call detector');
CREATE TABLE labels (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    label TEXT NOT NULL,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    verdict INTEGER NOT NULL CHECK (verdict IN (1, 0, -1)),
    share REAL CHECK (share > 0 AND share < 1),
    PRIMARY KEY (recording_id, label, source_id)
) WITHOUT ROWID;
CREATE INDEX labels_by_name ON labels (label);
CREATE TABLE boxes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    made_by INTEGER NOT NULL,
    vouched INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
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
CREATE INDEX boxes_by_label ON boxes (label) WHERE NOT removed;
CREATE INDEX removed_boxes ON boxes (removed) WHERE removed;
CREATE TABLE verdicts (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    label TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    verdict INTEGER NOT NULL CHECK (verdict IN (1, 0, -1)),
    PRIMARY KEY (recording_id, label, start_s, end_s, source_id)
) WITHOUT ROWID;
CREATE INDEX verdicts_by_label ON verdicts (label);
CREATE TABLE sections (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    source TEXT NOT NULL CHECK (source IN ('person', 'analysis')),
    content TEXT NOT NULL,
    PRIMARY KEY (recording_id, source)
) WITHOUT ROWID;
CREATE TABLE searches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    file TEXT NOT NULL DEFAULT '',
    digest TEXT NOT NULL DEFAULT '',
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX searches_of_recording ON searches (recording_id, source_id);
CREATE INDEX searches_of_source ON searches (source_id, file);
CREATE TABLE detections (
    id INTEGER PRIMARY KEY REFERENCES searches ON DELETE CASCADE,
    count INTEGER NOT NULL,
    windows BLOB NOT NULL,
    bands BLOB
);
CREATE TABLE detected_labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE
);
CREATE INDEX detected_labels_by_name ON detected_labels (label, source_id);
CREATE TABLE predictions (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    unfamiliar INTEGER NOT NULL,
    scores BLOB NOT NULL,
    PRIMARY KEY (model_id, recording_id)
) WITHOUT ROWID;
CREATE INDEX predictions_of_recording ON predictions (recording_id);
CREATE TABLE guesses (
    box_id INTEGER NOT NULL REFERENCES boxes ON DELETE CASCADE,
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    label TEXT NOT NULL,
    probability REAL NOT NULL,
    PRIMARY KEY (box_id, model_id)
) WITHOUT ROWID;
CREATE TABLE evaluations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    collection_id INTEGER REFERENCES collections ON DELETE SET NULL,
    model_id INTEGER REFERENCES models ON DELETE SET NULL,
    created TEXT NOT NULL DEFAULT (datetime('now')),
    removed INTEGER NOT NULL DEFAULT 0,
    content BLOB NOT NULL
);
CREATE TABLE detectors (
    collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    content BLOB NOT NULL,
    PRIMARY KEY (collection_id)
) WITHOUT ROWID;
CREATE TABLE finds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    label TEXT NOT NULL,
    channel INTEGER,
    examples TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE TABLE answers (
    find_id INTEGER NOT NULL REFERENCES finds ON DELETE CASCADE,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    answer INTEGER NOT NULL CHECK (answer IN (1, -1)),
    low_hz REAL NOT NULL,
    high_hz REAL NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (find_id, recording_id, start_s, end_s)
) WITHOUT ROWID;
CREATE INDEX answers_on_recording ON answers (recording_id);
CREATE TABLE deployments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    site TEXT NOT NULL,
    latitude REAL,
    longitude REAL,
    start TEXT,
    "end" TEXT,
    offset_s REAL NOT NULL,
    zone TEXT NOT NULL,
    recorder TEXT NOT NULL,
    folder TEXT NOT NULL,
    from_table TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE combined_tables (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    file TEXT NOT NULL,
    scope TEXT NOT NULL CHECK (scope IN ('folder', 'named', 'listed', 'collection')),
    doubtful TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE thresholds (
    owner TEXT NOT NULL CHECK (owner IN ('models', 'evaluations', 'sources')),
    owner_id INTEGER NOT NULL,
    label TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (label, owner, owner_id)
) WITHOUT ROWID;
CREATE TABLE saved_queries (name TEXT NOT NULL PRIMARY KEY, query TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE species (
    name TEXT NOT NULL,
    scientific TEXT NOT NULL,
    PRIMARY KEY (name, scientific)
) WITHOUT ROWID;
CREATE TABLE renames (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    last_source_id INTEGER NOT NULL,
    last_model_id INTEGER NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0
);
"""

MARK = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"


def create_tables(db: sqlite3.Connection) -> None:
    db.executescript(f"BEGIN; {TABLES} {MARK} COMMIT;")
