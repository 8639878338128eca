"""Find the audio that an annotation file is about."""

import os
from collections.abc import Sequence
from pathlib import Path

from tagstudio.dataset import Example
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.matching import match_files, resolve


def find_audio(folder: Path, files: Sequence[Annotated]) -> list[Path | None]:
    """Where each recording is: at its path, or else under its name in or below `folder`."""
    wanted = [Example(resolve(folder, file.file), file.file) for file in files]
    found = (example.path for example in match_files(folder, wanted))
    return [path if os.path.isfile(path) else None for path in found]  # noqa: PTH113 (never raises)
