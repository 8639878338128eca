"""The `.tsmodel` file: a zip of a JSON manifest and `.npy` arrays."""

import importlib
import io
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

from tagstudio import features, predictors
from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.models.checks import TRIAL_ERRORS, check_model
from tagstudio.models.model import Model
from tagstudio.models.places import without_places
from tagstudio.parts import ARCHIVE_ERRORS, ArchiveError, read_archive, read_header, write_archive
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
    with _damage_as(path, "it is no zip with a manifest, or was cut short"):
        header = read_header(file)
        if header.get("format") != _FORMAT or type(header.get("version")) is not int:
            raise ArchiveError("its manifest is of another format")
    if header["version"] > FORMAT_VERSION:
        raise FileError(
            path,
            f"This model has format {header['version']}, from a newer TagStudio. This one "
            f"reads up to format {FORMAT_VERSION}. Update TagStudio to use it.",
        )
    with _damage_as(path, "one of its parts or arrays cannot be read"):
        model: Model = read_archive(file)
    with _damage_as(path, "its parts do not fit together"):
        check_model(model)
    return model


@contextmanager
def _damage_as(path: Path, cause: str) -> Iterator[None]:
    """`cause` stands in for what zipfile, numpy or a part would say, which helps no user."""
    try:
        yield
    except (*ARCHIVE_ERRORS, *TRIAL_ERRORS) as error:
        known = error if isinstance(error, ArchiveError) else cause
        raise FileError(
            path, f"Not a TagStudio model, or damaged: {known}. Copy or save it again."
        ) from error


@cache
def _register_parts() -> None:
    for package in (features, predictors):
        for module in pkgutil.iter_modules(package.__path__):
            importlib.import_module(f"{package.__name__}.{module.name}")
