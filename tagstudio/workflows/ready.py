"""A project's copy of a ready model or of a model's file."""

from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.models.cards import CARDS
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import load_model
from tagstudio.models.species_range import SpeciesRange, within_range
from tagstudio.networks.birdnet import BIRDNET
from tagstudio.project import results
from tagstudio.project.store import Project
from tagstudio.workflows.starter_editions import earlier_name, mark_earlier_editions


def project_copy(project: Project, name: str) -> int:
    """The id of the project's copy of a ready model, whose scores outlive a new release."""
    held = {entry.origin: entry.id for entry in results.list_models(project)}
    return held.get(name) or held.get(earlier_name(name)) or _add(project, name)


def newest_copy(project: Project, name: str) -> int:
    """The id of a copy of a ready model as it comes with this program."""
    mark_earlier_editions(project)
    held = {entry.origin: entry.id for entry in results.list_models(project)}
    return held.get(name) or _add(project, name)


def _add(project: Project, name: str) -> int:
    return results.add_model(project, name, ready_model(name), name)


def project_model(project: Project, given: Path) -> int:
    """The id of a model's file, of a ready model, or of the project's own model of that name."""
    if given.is_file():
        return results.ensure_model(project, given.stem, load_model(given))
    if str(given) in CARDS:
        return project_copy(project, str(given))
    own = {entry.name: entry.id for entry in results.list_models(project)}
    if str(given) not in own:
        names = ", ".join(dict.fromkeys([*own, *CARDS]))
        raise FileError(given, f"Not found. Give a model's file, or one of: {names}.")
    return own[str(given)]


def add_birdnet(project: Project, where: SpeciesRange) -> tuple[int, list[str]]:
    """Add BirdNET, limited to a range. Returns its id, and the listed species that it lacks."""
    model, unknown = within_range(ready_model(BIRDNET.name), where)
    name = f"{BIRDNET.name}, {len(model.labels)} species {where}"
    return results.add_model(project, name, model), unknown
