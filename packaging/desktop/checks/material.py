"""Runs inside the build. Writes synthetic inputs, and prints as JSON what there is to check."""

import json
from pathlib import Path

import av
import click
import numpy as np
import openpyxl
import soundfile

from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.cli.main import cli
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.models.recipes import RECIPES
from tagstudio.workflows.demo_audio import write_collection
from tagstudio.workflows.project_tables import TABLES

RATE_HZ, SECONDS = 48_000, 3
BY_SNDFILE = {
    "AIFF": ".afc .aif .aifc .aiff",
    "AU": ".au",
    "CAF": ".caf",
    "FLAC": ".flac",
    "OGG": ".oga .ogg",
    "RF64": ".rf64",
    "W64": ".w64",
    "WAV": ".wav .wave",
}
BY_FFMPEG = {
    "aac": ".3gp .aac .m4b .mkv .mov .mp4",
    "alac": ".m4a",
    "flac": ".mka",
    "libmp3lame": ".mp3",
    "libopus": ".opus .webm",
    "mp2": ".mp2",
    "wavpack": ".wv",
    "wmav2": ".wma",
}
SMALL = {
    "words": 8,
    "dictionary_frames": 2000,
    "layer_1": 8,
    "layer_2": 6,
    "layer_3": 4,
    "iterations": 20,
    "updates": 100,
}


def write_formats(folder: Path) -> list[str]:
    """A tone in every format. Nothing here can write Monkey's Audio, so its decoder is sought."""
    folder.mkdir()
    tone = np.sin(np.arange(SECONDS * RATE_HZ, dtype=np.float32) / 10) / 2
    for kind, suffixes in BY_SNDFILE.items():
        for suffix in suffixes.split():
            soundfile.write(folder / f"tone{suffix}", tone, RATE_HZ, format=kind)
    for codec, suffixes in BY_FFMPEG.items():
        for suffix in suffixes.split():
            with av.open(str(folder / f"tone{suffix}"), "w") as container:
                stream = container.add_stream(codec, RATE_HZ, layout="mono", bit_rate=128_000)
                assert isinstance(stream, av.AudioStream)
                frame = av.AudioFrame.from_ndarray(tone[None], "fltp", "mono")
                frame.sample_rate, frame.pts = RATE_HZ, 0
                container.mux([*stream.encode(frame), *stream.encode(None)])
    # AMR has no encoder either, but any 31 bytes are 20 ms of sound at its highest rate.
    frames = (b"\x3c" + np.random.default_rng(n).bytes(31) for n in range(50 * SECONDS))
    (folder / "noise.amr").write_bytes(b"#!AMR\n" + b"".join(frames))
    av.Codec("ape", "r")
    files = sorted(folder.iterdir())
    assert {file.suffix for file in files} == AUDIO_SUFFIXES - {".ape"}
    return list(map(str, files))


def write_ready_features(table: Path) -> None:
    book, random = openpyxl.Workbook(), np.random.default_rng(0)
    book.active.append(["file", "labels"])
    for index in range(24):
        np.save(file := f"ready-{index}.npy", random.normal(index % 2, 1, (5, 6)))
        book.active.append([file, "ab"[index % 2]])
    book.save(table)


def small_settings(recipe: str) -> list[str]:
    names = (parameter.name for parameter in RECIPES[recipe].parameters)
    return [f"--set={name}={SMALL[name]}" for name in names if name in SMALL]


if __name__ == "__main__":
    write_collection(Path(), "birds", 16)
    write_collection(Path(), "music", 8)
    write_collection(Path(), "scenes", 2)
    write_ready_features(Path("ready.xlsx"))
    Path("deployments.csv").write_text(
        "site,folder,latitude,longitude,start,end,timezone\n"
        "Wood,Synthetic birds,52.5,13.4,2026-04-30,2026-05-09,Europe/Berlin\n"
    )
    offered = {
        "audio": write_formats(Path("formats")),
        "commands": cli.list_commands(click.Context(cli)),
        "recipes": {name: small_settings(name) for name in RECIPES if name != "embeddings"},
        "annotations": {name: kind.suffix for name, kind in FORMATS.items()},
        "tables": list(TABLES),
    }
    print(json.dumps(offered))
