"""Frozen values made of arrays and plain data, and their form as a zip of JSON and `.npy`.

Everything fitted is a `Part`, so one writer and one reader serve models, evaluations and the
cache. Reading only calls the constructors of registered parts: a file can run no code.
"""

import hashlib
import io
import json
import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import fields
from typing import IO, Any, ClassVar

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

MANIFEST = "manifest.json"
LARGEST_ARCHIVE_BYTES = 4 << 30
_LARGEST_MANIFEST_BYTES = 256 << 20
_MOST_PACKING = 20
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""The others cannot be unpacked only as far as the size that they state."""

_KINDS: dict[str, type["Part"]] = {}


class ArchiveError(ValueError):
    """Damage whose cause can be told to a user, unlike most of `ARCHIVE_ERRORS`."""


class Part:
    """Base of storable dataclasses: `class Linear(Part, kind="linear")`.

    Fields hold arrays, numbers, text, `None`, other parts, and tuples or text-keyed dicts of
    these. The kind and the field names are written to users' files, so they are format.
    """

    kind: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind = kind
            _KINDS[kind] = cls

    def walk(self) -> Iterator["Part"]:
        """This part and every part inside it."""
        yield self
        for field in fields(self):
            value = getattr(self, field.name)
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Part):
                    yield from item.walk()


def digest(value: object) -> str:
    """A hash of everything in a part, or in any value that a part could hold."""
    arrays: list[Array] = []
    result = hashlib.sha256(json.dumps(_flatten(value, arrays)).encode())
    for array in arrays:
        result.update(f"{array.dtype}{array.shape}".encode())
        result.update(array.tobytes())
    return result.hexdigest()[:32]


def write_archive(file: IO[bytes], content: object, **header: object) -> None:
    arrays: list[Array] = []
    manifest = {**header, "content": _flatten(content, arrays)}
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal content gives equal bytes.
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1))
        for index, array in enumerate(arrays):
            with archive.open(f"arrays/{index}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_header(file: IO[bytes]) -> dict[str, Any]:
    """The manifest alone, to check the format's version before reading the rest."""
    with _open(file) as archive:
        return dict(json.loads(_take(archive, MANIFEST)))


def read_archive(file: IO[bytes]) -> Any:
    """The stored content. Raises one of `ARCHIVE_ERRORS` if the file is damaged."""
    with _open(file) as archive:
        return _rebuild(json.loads(_take(archive, MANIFEST))["content"], archive)


ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    LookupError,
    ValueError,
    TypeError,
    EOFError,
    RuntimeError,
    OverflowError,
    zlib.error,
    tokenize.TokenError,
    SyntaxError,
)


def _open(file: IO[bytes]) -> zipfile.ZipFile:
    archive, packed_bytes = zipfile.ZipFile(file), file.seek(0, io.SEEK_END)
    unpacked_bytes = sum(member.file_size for member in archive.infolist())
    if unpacked_bytes > LARGEST_ARCHIVE_BYTES:
        raise ArchiveError("it unpacks to more than 4 GiB")
    # TagStudio does not compress, and a person who zips the files anew gains little.
    if unpacked_bytes > _MOST_PACKING * packed_bytes + (1 << 20):
        raise ArchiveError(f"it unpacks to more than {_MOST_PACKING} times its size")
    if any(member.compress_type not in _PACKINGS for member in archive.infolist()):
        raise ArchiveError("it is packed in an unusual way")
    if any(not 0 <= member.header_offset < packed_bytes for member in archive.infolist()):
        raise ArchiveError("its index points outside it")
    if MANIFEST not in archive.NameToInfo:
        raise ArchiveError(f"it has no {MANIFEST}")
    if archive.getinfo(MANIFEST).file_size > _LARGEST_MANIFEST_BYTES:
        raise ArchiveError("its manifest is larger than 256 MB")
    return archive


def _take(archive: zipfile.ZipFile, name: str) -> bytes:
    """A member, and no more of it than its stated size, which is all that `_open` has checked."""
    # Taken from the index, or a small file could name one large array a million times.
    with archive.open(member := archive.NameToInfo.pop(name)) as file:
        return file.read(member.file_size)


def _flatten(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, Part):
        content = {f.name: _flatten(getattr(value, f.name), arrays) for f in fields(value)}
        return {"$part": value.kind, **content}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"$array": f"arrays/{len(arrays) - 1}.npy"}
    if isinstance(value, dict):
        return {"$dict": {key: _flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [_flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(node: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(node, list):
        return tuple(_rebuild(item, archive) for item in node)
    if not isinstance(node, dict):
        return node
    if "$array" in node:
        return _read_array(_take(archive, node["$array"]))
    if "$dict" in node:
        return {key: _rebuild(item, archive) for key, item in dict(node["$dict"]).items()}
    if not (part := _KINDS.get(kind := node["$part"])):
        raise ArchiveError(f"it has a part of the unknown kind {json.dumps(kind)[:40]}")
    return part(**{key: _rebuild(item, archive) for key, item in node.items() if key != "$part"})


def _read_array(data: bytes) -> Array:
    # `np.load` would allocate whatever shape the header declares; a view of the bytes cannot.
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    return flat.reshape(shape, order="F" if fortran_order else "C")
