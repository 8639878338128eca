"""A list of species, one to a line, by English or scientific name or as BirdNET writes them."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagstudio.dataset import label_key
from tagstudio.errors import FileError
from tagstudio.formats.tables import is_remark
from tagstudio.formats.text import read_lines
from tagstudio.parts import Array

_BETWEEN_NAMES = re.compile(r'[_(),;\t"]')
_HEADINGS = {"species", "name", "commonname", "scientificname", "englishname", "label"}


def read_species_list(path: Path, labels: Sequence[str]) -> tuple[Array, list[str]]:
    """bool (labels,) for those that are listed, and the lines that name none of `labels`."""
    known = {key: index for index, label in enumerate(labels) for key in _keys(label)}
    kept, unknown = np.zeros(len(labels), bool), []
    for line in map(str.strip, read_lines(path)):
        keys = _keys(line)
        if found := [known[key] for key in keys if key in known]:
            kept[found[0]] = True
        elif keys and not (_HEADINGS.intersection(keys) or is_remark(["".join(line.split()[:1])])):
            unknown.append(line)
    if not kept.any():
        raise FileError(path, "It names none of the model's species. Write one to a line.")
    return kept, unknown


def _keys(text: str) -> list[str]:
    names = _BETWEEN_NAMES.split(text.replace("’", "'"))
    return [key for name in names if (key := label_key(name))]
