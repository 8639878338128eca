"""`tagstudio segment`"""

from dataclasses import astuple
from pathlib import Path

import click

from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import GAP_PRESETS, FindSettings
from tagstudio.cli.console import (
    INPUT,
    finish,
    overwrite_option,
    progress_bar,
    resume_option,
    say,
    scheduler_option,
)
from tagstudio.errors import FileError
from tagstudio.files import stamp_of
from tagstudio.formats.folders import find_recordings
from tagstudio.outputs import check_outputs
from tagstudio.pipeline.segment import segment_files, table_paths
from tagstudio.running.journal import Journal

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
@click.option(
    "--window-size",
    type=int,
    metavar="SAMPLES",
    help="Measure every box under this window, instead of one that suits it.",
)
@overwrite_option
@resume_option
@scheduler_option
def segment(
    paths: tuple[Path, ...],
    out: Path,
    sensitivity: float,
    low_hz: float,
    high_hz: float | None,
    least_s: float,
    gap_s: float,
    window_size: int | None,
    overwrite: bool,
    resume: bool,
    scheduler: str,
) -> None:
    """Box and measure the calls in files and folders, as Raven tables."""
    settings = FindSettings(sensitivity, low_hz, high_hz, least_s, gap_s, window_size)
    recordings, failures = [], []
    for path in paths:
        found = [(path, file) for file in find_recordings([path])]
        recordings += found
        if not found:
            failures.append(FileError(path, "The folder holds no recordings."))
    tables = table_paths(recordings, out)
    check_outputs(tables.values(), tables)
    journal = Journal(out, astuple(settings))
    before = {(entry.file, entry.stamp): entry for entry in journal.read()} if resume else {}
    known = {
        path: before.get((str(path), stamp_of(path))) for path in tables if tables[path].exists()
    }
    done = {path: entry for path, entry in known.items() if entry}
    journal.begin(list(done.values()))
    counts, left = (
        [entry.value for entry in done.values()],
        {p: t for p, t in tables.items() if p not in done},
    )
    with progress_bar() as progress:
        finding = progress.part(0, 1, "Finding calls")
        results = segment_files(
            left,
            settings,
            default_detector(),
            scheduler=scheduler,
            overwrite=overwrite,
            progress=finding,
        )
        for result, path in zip(results, left, strict=True):
            if isinstance(result, FileError):
                failures.append(result)
            else:
                counts.append(result)
                journal.add(path, result)
    earlier = f", {len(done):,} of them earlier" if done else ""
    say(f"Calls: {sum(counts):,}. Tables written to {out}: {len(counts):,}{earlier}.")
    finish(failures)
