"""PortAudio's devices, and opening and closing its streams one at a time."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

from tagstudio.errors import SettingError, TagStudioError

NO_MICROPHONE = "There is no microphone. Connect one and try again, or listen to a file instead."

_lock = threading.RLock()
"""PortAudio is not thread-safe."""
_open_streams: list[Any] = []
_scanned_at = 0.0
_FRESH_S = 3.0
"""A run of clicks on sounds does not wait for a scan each time."""


@dataclass(frozen=True)
class Input:
    index: int
    name: str
    rate_hz: int
    channels: int


def sound_system() -> Any:
    """The `sounddevice` module, whose import starts PortAudio and fails without it."""
    try:
        import sounddevice
    except OSError as error:
        raise TagStudioError(
            "No sound: the PortAudio library is missing (on Debian, install libportaudio2)."
        ) from error
    return sounddevice


def output_device(wanted: str = "") -> dict[str, Any]:
    """The output of that name if it is there, or else the default. Raises if there is none."""
    sounddevice = sound_system()
    with _lock:
        outputs = _listed("output", rescan=time.monotonic() - _scanned_at > _FRESH_S)
        if not any(wanted in ("", device["name"]) for device in outputs):
            outputs = _listed("output", rescan=True)
        with suppress(sounddevice.PortAudioError):
            named = (device for device in outputs if device["name"] == wanted)
            return dict(next(named, None) or sounddevice.query_devices(kind="output"))
    raise TagStudioError("No sound: there is no audio output. Connect one, and play again.")


def output_names() -> list[str]:
    return [device["name"] for device in _listed("output", rescan=True)]


def input_devices(*, rescan: bool = False) -> list[Input]:
    """The default first."""
    return [
        Input(d["index"], d["name"], int(d["default_samplerate"]), min(d["max_input_channels"], 2))
        for d in _listed("input", rescan)
    ]


def _listed(kind: Literal["input", "output"], rescan: bool) -> list[dict[str, Any]]:
    """Only while no stream is open can a rescan find new ones."""
    global _scanned_at
    sounddevice = sound_system()
    with _lock:
        if rescan and not _open_streams:  # PortAudio lists devices only as it starts
            sounddevice._terminate()
            sounddevice._initialize()
            _scanned_at = time.monotonic()
        listed, default = sounddevice.query_devices(), sounddevice.default.device[kind == "output"]
    # Windows lists each device once for each of its sound systems.
    system = listed[default]["hostapi"] if default >= 0 else None
    devices = (
        d
        for d in listed
        if d[f"max_{kind}_channels"] and (d["hostapi"] == system or sys.platform != "win32")
    )
    return sorted(devices, key=lambda device: device["index"] != default)


def find_input(wanted: str = "") -> Input:
    """By number, by name or by a part of the name. Without any, the default."""
    if not (inputs := input_devices()):
        raise TagStudioError(NO_MICROPHONE)
    exact = [device for device in inputs if wanted in (str(device.index), device.name)]
    found = exact or [device for device in inputs if wanted.casefold() in device.name.casefold()]
    if not found:
        names = "; ".join(f"{device.index}: {device.name}" for device in inputs)
        raise SettingError(f"No microphone is called “{wanted}”. There are: {names}.")
    return found[0]


@contextmanager
def opened(kind: Any, *arguments: Any, **options: Any) -> Iterator[Any]:
    """A stream of sounddevice, not yet started."""
    with _lock:
        _open_streams.append(stream := kind(*arguments, **options))
    try:
        yield stream
    finally:
        with _lock:
            _open_streams.remove(stream)
            stream.abort()
            stream.close()
