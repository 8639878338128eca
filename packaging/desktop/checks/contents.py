"""Runs inside the build. All that the sources import must be there, and every library must load."""

import ast
import ctypes
import importlib
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QPluginLoader

NEEDS_DASK = {"distributed", "tagstudio.running.cluster"}
OF_OTHER_SYSTEMS = {"fcntl", "msvcrt", "resource", "winreg"}
LINUX_PLUGINS = (
    *("platforms/libqxcb", "platforms/libqwayland", "wayland-shell-integration/libxdg-shell"),
    "platforminputcontexts/libcomposeplatforminputcontextplugin",
    "platforminputcontexts/libibusplatforminputcontextplugin",
    *("platformthemes/libqxdgdesktopportal", "imageformats/libqsvg"),
)


def imported_by(sources: Path) -> Iterator[str]:
    for path in sources.rglob("*.py"):
        if path.stem not in ("__init__", "__main__"):
            yield ".".join(("tagstudio", *path.relative_to(sources).with_suffix("").parts))
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module


def check_modules(sources: Path) -> None:
    runtimes = {"onnxruntime", "ai_edge_litert.interpreter", "flatbuffers"}
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        runtimes = set()  # Intel Macs lack some or all
    names = {*imported_by(sources), *runtimes} - NEEDS_DASK - OF_OTHER_SYSTEMS
    for name in sorted(names):
        importlib.import_module(name)
    print(f"  {len(names)} modules were imported.")


def check_linux_libraries(folder: Path) -> None:
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    for name in LINUX_PLUGINS:
        assert (loader := QPluginLoader(str(plugins / f"{name}.so"))).load(), loader.errorString()
    libraries = [
        path
        for path in folder.rglob("*.so*")
        if not path.is_symlink() and plugins not in path.parents
    ]
    for path in libraries:
        ctypes.CDLL(str(path))
    print(f"  {len(libraries)} libraries and {len(LINUX_PLUGINS)} of Qt's plug-ins were loaded.")


if __name__ == "__main__":
    check_modules(Path(sys.argv[1]))
    if sys.platform == "linux":
        check_linux_libraries(Path(sys.executable).parent)
