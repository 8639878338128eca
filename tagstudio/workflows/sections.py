"""Export sections with their beats, and say what a model hears in each section."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np

from tagstudio.errors import FileError
from tagstudio.formats.annotations.files import Format
from tagstudio.formats.annotations.structure import BEATS_LAYER, SECTIONS_LAYER, STRUCTURE_JAMS
from tagstudio.models.model import Model
from tagstudio.models.top_tags import prominence
from tagstudio.music.analysis import estimate_tempo_and_key, frames_of
from tagstudio.music.beats import track_beats
from tagstudio.music.sections import Section, Sections
from tagstudio.music.structure import find_sections
from tagstudio.parts import Array
from tagstudio.pipeline.timeline import Timeline
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording
from tagstudio.project.sections import BY_ANALYSIS, read_sections, set_found_sections
from tagstudio.project.store import Project
from tagstudio.running.runner import run_on_files
from tagstudio.segments import Segment
from tagstudio.workflows.annotation_export import annotated_recordings, write_each

FORMATS = {
    "jams": ("JAMS", (STRUCTURE_JAMS,)),
    "svl": ("Sonic Visualiser Layers", (SECTIONS_LAYER, BEATS_LAYER)),
}
_MOST_TAGS = 6


def export_sections(
    project: Project,
    chosen: Sequence[Recording],
    format_name: str,
    folder: Path,
    progress: Progress = SILENT,
    *,
    overwrite: bool = False,
) -> tuple[int, list[FileError]]:
    """Write each recording's files. Returns how many were tried, and those that failed."""
    kinds = FORMATS[format_name][1]
    failures = [FileError(r.path, r.error) for r in chosen if r.error]
    chosen, beats = [r for r in chosen if not r.error], dict[int, Array]()
    heard = run_on_files(
        _hear, [(r.path, r.tempo_bpm) for r in chosen], progress.part(0, 0.9), path_of=itemgetter(0)
    )
    for recording, result in zip(chosen, heard, strict=True):
        if isinstance(result, FileError):
            failures.append(result)
            continue
        found, beats[recording.id] = result
        if not read_sections(project, recording.id).sections:
            set_found_sections(project, recording.id, found)

    def segments(kind: Format, id_: int) -> Iterator[Segment]:
        if kind is not BEATS_LAYER:
            sections, source = read_sections(project, id_)
            names = list(dict.fromkeys(section.name for section in sections))
            for start_s, end_s, name in sections:
                extra = {"Source": source, "Value": str(names.index(name) + 1)}
                yield Segment(start_s, end_s, label=name, extra=extra)
        if kind is not SECTIONS_LAYER:
            for at_s in beats[id_].round(3).tolist():
                yield Segment(at_s, at_s, extra={"Source": BY_ANALYSIS})

    done, tried = [r for r in chosen if r.id in beats], len(failures)
    for kind in kinds:
        files = annotated_recordings(done, partial(segments, kind))
        failures += write_each(
            folder, kind, "sections", files, progress.muted(), overwrite=overwrite
        )
        tried += len(files)
    return tried, failures


def _hear(item: tuple[Path, float | None], progress: Progress) -> tuple[Sections, Array]:
    """The sections and the beats of a file, at a known tempo or else an estimated one."""
    path, tempo_bpm = item
    frames = frames_of(path, progress)
    if tempo_bpm is None:
        tempo_bpm = estimate_tempo_and_key(frames).tempo_bpm
    beats_s = track_beats(frames.onsets, tempo_bpm or 0)
    return find_sections(frames, beats_s), beats_s


def section_tags(
    model: Model,
    timeline: Timeline,
    section: Section,
    rejected: Collection[str],
    *,
    distinctive: bool,
) -> list[str]:
    """Names of the tags that hold in a section. Those that set it apart from the rest lead."""
    if (here := timeline.mean_between(section.start_s, section.end_s)) is None:
        return []
    contrast = here - timeline.probabilities.mean(axis=0)
    ranked = np.argsort(-prominence(model, here, distinctive=distinctive) - contrast).tolist()
    holding = [here.argmax()] if model.single_label else np.flatnonzero(here >= model.thresholds)
    labels = (model.labels[index] for index in ranked if index in holding)
    names = (model.display_name(label) for label in labels if label not in rejected)
    return list(dict.fromkeys(names))[:_MOST_TAGS]
