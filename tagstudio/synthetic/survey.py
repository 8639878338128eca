"""A synthetic survey: four sites for ten days, each with its own invented birds."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.synthetic.birds import SPECIES, call, pitch_track, wind
from tagstudio.synthetic.sounds import RATE_HZ, place

SECONDS = 8.0
FIRST_DAY, DAYS = datetime(2026, 5, 1), 10
SITES = {
    "Alder Wood": (52.21, 0.12),
    "Heath": (52.26, 0.19),
    "Reed Bed": (52.24, 0.07),
    "River Bank": (52.18, 0.15),
}
"""With their latitude and longitude"""

# The chance that each of `SPECIES` is in a recording, at its best hour.
_COMMON = {
    "Alder Wood": (0.9, 0.2, 0.0, 0.7, 0.8),
    "Heath": (0.3, 0.9, 0.6, 0.0, 0.0),
    "Reed Bed": (0.0, 0.0, 0.9, 0.9, 0.1),
    "River Bank": (0.6, 0.5, 0.3, 0.4, 0.3),
}
# By the hour of the recording. The low hooter is a bird of the night.
_ACTIVE = {5: (1, 1, 1, 1, 0.1), 7: (0.7, 0.9, 0.8, 0.5, 0), 21: (0.1, 0.3, 0.1, 0.4, 1)}
_MIGRANT, _ARRIVAL_DAY = "triller", 4
_FLAT_BATTERY, _LAST_POWERED_DAY = "Heath", 6
_DEAD_MICROPHONE, _FIRST_DEAD_DAY = "River Bank", 8


@dataclass(frozen=True)
class Visit:
    """One scheduled recording."""

    site: str
    started: datetime

    @property
    def day(self) -> int:
        return (self.started - FIRST_DAY).days


def schedule() -> Iterator[Visit]:
    """Those that were made: one recorder's battery runs out."""
    for site in SITES:
        for day in range(_LAST_POWERED_DAY + 1 if site == _FLAT_BATTERY else DAYS):
            for hour in _ACTIVE:
                yield Visit(site, FIRST_DAY + timedelta(days=day, hours=hour))


def soundscape(rng: np.random.Generator, visit: Visit) -> tuple[Array, list[Segment]]:
    """The samples, and a box around each call in them."""
    track, calls = wind(rng, SECONDS), list[Segment]()
    if visit.site == _DEAD_MICROPHONE and visit.day >= _FIRST_DEAD_DAY:
        return 0 * track, calls
    chances = np.multiply(_COMMON[visit.site], _ACTIVE[visit.started.hour])
    for species, chance in zip(SPECIES, chances, strict=True):
        if rng.random() >= chance or (species == _MIGRANT and visit.day < _ARRIVAL_DAY):
            continue
        level, pitch = 10 ** rng.uniform(-1.5, -0.5), rng.uniform(0.88, 1.12)
        sound, hz = call(species, pitch), pitch * pitch_track(species)
        starts_s = rng.uniform(0.1, SECONDS - 3.5) + rng.uniform(0.8, 1.3) * np.arange(3)
        for at_s in starts_s.tolist():
            place(track, level * sound, at_s)
            band_hz = float(hz.min()) - 150, float(hz.max()) + 150
            calls.append(Segment(at_s, at_s + len(sound) / RATE_HZ, *band_hz, species))
    return track, calls
