"""Match the file names in a table to recordings. An ambiguous name matches none."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from tagstudio.audio.decode import PACKED_SUFFIXES
from tagstudio.dataset import Example
from tagstudio.formats.folders import RECORDING_SUFFIXES, find_recordings

_ABSOLUTE = re.compile(r"([A-Za-z]:|~|\.\.)?[\\/]")
_COMMON_FOLDER = re.compile(r"data\d*|audio|wavs?|recordings?|sounds?|files?|clips?|[\d_ -]+")
_SUFFIXES = RECORDING_SUFFIXES | PACKED_SUFFIXES
_EXACT = 1_000_000
"""The fit of a path that is the file's own. Others count the folders that they share with it."""

_Folders = tuple[str, ...]


@dataclass(frozen=True)
class FileMatch:
    index: int | None
    """Among the matcher's `files`"""
    problem: str = ""
    """Why there is none, to follow the name in a sentence"""
    namesake: int | None = None
    """The only file of that name, where its folder ruled it out"""


def resolve(folder: Path, name: str) -> Path:
    """The absolute path of a file that a table in `folder` names, on any system."""
    if (name := name.replace("\\", "/")).startswith("~/"):
        folder, name = Path.home(), name[2:]
    return Path(os.path.normpath(folder.absolute() / name))


