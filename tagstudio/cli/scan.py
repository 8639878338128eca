"""`tagstudio scan`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api.projects import Project
from tagstudio.cli.console import (
    INPUT,
    collection_option,
    reporting,
    scheduler_option,
)
from tagstudio.cli.findings import findings
from tagstudio.project import recordings, scans
from tagstudio.workflows.projects import choose_collections, open_project
from tagstudio.workflows.ready import project_model
from tagstudio.workflows.surveys import read_survey


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("model", type=INPUT)
@collection_option
@click.option("--overlap", type=float, metavar="SECONDS", help="By how much windows overlap.")
@click.option(
    "--local-species/--all-species",
    default=None,
    help="With birdnet, keep only the species expected at each recording's position and date.",
)
@scheduler_option
def scan(project_path: Path, model: Path, **options: Any) -> None:
    """Scan a project's recordings for species. An interrupted scan goes on where it stopped.

    MODEL is a .tsmodel file, a ready model, or the name of one of the project's. Options that
    are not given are those of its last scan.
    """
    opened = open_project(project_path, "`tagstudio scan`", create=False)
    with Project(opened) as project, reporting() as progress:
        project.scan(model, progress=progress, **options)
        model_id = project_model(opened, model)
        for each in choose_collections(opened, options["collection"]):
            own = next(s for s in scans.list_scans(opened, each.id) if s.model_id == model_id)
            survey = read_survey(opened, each.id, own, recordings.list_recordings(opened, each.id))
            searched = f"recordings searched with {model.stem}: {len(survey.efforts.seconds):,}"
            progress.note(f"{each.name}: {searched}. {findings(survey)}")
