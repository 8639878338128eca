"""Judge a microphone before a talk: its level, clipping, bandwidth and noise suppression."""

from dataclasses import dataclass

import numpy as np

from tagstudio.audio.levels import CLIPPED_SHARE, SILENT_DB, levels_of
from tagstudio.features.band import true_rate_hz
from tagstudio.parts import Array
from tagstudio.pipeline.listen import ONLY_ZEROS
from tagstudio.spectra.stft import decibels

QUIET_S, LOUD_S = 3, 5

_BLOCK_S = 0.25
_LEAST_LEVEL_DB = -45
_LEAST_RISE_DB = 6
_LEAST_TOP_HZ = 7000


@dataclass(frozen=True)
class Finding:
    topic: str
    measured: str
    advice: str = ""
    """What to do; empty if all is well"""


def check_sound(quiet: Array, loud: Array, rate_hz: int) -> list[Finding]:
    """From (channels, frames) of the room alone, and of the loudest sound that the talk has."""
    if not (quiet.any() or loud.any()):
        return [Finding("Level", "no signal", ONLY_ZEROS)]
    quiet_blocks, loud_blocks = (_blocks(np.nan_to_num(each), rate_hz) for each in (quiet, loud))
    room_db = float(np.median(decibels(quiet_blocks.var(axis=2).max(axis=1), 1e-20)))
    levels = levels_of(loud_blocks)
    top_hz = true_rate_hz(np.nan_to_num(loud).mean(axis=0), rate_hz) / 2
    return [
        Finding("Level", f"{levels.level_db:.0f} dB", _on_level(levels.level_db, room_db)),
        Finding(
            "Clipping",
            f"{levels.clipped:.1%} of samples" if levels.clipped >= CLIPPED_SHARE else "none",
            "Lower the input volume in the system's sound settings, or move the source away."
            if levels.is_clipped
            else "",
        ),
        Finding(
            "Bandwidth",
            f"up to {top_hz / 1000:.0f} kHz",
            "Your sound may have had little treble, so check again with a clap. If this stays, the "
            "microphone has telephone quality, like a Bluetooth headset, and scenes will be "
            "confused. Choose the computer's own microphone, or one with a cable."
            if top_hz < _LEAST_TOP_HZ
            else "",
        ),
        Finding(
            "Background",
            f"{room_db:.0f} dB" if room_db >= SILENT_DB else "not heard",
            "A scene is its background, and none arrives. Turn off noise suppression or voice "
            "isolation in the system's sound settings, or raise the input volume."
            if room_db < SILENT_DB
            else "",
        ),
    ]


def _on_level(level_db: float, room_db: float) -> str:
    if level_db < _LEAST_LEVEL_DB:
        return "Raise the input volume in the system's sound settings, or move the source closer."
    if level_db < room_db + _LEAST_RISE_DB:
        return (
            "Your sound was hardly louder than the room. Move it closer, or check that this is "
            "the right microphone."
        )
    return ""


def _blocks(samples: Array, rate_hz: int) -> Array:
    """(blocks, channels, frames)"""
    size = round(_BLOCK_S * rate_hz)
    whole = samples[:, : samples.shape[1] // size * size]
    return whole.reshape(len(samples), -1, size).swapaxes(0, 1)
