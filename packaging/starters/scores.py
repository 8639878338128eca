"""Synthetic classical music: scores from music21's corpus, played by FluidSynth."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from starters.material import RATE_HZ, package, read
from tagstudio.parts import Array
from tagstudio.synthetic import rooms

PROGRAMS = {
    "Piano": (0, 1),
    "Harpsichord": (6,),
    "Organ": (19,),
    "Guitar": (24,),
    "Strings": (40, 42, 48, 49),
    "Harp": (46,),
    "Choir": (52,),
    "Flute": (73, 74),
}
"""In General MIDI"""

_KEYBOARD = ("Piano", "Piano", "Harpsichord", "Piano", "Harp")
_QUARTET = ("Strings", "Piano", "Strings", "Harpsichord", "Piano", "Flute")
_COMPOSERS = {
    "bach": ("Choir", "Organ", "Piano", "Harpsichord", "Choir", "Flute", "Guitar"),
    "beethoven": _QUARTET,
    "chopin": _KEYBOARD,
    "corelli": _QUARTET,
    "cpebach": _KEYBOARD,
    "haydn": _QUARTET,
    "mozart": _QUARTET,
    "schumann_clara": _KEYBOARD,
    "schumann_robert": _QUARTET,
}
_FONTS = ("fluid-soundfont-gm", "musescore-general-soundfont-lossless")
_MOST_SCORES, _TAKES = 8, 4
_LARGEST_BYTES = 60_000


def performances() -> Iterator[tuple[str, Path, str]]:
    """A composer, a score, and the instrument to play it on."""
    from music21 import corpus

    for composer, instruments in _COMPOSERS.items():
        scores = sorted(corpus.getComposer(composer))
        small = [path for path in scores if path.stat().st_size < _LARGEST_BYTES]
        for number, path in enumerate(np.repeat(np.array(small[:_MOST_SCORES]), _TAKES)):
            yield composer, path, instruments[number % len(instruments)]


@cache
def _notes(score: Path) -> Array:
    """(notes, 3): the start and length in quarter notes, and the pitch."""
    from music21 import converter

    notes = converter.parse(score).flatten().notes
    return np.array(
        [(n.offset, n.quarterLength, pitch.midi) for n in notes for pitch in n.pitches], float
    )


def play(
    work: Path, score: Path, instrument: str, seconds: float, rng: np.random.Generator
) -> Array:
    """Some passage of it, with uneven touch and timing, in a synthetic hall."""
    import mido

    starts, lengths, pitches = _notes(score).T
    quarter_s = 60 / rng.uniform(50, 160)
    starts = starts * quarter_s + 0.25 * np.sin(starts / 3) + rng.normal(0, 0.012, len(starts))
    starts -= rng.uniform(0, max(starts.max() - seconds - 2, 0))
    ends = starts + lengths * quarter_s * rng.uniform(0.9, 1.6 if instrument == "Piano" else 1)
    touch = rng.uniform(45, 85) + 18 * np.sin(starts / 3) + rng.normal(0, 7, len(starts))
    pitches = pitches + rng.integers(-3, 4) + 12 * (instrument == "Flute")
    heard = (starts >= 0) & (starts < seconds + 1) & (lengths > 0)
    events = [
        (start, p, v)
        for start, p, v in zip(starts[heard], pitches[heard], touch[heard], strict=True)
    ]
    events += [(end, p, 0) for end, p in zip(ends[heard], pitches[heard], strict=True)]
    track = mido.MidiTrack(
        [mido.Message("program_change", program=rng.choice(PROGRAMS[instrument]))]
    )
    ticks = 0
    for time_s, pitch, velocity in sorted(events):
        wait = round(time_s * 960) - ticks
        track.append(mido.Message("note_on", note=int(pitch), velocity=int(velocity), time=wait))
        ticks += wait
    name = _FONTS[rng.integers(len(_FONTS))]
    package(work, name)
    font = max((work / "debian" / name).glob("**/*.sf2"), key=lambda path: path.lstat().st_size)
    with tempfile.TemporaryDirectory() as folder:
        midi, audio = Path(folder, "a.mid"), Path(folder, "a.wav")
        mido.MidiFile(tracks=[track]).save(midi)
        options = ["-qni", "-g", "0.6", "-o", "synth.dynamic-sample-loading=1", "-r", "22050"]
        subprocess.run(["fluidsynth", *options, "-F", audio, font, midi], check=True)
        samples = read(audio, seconds, at=0.1)
    samples = rooms.coloured(rooms.reverberated(samples, RATE_HZ, rng), RATE_HZ, rng)
    return rooms.at_level(samples, rng.uniform(-30, -20))
