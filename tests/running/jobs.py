"""Work that worker processes can import."""

import os
import time
from pathlib import Path

from tagstudio.errors import DataError, FileError


def obey(path, progress):
    """Does what the file's name says, and returns its name, its text and the process."""
    print("libraries print")
    if "crash" in path.name or ("once" in path.name and not path.with_suffix(".seen").exists()):
        path.with_suffix(".seen").touch()
        os._exit(9)
    if "bad" in path.name:
        raise FileError(path, "Bad.")
    if "fatal" in path.name:
        raise DataError("Fatal.")
    if "slow" in path.name:
        progress.advance(0.5)
        time.sleep(60)
    return path.name, path.read_text(), os.getpid()


def variable(_path, _progress):
    return os.environ["TAGSTUDIO_HOME"]


class CountedWork:
    """Notes in a file each time that it arrives in a process."""

    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        with Path(state["log"]).open("a") as file:
            file.write("x")

    def __call__(self, _path, _progress):
        time.sleep(0.02)


def with_group_size(values):
    return [(value, len(values)) for value in values]


def name_and_size(path, value):
    (name, _text, _pid), size = value
    assert name == path.name
    return name, size


def given(value, _progress):
    return value
