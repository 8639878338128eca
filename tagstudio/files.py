"""Where the program keeps its own files, and how it replaces a file safely."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from tagstudio.errors import FileError, cause_of

_WAITS_FOR_READERS_S = (0.01, 0.03, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()


def data_folder() -> Path:
    """Settings, the default project and the demo."""
    home = os.environ.get("TAGSTUDIO_HOME")
    return Path(home).absolute() if home else platformdirs.user_data_path("TagStudio", False)


def cache_folder() -> Path:
    """The feature cache, which is safe to delete."""
    if os.environ.get("TAGSTUDIO_HOME"):
        return data_folder() / "cache"
    return platformdirs.user_cache_path("TagStudio", False)


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is wholly written.

    If `durable`, or if it replaces a file, it is on the disk by then: a power cut must not leave
    an empty file in place of a good one.
    """
    scratch = path.with_name(f".{os.urandom(6).hex()}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            if durable or path.exists():
                with scratch.open("r+b") as file:
                    os.fsync(file.fileno())
            move_into_place(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"Could not be written: {cause_of(error)}") from error


def move_into_place(source: Path, target: Path) -> None:
    """Windows moves or replaces nothing that is open, if only by a virus scanner for a moment."""
    for wait_s in _WAITS_FOR_READERS_S:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(wait_s)
    source.replace(target)


def common_folder(folders: Iterable[Path]) -> Path:
    """Empty for no folders, or for folders on several drives."""
    try:
        return Path(os.path.commonpath(list(folders)))
    except ValueError:
        return Path()


def stamp_of(path: Path | str) -> str:
    """Changes whenever the file does. Empty if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path takes longer than this)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def without_home(file: str, folder: Path | None) -> str:
    """A path for a table in `folder` that others may get. It does not name the user's home.

    Within the home it is relative to the table, and for a table elsewhere it begins with `~`.
    """
    home = os.path.join(Path.home(), "")  # noqa: PTH118 (it must end in a separator)
    if not file.startswith(home) or home == Path.home().anchor:
        return file
    if folder and folder.absolute().is_relative_to(home):
        return os.path.relpath(file, folder)
    return f"~{os.sep}{file.removeprefix(home)}"
