"""`tagstudio info`"""

import json
from pathlib import Path

import click

from tagstudio.audio.decode import probe
from tagstudio.audio.reader import CUT_SHORT
from tagstudio.audio.tags import read_tags
from tagstudio.cli.console import INPUT, finish, say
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
        # Opus is always coded at 48 kHz, but holds only the band of what it was made from.
        rate_hz = 48_000 if "opus" in audio.codec else audio.rate_hz
        entry = {
            "file": str(path),
            "seconds": audio.seconds,
            "sample_rate": rate_hz,
            "source_rate": audio.rate_hz,
            "channels": audio.channels,
            "frames": round(audio.seconds * rate_hz),
            "codec": audio.codec,
            "cut_short": audio.cut_short,
        }
        entries.append(entry | read_tags(path))
        if audio.cut_short:
            say(f"{path}: {CUT_SHORT}")
        if not as_json:
            line = "{file}: {seconds:.3f} s, {sample_rate} Hz, {channels} ch, {codec}"
            click.echo(line.format(**entry))
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    finish(failures)
