import configparser
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.skipif(sys.platform != "linux", reason="for Linux desktops")
def test_installing_points_the_menu_at_the_build_and_removing_takes_it_back(tmp_path):
    build = shutil.copytree(ROOT / "packaging/desktop/linux", tmp_path / "My Apps & more")
    shutil.copy(ROOT / "resources/icon.svg", build)
    (home := tmp_path / "home").mkdir()
    options = {"env": {"HOME": str(home), "PATH": os.defpath}, "check": True}
    subprocess.run(["sh", build / "install.sh"], **options)
    entry = configparser.RawConfigParser()
    entry.read(home / ".local/share/applications/tagstudio.desktop")
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == [str(build / "tagstudio"), "%F"]
    assert (home / ".local/bin/tagstudio").readlink() == build / "tagstudio"
    subprocess.run(["sh", build / "install.sh", "--remove"], **options)
    assert not list(home.rglob("tagstudio*"))
