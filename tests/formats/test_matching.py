import unicodedata
from pathlib import Path

import pytest

from tagstudio.formats.matching import Matcher

A, B = "/field/siteA/REC001.WAV", "/field/siteB/REC001.WAV"


def match(files, name, folder="/tables"):
    (found,) = Matcher(map(str, map(Path, files))).match([name], Path(folder))
    return None if found.index is None else files[found.index]


@pytest.mark.parametrize(
    ("files", "name", "folder", "expected"),
    [
        ([A], "REC001.WAV", "/tables", A),
        ([A], "rec001.flac", "/tables", A),
        ([A], "REC001", "/tables", A),
        ([A, B], "REC001.WAV", "/tables", None),
        ([A, B], "REC001.WAV", "/field", None),
        ([A, B], "REC001.WAV", "/field/siteB", B),
        ([A, B], "REC001.WAV", "/field/siteB/results", B),
        ([A, B], "REC001.WAV", "/results/siteB", B),
        ([A, B], "siteB/REC001.WAV", "/tables", B),
        ([A, B], "D:\\2026\\SITEB\\REC001.WAV", "/tables", B),
        ([A], "C:\\Users\\ann\\Desktop\\REC001.WAV", "/field/siteA", A),
        ([A], "audio/REC001.WAV", "/field/siteA", A),
        ([A], B, "/tables", None),
        ([A], "/field/siteA/replaced 3/REC001.WAV", "/field/siteA", None),
        ([A], B, "/field/siteA", None),
        ([A], "siteB/REC001.WAV", "/field", None),
        ([A], "D:\\pond\\REC001.WAV", "/tables", None),
        ([A], "REC001.WAV", "/field/siteB", None),
        ([A, "/field/pond/x.wav"], "REC001.WAV", "/results/pond", None),
        (["/field/wood/Data/a.wav"], "D:\\pond\\Data\\a.wav", "/tables", None),
        (["/2025/wood/a.wav"], "D:\\2026\\wood\\a.wav", "/tables", None),
        (["/a/x.wav", "/a/x.flac"], "x.flac", "/tables", "/a/x.flac"),
    ],
)
def test_a_name_is_matched_unless_a_folder_speaks_against_it(files, name, folder, expected):
    assert match(files, name, folder) == expected


@pytest.mark.parametrize(("stored", "named"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_accents_match_however_they_are_composed(stored, named):
    file = unicodedata.normalize(stored, "/Vallée/Forêt.wav")
    assert match([file], unicodedata.normalize(named, "vallée/Forêt.wav")) == file


def test_a_file_that_is_where_the_table_says_rules_out_its_namesakes(tmp_path):
    (there := tmp_path / "old" / "wood" / "a.wav").parent.mkdir(parents=True)
    there.touch()
    assert match([str(tmp_path / "new" / "wood" / "a.wav")], str(there)) is None


def test_two_rows_cannot_both_be_one_file():
    names = ["D:\\wood\\a.wav", "D:\\pond\\a.wav"]
    assert [m.index for m in Matcher([str(Path("/x/a.wav"))]).match(names, Path("/x"))] == [
        None
    ] * 2
