"""The one-folder build: `python3 packaging/launch.py --build` runs PyInstaller on this."""

import re
import shutil
import sys
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_dynamic_libs, collect_submodules
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from tagstudio import __version__

sys.path.insert(0, CONF["specpath"])
from shrink import needed_libraries, shrink

Entry = tuple[str, str, str]
"""A file's name in the build, its source and its kind"""

HERE = Path(CONF["specpath"])
ROOT = HERE.parent.parent
ICON = ROOT / "resources" / "icon.svg"
LITERT = ("ai_edge_litert.interpreter", "ai_edge_litert.schema_py_generated")
RUNTIMES = [n for n in ("onnxruntime", *LITERT) if find_spec(n.split(".")[0])]
# What the dependencies can use if they find it, and TagStudio does not need.
UNUSED_MODULES = [
    *("IPython", "PIL", "dask", "distributed", "hypothesis", "librosa", "llvmlite"),
    *("matplotlib", "mypy", "numba", "pandas", "pyarrow", "tensorflow", "torch"),
    *("cryptography", "pydantic", "pytest", "setuptools", "skimage", "tkinter"),
    *("attr", "attrs", "certifi", "psutil", "requests", "rich", "tornado", "urllib3", "yaml"),
    *("curses", "dbm", "pydoc_data", "readline"),
    *("PySide6.QtNetwork", "PySide6.QtTest"),
]
UNUSED_FILES = (
    # The networks run on the processor, through LiteRT's interpreter.
    *("ai_edge_litert/vendors/*", "ai_edge_litert/*Accelerator*", "ai_edge_litert/libLiteRt.so"),
    "PySide6/*translations/*",  # the window is in English, and loads none
    # Qt without a desktop, and kinds of picture that are neither read nor written
    *("*/plugins/egldeviceintegrations/*", "*/plugins/generic/libq*evdev*", "*/*qtuiotouch*"),
    *(f"*/plugins/platforms/libq{name}*" for name in ("eglfs", "linuxfb", "minimal", "vk", "vnc")),
    *(f"*/plugins/imageformats/*q{name}.*" for name in ("tga", "tiff", "wbmp", "webp")),
    "qtawesome/fonts/[!m]*",  # the icons are all Material Design 6
    "qtawesome/fonts/materialdesignicons5*",
    "sklearn/datasets/*/*",
)
# These load the plug-ins and the configuration of the system that they came with.
LEFT_TO_THE_SYSTEM = (
    *("libasound.*", "libportaudio*", "libjack*", "libfontconfig*", "libfreetype*"),
    *("libglib-*", "libgthread-*", "libstdc++*", "libgcc_s*"),
)


def without(entries: list[Entry], patterns: tuple[str, ...]) -> list[Entry]:
    return [e for e in entries if not any(fnmatch(Path(e[0]).as_posix(), p) for p in patterns)]


def without_orphans(entries: list[Entry]) -> list[Entry]:
    """Leave out the libraries that came only for the sake of a file that was left out."""
    # This one is loaded only on a desktop that has GTK, so it uses that desktop's libraries.
    counted = without(entries, ("*/libqgtk3.so",))
    sources = {name: source for name, source, kind in counted if kind in ("BINARY", "EXTENSION")}
    only_linked_to = re.compile(r"lib(?!python)[^/]*|PySide6/Qt/lib/.*")
    needed = needed_libraries(sources, lambda name: not only_linked_to.fullmatch(name))
    return [entry for entry in entries if entry[0] in needed or entry[0] not in sources]


def icon_file(suffix: str) -> str:
    reader, path = QImageReader(str(ICON)), Path(CONF["workpath"], f"tagstudio{suffix}")
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(str(path)):
        sys.exit(f"Could not write {path}.")
    return str(path)


def document_type(name: str, suffix: str) -> dict[str, object]:
    return {
        "CFBundleTypeName": f"TagStudio {name}",
        "CFBundleTypeExtensions": [suffix],
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": "Owner",
    }


analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    binaries=collect_dynamic_libs("ai_edge_litert"),
    datas=[(str(ROOT / "resources" / "*.*"), "tagstudio/resources")],
    hiddenimports=[*collect_submodules("tagstudio"), *RUNTIMES, "qtawesome"],  # found by name
    excludes=UNUSED_MODULES,
)
found = [*analysis.binaries, *analysis.datas]
kept = without(found, UNUSED_FILES)
if sys.platform == "linux":
    kept = without_orphans(without(kept, LEFT_TO_THE_SYSTEM))
gone = {entry[0] for entry in found} - {entry[0] for entry in kept}
kept = [entry for entry in kept if not (entry[2] == "SYMLINK" and entry[1] in gone)]

# macOS and Windows want one program without a console for the window, and one with for scripts.
icon = {"darwin": icon_file(".icns"), "win32": icon_file(".ico")}.get(sys.platform)
names = ["tagstudio"] if sys.platform == "linux" else ["tagstudio-window", "tagstudio"]
archive = PYZ(analysis.pure)
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=n,
        console=n == "tagstudio",
        icon=icon,
    )
    for n in names
]
folder = COLLECT(*programs, kept, name="TagStudio")
if sys.platform == "linux":
    shrink(Path(folder.name))

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="TagStudio Audio.app",
        icon=icon,
        bundle_identifier="org.tagstudio.audio",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "tagstudio-window",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSMicrophoneUsageDescription": "TagStudio listens when you press Listen, to name "
            "the scene and its sounds. Nothing is stored unless you record.",
            "CFBundleDocumentTypes": [
                document_type("project", "tagstudio"),
                document_type("model", "tsmodel"),
            ],
        },
    )
else:
    for path in (ROOT / "LICENSE", ICON, *(HERE / sys.platform).iterdir()):
        shutil.copy(path, folder.name)
