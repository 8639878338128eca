"""`tagstudio convert`"""

from pathlib import Path

import click

from tagstudio.cli.columns import columns_option
from tagstudio.cli.console import INPUT, finish, overwrite_option, say
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.files import (
    FORMATS,
)
from tagstudio.pipeline.convert import convert_annotations


@click.command()
@click.argument("source", metavar="IN", type=INPUT)
@click.argument("out", type=click.Path())
@click.option("--to", required=True, type=click.Choice(list(FORMATS), case_sensitive=False))
@click.option(
    "--audio",
    type=click.Path(exists=True, path_type=Path),
    help="The recording, or a folder of them, if not beside IN.",
)
@click.option(
    "--rate", type=click.IntRange(1), metavar="HZ", help="Sample rate of audio that is not found."
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, 1e9, min_open=True),
    metavar="S",
    help="Length of each recording that is not found.",
)
@columns_option
@overwrite_option
def convert(
    source: Path,
    out: str,
    to: str,
    audio: Path | None,
    rate: int | None,
    seconds: float | None,
    columns: Choices,
    overwrite: bool,
) -> None:
    """Convert annotations: Raven, Audacity, CSV, JAMS or Sonic Visualiser.

    IN may also come from BirdNET, warbleR, OpenSoundscape, batdetect2, Kaleidoscope or Chirpity.
    OUT is a file, or a folder that gets one file per recording.
    """
    result = convert_annotations(
        source,
        out,
        to,
        audio=audio,
        rate_hz=rate,
        seconds=seconds,
        columns=columns,
        overwrite=overwrite,
    )
    for note in result.notes:
        say(note)
    finish(result.failures)
