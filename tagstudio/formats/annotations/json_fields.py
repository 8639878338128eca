"""Fields of a JSON annotation file, with errors that say where the fault is."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import LARGEST_NUMBER, beyond_limits
from tagstudio.segments import Segment

Fields = dict[str, Any]

_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
"""JSON can spell these, but a table or a project cannot hold them."""


class FieldError(Exception):
    """What is wrong with a value. `reading` adds where it is."""


def parse_json(path: Path, lines: Iterable[str]) -> Any:
    try:
        return json.loads("".join(lines))
    except json.JSONDecodeError as error:
        cause = f"Line {error.lineno} is not valid JSON ({error.msg}). Export the file again."
        raise FileError(path, cause) from error
    except (ValueError, RecursionError) as error:
        cause = "It has a number of thousands of digits, or brackets hundreds deep."
        raise FileError(path, f"{cause} Export the file again.") from error


@contextmanager
def reading(path: Path, place: str, format: str) -> Iterator[None]:
    """Turns a field that is missing or of the wrong kind into an error that names `place`."""
    try:
        yield
    except KeyError as error:
        raise FileError(path, f"{place} has no {error}. Add it, or export again.") from error
    except FieldError as error:
        raise FileError(path, f"{place} is not valid {format}: {error}. Correct it.") from error


def as_fields(value: object, name: str = "it") -> Fields:
    if not isinstance(value, dict):
        raise _wrong(name, value, "an object in { }")
    return value


def optional_fields(fields: Fields, key: str) -> Fields:
    return as_fields(fields.get(key) or {}, key)


def items(fields: Fields, key: str) -> list[Any]:
    if not isinstance(value := fields[key], list):
        raise _wrong(key, value, "a list in [ ]")
    return value


def amount(fields: Fields, key: str, least: float = 0, most: float = LARGEST_NUMBER) -> float:
    value = fields[key]
    if not isinstance(value, int | float) or not least <= value <= most:
        bounds = "of 0 or more" if most == LARGEST_NUMBER else f"from {least:g} to {most:,.0f}"
        raise _wrong(key, value, f"a number {bounds}")
    return float(value)


def optional_amount(fields: Fields, key: str) -> float | None:
    return None if fields.get(key) is None else amount(fields, key)


def as_text(value: object) -> str:
    """Empty for `null`."""
    return "" if value is None else _NO_CHARACTER.sub("\ufffd", str(value))


def checked(segment: Segment) -> Segment:
    low_hz, high_hz = segment.low_hz or 0, segment.high_hz
    if segment.end_s < segment.start_s or (high_hz is not None and high_hz < low_hz):
        raise FieldError("its times or its frequencies are the wrong way round")
    if cause := beyond_limits(segment):
        raise FieldError(cause)
    return segment


def _wrong(name: str, value: object, wanted: str) -> FieldError:
    kinds: dict[type, str] = {list: "a list", dict: "an object"}
    shown = kinds.get(type(value)) or json.dumps(value)[:40]
    return FieldError(f"{name} is {shown}, not {wanted}")
