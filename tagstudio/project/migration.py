"""Bring a project of an earlier format up to date, in one transaction."""

import re
import sqlite3
from itertools import groupby
from operator import itemgetter

from tagstudio.project.packing import pack_search
from tagstudio.project.schema import DETECTOR, DISMISSED, MARK, PERSON, REMOVED, TABLES

FORMAT_1_TABLES = """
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

_DETAILS = (
    "id, collection_id, path, name, title, artist, composer, album, year, catalogue, tempo_bpm,"
    ' key, seconds, rate_hz, stamp, error, "group", fold, site, started, latitude, longitude,'
    " boxed, removed"
)
_LABELS = "labels (recording_id, label, source_id, verdict)"
_BOX = (
    "start_s, end_s, low_hz, high_hz, channel, label, score, extra, measures, fingerprint, outline"
)

# Format 1 kept one list of labels for each recording, and beside it what its label table had last
# said. What differs between the two is the person's. It did not record who drew a box, and
# measured them all at one scale, so they are measured anew.
_FROM_FORMAT_1 = f"""
INSERT INTO state SELECT * FROM old_state WHERE key NOT LIKE 'detector %' AND value NOT NULL;
INSERT INTO collections SELECT * FROM old_collections;
INSERT INTO recordings ({_DETAILS}) SELECT {_DETAILS} FROM old_recordings;
INSERT INTO models
SELECT id, name, origin, (
    SELECT c.id FROM collections c WHERE instr(m.name, c.name || ': ') = 1
        AND NOT instr(m.name, ', corrected')
), removed, content FROM old_models m;
INSERT INTO detectors
SELECT id, value FROM (SELECT id FROM collections UNION SELECT collection_id FROM recordings)
JOIN old_state ON key = 'detector ' || id WHERE value NOT NULL;
INSERT INTO predictions SELECT * FROM old_predictions;
INSERT INTO evaluations SELECT * FROM old_evaluations;

INSERT INTO sources (id, kind, name, collection_id, model_id, window_s)
SELECT id, iif(model_id IS NULL, 'file', 'model'), name, collection_id, model_id, window_s
FROM old_scans;
INSERT INTO searches (source_id, recording_id) SELECT scan_id, recording_id FROM old_scanned;
INSERT INTO verdicts
SELECT recording_id, label, start_s, end_s, {PERSON}, verdict FROM old_verdicts;
REPLACE INTO thresholds
SELECT iif(model_id, 'models', iif(scan_id, 'sources', 'evaluations')),
    coalesce(model_id, scan_id, evaluation_id), label, value
FROM old_thresholds;

INSERT INTO sources (kind, name, collection_id, layout)
SELECT 'file', name, id, 'labels' FROM collections
WHERE source NOT IN ('', 'Taught scenes')
    AND id IN (SELECT collection_id FROM old_recordings WHERE imported_labels NOT NULL);
CREATE TEMP TABLE listed AS
SELECT r.id AS recording_id, s.id AS source_id, imported_labels, complete
FROM old_recordings r JOIN sources s USING (collection_id)
WHERE layout = 'labels' AND imported_labels NOT NULL;
INSERT OR IGNORE INTO {_LABELS}
SELECT recording_id, value, source_id, 1 FROM listed, json_each(imported_labels);
INSERT INTO {_LABELS} SELECT recording_id, '', source_id, 0 FROM listed WHERE complete;
INSERT INTO {_LABELS}
SELECT recording_id, label, {PERSON}, -1 FROM labels l
WHERE label != '' AND NOT EXISTS (
    SELECT 1 FROM old_labels o WHERE (o.recording_id, o.label) = (l.recording_id, l.label)
);
INSERT INTO {_LABELS}
SELECT recording_id, label, {PERSON}, present FROM old_labels o
WHERE NOT (present AND EXISTS (
    SELECT 1 FROM labels l WHERE (o.recording_id, o.label) = (l.recording_id, l.label)
));
INSERT OR IGNORE INTO {_LABELS}
SELECT id, '', {PERSON}, 0 FROM old_recordings
WHERE complete AND id NOT IN (SELECT recording_id FROM listed);
INSERT INTO {_LABELS}
SELECT id, '', {PERSON}, -1 FROM old_recordings
WHERE NOT complete AND id IN (SELECT recording_id FROM listed);
DROP TABLE listed;

INSERT INTO boxes (id, recording_id, source_id, made_by, vouched, removed, {_BOX})
SELECT id, recording_id,
    iif(score IS NULL OR label != '', {PERSON}, {DETECTOR}),
    iif(score IS NULL, {PERSON}, {DETECTOR}),
    NOT removed AND recording_id IN (SELECT id FROM recordings WHERE boxed),
    iif(removed, iif(score IS NULL, {REMOVED}, {DISMISSED}), 0), {_BOX}
FROM old_boxes;
UPDATE boxes SET measures = NULL;
INSERT INTO guesses SELECT * FROM old_guesses;

UPDATE sqlite_sequence SET seq = max(seq, coalesce((
    SELECT seq FROM sqlite_sequence o WHERE o.name = 'old_' || sqlite_sequence.name
), 0));
INSERT INTO sqlite_sequence SELECT substr(name, 5), seq FROM sqlite_sequence
WHERE substr(name, 5) IN ('collections', 'recordings', 'models', 'evaluations', 'boxes')
    AND substr(name, 5) NOT IN (SELECT name FROM sqlite_sequence);
"""


def migrate(db: sqlite3.Connection) -> None:
    """From format 1. If anything fails, the file is still a whole project of that format."""
    tables = re.findall(r"CREATE TABLE (\w+)", FORMAT_1_TABLES)
    indexes = re.findall(r"CREATE INDEX (\w+)", FORMAT_1_TABLES)
    script = (
        "BEGIN IMMEDIATE;",
        *(f"DROP INDEX {name};" for name in indexes),
        *(f"ALTER TABLE {name} RENAME TO old_{name};" for name in tables),
        TABLES,
        _FROM_FORMAT_1,
    )
    db.execute("PRAGMA foreign_keys = OFF")  # or each dropped table would first be emptied
    try:
        with db:
            db.executescript("\n".join(script))
            _pack_detections(db)
            for statement in (*(f"DROP TABLE old_{name}" for name in tables), *MARK.split(";")):
                db.execute(statement)
    finally:
        db.execute("PRAGMA foreign_keys = ON")


def _pack_detections(db: sqlite3.Connection) -> None:
    rows = db.execute(
        "SELECT scan_id, s.id, start_s, end_s, probability, label, NULL FROM old_detections d"
        " JOIN searches s ON (s.recording_id, source_id) = (d.recording_id, scan_id)"
        " ORDER BY s.id, d.rowid"
    )
    for (source_id, search_id), found in groupby(rows, itemgetter(0, 1)):
        pack_search(db, source_id, search_id, [row[2:] for row in found])
    db.execute("INSERT OR IGNORE INTO detections SELECT id, 0, x'', NULL FROM searches")
