"""`tagstudio predict`"""

import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from tagstudio.audio.reader import CUT_SHORT
from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    finish,
    overwrite_option,
    progress_bar,
    resume_option,
    say,
    scheduler_option,
)
from tagstudio.cli.growing_table import GrowingTable
from tagstudio.dataset import Example
from tagstudio.errors import FileError
from tagstudio.formats.folders import AUDIO_SUFFIXES, find_recordings
from tagstudio.formats.matrices import MATRIX_SUFFIXES
from tagstudio.formats.scores import HEADER, detection_rows, score_rows
from tagstudio.models.catalogue import open_model
from tagstudio.models.model import Model
from tagstudio.outputs import check_outputs, claim_output
from tagstudio.parts import digest
from tagstudio.pipeline import predict as prediction
from tagstudio.pipeline.corpus import a_few
from tagstudio.survey.detections import merge as merged
from tagstudio.workflows.ready import Range, within_range
from tagstudio.workflows.surveys import windows_of


@click.command()
@click.argument("model_path", type=INPUT, metavar="MODEL")
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="PATH...")
@click.option("--top", type=click.IntRange(1), help="Labels for each file or window.  [default: 5]")
@click.option("--all", "everything", is_flag=True, help="Every label.")
@click.option(
    "--window",
    "window_s",
    type=click.FloatRange(0.05, 600),
    metavar="SECONDS",
    help="Score each window of this length, instead of each whole file.",
)
@click.option(
    "--merge",
    is_flag=True,
    help="Write detections: runs of neighbouring windows that reach the label's threshold.",
)
@click.option("--site", default="", help="Where the files were recorded, as in the training data.")
@click.option("--species", type=INPUT, metavar="FILE", help="For birdnet: only those listed.")
@click.option(
    "--place",
    type=(click.FloatRange(-90, 90), click.FloatRange(-180, 180)),
    metavar="LATITUDE LONGITUDE",
    help="For birdnet: only species that occur there.",
)
@click.option(
    "--date", type=click.DateTime(["%Y-%m-%d"]), help="With --place: only those of that season."
)
@click.option("--out", type=OUTPUT, metavar="CSV", help="Instead of standard output.")
@overwrite_option
@resume_option
@scheduler_option
def predict(
    model_path: Path,
    paths: tuple[Path, ...],
    top: int | None,
    everything: bool,
    window_s: float | None,
    merge: bool,
    site: str,
    species: Path | None,
    place: tuple[float, float] | None,
    date: datetime | None,
    out: Path | None,
    overwrite: bool,
    resume: bool,
    scheduler: str,
) -> None:
    """Tag files and folders: file,start,end,label,probability.

    MODEL is a .tsmodel file, or one of the names that `tagstudio models` lists.
    """
    if sum(map(bool, (top, everything, merge))) > 1:
        raise click.UsageError("Give only one of --top, --all and --merge.")
    if resume and not out:
        raise click.UsageError("--resume needs --out.")
    if date and not place:
        raise click.UsageError("--date needs --place.")
    model, top = open_model(model_path), None if everything else top or 5
    if species or place:
        model, unknown = within_range(model, Range(species, place, date.date() if date else None))
        if unknown:
            say(f"{species}: BirdNET does not know {a_few(unknown)}.")
    if merge:
        if model.front_end is None:
            raise click.UsageError("--merge needs audio, but this model takes ready features.")
        window_s = window_s or model.window_s
    if site and (reason := _why_site_is_ignored(model, site, window_s)):
        say(f"--site changes nothing: {reason}")
    files, failures = [], []
    for path in paths:
        found = list(
            find_recordings([path], AUDIO_SUFFIXES if model.front_end else MATRIX_SUFFIXES)
        )
        files += found
        if not found:
            failures.append(FileError(path, "The folder holds no recordings for this model."))
    check_outputs([out], [model_path, *files])

    def rows(name: str, result: prediction.Prediction) -> Iterator[tuple[str, ...]]:
        source, rate_hz = result.input_file, result.input_file.content.rate_hz
        if merge:
            yield from detection_rows(name, merged(windows_of(model, result, model.thresholds)))
            return
        scored = [((0, source.content.frames), result.pooled)]
        if window_s:
            scored = list(zip(result.spans, result.by_window, strict=True))
        for (start, stop), probabilities in scored:
            span_s = (start / rate_hz, stop / rate_hz) if rate_hz else None
            yield from score_rows(name, span_s, model.labels, probabilities, top)

    target = claim_output(out, "predictions", overwrite=overwrite) if out else None
    table = GrowingTable(
        target, HEADER, files, out and (digest(model), top, window_s, merge, site), resume=resume
    )
    with table, progress_bar(bool(out) or not sys.stdout.isatty()) as progress:
        examples = [Example(path, path.name, site=site) for path in table.left]
        results = prediction.predict(
            model,
            examples,
            window_s=window_s,
            scheduler=scheduler,
            progress=progress.part(0, 1, "Tagging"),
        )
        for result, path in zip(results, table.left, strict=True):
            if isinstance(result, FileError):
                failures.append(result)
                continue
            table.add(path, rows(str(path), result))
            content = result.input_file.content
            for caveat in filter(
                None,
                (CUT_SHORT * content.cut_short, model.caveat(content.rate_hz, result.unfamiliar)),
            ):
                say(f"{path}: {caveat}")
    finish(failures)


def _why_site_is_ignored(model: Model, site: str, window_s: float | None) -> str:
    if window_s:
        return "windows are scored by their sound alone."
    if model.site_prior is None:
        return "this model was trained without sites."
    if not model.site_prior.knows(site):
        return f"the model does not know “{site}”. Spell it as in the training data."
    return ""
