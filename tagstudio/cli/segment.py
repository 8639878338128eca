"""`tagstudio segment`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api import calls
from tagstudio.calls.settings import GAP_PRESETS, PRESETS, FindSettings
from tagstudio.cli.console import (
    INPUT,
    overwrite_option,
    reporting,
    resume_option,
    scheduler_option,
)

_DEFAULT = FindSettings()
_GAPS = ", ".join(f"{name.lower()} {gap_s:g}" for name, gap_s in GAP_PRESETS.items())


@click.command(context_settings={"show_default": True})
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="PATH...")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Gets one NAME.Table.1.selections.txt each, with subfolders mirrored.",
)
@click.option("--detector", type=INPUT, metavar="MODEL", help="Box what this saved search finds.")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    default=_DEFAULT.preset,
    help="The kind of sound. It sets the resolution, --least and --gap. Frogs suits insects too.",
)
@click.option("--sensitivity", default=_DEFAULT.sensitivity, help="From 0 (few boxes) to 1.")
@click.option("--low", default=_DEFAULT.low_hz, metavar="HZ", help="Search above this.")
@click.option("--high", type=float, metavar="HZ", help="Search below this.")
@click.option("--least", type=float, metavar="SECONDS", help="Drop shorter boxes.")
@click.option(
    "--gap",
    type=float,
    metavar="SECONDS",
    help=f"Join sounds this close. For birds: {_GAPS}.",
)
@click.option(
    "--window-size",
    type=int,
    metavar="SAMPLES",
    help="Measure every box under this window, instead of one that suits it.",
)
@overwrite_option
@resume_option
@scheduler_option
def segment(paths: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Box and measure the calls in files and folders, as Raven tables."""
    with reporting() as progress:
        written = calls.segment(paths, out=out, progress=progress, **options)
        total, tables, resumed = written["calls"].sum(), len(written["table"]), written["resumed"]
        earlier = f", {resumed.sum():,} of them earlier" if resumed.any() else ""
        progress.note(f"Calls: {total:,}. Tables written to {out}: {tables:,}{earlier}.")
