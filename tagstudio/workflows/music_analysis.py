"""Estimate the tempo and key of a project's recordings, and store them."""

from collections.abc import Sequence
from functools import partial

from tagstudio.browse.music import tempo_and_key
from tagstudio.errors import FileError
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording, set_tempo_and_key
from tagstudio.project.store import Project
from tagstudio.running.worker import Run, run_here


def estimate_tempo_and_key(
    project: Project, chosen: Sequence[Recording], progress: Progress = SILENT, run: Run = run_here
) -> list[FileError]:
    """For those that lack them. Sends each id with its `TempoAndKey`, and returns the failures."""
    wanted = [r for r in chosen if r.tempo_bpm is None and r.seconds and not r.error]
    failures = []
    for recording in progress.track(wanted, len(wanted)):
        try:
            found = run(partial(tempo_and_key, recording.path), progress)
        except FileError as error:
            failures.append(error)
            continue
        set_tempo_and_key(project, recording.id, found.tempo_bpm, found.key)
        progress.send((recording.id, found))
    return failures
