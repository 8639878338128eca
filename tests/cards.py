"""Recorders' cards of synthetic audio."""

import zlib

import soundfile

from tests.support import hiss

RATE_HZ = 8000


def record(path, seconds=1.0, samples=None, comment=""):
    """A 16-bit WAV file, with hiss of its own unless `samples` are given."""
    if samples is None:
        samples = hiss(seconds, RATE_HZ, 0.01, zlib.crc32("/".join(path.parts[-4:]).encode()))
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE_HZ, 1, "PCM_16", format="WAV") as file:
        if comment:
            file.comment = comment
        file.write(samples)
    return path


def card(folder, prefix="", days=(1, 2), hours=(5,), seconds=1.0):
    """Recordings of May 2024."""
    return [
        record(folder / f"{prefix}202405{day:02}_{hour:02}0000.wav", seconds)
        for day in days
        for hour in hours
    ]
