"""What a person can change about the search for calls."""

import math
from dataclasses import dataclass

from tagstudio.errors import SettingError

PRESETS = {
    "auto": "Automatic",
    "birds": "Birds",
    "bats": "Bats",
    "whales": "Whales",
    "frogs": "Frogs or insects",
}
"""The values of `FindSettings.preset`, and their titles"""
GAP_PRESETS = {"Notes": 0.02, "Calls": 0.06, "Phrases": 0.25, "Whole songs": 0.6}
"""Seconds, for `FindSettings.gap_s`"""
SMALLEST_WINDOW, LARGEST_WINDOW = 16, 1 << 20
"""Samples"""

_LOGITS_PER_SENSITIVITY = 6.0


@dataclass(frozen=True)
class FindSettings:
    sensitivity: float = 0.5
    """From 0, for the surest calls only, to 1"""
    low_hz: float = 0.0
    high_hz: float | None = None
    """`None` is the Nyquist frequency"""
    least_s: float | None = None
    """Shorter boxes are dropped. `None` follows the scale."""
    gap_s: float | None = None
    """Sounds in one band no further apart than this share a box. `None` follows the scale."""
    window_size: int | None = None
    """The samples under the window with which boxes are measured. `None` suits it to each box."""
    preset: str = "auto"
    """The kind of sound, which sets the scales of time and frequency: one of `PRESETS`"""

    def __post_init__(self) -> None:
        if not 0 <= self.sensitivity <= 1:
            raise SettingError("The sensitivity must be between 0 and 1.")
        if self.preset not in PRESETS:
            raise SettingError(f"The preset must be one of {', '.join(PRESETS)}.")
        sizes = (self.low_hz, self.least_s, self.gap_s)
        if not all(size is None or 0 <= size < math.inf for size in sizes):
            raise SettingError("Frequencies and lengths must be finite and not negative.")
        if self.high_hz is not None and not self.high_hz > self.low_hz:
            raise SettingError("The highest frequency must be above the lowest.")
        check_window_size(self.window_size)

    @property
    def threshold_logit(self) -> float:
        return _LOGITS_PER_SENSITIVITY * (0.5 - self.sensitivity)

    @property
    def masking_share(self) -> float:
        """Masking fades out as the sensitivity rises from 0.5 to 1."""
        return min(2 * (1 - self.sensitivity), 1)


def check_window_size(size: int | None) -> None:
    if size is not None and (size % 2 or not SMALLEST_WINDOW <= size <= LARGEST_WINDOW):
        raise SettingError(
            f"The window must be an even number of samples from {SMALLEST_WINDOW} to "
            f"{LARGEST_WINDOW:,}."
        )
