"""Store recordings made in Live, and the takes of scenes that a scene model is trained on."""

from datetime import datetime
from pathlib import Path

from tagstudio.dataset import PRESENT
from tagstudio.formats.names import numbered, safe_name
from tagstudio.models.recipes.scenes import QUICK_SCENES
from tagstudio.pipeline.train import Plan
from tagstudio.project import facts, labels, recordings
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project

TEACHING_PLAN = Plan(QUICK_SCENES.name)
LEAST_TAKE_S = 2

_TAUGHT, _RECORDED = "Taught scenes", "Live recordings"


def new_path(project: Project, name: str) -> Path:
    """An unused path in a folder beside the project, named with the date and time."""
    folder = project.path.with_name(f"{project.path.stem} recordings")
    ending = f"_{datetime.now():%Y%m%d_%H%M%S}.wav"
    paths = (folder / f"{stem}{ending}" for stem in numbered(safe_name(name)))
    return next(path for path in paths if not path.exists())


def add_take(project: Project, path: Path, scene: str, group: str) -> None:
    """Add a labelled take. Overlapping takes share a `group`, so that no split parts them."""
    with project.editing(f"Take of “{scene}”"):
        collection_id = recordings.ensure_collection(project, _TAUGHT, _TAUGHT)
        ids = recordings.add_files(project, collection_id, [(str(path), path.name)])
        recordings.set_group(project, ids[0], group)
        labels.give_labels(project, ids, [scene], PRESENT)
        labels.mark_complete(project, ids, True)


def keep_take(project: Project, path: Path, seconds: float, scene: str, group: str) -> bool:
    """Add a take that has just been recorded, or delete its file and return false if too short."""
    if seconds < LEAST_TAKE_S:
        path.unlink()
        return False
    add_take(project, path, scene, group)
    return True


def add_recording(project: Project, path: Path) -> None:
    with project.editing("Record"):
        collection_id = recordings.ensure_collection(project, _RECORDED, _RECORDED)
        recordings.add_files(project, collection_id, [(str(path), path.name)])


def finish_recording(project: Project, path: Path) -> None:
    """Forget what was read from the file while it was still being written."""
    facts.forget_file(project, path)


def taught_collection(project: Project) -> Collection | None:
    return next((c for c in recordings.list_collections(project) if c.source == _TAUGHT), None)


def takes_by_scene(project: Project) -> dict[str, list[recordings.Recording]]:
    collection, scenes = taught_collection(project), dict[str, list[recordings.Recording]]()
    for take in recordings.list_recordings(project, collection.id) if collection else ():
        for scene in take.labels.present:
            scenes.setdefault(scene, []).append(take)
    return scenes


def scenes_with_one_take(scenes: dict[str, list[recordings.Recording]]) -> list[str]:
    """The scenes that have no second, separate take to be tested on."""
    return [name for name, takes in scenes.items() if len({t.group or t.file for t in takes}) < 2]
