import ntpath
import sys
import threading
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

import launch
from systems import System, refusal, this_system
from tagstudio import files
from tagstudio.cli.main import expanded
from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.workflows.annotation_export import write_each

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows behaves so")


@pytest.mark.parametrize(
    ("system", "reason"),
    [
        (System("macOS", "aarch64", (15, 1), (3, 9)), "Python 3.11 or later, and this is 3.9"),
        (System("macOS", "x86_64", (12, 7), (3, 12)), "macOS 13.0 or later.* has 12.7"),
        (System("Linux", "x86_64", (2, 17), (3, 11)), "glibc 2.28 or later.* has 2.17"),
        (System("Linux", "x86_64", (2, 31), (3, 14)), "glibc 2.34.*3.11 to 3.13 will work"),
        (System("Linux", "x86_64", (), (3, 12)), "glibc 2.28 or later.* has none"),
        (System("Linux", "32 bits", (2, 36), (3, 12)), "not built for Linux on 32 bits"),
        (System("Windows", "aarch64", (10, 0), (3, 13)), "Use the 64-bit Python for x86"),
    ],
)
def test_the_launcher_names_what_a_system_lacks_before_it_installs(monkeypatch, system, reason):
    monkeypatch.setattr(launch, "this_system", lambda: system)
    monkeypatch.setattr(launch, "missing_system_packages", lambda **_: pytest.fail("It went on."))
    with pytest.raises(SystemExit, match=reason):
        launch.main([])


def test_the_system_that_runs_these_tests_is_served():
    assert refusal(this_system()) == ""


def test_windows_arguments_get_wildcards_and_home_but_keep_other_signs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AP", "changed")
    for name in ("[live] 2.mp3", "[live] 1.mp3", "l 3.mp3"):
        Path(name).touch()
    plain = ["Joey Bada$$.mp3", "A$AP.mp3", "%AP%.mp3", "[live] 3.mp3", "~draft.wav", "*.wav"]
    assert expanded(plain) == plain
    assert expanded(["[live]*.mp3", "l ?.mp3"]) == ["[live] 1.mp3", "[live] 2.mp3", "l 3.mp3"]
    assert Path(*expanded(["~/Music"])) == Path.home() / "Music"


def test_folders_on_two_drives_have_no_common_one(monkeypatch):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    assert files.common_folder(map(PureWindowsPath, ("C:/a/b", "D:/a/b"))) == Path()


@on_windows
def test_replacing_a_file_waits_for_a_brief_reader(tmp_path):
    (path := tmp_path / "tags.csv").write_text("old")
    with path.open() as reader, files.replacing(path) as scratch:
        scratch.write_text("new")
        threading.Timer(0.1, reader.close).start()
    assert path.read_text() == "new"


@on_windows
def test_a_file_that_another_program_keeps_open_stays_and_the_error_says_so(tmp_path):
    (path := tmp_path / "tags.csv").write_text("old")
    refused = pytest.raises(FileError, match="another program has it open")
    with path.open(), refused, files.replacing(path) as scratch:
        scratch.write_text("new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_windows_not_finding_a_long_path_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for path, explained in ((tmp_path / ("long/" * 60), True), (Path("/short"), False)):
        error = FileError(path, FileNotFoundError(2, "No such file", str(path)))
        assert ("enable long paths" in error.cause) == explained


@on_windows
def test_a_collection_on_two_drives_is_exported_with_the_subfolders_of_each(tmp_path):
    names = (r"C:\cards\may\a.wav", r"C:\cards\june\a.wav", r"D:\old\b.wav")
    recordings = [Annotated(name, [], 1.0, 16000) for name in names]
    assert not write_each(tmp_path, FORMATS["audacity"], "boxes", recordings)
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.txt")}
    assert written == {"may/a.txt", "june/a.txt", "b.txt"}
