"""What a person can change about the search for calls."""

import math
from dataclasses import dataclass

from tagstudio.errors import SettingError

GAP_PRESETS = {"Notes": 0.02, "Calls": 0.06, "Phrases": 0.25, "Whole songs": 0.6}
"""Seconds, for `FindSettings.gap_s`"""
SMALLEST_WINDOW, LARGEST_WINDOW = 16, 1 << 20
"""Samples"""


@dataclass(frozen=True)
class FindSettings:
    sensitivity: float = 0.5
    """From 0, for the surest calls only, to 1"""
    low_hz: float = 0.0
    high_hz: float | None = None
    """`None` is the Nyquist frequency"""
    least_s: float = 0.02
    """Shorter boxes are dropped"""
    gap_s: float = GAP_PRESETS["Calls"]
    """Sounds in one band that are no further apart than this share a box"""
    window_size: int | None = None
    """The samples under the window with which boxes are measured. `None` suits it to each box."""

    def __post_init__(self) -> None:
        if not 0 <= self.sensitivity <= 1:
            raise SettingError("The sensitivity must be between 0 and 1.")
        if not all(0 <= value < math.inf for value in (self.low_hz, self.least_s, self.gap_s)):
            raise SettingError("Frequencies and lengths must be finite and not negative.")
        if self.high_hz is not None and not self.high_hz > self.low_hz:
            raise SettingError("The highest frequency must be above the lowest.")
        check_window_size(self.window_size)


def check_window_size(size: int | None) -> None:
    if size is not None and (size % 2 or not SMALLEST_WINDOW <= size <= LARGEST_WINDOW):
        raise SettingError(
            f"The window must be an even number of samples from {SMALLEST_WINDOW} to "
            f"{LARGEST_WINDOW:,}."
        )
