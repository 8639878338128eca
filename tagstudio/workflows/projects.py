"""Open a project, to change it or only to read it, and recover a damaged one."""

from pathlib import Path

from tagstudio.errors import DataError, FileError, SettingError
from tagstudio.formats.names import numbered
from tagstudio.project.moving import follow_move
from tagstudio.project.recordings import Collection, list_collections, list_recordings
from tagstudio.project.recovery import recover
from tagstudio.project.results import list_models
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.project.sources import list_sources
from tagstudio.project.store import Project


def open_project(path: Path, program: str, *, create: bool = True, check: bool = True) -> Project:
    """Open a project for writing, and lock it. Others who try are told the program's name.

    Without `check`, damage in a large project is found half a minute later, by its first backup.
    """
    if not (create or path.exists()):
        raise FileError(path, FileNotFoundError())
    if path.suffix.lower() != PROJECT_SUFFIX and not path.is_file():
        raise SettingError(f"A project's name ends in {PROJECT_SUFFIX}, which {path} does not.")
    return _followed(Project(path, program), check=check)


def read_project(path: Path) -> Project:
    """Open a private copy of a project. The project is not changed, and may be open elsewhere."""
    return _followed(Project(path, scratch=True), check=True)


def choose_collections(
    project: Project, name: str | None, *, just_one: bool = False
) -> list[Collection]:
    """The collection of that name, or all of them if no name is given."""
    collections = list_collections(project)
    if not collections and (name or just_one):
        raise DataError(f"{project.path} holds no recordings.")
    chosen = [item for item in collections if name in (None, item.name)]
    if len(chosen) != 1 and (name or just_one):
        names = ", ".join(f"“{item.name}”" for item in collections)
        raise SettingError(f"Choose one of the project's collections with --collection: {names}.")
    return chosen


def contents(project: Project) -> dict[str, int]:
    """How many recordings, labels, boxes, detections, verdicts and models it holds."""
    ids = [collection.id for collection in list_collections(project)]
    said = [source for id_ in ids for source in list_sources(project, id_)]
    kinds = ("labels", "boxes", "detections", "verdicts")
    return {
        "recordings": sum(len(list_recordings(project, id_)) for id_ in ids),
        **{kind: sum(getattr(source, kind) for source in said) for kind in kinds},
        "models": len(list_models(project)),
    }


def recovered_path(damaged: Path) -> Path:
    """An unused path for the recovered project, beside the damaged one."""
    names = numbered(f"{damaged.stem} recovered")
    paths = (damaged.with_name(name + PROJECT_SUFFIX) for name in names)
    return next(path for path in paths if not path.exists())


def recover_project(damaged: Path, target: Path) -> str:
    """Write a new project from what can be saved. Returns a description of what it holds."""
    done = recover(damaged, target)
    with read_project(target) as project:
        counts = ", ".join(f"{kind}: {count:,}" for kind, count in contents(project).items())
    text = f"Recovered into {target} ({counts})."
    if done.incomplete:
        filled = (
            f"The backup of {done.backup} filled in" if done.backup else "No backup could fill in"
        )
        text += f" {filled} what could not be read of its {', '.join(done.incomplete)}."
    else:
        text += " Every table could be read to its end. Check that your latest edits are there."
    return f"{text} {damaged.name} is kept as it was."


def _followed(project: Project, *, check: bool) -> Project:
    try:
        if check:
            project.check()
        follow_move(project)
    except BaseException:
        project.close()
        raise
    return project
