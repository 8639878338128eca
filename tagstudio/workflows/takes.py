"""Store recordings made in Live, and the takes of scenes and sounds that it is taught from."""

from datetime import datetime
from enum import Enum
from pathlib import Path

from tagstudio.dataset import PRESENT
from tagstudio.formats.names import numbered, safe_name
from tagstudio.models.recipes.scenes import QUICK_SCENES
from tagstudio.parallel import using_cores
from tagstudio.pipeline.teach import fault_of_take, fault_of_try, teach_scenes, teach_sounds
from tagstudio.pipeline.train import Plan
from tagstudio.progress import Progress
from tagstudio.project import facts, labels, recordings, results
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project
from tagstudio.workflows.datasets import project_dataset
from tagstudio.workflows.experiments import ExperimentResult

TEACHING_PLAN = Plan(QUICK_SCENES.name)

_RECORDED = "Live recordings"


class Subject(Enum):
    """What is taught. The value is the name and the source of the collection of its takes."""

    SCENES = "Taught scenes"
    SOUNDS = "Taught sounds"


def new_path(project: Project, name: str) -> Path:
    """An unused path in a folder beside the project, named with the date and time."""
    folder = project.path.with_name(f"{project.path.stem} recordings")
    ending = f"_{datetime.now():%Y%m%d_%H%M%S}.wav"
    paths = (folder / f"{stem}{ending}" for stem in numbered(safe_name(name)))
    return next(path for path in paths if not path.exists())


def add_take(project: Project, subject: Subject, path: Path, name: str, group: str) -> None:
    """Add a labelled take. Overlapping takes share a `group`, so that no split parts them."""
    with project.editing(f"Take of “{name}”"):
        collection_id = recordings.ensure_collection(project, subject.value, subject.value)
        ids = recordings.add_files(project, collection_id, [(str(path), path.name)])
        recordings.set_group(project, ids[0], group)
        labels.give_labels(project, ids, [name], PRESENT)
        labels.mark_complete(project, ids, True)


def keep_take(project: Project, subject: Subject, path: Path, name: str, group: str) -> str:
    """Add a take that has just been recorded. Or delete its file, and return why."""
    if fault := (fault_of_take if subject is Subject.SCENES else fault_of_try)(path):
        path.unlink()
        return f"Not kept. {fault}"
    add_take(project, subject, path, name, group)
    return ""


def teach(
    project: Project, collection: Collection, beside_ready: bool, progress: Progress
) -> ExperimentResult:
    """Make and store the model of one of the two collections, all on this thread."""
    with using_cores(1):
        dataset = project_dataset(project, collection)
        if collection.source == Subject.SOUNDS.value:
            taught = teach_sounds(dataset, progress)
        else:
            taught = teach_scenes(dataset, progress, beside_ready=beside_ready)
    progress.check()
    alone = taught.model.recipe == QUICK_SCENES.name and not beside_ready
    model_id = results.add_model(
        project, collection.name, taught.model, collection_id=collection.id if alone else None
    )
    return ExperimentResult(model_id, taught.failures, taught.notes)


def add_recording(project: Project, path: Path) -> None:
    with project.editing("Record"):
        collection_id = recordings.ensure_collection(project, _RECORDED, _RECORDED)
        recordings.add_files(project, collection_id, [(str(path), path.name)])


def finish_recording(project: Project, path: Path) -> None:
    """Forget what was read from the file while it was still being written."""
    facts.forget_file(project, path)


def collection_of(project: Project, subject: Subject) -> Collection | None:
    collections = recordings.list_collections(project)
    return next((each for each in collections if each.source == subject.value), None)


def takes_by_name(project: Project, subject: Subject) -> dict[str, list[recordings.Recording]]:
    collection, named = collection_of(project, subject), dict[str, list[recordings.Recording]]()
    for take in recordings.list_recordings(project, collection.id) if collection else ():
        for name in take.labels.present:
            named.setdefault(name, []).append(take)
    return named


def scenes_with_one_take(scenes: dict[str, list[recordings.Recording]]) -> list[str]:
    """The scenes that have no second, separate take to be tested on."""
    return [name for name, takes in scenes.items() if len({t.group or t.file for t in takes}) < 2]
