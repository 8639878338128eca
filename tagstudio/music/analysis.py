"""Everything that is estimated about a piece of music."""

from dataclasses import dataclass
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.music.beats import track_beats
from tagstudio.music.frames import read_frames
from tagstudio.music.tempo import estimate_tempo
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress


@dataclass(frozen=True)
class Analysis:
    tempo_bpm: float
    beats_s: Array


def analyse(path: Path, progress: Progress = SILENT) -> Analysis:
    with open_audio(path) as reader:
        frames = read_frames(reader, progress)
    tempo_bpm = estimate_tempo(frames.onsets)
    return Analysis(tempo_bpm, track_beats(frames.onsets, tempo_bpm))
