"""Each recording's estimated tempo and key, and apart from them a person's corrections."""

import json
from collections.abc import Iterable

from tagstudio.music.tempo_and_key import Corrections, Estimate, TempoAndKey
from tagstudio.project.schema import CORRECTED
from tagstudio.project.store import Project

TEMPO_AND_KEY_SQL = (
    f"iif(coalesce(tempo_bpm, {', '.join(CORRECTED)}) NOT NULL,"
    f" json_array({', '.join(Estimate._fields + CORRECTED)}), NULL)"
)
"""One column, which costs next to nothing in collections that are not music"""


def parse_tempo_and_key(column: str | None) -> TempoAndKey:
    if column is None:
        return TempoAndKey()
    values = json.loads(column)
    found, own = values[: -len(CORRECTED)], values[-len(CORRECTED) :]
    return TempoAndKey(Estimate() if found[0] is None else Estimate(*found), Corrections(*own))


def set_estimate(project: Project, recording_id: int, estimate: Estimate) -> None:
    columns = ", ".join(f"{name} = ?" for name in Estimate._fields)
    with project.writing() as db:
        db.execute(f"UPDATE recordings SET {columns} WHERE id = ?", (*estimate, recording_id))


def correct(project: Project, ids: Iterable[int], **values: float | str | None) -> None:
    """Set these fields of the recordings' `Corrections`. `None` goes back to the estimate."""
    Corrections(**values).check()  # type: ignore[arg-type]
    columns = ", ".join(f"own_{name} = :{name}" for name in values)
    with project.editing("Correct Tempo and Key") as db:
        sql = f"UPDATE recordings SET {columns} WHERE id = :id"
        db.executemany(sql, ({**values, "id": id_} for id_ in ids))
