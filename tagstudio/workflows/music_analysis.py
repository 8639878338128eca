"""Estimate the tempo, key and sections of a project's recordings, and store them."""

import time
from collections.abc import Sequence
from contextlib import closing

from tagstudio.errors import FileError
from tagstudio.music.analysis import Analysis, analyse
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording
from tagstudio.project.sections import set_found_sections
from tagstudio.project.store import Project
from tagstudio.project.tempo_and_key import set_estimate
from tagstudio.running.runner import run_named

_REPORT_S = 0.5


def lacks_estimate(recording: Recording) -> bool:
    return bool(recording.seconds) and not (recording.music.analysed or recording.error)


def analyse_recordings(
    project: Project, chosen: Sequence[Recording], progress: Progress = SILENT
) -> list[FileError]:
    """Those that lack an estimate. Sends lists of the ids that are done, and returns failures."""
    wanted = {r.path: r for r in chosen if lacks_estimate(r)}
    titles = {path: recording.display_name for path, recording in wanted.items()}
    failures, done, reported_at = [], [], time.monotonic()
    with closing(run_named(analyse, titles, "", progress)) as results:
        for recording, result in zip(wanted.values(), results, strict=True):
            if isinstance(result, FileError):
                failures.append(result)
                continue
            store_analysis(project, recording.id, result)
            done.append(recording.id)
            if time.monotonic() > reported_at + _REPORT_S:
                progress.send(done)
                done, reported_at = [], time.monotonic()
    progress.send(done)
    return failures


def store_analysis(project: Project, recording_id: int, analysis: Analysis) -> None:
    with project.writing():
        set_estimate(project, recording_id, analysis.estimate)
        set_found_sections(project, recording_id, analysis.sections)
