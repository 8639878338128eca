"""Find the audio that an annotation file is about."""

from collections.abc import Sequence
from pathlib import Path

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.folders import find_recordings
from tagstudio.formats.matching import Matcher, resolve


def find_audio(folder: Path, files: Sequence[Annotated]) -> list[Path | None]:
    """Where each recording is: at its path, or else in or below `folder`."""
    names = [file.file for file in files]
    there = [path for name in names if _is_file(path := resolve(folder, name))]
    below = find_recordings([resolve(folder, ".")]) if len(there) < len(names) else ()
    matcher = Matcher(map(str, (*there, *below)))
    indexes = (match.index for match in matcher.match(names, folder))
    return [None if index is None else Path(matcher.files[index]) for index in indexes]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False
