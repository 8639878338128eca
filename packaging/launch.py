"""Start TagStudio from a checkout, with nothing installed but Python 3.11 or later.

    python3 packaging/launch.py [ARGUMENT...]          the window, or any `tagstudio` command
    python3 packaging/launch.py --test [ARGUMENT...]   the tests; arguments go to pytest
    python3 packaging/launch.py --check                ruff, mypy and the import contracts
    python3 packaging/launch.py --build                the desktop application, in dist/

The first run makes `.venv` from the pinned versions. Later runs reuse it until those change.
"""

from __future__ import annotations  # so that an old Python gets as far as its refusal

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from systems import PYTHONS, dotted, has_networks, refusal, this_system

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

# What Qt and sounddevice load on Linux, and the Debian package of each. On macOS and Windows
# their wheels bring everything.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libportaudio.so.2": "libportaudio2",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
WAYLAND_LIBRARIES = {
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libwayland-egl.so.1": "libwayland-egl1",
}
"""A Wayland desktop has them. A build takes them from the machine that makes it."""


def missing_system_packages(*, building: bool) -> list[str]:
    if sys.platform != "linux":
        return []
    missing = []
    for library, package in (LIBRARIES | WAYLAND_LIBRARIES if building else LIBRARIES).items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    if not any(Path("/usr/share/fonts").rglob("*.[to]tf")):
        missing.append("fonts-dejavu-core")
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append("python3-venv")
    return missing


def install_system_packages(packages: list[str]) -> None:
    """Without the right to install them, print the line that does."""
    line = f"apt-get update && apt-get install -y --no-install-recommends {' '.join(packages)}"
    command = ["sh", "-c", f"export DEBIAN_FRONTEND=noninteractive; {line}"]
    if os.geteuid() != 0:
        command = ["sudo", "-n", *command]
    if shutil.which("apt-get") and shutil.which(command[0]) and run(*command) == 0:
        return
    print(
        "TagStudio needs some system libraries. On Debian and Ubuntu, install them with:\n\n"
        f"    sudo sh -c {shlex.quote(line)}\n",
        file=sys.stderr,
    )
    if packages != ["libportaudio2"]:  # without that one, only the sound is missing
        sys.exit(1)


def prepare_environment(*, development: bool) -> None:
    recipe = CONSTRAINTS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    version = hashlib.sha256(recipe).hexdigest()
    stamp, wanted = ENVIRONMENT / "installed", f"{version} dev" if development else version
    if PYTHON.exists() and stamp.exists() and stamp.read_text().startswith(wanted):
        return
    if (system := this_system()).python > PYTHONS[-1]:
        print(f"The versions were pinned for Python up to {dotted(PYTHONS[-1])}.", file=sys.stderr)
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two.", file=sys.stderr)
    if not (PYTHON.exists() and stamp.exists()) and run(
        sys.executable, "-m", "venv", "--clear", ENVIRONMENT
    ):
        sys.exit("Python could not make a virtual environment; its reason is above.")
    extras = ["dev"] if development else []
    if not (has_networks(system) and install(*extras, "pretrained")):
        print("The runtimes of the pretrained networks are left out.", file=sys.stderr)
        if not install(*extras):
            sys.exit("pip could not install the packages; its reason is above.")
    # pip leaves this out of an editable install.
    run(PYTHON, "-m", "compileall", "-q", "tagstudio")
    stamp.write_text(wanted)


def install(*extras: str) -> bool:
    project = f".[{','.join(extras)}]" if extras else "."
    pins = CONSTRAINTS.relative_to(ROOT)
    options = ("-q", "--only-binary=:all:", "-c", pins, "-e", project)
    return run(PYTHON, "-m", "pip", "install", *options) == 0


def run(*command: str | Path) -> int:
    """In the checkout, and to standard error, which keeps a command's own results clean."""
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr)


def main(arguments: list[str]) -> int:
    if reason := refusal(this_system()):
        sys.exit(f"{reason} Nothing was installed.")
    mode = arguments[0] if arguments[:1] in (["--test"], ["--check"], ["--build"]) else ""
    if packages := missing_system_packages(building=mode == "--build"):
        install_system_packages(packages)
    prepare_environment(development=bool(mode))
    if mode == "--check":
        checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])
        return max(run(PROGRAMS / program, *rest) for program, *rest in checks)
    if mode == "--build":
        return run(PROGRAMS / "pyinstaller", "--noconfirm", "packaging/desktop/tagstudio.spec")
    if mode == "--test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    # -P keeps a folder named tagstudio in the user's directory from being imported.
    command = [str(PYTHON), "-P", "-m", "tagstudio", *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    return os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
