"""The systems for which the pinned packages have wheels. `check_wheels.py` tests this table."""

from __future__ import annotations  # the launcher must be able to refuse an old Python

import platform
import sys
import sysconfig
from typing import NamedTuple

PYTHONS = ((3, 11), (3, 12), (3, 13), (3, 14))


class System(NamedTuple):
    name: str
    processor: str
    version: tuple[int, ...]
    """Of Windows, of macOS, or on Linux of glibc. Empty for a Linux with another C library"""
    python: tuple[int, ...]


def oldest_served(python: tuple[int, ...]) -> list[System]:
    early = python < (3, 14)  # the releases of Qt for older glibc end at Python 3.13
    return [
        System("Windows", "x86_64", (10,), python),
        System("macOS", "aarch64", (13, 0), python),
        System("macOS", "x86_64", (13, 0), python),
        System("Linux", "x86_64", (2, 28) if early else (2, 34), python),
        System("Linux", "aarch64", (2, 31) if early else (2, 39), python),
    ]


def has_networks(system: System) -> bool:
    """Whether the extra `pretrained` can be installed. ONNX Runtime has left the older Macs."""
    older_mac = system.name == "macOS" and (system.processor == "x86_64" or system.version < (14,))
    return not older_mac or system.python < (3, 14)


def this_system() -> System:
    processor, version = platform.machine(), ""
    if sys.platform == "win32":  # Python for x86 also runs on ARM, so its own kind is what counts
        processor, version = sysconfig.get_platform().rpartition("-")[2], platform.version()
    elif sys.platform == "darwin":
        version = platform.mac_ver()[0]
    elif platform.libc_ver()[0] == "glibc":
        version = platform.libc_ver()[1]
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(processor, processor)
    return System(
        "macOS" if sys.platform == "darwin" else platform.system(),
        processor if sys.maxsize > 2**32 else "32 bits",
        tuple(int(part) for part in version.split(".")[:2] if part.isdigit()),
        sys.version_info[:2],
    )


def refusal(system: System) -> str:
    """Why TagStudio cannot be installed there, or nothing if it can."""
    if system.python < PYTHONS[0]:
        return f"TagStudio needs Python 3.11 or later, and this is {dotted(system.python)}."
    oldest = {s[:2]: s.version for s in oldest_served(system.python)}.get(system[:2])
    if oldest is None:
        remedy = " Use the 64-bit Python for x86 (AMD64)." if system.name == "Windows" else ""
        return (
            f"TagStudio's libraries are not built for {system.name} on {system.processor}.{remedy}"
        )
    if system.version >= oldest:
        return ""
    needed = "glibc" if system.name == "Linux" else system.name
    text = (
        f"With Python {dotted(system.python)}, TagStudio's libraries need {needed} "
        f"{dotted(oldest)} or later, and this system has {dotted(system.version) or 'none'}."
    )
    if system.python > (3, 13) and not refusal(system._replace(python=(3, 13))):
        text += " Python 3.11 to 3.13 will work here."
    return text


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
