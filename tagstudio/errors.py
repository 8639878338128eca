"""The errors that users see. Each message names the cause and, where there is one, the remedy."""

import os
import sys
from pathlib import Path

NOT_FOUND = "Not found. It may have been moved, renamed or deleted."
REPLACED = "Not found. Another recording has taken its place."
KILLED_WORKER = "Working on it crashed the process twice. It may be damaged, or need more memory."
_WINDOWS_PATH_LIMIT = 260


class TagStudioError(Exception):
    """The root of every expected failure. Anything else is a fault in the program."""


class FileError(TagStudioError):
    """A file cannot be read or written."""

    def __init__(self, path: Path, cause: str | OSError) -> None:
        self.path = path
        self.cause = cause if isinstance(cause, str) else _explain(cause)
        super().__init__(path, self.cause)

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class WrongKindError(FileError):
    """The file is sound, but is not what this model or dataset takes."""


class DamagedError(FileError):
    """A project cannot be trusted as it is. It can be recovered into a new one."""


class KeptError(FileError):
    """A result was not written, since the file in its place may hold someone's work."""


class ColumnsError(FileError):
    """A table was read, but which column holds the labels is not plain."""


class LeftOutError(FileError):
    """Rows of a table name no recording of the project."""


class DataError(TagStudioError):
    """The recordings or their labels are not enough for what was asked."""


class IncompleteLabelsError(DataError):
    """Labels were given, but nothing says where they do not apply."""


class SettingError(TagStudioError):
    """A recipe, setting or value does not exist or is out of range."""


class NotInstalledError(TagStudioError):
    """A pretrained network, or the library that runs it, is missing."""


class DownloadError(TagStudioError):
    """A file could not be fetched whole."""


class TagStudioWarning(UserWarning):
    """A file was skipped, or a result deserves doubt."""


class Cancelled(Exception):
    """Raised inside a job that the user has cancelled."""


def _explain(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return NOT_FOUND + _windows_hint(error)
    return cause_of(error)


def cause_of(error: OSError) -> str:
    """The system's own words, as a sentence."""
    return f"{error.strerror or error}.{_windows_hint(error)}"


def _windows_hint(error: OSError) -> str:
    """Windows says "denied" of a file that is in use, and "not found" of too long a path."""
    if sys.platform == "win32":
        if isinstance(error, PermissionError):
            return " If another program has it open, close it there."
        name = error.filename if isinstance(error.filename, str) else ""
        # A folder's path must leave room for a name of 12 characters.
        if len(os.path.abspath(name)) >= _WINDOWS_PATH_LIMIT - 12:  # noqa: PTH100
            return " Its path may be too long: shorten it, or enable long paths in Windows."
    return ""
