"""Check that the pins resolve to wheels on the systems of `systems.py`. Needs `uv` on the PATH.

    python packaging/check_wheels.py

It installs nothing. For each system it prints the versions that are below the top of their range.
uv ignores a package's upper limit on Python and pip does not, so the pins need markers for those.
"""

import os
import re
import subprocess
import sys

from launch import CONSTRAINTS, ROOT
from systems import PYTHONS, System, dotted, has_networks, oldest_served

_RECENT = {"Windows": (10,), "macOS": (14, 0), "Linux": (2, 39)}


def resolve(system: System) -> subprocess.CompletedProcess[str]:
    target = {
        "Windows": "pc-windows-msvc",
        "macOS": "apple-darwin",
        "Linux": f"manylinux_2_{system.version[-1]}",
    }[system.name]
    command = [
        *("uv", "pip", "compile", "pyproject.toml", "--quiet", "--no-header", "--no-annotate"),
        *("--only-binary=:all:", f"--constraints={CONSTRAINTS.relative_to(ROOT)}", "--extra=dev"),
        *(["--extra=pretrained"] if has_networks(system) else []),
        f"--python-version={dotted(system.python)}",
        f"--python-platform={system.processor}-{target}",
    ]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": dotted(system.version)}
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def main() -> int:
    pins = re.findall(r"^([\w-]+)(?:>=\S+,<=|==)(\S+)", CONSTRAINTS.read_text("utf-8"), re.M)
    failed = False
    for python in PYTHONS:
        oldest = oldest_served(python)
        for system in sorted({*oldest, *(s._replace(version=_RECENT[s.name]) for s in oldest)}):
            result = resolve(system)
            chosen = re.findall(r"^(\S+)==(\S+)", result.stdout, re.M)
            older = [f"{name} {version}" for name, version in chosen if (name, version) not in pins]
            unpinned = [f"{name} is not pinned." for name, _ in chosen if name not in dict(pins)]
            problem = result.stderr if result.returncode else " ".join(unpinned)
            failed |= bool(problem)
            kind = "glibc" if system.name == "Linux" else system.name
            where = f"{kind} {dotted(system.version)} on {system.processor}"
            outcome = f"FAILED. {problem}" if problem else ", ".join(["ok", *older])
            print(f"Python {dotted(python)}, {where}: {outcome}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
