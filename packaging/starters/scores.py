"""Synthetic classical music: scores from music21's corpus, played by FluidSynth."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from starters.material import RATE_HZ, package, read
from tagstudio.parts import Array
from tagstudio.synthetic import rooms

# General MIDI programs
_PIANO, _HARPSICHORD, _ORGAN, _VIOLIN, _STRINGS, _SLOW_STRINGS, _CHOIR = 0, 6, 19, 40, 48, 49, 52
_QUARTET = (_STRINGS, _VIOLIN, _PIANO, _STRINGS, _SLOW_STRINGS)
_COMPOSERS = {
    "bach": (_CHOIR, _ORGAN, _PIANO, _HARPSICHORD),
    "beethoven": _QUARTET,
    "haydn": _QUARTET,
    "mozart": _QUARTET,
    "schumann_clara": (_PIANO,),
    "schumann_robert": _QUARTET,
}
_MOST_EACH = 16
_QUARTER_NOTES = 160


def performances() -> Iterator[tuple[str, Path, int]]:
    """A composer, a score, and the instrument to play it on."""
    from music21 import corpus

    for composer, programs in _COMPOSERS.items():
        scores = [path for path in sorted(corpus.getComposer(composer)) if path.suffix == ".mxl"]
        movements = [path for path in scores if path.stat().st_size < 150_000]
        for number, path in enumerate(movements[:_MOST_EACH]):
            yield composer, path, programs[number % len(programs)]


def play(work: Path, score: Path, program: int, seconds: float, seed: int) -> Array:
    """With uneven touch and timing, in a synthetic hall."""
    from music21 import converter, instrument, note, stream, tempo

    rng, part, player = np.random.default_rng(seed), stream.Part(), instrument.Instrument()
    player.midiProgram = program
    part.insert(0, player)
    part.insert(0, tempo.MetronomeMark(number=int(rng.integers(60, 170))))
    for item in converter.parse(score).flatten().notes.getElementsByOffset(0, _QUARTER_NOTES):
        for pitch in item.pitches if item.quarterLength else ():
            played = note.Note(pitch, quarterLength=item.quarterLength)
            played.volume.velocity = int(
                75 + 25 * np.sin(float(item.offset) / 5) + rng.normal(0, 7)
            )
            part.coreInsert(float(item.offset) + rng.integers(3) / 64, played)
    part.coreElementsChanged()
    package(work, "fluid-soundfont-gm")
    (font,) = (work / "debian/fluid-soundfont-gm").glob("usr/share/sounds/sf2/FluidR3_GM.sf2")
    with tempfile.TemporaryDirectory() as folder:
        midi, audio = Path(folder, "a.mid"), Path(folder, "a.wav")
        part.write("midi", midi)
        subprocess.run(["fluidsynth", "-qni", "-g", "0.6", "-F", audio, font, midi], check=True)
        samples = read(audio, seconds)
    return rooms.coloured(rooms.reverberated(samples, RATE_HZ, rng), RATE_HZ, rng)
