"""Tag a project's recordings with a model, and keep the scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagstudio.dataset import Example
from tagstudio.errors import FileError
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.predict import Prediction, predict
from tagstudio.progress import SILENT, Progress
from tagstudio.project import results
from tagstudio.project.recordings import Recording, list_recordings
from tagstudio.project.store import Project
from tagstudio.running.batches import batches
from tagstudio.workflows.audio_files import mark_unreadable


@dataclass(frozen=True, eq=False)
class Tagged:
    """Sent as progress: predictions that have just been stored, and files that failed."""

    scores: dict[int, Array]
    unfamiliar: set[int]
    errors: dict[int, FileError]


def tag_recordings(
    project: Project,
    model_id: int,
    model: Model,
    wanted: Sequence[Recording],
    progress: Progress = SILENT,
) -> None:
    """Store predictions as they come, and send each batch as `Tagged`."""
    outcomes = predict(model, [recording.example() for recording in wanted], progress=progress)
    for batch in batches(zip(outcomes, wanted, strict=True)):
        predicted = {r.id: item for item, r in batch if not isinstance(item, FileError)}
        scores = {id_: item.pooled for id_, item in predicted.items()}
        unfamiliar = {id_ for id_, item in predicted.items() if item.unfamiliar}
        errors = {r.id: item for item, r in batch if isinstance(item, FileError)}
        results.add_predictions(project, model_id, scores, unfamiliar)
        mark_unreadable(project, errors)
        progress.send(Tagged(scores, unfamiliar, errors))


def tag_the_rest(
    project: Project, collection_id: int, model_id: int, progress: Progress = SILENT
) -> None:
    """Tag those recordings that this model has not scored yet."""
    model = results.read_model(project, model_id)
    scores = results.read_predictions(project, model_id, len(model.labels), collection_id)
    known = list_recordings(project, collection_id)
    wanted = [r for r in known if not (r.error or r.id in scores)]
    tag_recordings(project, model_id, model, wanted, progress)


def predict_one(model: Model, example: Example, progress: Progress = SILENT) -> Prediction:
    """Raises `FileError` if its audio cannot be used."""
    (outcome,) = predict(model, [example], progress=progress)
    if isinstance(outcome, FileError):
        raise outcome
    return outcome
