import configparser
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="for Linux desktops")


def test_installing_points_the_menu_at_the_build_and_removing_takes_it_back(tmp_path):
    build = shutil.copytree(ROOT / "packaging/desktop/linux", tmp_path / "My Apps & more")
    shutil.copy(ROOT / "resources/icon.svg", build)
    (home := tmp_path / "home").mkdir()
    options = {"env": {"HOME": str(home), "PATH": os.defpath}, "check": True}
    subprocess.run(["sh", build / "install.sh"], **options)
    entry = configparser.RawConfigParser()
    entry.read(home / ".local/share/applications/tagstudio-audio.desktop")
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == [str(build / "tagstudio"), "%F"]
    assert (home / ".local/bin/tagstudio").readlink() == build / "tagstudio"
    subprocess.run(["sh", build / "install.sh", "--remove"], **options)
    assert not list(home.rglob("tagstudio*"))


@pytest.mark.parametrize("ours", [True, False])
def test_an_entry_called_tagstudio_is_removed_only_if_it_is_our_earlier_one(tmp_path, ours):
    build = shutil.copytree(ROOT / "packaging/desktop/linux", tmp_path / "build")
    shutil.copy(ROOT / "resources/icon.svg", build)
    (entry := tmp_path / ".local/share/applications/tagstudio.desktop").parent.mkdir(parents=True)
    another = "[Desktop Entry]\nName=TagStudio\n"
    entry.write_text((build / "tagstudio-audio.desktop").read_text() if ours else another)
    variables = {"HOME": str(tmp_path), "PATH": os.defpath}
    subprocess.run(["sh", build / "install.sh"], env=variables, check=True)
    assert not entry.exists() if ours else entry.read_text() == another
