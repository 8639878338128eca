"""Where the program keeps its own files, and how it replaces a file safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from tagstudio.errors import FileError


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
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"Could not be written: {error.strerror or error}.") from error


def stamp_of(path: Path | str) -> str:
    """Changes whenever the file does. Empty if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path takes longer than this)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
