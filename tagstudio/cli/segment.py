"""`tagstudio segment`"""

from pathlib import Path

import click

from tagstudio.calls.settings import GAP_PRESETS, FindSettings
from tagstudio.cli.console import INPUT, check_outputs, finish, progress_bar, say
from tagstudio.errors import FileError
from tagstudio.formats.folders import find_recordings
from tagstudio.workflows.segment import segment_files, table_paths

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
@click.option("--sensitivity", default=_DEFAULT.sensitivity, help="From 0 (few boxes) to 1.")
@click.option("--low", "low_hz", default=_DEFAULT.low_hz, metavar="HZ", help="Search above this.")
@click.option("--high", "high_hz", type=float, metavar="HZ", help="Search below this.")
@click.option(
    "--least", "least_s", default=_DEFAULT.least_s, metavar="SECONDS", help="Drop shorter boxes."
)
@click.option(
    "--gap",
    "gap_s",
    default=_DEFAULT.gap_s,
    metavar="SECONDS",
    help=f"Join sounds this close: {_GAPS}.",
)
def segment(
    paths: tuple[Path, ...],
    out: Path,
    sensitivity: float,
    low_hz: float,
    high_hz: float | None,
    least_s: float,
    gap_s: float,
) -> None:
    """Box and measure the calls in files and folders, as Raven tables."""
    settings = FindSettings(sensitivity, low_hz, high_hz, least_s, gap_s)
    recordings, failures = [], []
    for path in paths:
        found = [(path, file) for file in find_recordings([path])]
        recordings += found
        if not found:
            failures.append(FileError(path, "The folder holds no recordings."))
    tables = table_paths(recordings, out)
    check_outputs(tables.values(), tables)
    with progress_bar() as progress:
        finding = progress.part(0, 1, "Finding calls")
        results = list(segment_files(tables, settings, progress=finding))
    counts = [result for result in results if isinstance(result, int)]
    say(f"Calls: {sum(counts):,}. Tables written to {out}: {len(counts):,}.")
    finish(failures + [result for result in results if isinstance(result, FileError)])
