"""`tagstudio info`"""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click

from tagstudio.audio.decode import probe
from tagstudio.audio.reader import CUT_SHORT
from tagstudio.audio.tags import read_tags
from tagstudio.cli.console import INPUT, finish, reporting, say
from tagstudio.errors import FileError
from tagstudio.formats.folders import find_recordings
from tagstudio.music.analysis import analyse
from tagstudio.music.tempo_and_key import BAROQUE_A4_HZ, PITCH_RANGE_HZ, Corrections, TempoAndKey
from tagstudio.progress import Progress
from tagstudio.running.runner import run_on_files
from tagstudio.spectra.notes import STANDARD_A4_HZ

Entry = dict[str, Any]


@click.command()
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@click.option("--music", is_flag=True, help="Add the tempo, key, tuning and sections.")
@click.option(
    "--pitch",
    type=click.FloatRange(*PITCH_RANGE_HZ),
    metavar="HZ",
    help="Name keys for players who tuned to this A, such as 415. It implies --music.",
)
def info(paths: tuple[Path, ...], as_json: bool, music: bool, pitch: float | None) -> None:
    """Show the length, sample rate, channels and tags of recordings."""
    files = list(find_recordings(paths))
    results: Iterable[Entry | FileError] = map(_basic_entry, files)
    if music or pitch:
        with reporting() as progress:
            results = list(run_on_files(partial(_music_entry, pitch), files, progress))
    entries, failures = [], []
    for entry in results:
        if isinstance(entry, FileError):
            failures.append(entry)
            continue
        entries.append(entry)
        if entry["cut_short"]:
            say(f"{entry['file']}: {CUT_SHORT}")
        if not as_json:
            click.echo(_line(entry))
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    finish(failures)


def _basic_entry(path: Path) -> Entry | FileError:
    try:
        audio = probe(path)
    except FileError as error:
        return error
    # Opus is always coded at 48 kHz, but holds only the band of what it was made from.
    rate_hz = 48_000 if "opus" in audio.codec else audio.rate_hz
    return {
        "file": str(path),
        "seconds": audio.seconds,
        "sample_rate": rate_hz,
        "source_rate": audio.rate_hz,
        "channels": audio.channels,
        "frames": round(audio.seconds * rate_hz),
        "codec": audio.codec,
        "cut_short": audio.cut_short,
        **read_tags(path),
    }


def _music_entry(pitch_hz: float | None, path: Path, progress: Progress) -> Entry | FileError:
    if isinstance(entry := _basic_entry(path), FileError):
        return entry
    analysis = analyse(path, entry.get("title", path.name), progress)
    estimate = analysis.estimate
    music = TempoAndKey(estimate, Corrections(pitch_hz=pitch_hz))
    return entry | {
        "tempo_bpm": estimate.tempo_bpm or None,
        "tempo_in_doubt": estimate.tempo_in_doubt,
        "other_tempo_bpm": estimate.other_tempo_bpm or None,
        "key": music.key or None,
        "key_in_doubt": estimate.key_in_doubt,
        "other_key": music.other_key or None,
        "a4_hz": round(music.a4_hz, 1) if music.key else None,
        "tuning_cents": estimate.tuning_cents if music.key else None,
        "key_at_440": music.key_at(STANDARD_A4_HZ) or None,
        "key_at_415": music.key_at(BAROQUE_A4_HZ) or None,
        "sections": [
            {"start": round(start_s, 3), "end": round(end_s, 3), "label": name}
            for start_s, end_s, name in analysis.sections
        ],
    }


def _line(entry: Entry) -> str:
    line = "{file}: {seconds:.3f} s, {sample_rate} Hz, {channels} ch, {codec}"
    if "key" in entry:
        tempo = "{tempo_bpm:.0f} bpm" + "?" * entry["tempo_in_doubt"]
        key = "{key}" + "?" * entry["key_in_doubt"] + " at A = {a4_hz:.0f} Hz"
        line += (
            f", {tempo if entry['tempo_bpm'] else 'no beat'}, {key if entry['key'] else 'no key'}"
        )
    return line.format(**entry)
