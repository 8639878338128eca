"""Makes the Linux build smaller without changing what its libraries do."""

import filecmp
import os
import struct
import subprocess
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_SEGMENT = struct.Struct("<IIQQQQQQ")
_PAGE_BYTES = 1 << 16
"""The largest page size of Linux on x86-64 and ARM64"""


def needed_libraries(files: Mapping[str, str], is_root: Callable[[str], bool]) -> set[str]:
    """Of `files`, which maps names in the build to sources, the roots and all that they link to."""
    listing = subprocess.check_output(["objdump", "-p", *files.values()], text=True)
    links: defaultdict[str, list[str]] = defaultdict(list)
    for line in listing.splitlines():
        if " file format " in line:
            source = line.rpartition(":")[0]
        elif line.startswith("  NEEDED "):
            links[source].append(line.split()[1])
    found, waiting = set(), list(filter(is_root, files))
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += (other for other in files if other.split("/")[-1] in links[files[name]])
    return found


def loaded_part(library: bytes) -> bytes:
    """An ELF file without its debug symbols, section table and padding.

    `strip` lays a file out anew from its sections, which can break one that auditwheel has patched.
    This only leaves out pages that no segment touches, so the loader maps the same bytes.
    """
    if not library.startswith(_ELF_64_LITTLE_ENDIAN):
        return library
    (table,), (count,) = (
        struct.unpack_from("<Q", library, 32),
        struct.unpack_from("<H", library, 56),
    )
    table_end = table + count * _SEGMENT.size
    segments = list(_SEGMENT.iter_unpack(library[table:table_end]))
    spans = [(0, 64), (table, table_end), *((s[2], s[2] + s[5]) for s in segments)]
    pages = sorted(
        {page for a, b in spans for page in range(a // _PAGE_BYTES, b // _PAGE_BYTES + 1)}
    )

    def moved(offset: int) -> int:
        return pages.index(offset // _PAGE_BYTES) * _PAGE_BYTES + offset % _PAGE_BYTES

    result = bytearray().join(library[p * _PAGE_BYTES : (p + 1) * _PAGE_BYTES] for p in pages)
    del result[moved(max(end for _, end in spans)) :]
    struct.pack_into("<QQ", result, 32, moved(table), 0)
    struct.pack_into("<HH", result, 60, 0, 0)
    for index, (kind, flags, offset, *addresses_and_sizes, alignment) in enumerate(segments):
        entry = kind, flags, moved(offset), *addresses_and_sizes, min(alignment, _PAGE_BYTES)
        _SEGMENT.pack_into(result, moved(table) + index * _SEGMENT.size, *entry)
    return bytes(result)


def shrink(folder: Path) -> None:
    """Cut each library down to its `loaded_part`, and make second copies links to the first."""
    first: dict[str, Path] = {}
    for path in sorted(folder.rglob("*.so*")):
        # Qt's are stripped already, and it looks for a plug-in's description in its sections.
        if path.is_symlink() or "PySide6" in path.relative_to(folder).parts:
            continue
        path.write_bytes(loaded_part(path.read_bytes()))
        twin = first.setdefault(path.name, path)
        if twin != path and filecmp.cmp(twin, path, shallow=False):
            path.unlink()
            path.symlink_to(os.path.relpath(twin, path.parent))
