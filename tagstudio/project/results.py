"""A project's models, with their predictions, evaluations and thresholds."""

import io
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.browse.scores import ScoreTable
from tagstudio.errors import FileError
from tagstudio.evaluation.result import Evaluation
from tagstudio.models.model import Model
from tagstudio.models.model_file import model_from_bytes, model_to_bytes
from tagstudio.parts import ARCHIVE_ERRORS, Array, read_archive, write_archive
from tagstudio.project.database import readable
from tagstudio.project.store import Project, free_name
from tagstudio.project.vocabulary import Speller


@dataclass(frozen=True)
class ModelEntry:
    id: int
    name: str
    origin: str = ""
    """The ready model that it is an unchanged copy of"""
    collection_id: int | None = None
    """The collection that it was trained on from scratch, in this project"""


@dataclass(frozen=True)
class EvaluationEntry:
    id: int
    name: str
    collection_id: int | None
    model_id: int | None
    """The model that was evaluated, whose thresholds the evaluation sets"""
    created: str


def list_models(project: Project) -> list[ModelEntry]:
    rows = project.query(
        "SELECT id, name, origin, collection_id FROM models WHERE NOT removed ORDER BY id"
    )
    return [ModelEntry(*row) for row in rows]


def add_model(
    project: Project, name: str, model: Model, origin: str = "", collection_id: int | None = None
) -> int:
    content = model_to_bytes(model)
    with project.writing() as db:
        cursor = db.execute(
            "INSERT INTO models (name, origin, collection_id, content) VALUES (?, ?, ?, ?)",
            (free_name(db, "models", readable(name)), origin, collection_id, content),
        )
        return int(cursor.lastrowid or 0)


def ensure_model(project: Project, name: str, model: Model) -> int:
    """The project's copy of this very model, added if it has none."""
    sql = (
        "SELECT id FROM models WHERE NOT removed AND length(content) = length(?1) AND content = ?1"
    )
    same = project.query(sql, model_to_bytes(model))
    return int(same[0][0]) if same else add_model(project, name, model)


def rename_models(project: Project, renamed: Mapping[int, tuple[str, str]]) -> None:
    """Give models, by their ids, a name and an origin."""
    with project.writing() as db:
        for id_, (name, origin) in renamed.items():
            row = (free_name(db, "models", name), origin, id_)
            db.execute("UPDATE models SET name = ?, origin = ? WHERE id = ?", row)


def change_model(project: Project, model_id: int, change: Callable[[Model], Model]) -> None:
    content = model_to_bytes(change(stored_model(project, model_id)))
    with project.writing() as db:
        db.execute("UPDATE models SET content = ? WHERE id = ?", (content, model_id))


def read_model(project: Project, model_id: int) -> Model:
    """A model, with the project's spelling of its labels and any thresholds set by a person."""
    model = stored_model(project, model_id)
    labels = spelt_labels(project, model_id, model.labels)
    chosen = chosen_thresholds(project, "models", model_id)
    values = [chosen.get(*pair) for pair in zip(labels, model.thresholds, strict=True)]
    # Of labels that were merged, the first takes the name: a model's labels must differ.
    first = {label: index for index, label in reversed(list(enumerate(labels)))}
    own = [
        a if first[a] == n else b for n, (a, b) in enumerate(zip(labels, model.labels, strict=True))
    ]
    distinct = tuple(own) if len(set(own)) == len(own) else model.labels
    return replace(model, labels=distinct, thresholds=np.array(values, np.float32))


def own_thresholds(project: Project, model_id: int) -> dict[str, float]:
    """Those that a model came with, by the project's labels. Of merged labels, the first counts."""
    model = stored_model(project, model_id)
    labels = spelt_labels(project, model_id, model.labels)
    values = model.thresholds.astype(float).round(6).tolist()
    return dict(zip(labels[::-1], values[::-1], strict=True))


def spelt_labels(project: Project, model_id: int, labels: Sequence[str]) -> list[str]:
    with project.reading() as db:
        spell = Speller(db, model_id=model_id)
    return list(map(spell, labels))


def stored_model(project: Project, model_id: int) -> Model:
    ((content,),) = project.query("SELECT content FROM models WHERE id = ?", model_id)
    return model_from_bytes(content, project.path)


