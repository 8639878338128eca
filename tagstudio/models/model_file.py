"""The `.tsmodel` file: a zip of a JSON manifest and `.npy` arrays."""

import importlib
import io
import pkgutil
from functools import cache
from pathlib import Path
from typing import IO

from tagstudio import features, predictors
from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.models.checks import check_model
from tagstudio.models.model import Model
from tagstudio.models.places import without_places
from tagstudio.parts import ARCHIVE_ERRORS, read_archive, read_header, write_archive
from tagstudio.version import __version__

MODEL_SUFFIX = ".tsmodel"
FORMAT_VERSION = 2
_FORMAT = "tagstudio-model"


def save_model(model: Model, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        _write(model, file)


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as file:
            return _read(file, path)
    except OSError as error:
        raise FileError(path, error) from error


def model_to_bytes(model: Model) -> bytes:
    _write(model, file := io.BytesIO())
    return file.getvalue()


def model_from_bytes(data: bytes, source: Path) -> Model:
    return _read(io.BytesIO(data), source)


def _write(model: Model, file: IO[bytes]) -> None:
    shared = without_places(model)
    write_archive(file, shared, format=_FORMAT, version=FORMAT_VERSION, written_by=__version__)


def _read(file: IO[bytes], path: Path) -> Model:
    _register_parts()
    try:
        header = read_header(file)
        if header["format"] != _FORMAT:
            raise ValueError("another format")
        if header["version"] > FORMAT_VERSION:
            raise FileError(
                path,
                f"This model has format {header['version']}, from a newer TagStudio. This one "
                f"reads up to format {FORMAT_VERSION}. Update TagStudio to use it.",
            )
        model = read_archive(file)
        check_model(model)
    except (*ARCHIVE_ERRORS, AttributeError, ArithmeticError, MemoryError) as error:
        raise FileError(path, f"Not a TagStudio model, or damaged ({error}).") from error
    return model


@cache
def _register_parts() -> None:
    for package in (features, predictors):
        for module in pkgutil.iter_modules(package.__path__):
            importlib.import_module(f"{package.__name__}.{module.name}")
