from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.boxes import find_in_recordings
from tests.support import hiss, write_wav


def test_a_preset_that_does_not_suit_a_recording_leaves_it_usable(tmp_path):
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [write_wav(tmp_path / "a.wav", hiss(3, 2000), 2000)])
        for preset, failures in (("bats", 1), ("whales", 0)):
            known, settings = current_recordings(project, 1), FindSettings(preset=preset)
            done = find_in_recordings(project, 1, known, settings, default_detector())
            assert (done.recordings, len(done.failures)) == (1, failures)