def add_predictions(
    project: Project, model_id: int, scores: Mapping[int, Array], unfamiliar: Container[int] = ()
) -> None:
    with project.writing() as db:
        db.executemany(
            "REPLACE INTO predictions VALUES (?, ?, ?, ?)",
            (
                (model_id, id_, id_ in unfamiliar, row.astype("<f4").tobytes())
                for id_, row in scores.items()
            ),
        )


def has_tagged(project: Project, model_id: int, collection_id: int) -> bool:
    sql = (
        "SELECT 1 FROM predictions JOIN recordings ON id = recording_id"
        " WHERE model_id = ? AND +collection_id = ? AND NOT removed LIMIT 1"
    )
    return bool(project.query(sql, model_id, collection_id))


def read_predictions(
    project: Project, model_id: int, labels: int, collection_id: int
) -> ScoreTable:
    """A model's stored scores, with a row for every recording of the collection."""
    sql = (
        "SELECT id, unfamiliar, scores FROM recordings"
        " LEFT JOIN predictions ON id = recording_id AND model_id = ?"
        " WHERE +collection_id = ? AND NOT removed"
    )
    rows = list(project.rows(sql, "id", model_id, collection_id))
    table = ScoreTable((id_ for id_, _, _ in rows), labels)
    table.scored[:] = [blob is not None for _, _, blob in rows]
    scores = np.frombuffer(b"".join(blob for _, _, blob in rows if blob), "<f4")
    table.matrix[table.scored] = scores.reshape(-1, labels)
    table.unfamiliar.update(id_ for id_, unfamiliar, _ in rows if unfamiliar)
    return table


def list_evaluations(project: Project) -> list[EvaluationEntry]:
    """Newest first."""
    rows = project.query(
        "SELECT id, name, collection_id, model_id, datetime(created, 'localtime')"
        " FROM evaluations WHERE NOT removed ORDER BY id DESC"
    )
    return [EvaluationEntry(*row) for row in rows]


def add_evaluation(
    project: Project, name: str, evaluation: Evaluation, collection_id: int, model_id: int | None
) -> int:
    write_archive(content := io.BytesIO(), evaluation)
    with project.writing() as db:
        cursor = db.execute(
            "INSERT INTO evaluations (name, collection_id, model_id, content) VALUES (?, ?, ?, ?)",
            (free_name(db, "evaluations", name), collection_id, model_id, content.getvalue()),
        )
        return int(cursor.lastrowid or 0)


def read_evaluation(project: Project, evaluation_id: int) -> Evaluation:
    ((content,),) = project.query("SELECT content FROM evaluations WHERE id = ?", evaluation_id)
    try:
        evaluation: Evaluation = read_archive(io.BytesIO(content))
    except ARCHIVE_ERRORS as error:
        raise FileError(project.path, "An evaluation is damaged. Evaluate again.") from error
    chosen = evaluation_thresholds(project, evaluation_id, evaluation.labels)
    return replace(evaluation, chosen_thresholds=chosen)


def evaluation_thresholds(project: Project, id_: int, labels: Sequence[str]) -> dict[str, float]:
    """The thresholds that a person has set, under the evaluation's own label names."""
    if not (chosen := chosen_thresholds(project, "evaluations", id_)):
        return {}
    ((model_id,),) = project.query("SELECT model_id FROM evaluations WHERE id = ?", id_)
    spelt = zip(labels, spelt_labels(project, model_id or 0, labels), strict=True)
    return {label: chosen[name] for label, name in spelt if name in chosen}


def set_thresholds(
    project: Project, thresholds: Mapping[str, float | None], **owners: int | None
) -> None:
    """Set thresholds for the ids given as `models`, `evaluations` or `sources`.

    `None` restores the default. They are stored beside the model rather than in it, so that a drag
    does not rewrite megabytes.
    """
    with project.editing("Set Threshold") as db:
        spell = Speller(db, model_id=owners.get("models") or 0)
        for owner, id_ in owners.items():
            for label, value in thresholds.items() if id_ else ():
                key = (owner, id_, spell(label))
                db.execute("DELETE FROM thresholds WHERE (owner, owner_id, label) = (?, ?, ?)", key)
                if value is not None:
                    db.execute("INSERT INTO thresholds VALUES (?, ?, ?, ?)", (*key, value))


def chosen_thresholds(project: Project, owner: str, id_: int) -> dict[str, float]:
    sql = "SELECT label, value FROM thresholds WHERE owner = ? AND owner_id = ?"
    return dict(project.query(sql, owner, id_))
