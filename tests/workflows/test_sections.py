from xml.etree import ElementTree

import jams
import numpy as np
import pytest

from tagstudio.errors import KeptError
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.music.sections import between
from tagstudio.project import boxes, recordings
from tagstudio.project.sections import read_sections, set_own_sections
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.sections import export_sections
from tests.music.pieces import BEAT_S, RATE_HZ, piece
from tests.support import write_wav

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [write_wav(tmp_path / "songs/song.wav", piece("AB"))])
        read_files(project, 1)
        yield project


def export(project, format_name, folder):
    return export_sections(project, recordings.list_recordings(project, 1), format_name, folder)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_jams_library_accepts_the_sections_and_beats(project, tmp_path):
    recordings.set_details(project, {1: {"title": "Humoreske", "artist": "Dvořák"}})
    assert export(project, "jams", tmp_path) == (1, [])
    jam = jams.load(str(tmp_path / "song.sections.jams"), validate=True)
    assert (jam.file_metadata.title, jam.file_metadata.artist) == ("Humoreske", "Dvořák")
    found, beats = jam.annotations
    assert (found.namespace, found.annotation_metadata.data_source) == ("segment_open", "analysis")
    spans_s, names = found.to_interval_values()
    assert names == ["A", "B"]
    assert spans_s.ravel() / (24 * BEAT_S) == pytest.approx([0, 1, 1, 2], abs=0.05)
    assert beats.namespace == "beat"
    assert np.median(np.diff(beats.to_event_values()[0])) == pytest.approx(BEAT_S, abs=0.011)


def test_layers_hold_the_persons_sections_which_finding_again_leaves_alone(project, tmp_path):
    export(project, "svl", tmp_path)
    set_own_sections(project, 1, own := between([0, 5, 23], ["<Intro> & “more”", "Verse"]))
    assert export(project, "svl", tmp_path) == (2, [])
    assert read_sections(project, 1) == (own, "person")
    (layer,) = read_annotations(tmp_path / "song.sections.svl")
    assert [(each.start_s, each.end_s, each.label) for each in layer.segments] == list(own)
    beats = ElementTree.parse(tmp_path / "song.beats.svl")
    assert beats.find("display/layer").get("type") == "timeinstants"
    frames = [int(point.get("frame")) for point in beats.iter("point")]
    assert np.median(np.diff(frames)) / RATE_HZ == pytest.approx(BEAT_S, abs=0.011)
    project.undo()
    assert read_sections(project, 1).source == "analysis"


def test_an_export_that_was_edited_is_kept(project, tmp_path):
    export(project, "jams", tmp_path)
    assert export(project, "jams", tmp_path) == (1, [])
    (tmp_path / "song.sections.jams").write_text("mine")
    assert [type(error) for error in export(project, "jams", tmp_path)[1]] == [KeptError]


def test_exported_sections_never_come_back_as_labels_or_calls(project, tmp_path):
    for name in ("jams", "svl"):
        export(project, name, folder := tmp_path / "songs")
    beside = add_paths(project, [folder])
    assert not (beside.failures or beside.imported.failures)
    dropped = add_paths(project, sorted(folder.glob("song.*.*")))
    assert ["not imported as labels" in str(e) for e in dropped.imported.failures] == [True] * 3
    assert not list(boxes.boxes_in(project, 1))
    assert not recordings.list_recordings(project, 1)[0].labels
