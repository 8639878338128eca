"""Find the files that a table names, also after they were converted or moved."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tagstudio.dataset import Example
from tagstudio.formats.folders import RECORDING_SUFFIXES, find_recordings


def resolve(folder: Path, name: str) -> Path:
    """The absolute path of a file that a table in `folder` names, on any system."""
    return Path(os.path.normpath(folder.absolute() / name.replace("\\", "/")))


def match_files(root: Path, examples: Sequence[Example]) -> list[Example]:
    """Give each missing file the one recording below `root` that has its name, suffix aside.

    It is looked for in the folder that the row names, and elsewhere only if the row names no
    folder that exists. With two candidates, or two rows that want one, the file stays missing.
    """
    named = {example.path for example in examples}
    missing = {path for path in named if not os.path.isfile(path)}  # noqa: PTH113 (never raises)
    if not missing:
        return list(examples)
    root = resolve(root, ".")
    by_stem = defaultdict(list)
    for path in find_recordings([root], RECORDING_SUFFIXES):
        if path not in named:
            by_stem[_stem(path)].append(path)
    found: dict[Path, list[Path]] = {}
    for path in missing:
        candidates = by_stem[_stem(path)]
        beside = [other for other in candidates if _fold(other.parent) == _fold(path.parent)]
        if beside or (path.parent != root and os.path.isdir(path.parent)):  # noqa: PTH112
            candidates = beside
        found[path] = candidates
    claims = Counter(candidates[0] for candidates in found.values() if len(candidates) == 1)

    def matched(example: Example) -> Example:
        if (candidates := found.get(example.path)) is None:
            return example
        if len(candidates) == 1 and claims[candidates[0]] == 1:
            return replace(example, path=candidates[0])
        names = " and ".join(str(each.relative_to(root)) for each in candidates[:2])
        cause = f"could be {names}" if candidates[1:] else f"and another row could both be {names}"
        where = f"Line {example.line}: " if example.line else ""
        return replace(
            example, problem=f"{where}“{example.name}” {cause if names else 'was not found'}."
        )

    return list(map(matched, examples))


def _stem(path: Path) -> str:
    return _fold(path.stem if path.suffix.lower() in RECORDING_SUFFIXES else path.name)


def _fold(name: str | Path) -> str:
    return unicodedata.normalize("NFC", str(name)).casefold()
