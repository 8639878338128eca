from tagstudio.formats.folders import find_recordings
from tagstudio.formats.matrices import MATRIX_SUFFIXES


def test_packed_recordings_are_listed_until_they_are_unpacked(tmp_path):
    for name in ("a.w4v", "b.WAC", "c.w4v", "c.wav"):
        (tmp_path / name).touch()
    assert [path.name for path in find_recordings([tmp_path])] == ["a.w4v", "b.WAC", "c.wav"]
    assert list(find_recordings([tmp_path], MATRIX_SUFFIXES)) == []
