"""`tagstudio info`"""

import json
from pathlib import Path

import click

from tagstudio.audio.decode import probe
from tagstudio.audio.tags import read_tags
from tagstudio.cli.console import INPUT, finish
from tagstudio.errors import FileError
from tagstudio.formats.folders import find_recordings


@click.command()
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def info(paths: tuple[Path, ...], as_json: bool) -> None:
    """Show the length, sample rate, channels and tags of recordings."""
    entries, failures = [], []
    for path in find_recordings(paths):
        try:
            audio = probe(path)
        except FileError as error:
            failures.append(error)
            continue
        entry = {
            "file": str(path),
            "seconds": audio.seconds,
            "sample_rate": audio.rate_hz,
            "channels": audio.channels,
            "frames": audio.frames,
            "codec": audio.codec,
        }
        entries.append(entry | read_tags(path))
        if not as_json:
            line = "{file}: {seconds:.3f} s, {sample_rate} Hz, {channels} ch, {codec}"
            click.echo(line.format(**entry))
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    finish(failures)
