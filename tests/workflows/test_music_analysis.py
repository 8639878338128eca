import pytest
from click.testing import CliRunner

import tagstudio
from tagstudio.cli.main import cli
from tagstudio.errors import FileError
from tagstudio.formats.datasets import read_dataset
from tagstudio.music.tempo_and_key import Corrections, Estimate
from tagstudio.project import recordings
from tagstudio.project.store import Project
from tagstudio.project.tempo_and_key import correct, set_estimate
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.catalogues import import_catalogue
from tagstudio.workflows.music_analysis import analyse_recordings
from tests.music.cadences import cadence
from tests.support import sine, write_wav


def test_estimates_replace_old_ones_but_no_correction_or_catalogue_and_exports_say_whose(tmp_path):
    for name in "ab":
        write_wav(tmp_path / "music" / f"{name}.wav", cadence("A major", 110, seconds=8))
    (table := tmp_path / "catalogue.csv").write_text("file,Key,Tempo\nmusic/a.wav,La,Allegro\n")
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [tmp_path / "music"])
        import_catalogue(project, 1, table)
        set_estimate(project, 2, Estimate(55.0, "A♭ minor"))
        correct(project, [1], tempo_bpm=220, key="G♭ major")
        correct(project, [2], pitch_hz=415)
        assert analyse_recordings(project, current_recordings(project, 1)) == []
        assert recordings.list_recordings(project, 1)[0].catalogue == {
            "Key": "La",
            "Tempo": "Allegro",
        }
    with tagstudio.open_project(tmp_path / "a.tagstudio") as project:
        rows = project.table("library")
    assert list(rows["tempo_bpm"].round()) == [220, 110]
    assert list(rows["key"]) == ["G♭ major", "B♭ major"]
    assert list(rows["tempo_source"]) == list(rows["key_source"]) == ["person", "estimate"]
    assert list(rows["a4_hz"].round()) == [440, 415]


def test_corrections_go_with_an_exported_library_but_replace_none_that_is_there(tmp_path):
    for number in range(4):
        write_wav(tmp_path / "music" / f"{number}.wav", sine(200 + 50 * number, 1))
    own = [Corrections(55.0, "G♭ major"), Corrections(0, ""), Corrections(pitch_hz=415)]
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [tmp_path / "music"])
        for id_, each in enumerate(own, 1):
            correct(project, [id_], **each._asdict())
        set_estimate(project, 4, Estimate(110.0, "A minor"))
    table = tmp_path / "library.csv"
    arguments = ["export", str(tmp_path / "a.tagstudio"), "library", "--out", str(table)]
    assert CliRunner().invoke(cli, arguments).exit_code == 0
    with Project(tmp_path / "b.tagstudio") as project:
        add_paths(project, [table])
        assert [r.music.own for r in current_recordings(project, 1)] == [*own, Corrections()]
        correct(project, [1], tempo_bpm=60)
        add_paths(project, [table])
        assert current_recordings(project, 1)[0].music.own == Corrections(60, "G♭ major")
    text = table.read_text("utf-8-sig")
    for old, new, cause in (
        ("55.0", "slow", "tempo_bpm as a number"),
        ("G♭", "H", "not a key"),
        ("person", "me", "tempo_source as person"),
    ):
        table.write_text(text.replace(old, new), "utf-8")
        with pytest.raises(FileError, match=f"Line 2 .*{cause}"):
            read_dataset(table)
