"""`tagstudio scan`"""

from pathlib import Path

import click

from tagstudio.cli.console import INPUT, collection_option, finish, progress_bar, say
from tagstudio.errors import DataError
from tagstudio.project.scans import scanned_ids
from tagstudio.workflows.projects import choose_collections, open_project
from tagstudio.workflows.ready import project_model
from tagstudio.workflows.surveys import scan_collection


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("model", type=INPUT)
@collection_option
def scan(project_path: Path, model: Path, collection: str | None) -> None:
    """Scan a project's recordings for species. An interrupted scan goes on where it stopped.

    MODEL is a .tsmodel file, a ready model, or the name of one of the project's.
    """
    failures = []
    with (
        open_project(project_path, "`tagstudio scan`", create=False) as project,
        progress_bar() as progress,
    ):
        project.on_trouble = say
        if not (collections := choose_collections(project, collection)):
            raise DataError(f"{project_path} holds no recordings. Add some with `tagstudio add`.")
        model_id = project_model(project, model)
        for each in collections:
            share = progress.part(0, 1, f"Scanning {each.name}")
            done, failed = scan_collection(project, each.id, model_id, share)
            failures += failed
            searched = len(scanned_ids(project, done.id))
            say(f"{each.name}: recordings searched with {done.name}: {searched:,}.")
    finish(failures)
