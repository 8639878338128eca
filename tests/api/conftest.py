import shutil

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch, music_table, scenes_table, birds_table):
    """The working folder that the manual's examples assume."""
    shutil.copytree(scenes_table.parent, tmp_path / "scenes")
    for name, table in (("song.wav", music_table), ("birds.wav", birds_table)):
        shutil.copy(min(table.parent.glob("*.wav")), tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path
