"""Which model tags a collection: the user's choice for it, their last choice, or a starter."""

from tagstudio.models.model import Model
from tagstudio.project import keys, results
from tagstudio.project.recordings import Collection
from tagstudio.project.results import ModelEntry
from tagstudio.project.store import Project


def chosen_model(project: Project, collection: Collection | None) -> ModelEntry | None:
    """Plain audio without a choice has the default model. A dataset without one has none."""
    model_id = project.recall(keys.model(collection.id if collection else 0))
    if model_id is None and not (collection and collection.source):
        model_id = project.recall(keys.DEFAULT_MODEL)
    return _entry(project, model_id)


def choose_model(
    project: Project, collection_id: int, model_id: int | None, *, as_default: bool = True
) -> None:
    """Store the user's choice. `None` is the choice of no model."""
    project.remember(keys.model(collection_id), model_id or 0)
    project.remember(keys.model_is_automatic(collection_id), False)
    if model_id and as_default:
        project.remember(keys.DEFAULT_MODEL, model_id)


def needs_starter(project: Project, collection_id: int) -> bool:
    """Whether the user has made no choice that holds for this collection."""
    if project.recall(keys.model(collection_id)) is not None:
        return project.recall(keys.model_is_automatic(collection_id))
    return _entry(project, project.recall(keys.DEFAULT_MODEL)) is None


def use_starter(project: Project, collection_id: int, model_id: int) -> bool:
    """Choose it, unless the user has chosen meanwhile. Returns whether the model changed."""
    key = keys.model(collection_id)
    if not needs_starter(project, collection_id) or project.recall(key) == model_id:
        return False
    project.remember(key, model_id)
    project.remember(keys.model_is_automatic(collection_id), True)
    return True


def can_name_calls(model: Model | None) -> bool:
    """False for a ready model of music or everyday sounds, whose labels do not fit a call."""
    return model is not None and (model.card is None or model.card.subject == "birds")


def _entry(project: Project, model_id: int | None) -> ModelEntry | None:
    return next((entry for entry in results.list_models(project) if entry.id == model_id), None)
