"""Fields of a JSON annotation file, with errors that say where the fault is."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tagstudio.errors import FileError


def parse_json(path: Path, lines: Iterable[str]) -> Any:
    try:
        return json.loads("".join(lines))
    except json.JSONDecodeError as error:
        cause = f"Line {error.lineno} is not valid JSON ({error.msg}). Export the file again."
        raise FileError(path, cause) from error


@contextmanager
def reading(path: Path, place: str, format: str) -> Iterator[None]:
    """Turns a field that is missing or of the wrong kind into an error that names `place`."""
    try:
        yield
    except KeyError as error:
        raise FileError(path, f"{place} has no {error}. Add it, or export again.") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise FileError(path, f"{place} is not valid {format}: {error}. Correct it.") from error


def amount(fields: dict[str, Any], key: str) -> float:
    value = fields[key]
    if not isinstance(value, int | float) or not 0 <= value < 1e12:
        raise ValueError(f"{key} is {json.dumps(value)[:40]}, not a number of 0 or more")
    return float(value)


def optional_amount(fields: dict[str, Any], key: str) -> float | None:
    return None if fields.get(key) is None else amount(fields, key)
