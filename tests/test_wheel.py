import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_lists_every_package():
    """A checkout finds a package that is not listed, so nothing else would fail."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    found = {".".join(p.parent.relative_to(ROOT).parts) for p in ROOT.glob("tagstudio/**/*.py")}
    assert set(listed["packages"]) == found | {"tagstudio.resources"}
