"""`tagstudio add`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api.projects import Project
from tagstudio.cli.columns import columns_option
from tagstudio.cli.console import INPUT, reporting
from tagstudio.workflows.effort import SCOPES
from tagstudio.workflows.projects import open_project
from tagstudio.workflows.sites import SITE_RULES


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="PATH...")
@click.option("--collection", metavar="NAME", help="Add audio and annotations to this collection.")
@click.option(
    "--by-name",
    is_flag=True,
    help="Put annotations on the one recording of their name, even if they give another folder.",
)
@click.option(
    "--sites",
    type=click.Choice(SITE_RULES),
    default="auto",
    help="Name sites after the folders, or as the files do. By default, whichever says more.",
)
@click.option(
    "--searched",
    type=click.Choice(list(SCOPES)),
    help="What a combined table of results has searched: the recordings below its own folder, "
    "below the folders named in it, only those listed, or the whole collection.",
)
@columns_option
def add(project_path: Path, paths: tuple[Path, ...], **options: Any) -> None:
    """Add audio, folders, and tables of labels, annotations or deployments.

    Makes PROJECT if there is none.
    """
    with Project(open_project(project_path, "`tagstudio add`")) as project, reporting() as progress:
        progress.note(
            "Recordings: {recordings:,}, of which missing: {missing:,}. Found at a new path: "
            "{recognised:,}. New boxes: {boxes:,}. Detections: {detections:,}.".format(
                **project.add(paths, progress=progress, **options)
            )
        )
