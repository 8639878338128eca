"""What models said: the models themselves, their predictions and their evaluations."""

import io
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.browse.scores import ScoreTable
from tagstudio.errors import FileError
from tagstudio.evaluation.result import Evaluation
from tagstudio.models.model import Model
from tagstudio.models.model_file import model_from_bytes, model_to_bytes
from tagstudio.parts import ARCHIVE_ERRORS, Array, read_archive, write_archive
from tagstudio.project.store import Project, free_name


@dataclass(frozen=True)
class ModelEntry:
    id: int
    name: str
    origin: str = ""
    """The ready model that it is an unchanged copy of"""


@dataclass(frozen=True)
class EvaluationEntry:
    id: int
    name: str
    collection_id: int | None
    model_id: int | None
    """The model that the evaluation speaks for, and whose thresholds it sets"""
    created: str


def list_models(project: Project) -> list[ModelEntry]:
    rows = project.query("SELECT id, name, origin FROM models WHERE NOT removed ORDER BY id")
    return [ModelEntry(*row) for row in rows]


def add_model(project: Project, name: str, model: Model, origin: str = "") -> int:
    content = model_to_bytes(model)
    with project.writing() as db:
        name = free_name(db, "models", name)
        cursor = db.execute(
            "INSERT INTO models (name, origin, content) VALUES (?, ?, ?)", (name, origin, content)
        )
        return int(cursor.lastrowid or 0)


def replace_model(project: Project, model_id: int, model: Model) -> None:
    content = model_to_bytes(model)
    with project.writing() as db:
        db.execute("UPDATE models SET content = ? WHERE id = ?", (content, model_id))


def read_model(project: Project, model_id: int) -> Model:
    """With the thresholds that a person has chosen."""
    ((content,),) = project.query("SELECT content FROM models WHERE id = ?", model_id)
    model = model_from_bytes(content, project.path)
    chosen = chosen_thresholds(project, "model_id", model_id)
    values = [chosen.get(*pair) for pair in zip(model.labels, model.thresholds, strict=True)]
    return replace(model, thresholds=np.array(values, np.float32))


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


def read_predictions(
    project: Project, model_id: int, labels: int, collection_id: int
) -> ScoreTable:
    """With a row for every recording of the collection."""
    rows = project.query(
        "SELECT id, unfamiliar, scores FROM recordings"
        " LEFT JOIN predictions ON id = recording_id AND model_id = ?"
        " WHERE +collection_id = ? AND NOT removed ORDER BY id",
        model_id,
        collection_id,
    )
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
        raise FileError(project.path, f"An evaluation is damaged ({error}).") from error
    chosen = chosen_thresholds(project, "evaluation_id", evaluation_id)
    return replace(evaluation, chosen_thresholds=chosen)


def set_thresholds(
    project: Project, thresholds: Mapping[str, float | None], **owners: int | None
) -> None:
    """For any of a `model_id`, an `evaluation_id` and a `scan_id`. `None` restores the default.

    They lie beside the model rather than in it, so that a drag does not rewrite megabytes.
    """
    with project.writing() as db:
        for column, owner in owners.items():
            for label, value in thresholds.items() if owner else ():
                db.execute(
                    f"DELETE FROM thresholds WHERE {column} = ? AND label = ?", (owner, label)
                )
                if value is not None:
                    db.execute(
                        f"INSERT INTO thresholds ({column}, label, value) VALUES (?, ?, ?)",
                        (owner, label, value),
                    )


def chosen_thresholds(project: Project, column: str, owner: int) -> dict[str, float]:
    return dict(project.query(f"SELECT label, value FROM thresholds WHERE {column} = ?", owner))