class Matcher:
    """Letter case, composed or decomposed accents, separators and audio suffixes do not count."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        self.files: list[str] = []
        self._exact: dict[str, int] = {}
        self._by_stem: defaultdict[str, list[tuple[int, _Folders]]] = defaultdict(list)
        self._folder_names: set[str] = set()
        self.extend(files)

    def extend(self, files: Iterable[str]) -> None:
        for file in files:
            if file not in self._exact:
                self._exact[file] = index = len(self.files)
                self.files.append(file)
                folders = _folders_of(file.rpartition(os.sep)[0])
                self._by_stem[stem_key(file)].append((index, folders))
                self._folder_names.update(folders)

    def match(self, names: Sequence[str], folder: Path) -> list[FileMatch]:
        """Match the names in a table that lies in `folder`. Each file matches one name at most."""
        folder, once = resolve(folder, "."), dict.fromkeys(names)
        found = {name: self._match(name, folder) for name in once}
        claims = defaultdict(list)
        for name, (match, fit) in found.items():
            claims[match.index].append((fit, name))

        def unless_contested(name: str) -> FileMatch:
            match, fit = found[name]
            if match.index is None or len(claims[match.index]) == 1:
                return match
            rivals = (each for each, other in claims[match.index] if _parts(other) != _parts(name))
            if fit < _EXACT and fit <= max(rivals, default=-1):
                return FileMatch(None, f"and another row could both be {self.files[match.index]}")
            return match

        return list(map(unless_contested, names))

    def _match(self, name: str, folder: Path) -> tuple[FileMatch, int]:
        """The match, and its fit."""
        path = resolve(folder, name)
        if (index := self._exact.get(str(path))) is not None:
            return FileMatch(index), _EXACT
        namesakes = self._by_stem.get(stem_key(name), [])
        place, table = _parts(str(path))[:-1], _parts(str(folder))
        fits = {index: _EXACT - 2 for index, folders in namesakes if folders == place}
        is_there = os.path.isfile(path)  # noqa: PTH113 (never raises)
        named, is_absolute = _parts(name)[:-1], bool(_ABSOLUTE.match(name))
        if is_there and not fits:  # that file is meant, even if by another way to it
            fits = {i: _EXACT for i, _ in namesakes if _is_same_file(path, self.files[i])}
        elif not fits and not (named and os.path.isdir(path.parent) and not is_absolute):  # noqa: PTH112
            for index, folders in namesakes:
                if (fit := self._fit(named, is_absolute, table, folders)) is not None:
                    fits[index] = 2 * fit
        for index in fits:
            fits[index] += (
                _parts(self.files[index])[-1] == _parts(name)[-1] and fits[index] < _EXACT
            )
        best = Counter(fits).most_common(2)
        if len(best) == 1 or (best and best[0][1] > best[1][1]):
            return FileMatch(best[0][0]), best[0][1]
        if best:
            return FileMatch(None, f"could be {' or '.join(self.files[i] for i, _ in best)}"), 0
        if not namesakes:
            return FileMatch(None, "was not found"), 0
        only = namesakes[0][0] if len(namesakes) == 1 and not is_there else None
        return FileMatch(None, f"is in another folder than {self.files[namesakes[0][0]]}", only), 0

    def _fit(
        self, named: _Folders, is_absolute: bool, table: _Folders, own: _Folders
    ) -> int | None:
        """How many folders agree with those of the file, `own`. `None` if any conflicts."""
        if not named:  # then the table's own folder is all there is to go by
            inside = own[: len(table)] == table
            shared = folders_in_common(table, own)
            if (
                not inside
                and table[: len(own)] != own
                and self._folders_conflict(table, own, shared)
            ):
                return None
            return 1000 * (inside or table[: len(own)] == own) + shared
        shared = folders_in_common(named, own)
        if shared == len(named):
            return shared
        if self._folders_conflict(named, own, shared):
            return None
        distinctive = any(
            not _COMMON_FOLDER.fullmatch(name) for name in named[len(named) - shared :]
        )
        # Folders above the table, or above one with a name of its own, may well have been renamed.
        return (
            shared if own[: len(own) - shared] == table or (distinctive and is_absolute) else None
        )

    def _folders_conflict(self, one: _Folders, own: _Folders, shared: int) -> bool:
        """Whether the first folders that differ are two places, such as sites, cards or years."""
        if shared in (len(one), len(own)):
            return False
        first, second = one[-shared - 1], own[-shared - 1]
        if _COMMON_FOLDER.fullmatch(first) and not first[:1].isdecimal():
            return False
        alike = re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)
        lettered = len(first) > 1 and first[:-1] == second[:-1]
        below = one[: -shared - 1][-1:] == (second,)
        return alike or lettered or below or (first in self._folder_names and first not in own)


def match_files(root: Path, examples: Sequence[Example]) -> list[Example]:
    """Give each row whose file is missing the one recording below `root` that it can mean."""
    named = {example.path for example in examples}
    missing = {path for path in named if not os.path.isfile(path)}  # noqa: PTH113 (never raises)
    if not missing:
        return list(examples)
    root = resolve(root, ".")
    files = [str(p) for p in find_recordings([root], RECORDING_SUFFIXES) if p not in named]
    lost = {e.path: _name_from(root, e) for e in examples if e.path in missing}
    matches = dict(zip(lost, Matcher(files).match(list(lost.values()), root), strict=True))

    def matched(example: Example) -> Example:
        if (match := matches.get(example.path)) is None:
            return example
        if match.index is not None:
            return replace(example, path=Path(files[match.index]))
        where = f"Line {example.line}: " if example.line else ""
        problem = match.problem.replace(f"{root}{os.sep}", "")
        return replace(example, problem=f"{where}“{example.name}” {problem}.")

    return list(map(matched, examples))


def stem_key(file: str) -> str:
    """The case-folded name without folders or an audio suffix. Other dots stay."""
    name = _fold(file).rpartition("/")[2]
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix in _SUFFIXES else name


def folders_in_common(one: Sequence[str], other: Sequence[str]) -> int:
    """How many trailing folders two paths share."""
    pairs = zip(one[::-1], other[::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _name_from(root: Path, example: Example) -> str:
    return example.name if resolve(root, example.name) == example.path else str(example.path)


def _parts(file: str) -> _Folders:
    parts = (part for part in _fold(file).split("/") if part not in ("", ".", ".."))
    return tuple(part for part in parts if part[1:] != ":") or ("",)


_folders_of = lru_cache(maxsize=64)(_parts)


def _fold(file: str) -> str:
    return unicodedata.normalize("NFC", file).casefold().replace("\\", "/")


def _is_same_file(path: Path, other: str) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return False
