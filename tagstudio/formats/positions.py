"""Latitudes and longitudes as people type them."""

import re
import unicodedata

_LONGEST = 120
_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEW])? *(?P<sign>[-+])?(?P<degrees>{_NUMBER}(?:[eE][-+]\d\d?)?) *[°o]?"
    rf"(?:(?<=[°o ]) *(?P<minutes>{_NUMBER}) *'?"
    rf"(?:(?<=[' ]) *(?P<seconds>{_NUMBER}) *(?:\"|'')?)?)?"
    r" *(?P<after>[NSEW])?"
)
_PLAIN = str.maketrans("−–′’‘″”“˚", "--'''\"\"\"°")
_BETWEEN = (
    r"; *|, +| +/ +",
    r"(?<=\d[NS]|[ '\"°][NS]),? *(?=\S)",
    r"[, ]+(?=[EW] *\d)",
    r" +",
    r"(?<=\d),(?=[-+]?\d+\.)",
)
"""What may part a latitude from a longitude, the surest first"""


def parse_degrees(text: str, sides: str) -> float:
    """A latitude if `sides` is `NS`, a longitude if `EW`. Raises `ValueError`.

    It may be decimal, or in degrees, minutes and seconds, with a sign or a letter.
    """
    if found := _ANGLE.fullmatch(_plain(text)):
        degrees, minutes, seconds = (
            float((found[part] or "0").replace(",", "."))
            for part in ("degrees", "minutes", "seconds")
        )
        side = (found["before"] or "") + (found["after"] or "")
        value = degrees + minutes / 60 + seconds / 3600
        whole = not found["minutes"] or degrees.is_integer()
        agreeing = side in ("", *sides) and (found["sign"], side) != ("-", sides[0])
        if (
            whole
            and agreeing
            and max(minutes, seconds) < 60
            and value <= 90 * (1 + (sides == "EW"))
        ):
            return round(-value if found["sign"] == "-" or side == sides[1] else value, 7)
    kind, example = ("latitude", "44.21") if sides == "NS" else ("longitude", "-122.26")
    raise ValueError(f"“{text}” is not a {kind}. Write it in degrees, such as {example}.")


def parse_position(text: str) -> tuple[float, float]:
    """A latitude and then a longitude. Raises `ValueError`."""
    for between in _BETWEEN:
        if len(parts := re.split(between, _plain(text).strip("()[] "))) == 2:
            try:
                return parse_degrees(parts[0], "NS"), parse_degrees(parts[1], "EW")
            except ValueError:
                continue
    raise ValueError(f"“{text}” is not a position. Write latitude and longitude as 44.21, -122.26.")


def _plain(text: str) -> str:
    """Empty if it is too long for a position. The patterns would take minutes over such text."""
    plain = unicodedata.normalize("NFKC", text.translate(_PLAIN)).strip()
    return plain if len(plain) <= _LONGEST else ""
