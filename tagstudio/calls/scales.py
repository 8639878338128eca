"""The scales of time and frequency at which calls are searched for, and which suit a recording."""

import math
from dataclasses import dataclass, replace

from tagstudio.calls.masking import Masking
from tagstudio.calls.settings import GAP_PRESETS, FindSettings

ULTRASOUND_HZ = 17_000

_INFRASOUND_HZ = 55
_LOWEST_BAT_HZ = 10_000
_WHALE_RATE_HZ, _WHALE_BAND_HZ = 4000, 250
_BAT_RATE_HZ = 50_000
_NOTE_GAP_S = 0.045
"""At speed 1. The frames cannot show a shorter pause."""
_DISTANT_CALLS = Masking(reach_frames=500, margin_db=21, logits_per_db=1.5)


@dataclass(frozen=True)
class Scale:
    """One resolution, with the rules that suit the sounds searched for at it."""

    speed: float = 1
    """The classifier sees the recording as if it were played so many times faster."""
    least_s: float = 0.02
    gap_s: float = GAP_PRESETS["Calls"]
    """These two hold unless the settings give others."""
    band_hz: tuple[float, float] = (0, math.inf)
    """What is searched"""
    peak_hz: tuple[float, float] = (0, math.inf)
    """A call that is loudest outside this band is left to another scale."""
    shared_hz: tuple[float, float] = (0, 0)
    """A call that is loudest in this band gives way to one that another scale finds there."""
    least_db: float = 3.7
    """Above the floor. A fainter pixel is no part of a call."""
    least_peak_db: float = 0
    """Above the floor. Frames that are not near so loud a pixel are skipped."""
    loud_db: float = 20
    """A lasting sound further above the floor than this needs less support from the classifier."""
    lasting_steps: tuple[int, ...] = (1, 2)
    """It must last for the sum of these in frames, to each side."""
    masking: Masking | None = _DISTANT_CALLS
    echo_db: float = 14
    echo_db_per_frame: float = 0.3
    """An echo is `echo_db` fainter than the call, if the call is taken to fade at this rate."""
    edge_db: float = 38
    """A box begins and ends within this of its peak."""
    margin_bands: int = 1
    splits_notes: bool = False
    """Whether boxes are cut at pauses that are too short for the frames"""

    def with_lengths(self, settings: FindSettings) -> "Scale":
        """With the least length and the joining gap of the settings, where they give any."""
        least_s = self.least_s if settings.least_s is None else settings.least_s
        gap_s = self.gap_s if settings.gap_s is None else settings.gap_s
        return replace(self, least_s=least_s, gap_s=gap_s)


BIRDS = Scale()
FROGS = Scale(gap_s=0.12, loud_db=6, lasting_steps=(1,))
WHALES = Scale(8, 0.16, 0.48, band_hz=(0, 10_000), peak_hz=(40, math.inf), shared_hz=(40, 80))
INFRASOUND = Scale(32, 0.5, 1.28, band_hz=(0, 400), peak_hz=(0, _INFRASOUND_HZ))
PULSES = Scale(
    speed=1 / 20,
    least_s=0.0005,
    gap_s=0.0005,
    band_hz=(_LOWEST_BAT_HZ, math.inf),
    peak_hz=(ULTRASOUND_HZ, math.inf),
    least_db=5,
    least_peak_db=13,
    masking=Masking(reach_frames=60, margin_db=10, logits_per_db=1.5),
    echo_db=8,
    echo_db_per_frame=0.15,
    edge_db=18,
    margin_bands=0,
)


def scales_for(settings: FindSettings, rate_hz: int) -> list[Scale]:
    """The one or two scales of a preset, with their lengths. Empty if its band is not recorded."""
    top_hz = min(settings.high_hz or math.inf, rate_hz / 2)
    preset, scales = settings.preset, [BIRDS]
    if preset == "auto" and (rate_hz <= _WHALE_RATE_HZ or top_hz <= _WHALE_BAND_HZ):
        preset = "whales"
    if preset == "whales":
        scales = [WHALES, INFRASOUND]
    elif preset == "frogs":
        scales = [FROGS]
    elif preset == "bats":
        scale = replace(PULSES, peak_hz=PULSES.band_hz) if wants_pulses(settings) else BIRDS
        scales = [replace(scale, band_hz=PULSES.band_hz)] if rate_hz / 2 > _LOWEST_BAT_HZ else []
    elif preset == "auto" and rate_hz > _BAT_RATE_HZ and wants_pulses(settings):
        scales = [replace(BIRDS, peak_hz=(0, 21_000), shared_hz=(11_000, 21_000)), PULSES]
    return [_for_notes(scale, settings) for scale in scales]


def wants_pulses(settings: FindSettings) -> bool:
    """A longer gap asks for a bat's whole pass, which the ordinary frames resolve."""
    return (settings.gap_s or 0) <= GAP_PRESETS["Calls"]


def _for_notes(scale: Scale, settings: FindSettings) -> Scale:
    """Whoever asks for single notes wants a song's soft and harsh ones too."""
    gap_s = settings.gap_s
    if gap_s is not None and scale.speed >= 1 and gap_s < _NOTE_GAP_S * scale.speed:
        least_s = min(scale.least_s, max(2 * gap_s, scale.least_s / 4))
        scale = replace(
            scale,
            least_s=least_s,
            loud_db=min(scale.loud_db, 10),
            lasting_steps=(1,),
            masking=None,
            splits_notes=True,
        )
    return scale.with_lengths(settings)
