"""Ways to hear a recording again, a little changed, where a label has few examples."""

from tagstudio.parts import Array

_SPEED = 1.15
_SHARE = 0.6

VARIATIONS = ("faster", "slower", "start", "end")


def varied(samples: Array, rate_hz: int, variation: str) -> tuple[Array, int]:
    """The samples to analyse, and the rate at which to take them. Pitch follows speed."""
    count = max(round(_SHARE * len(samples)), 1)
    return {
        "": (samples, rate_hz),
        "faster": (samples, round(rate_hz * _SPEED)),
        "slower": (samples, round(rate_hz / _SPEED)),
        "start": (samples[:count], rate_hz),
        "end": (samples[-count:], rate_hz),
    }[variation]
