"""Everything that is estimated about a piece of music, and when nothing is."""

from dataclasses import dataclass
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.music.beats import track_beats
from tagstudio.music.evidence import choppiness_db, intonation, is_one_note, steadiness
from tagstudio.music.frames import Frames, read_frames
from tagstudio.music.key_finding import estimate_key
from tagstudio.music.keys import are_related, key_in_title, transposed
from tagstudio.music.sections import Sections
from tagstudio.music.structure import find_sections
from tagstudio.music.tempo import estimate_tempo
from tagstudio.music.tempo_and_key import Estimate
from tagstudio.progress import SILENT, Progress

_LEAST_S = 3
_HELD_NOTES, _CHOPPY_DB = 0.28, 3.5
_SMOOTH, _CHOPPY = (3.6, 0.025), (5, 0.065)
"""The pulse, or else intonation, that shows music. Speech is choppy, and has some of both."""
_LEAST_PULSE, _LEAST_STEADINESS = 0.75, 0.04
_FIRM_PULSE = 2
_SURE = 0.6


@dataclass(frozen=True)
class Analysis:
    estimate: Estimate
    sections: Sections


def analyse(path: Path, title: str = "", progress: Progress = SILENT) -> Analysis:
    return analyse_frames(frames_of(path, progress), title)


def frames_of(path: Path, progress: Progress = SILENT) -> Frames:
    with open_audio(path) as reader:
        return read_frames(reader, progress)


def analyse_frames(frames: Frames, title: str = "") -> Analysis:
    estimate = estimate_tempo_and_key(frames, title)
    beats_s = track_beats(frames.onsets, estimate.tempo_bpm or 0)
    return Analysis(estimate, find_sections(frames, beats_s))


def estimate_tempo_and_key(frames: Frames, title: str = "") -> Estimate:
    """The title never changes which key is heard, but it can show that the pitch is baroque."""
    found = Estimate(tempo_bpm=0.0, tuning_cents=0.0)
    if frames.seconds < _LEAST_S:
        return found
    tempi, held = estimate_tempo(frames.onsets), steadiness(frames)
    if held < _HELD_NOTES and not _is_music_without_held_notes(frames, tempi.pulse):
        return found
    if tempi.pulse >= _LEAST_PULSE:
        found = found._replace(
            tempo_bpm=tempi.best_bpm,
            other_tempo_bpm=tempi.second_bpm,
            tempo_in_doubt=tempi.probability < _SURE or tempi.pulse < _FIRM_PULSE,
        )
    if held >= _LEAST_STEADINESS and not is_one_note(frames):
        keys, titled = estimate_key(frames), key_in_title(title)
        found = found._replace(
            key=keys.best,
            tuning_cents=round(frames.tuning_cents, 1),
            other_key=keys.second,
            key_in_doubt=keys.probability < _SURE,
            baroque_by_title=bool(titled and are_related(titled, transposed(keys.best, 1))),
        )
    return found


def _is_music_without_held_notes(frames: Frames, pulse: float) -> bool:
    least_pulse, least_intonation = _CHOPPY if choppiness_db(frames) >= _CHOPPY_DB else _SMOOTH
    return pulse >= least_pulse or intonation(frames) >= least_intonation
