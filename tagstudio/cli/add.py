"""`tagstudio add`"""

import sys
from pathlib import Path

import click

from tagstudio.cli.columns import columns_option
from tagstudio.cli.console import INPUT, finish, progress_bar, say
from tagstudio.errors import FileError
from tagstudio.formats.annotations.columns import Choices
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.annotation_import import ImportChoices
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.projects import choose_collections, open_project


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="PATH...")
@click.option("--collection", metavar="NAME", help="Add audio and annotations to this collection.")
@click.option(
    "--by-name",
    is_flag=True,
    help="Put annotations on the one recording of their name, even if they give another folder.",
)
@columns_option
def add(
    project_path: Path,
    paths: tuple[Path, ...],
    collection: str | None,
    by_name: bool,
    columns: Choices,
) -> None:
    """Add audio, folders, label tables and annotation files. Makes PROJECT if there is none."""
    with open_project(project_path, "`tagstudio add`") as project, progress_bar() as progress:
        project.on_trouble = say
        into = choose_collections(project, collection)[0].id if collection else None
        adding = progress.part(0, 0.3, "Adding")
        added = add_paths(
            project, paths, into, adding, ImportChoices(by_name=by_name, columns=columns)
        )
        reading = progress.part(0.3, 1, "Reading files")
        known = [
            r for id_ in added.collection_ids for r in current_recordings(project, id_, reading)
        ]
    imported, given = added.imported, set(map(str, added.audio))
    unreadable = [
        FileError(r.path, r.error)
        for r in known
        if r.error and not r.missing and (r.file in given or not given)
    ]
    for problem in (*added.unmatched, *imported.unmatched):
        say(f"Left out: {problem}")
    if any(each.by_name for each in imported.unmatched):
        say("To put them on the present recording of that name, give --by-name.")
    missing = sum(recording.missing for recording in known)
    say(
        f"Recordings: {len(known):,}, of which missing: {missing:,}. Found at a new path: "
        f"{added.recognised:,}. New boxes: {imported.boxes:,}. Detections: {imported.detections:,}."
    )
    if failures := [*added.failures, *unreadable, *imported.failures]:
        finish(failures)
    sys.exit(1 if added.unmatched or imported.unmatched else 0)
