"""Each recording's sections: those that were found, and apart from them the person's own.

They are no boxes and no labels, so nothing trains on them.
"""

import json
import sqlite3
from typing import NamedTuple

from tagstudio.music.sections import Section, Sections
from tagstudio.project.store import Project

BY_PERSON, BY_ANALYSIS = "person", "analysis"


class StoredSections(NamedTuple):
    sections: Sections = ()
    source: str = ""


def read_sections(project: Project, recording_id: int) -> StoredSections:
    """The person's if there are any, or else those that were found."""
    sql = "SELECT content, source FROM sections WHERE recording_id = ? ORDER BY source != ?"
    for content, source in project.query(sql, recording_id, BY_PERSON):
        return StoredSections(tuple(Section(*each) for each in json.loads(content)), source)
    return StoredSections()


def set_found_sections(project: Project, recording_id: int, sections: Sections) -> None:
    with project.writing() as db:
        _store(db, recording_id, sections, BY_ANALYSIS)


def set_own_sections(project: Project, recording_id: int, sections: Sections) -> None:
    with project.editing("Edit Sections") as db:
        _store(db, recording_id, sections, BY_PERSON)


def discard_own_sections(project: Project, recording_id: int) -> None:
    with project.editing("Discard Edits to Sections") as db:
        db.execute(
            "DELETE FROM sections WHERE (recording_id, source) = (?, ?)", (recording_id, BY_PERSON)
        )


def _store(db: sqlite3.Connection, recording_id: int, sections: Sections, source: str) -> None:
    db.execute(
        "INSERT INTO sections VALUES (?, ?, ?) ON CONFLICT"
        " DO UPDATE SET content = excluded.content WHERE content != excluded.content",
        (recording_id, source, json.dumps(sections)),
    )
