from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from click.testing import CliRunner

import tagstudio
from tagstudio.cli.main import cli
from tagstudio.errors import SettingError
from tagstudio.features.windows import window_spans
from tagstudio.models.cards import CARDS
from tagstudio.models.model_file import save_model
from tagstudio.project import recordings, results, scans
from tagstudio.project.keys import ScanOptions
from tagstudio.project.recordings import Place
from tagstudio.project.scans import read_windows, scanned_ids
from tagstudio.project.store import Project
from tagstudio.workflows import scanning
from tagstudio.workflows.adding import add_paths
from tests.support import hiss, write_wav

pytestmark = pytest.mark.usefixtures("in_process")


def starts(project):
    windows = read_windows(project, 1, scanned_ids(project, 1))
    return sorted({item.start_s for found in windows.values() for item in found})


def test_overlapping_windows_step_by_what_is_left_and_end_with_the_file():
    assert window_spans(80, 10, 3, 1.5) == [(0, 30), (15, 45), (30, 60), (45, 75), (50, 80)]


def test_a_scan_keeps_its_overlap_until_it_is_given_another(tmp_path, music_model):
    window_s, path = music_model.window_s, tmp_path / "a.tagstudio"
    save_model(music_model, model := tmp_path / "m.tsmodel")
    with tagstudio.open_project(path) as project:
        project.add(write_wav(tmp_path / "a.wav", hiss(2 * window_s)))
        with pytest.raises(SettingError, match="can overlap by 0 to"):
            project.scan(model, overlap=window_s)
        with pytest.raises(SettingError, match="Only birdnet"):
            project.scan(model, local_species=True)
    for options, expected in (
        (["--overlap", str(window_s / 2)], [0, window_s / 2, window_s]),
        ([], [0, window_s / 2, window_s]),
        (["--overlap", "0"], [0, window_s]),
    ):
        assert CliRunner().invoke(cli, ["scan", str(path), str(model), *options]).exit_code == 0
        with Project(path) as opened:
            np.testing.assert_allclose(starts(opened), expected)
            assert len(scans.list_scans(opened, 1)) == 1


def test_each_recording_has_the_range_of_its_own_place_and_week(tmp_path, music_model, monkeypatch):
    everything, asked = frozenset(music_model.labels), []

    def unexpected(_model, position, week):
        asked.append((position, week))
        return everything if position[0] > 60 or week == 1 else frozenset()

    monkeypatch.setattr(scanning, "has_ranges", lambda _model: True)
    monkeypatch.setattr(scanning, "unexpected_labels", unexpected)
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [write_wav(tmp_path / f"{n}.wav", hiss(2, seed=n)) for n in range(4)])
        may, january = datetime(2024, 5, 8), datetime(2024, 1, 2)
        places = [Place("", may, (50, 8)), Place("", may, (70, 8)), Place("", january, (50, 8))]
        recordings.set_places(project, dict(enumerate(places, 1)))
        model_id = results.ensure_model(project, "m", music_model)

        def with_detections(options=None):
            scan, _ = scanning.scan_collection(project, 1, model_id, options=options)
            assert scans.scanned_ids(project, scan.id) == {1, 2, 3, 4}
            windows = read_windows(project, scan.id, {1, 2, 3, 4})
            return {item.recording_id for found in windows.values() for item in found}

        assert with_detections(ScanOptions(local_species=True)) == {1, 4}
        assert asked == [((50, 8), 18), ((70, 8), 18), ((50, 8), 1)]
        recordings.set_places(project, {2: Place("", may, (51, 8))})
        assert with_detections() == {1, 2, 4}
        assert asked[3:] == [((51, 8), 18)]


@pytest.mark.parametrize("card", [CARDS["birdnet"], None])
def test_a_report_says_which_model_searched(tmp_path, music_model, card):
    save_model(replace(music_model, card=card), model := tmp_path / "m.tsmodel")
    with tagstudio.open_project(tmp_path / "a.tagstudio") as project:
        project.add(write_wav(tmp_path / "a.wav", hiss(2)))
        project.scan(model)
        project.report(page := tmp_path / "report.html")
    trained = f"Trained on {music_model.trained_on.recordings} recordings"
    assert f"<dt>Model</dt><dd>{'BirdNET 2.4' if card else trained}" in page.read_text("utf-8")
