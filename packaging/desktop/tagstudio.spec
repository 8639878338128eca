"""The one-folder build: `python3 packaging/launch.py --build` runs PyInstaller on this."""

import shutil
import sys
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

HERE = Path(CONF["specpath"])
ROOT = HERE.parent.parent
ICON = ROOT / "resources" / "icon.svg"
LITERT = ("ai_edge_litert.interpreter", "ai_edge_litert.schema_py_generated")
RUNTIMES = [n for n in ("onnxruntime", *LITERT) if find_spec(n.split(".")[0])]
# Libraries that the dependencies can use if they find them, and that only tests need.
UNUSED = [
    *("IPython", "PIL", "dask", "distributed", "hypothesis", "librosa", "llvmlite"),
    *("matplotlib", "mypy", "numba", "pandas", "pyarrow"),
    *("cryptography", "pydantic", "pytest", "setuptools", "skimage", "tkinter"),
]
# These load the plug-ins and the configuration of the system that they came with.
LEFT_TO_THE_SYSTEM = (
    "libasound",
    "libportaudio",
    "libjack",
    "libfontconfig",
    "libstdc++",
    "libgcc_s",
)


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
    hiddenimports=[
        *collect_submodules("tagstudio"),
        *RUNTIMES,
        "qtawesome",
    ],  # these are found by name
    excludes=UNUSED,
)
if sys.platform == "linux":
    analysis.binaries = [b for b in analysis.binaries if not b[0].startswith(LEFT_TO_THE_SYSTEM)]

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
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="TagStudio")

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
