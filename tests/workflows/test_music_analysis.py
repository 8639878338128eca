import tagstudio
from tagstudio.music.tempo_and_key import Estimate
from tagstudio.project import recordings
from tagstudio.project.store import Project
from tagstudio.project.tempo_and_key import correct, set_estimate
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.catalogues import import_catalogue
from tagstudio.workflows.music_analysis import analyse_recordings
from tests.music.cadences import cadence
from tests.support import write_wav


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
