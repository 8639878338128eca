"""Whole columns of numbers as text, several times as fast as one cell after another."""

import numpy as np

from tagstudio.parts import Array

_DIGITS = 15
_TRIPLES = np.frombuffer(b"".join(b"%03d" % number for number in range(1000)), "V3")


def decimal_texts(values: Array, decimals: int, *, trimmed: bool = False) -> list[str]:
    """Each with 1 to 14 decimals, as `format` gives it. NaN is empty.

    If `trimmed`, zeros at the end are dropped, down to one decimal.
    """
    scaled = np.nan_to_num(values.astype(float), nan=-1).clip(-1, 10**_DIGITS) * 10**decimals
    whole = np.rint(scaled)
    # The product is rounded, which near a half could tip the last digit.
    plain = (0.5 - np.abs(scaled - whole) > np.spacing(scaled)) & (whole < 10**_DIGITS)
    plain &= ~np.signbit(scaled)
    texts = _texts(np.where(plain, whole, 0).astype(np.int64), decimals, trimmed)
    for row in np.flatnonzero(~plain).tolist():
        text = f"{values[row]:.{decimals}f}".replace("nan", "")
        text = text.rstrip("0") if trimmed else text
        texts[row] = text + "0" * text.endswith(".")
    return texts


def _texts(whole: Array, decimals: int, trimmed: bool) -> list[str]:
    """Whole numbers from zero, with a point before their last digits."""
    triples = np.empty((len(whole), _DIGITS // 3), np.intp)
    for column in triples.T[::-1]:
        column[:] = whole - 1000 * (whole := whole // 1000)
    digits, units = _TRIPLES[triples].view(np.uint8).T, _DIGITS - decimals
    characters = np.insert(digits, [units, _DIGITS], [[ord(".")], [ord(",")]], axis=0)
    for places in (characters[: units - 1], characters[-2 : units + 1 : -1] if trimmed else ()):
        spare = np.ones(len(whole), bool)
        for place in places:
            spare &= place == ord("0")
            place *= ~spare
    return characters.T.tobytes().translate(None, b"\0").decode().split(",")[:-1]
