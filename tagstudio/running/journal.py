"""Which files a long run has finished, so that an interrupted one can go on."""

import json
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from tagstudio.errors import FileError
from tagstudio.files import cache_folder, stamp_of
from tagstudio.parts import digest


@dataclass(frozen=True)
class Done:
    file: str
    stamp: str
    value: Any
    """Plain data that the run wants to remember, such as how long its output then was"""


class Journal:
    """One for each output. It lies in the cache, and without it a run simply starts afresh."""

    def __init__(self, output: Path, settings: object) -> None:
        self._path = cache_folder() / "runs" / digest(str(output.absolute()))
        self._settings = digest(settings)

    def read(self) -> list[Done]:
        """Nothing if the last run had other settings."""
        entries = []
        with suppress(OSError, ValueError, TypeError):  # a kill can cut the last line
            first, *lines = self._path.read_text().splitlines()
            for line in lines if first == self._settings else ():
                entries.append(Done(*json.loads(line)))
        return entries

    def begin(self, kept: list[Done]) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text("".join([f"{self._settings}\n", *map(_line, kept)]))
        except OSError as error:
            if self._path.exists():  # a later run would trust it
                raise FileError(self._path, error) from error

    def add(self, path: Path, value: object) -> None:
        with suppress(OSError), self._path.open("a") as file:
            file.write(_line(Done(str(path), stamp_of(path), value)))


def _line(entry: Done) -> str:
    return json.dumps(astuple(entry)) + "\n"
