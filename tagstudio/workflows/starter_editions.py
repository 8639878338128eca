"""A project keeps the starter that it holds when the program comes with a newer one."""

from collections.abc import Iterable
from dataclasses import replace

from tagstudio.models.catalogue import STARTERS, edition, shipped_edition
from tagstudio.predictors.combined import Adapted
from tagstudio.project import keys, recordings, results
from tagstudio.project.results import ModelEntry
from tagstudio.project.store import Project
from tagstudio.workflows.model_choice import chosen_model

CORRECTED = ", corrected"
"""It ends the name of an adapted model."""


def earlier_name(starter: str) -> str:
    """The name and the origin of a project's copy of an earlier edition."""
    return f"{starter} (earlier)"


def mark_earlier_editions(project: Project) -> bool:
    """Rename copies of starters that differ from this program's, and the models made from them.

    Returns whether there were any.
    """
    entries, found = results.list_models(project), False
    for copy in (entry for entry in entries if entry.origin in STARTERS):
        if edition(results.stored_model(project, copy.id)) != shipped_edition(copy.origin):
            name, found = earlier_name(copy.origin), True
            renamed = {copy.id: (name, name)}
            for entry in [each for each in entries if each.name.startswith(copy.name + CORRECTED)]:
                renamed[entry.id] = (name + entry.name.removeprefix(copy.name), "")
            results.rename_models(project, renamed)
    return found


def with_newer_edition(entries: Iterable[ModelEntry]) -> list[str]:
    """The starters of which the project holds only an earlier edition, once that is marked."""
    held = {entry.origin for entry in entries}
    return [name for name in STARTERS if earlier_name(name) in held and name not in held]


def to_offer(project: Project) -> list[str]:
    """Those of `with_newer_edition` that the user has not declined."""
    newer = with_newer_edition(results.list_models(project))
    return [n for n in newer if project.recall(keys.declined_edition(n)) != shipped_edition(n)]


def decline(project: Project, starter: str) -> None:
    project.remember(keys.declined_edition(starter), shipped_edition(starter))


def switch_to(project: Project, starter: str, model_id: int) -> None:
    """Choose this model wherever the earlier edition is chosen as it came, without corrections."""
    earlier = {e.id for e in results.list_models(project) if e.origin == earlier_name(starter)}
    for collection in recordings.list_collections(project):
        if (entry := chosen_model(project, collection)) and entry.id in earlier:
            project.remember(keys.model(collection.id), model_id)
    if project.recall(keys.DEFAULT_MODEL) in earlier:
        project.remember(keys.DEFAULT_MODEL, model_id)


def corrects_earlier(project: Project, entry: ModelEntry, starter: str) -> bool:
    """Whether it was made by correcting the earlier edition, whatever it is called now."""
    model = results.stored_model(project, entry.id)
    if not isinstance(model.predictor, Adapted):
        return False
    while isinstance(last := model.predictor, Adapted):
        model = replace(model, labels=model.labels[: last.base_labels], predictor=last.base)
    earlier = (e for e in results.list_models(project) if e.origin == earlier_name(starter))
    # The project may have respelt the labels since.
    copies = (replace(results.stored_model(project, e.id), labels=model.labels) for e in earlier)
    return edition(model) in map(edition, copies)
