"""Scan a collection for species, window by window."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from tagstudio.errors import DataError, FileError, SettingError
from tagstudio.models.model import Model
from tagstudio.models.species_range import has_ranges, unexpected_labels
from tagstudio.networks.birdnet import week_of
from tagstudio.parts import digest
from tagstudio.pipeline.predict import detect
from tagstudio.progress import SILENT, Progress
from tagstudio.project import keys, results, scans, sources
from tagstudio.project.keys import ScanOptions
from tagstudio.project.recordings import Place, Recording
from tagstudio.project.scans import Scan
from tagstudio.project.store import Project
from tagstudio.running.batches import batches
from tagstudio.survey.queues import BAND_EDGES
from tagstudio.workflows.audio_files import current_recordings, mark_unreadable

_MOST_OVERLAP = 29 / 30
"""Of a window. BirdNET's own limit is 2.9 of its 3 s."""

_Season = tuple[tuple[float, float], int]
"""A position, and a week as BirdNET counts them"""


def scan_collection(
    project: Project,
    collection_id: int,
    model_id: int,
    progress: Progress = SILENT,
    scheduler: str = "",
    options: ScanOptions | None = None,
) -> tuple[Scan, list[FileError]]:
    """Scan what this model has not yet covered in this way, so that a cancelled scan resumes.

    Without `options`, those of the model's last scan of the collection hold.
    """
    model, key = results.read_model(project, model_id), keys.scan_options(collection_id, model_id)
    _check(model, options := options or project.recall(key))
    known = current_recordings(project, collection_id, progress.muted())
    if options.local_species:
        _note_unplaced(known, progress)
    if not (name := {e.id: e.name for e in results.list_models(project)}.get(model_id)):
        raise DataError("The model has been removed, so nothing was scanned.")
    scan = scans.ensure_scan(project, collection_id, name, model_id, model.window_s)
    project.remember(key, options)

    seasons = {r.id: _season(r.place) if options.local_species else None for r in known}
    method_of = cache(partial(_method, options.overlap_s))
    methods = {id_: method_of(season) for id_, season in seasons.items()}
    done = sources.search_digests(project, scan.id)
    wanted = [r for r in known if done.get(r.id) != methods[r.id] and r.seconds and not r.error]
    unexpected = cache(lambda season: unexpected_labels(model, *season) if season else ())
    paths = [recording.path for recording in wanted]
    outcomes = detect(model, paths, BAND_EDGES[0], scheduler, progress, options.overlap_s)
    errors = {}
    for batch in batches(zip(outcomes, wanted, strict=True)):
        found = []
        for result, recording in batch:
            if isinstance(result, FileError):
                errors[recording.id] = result
            else:
                away = unexpected(seasons[recording.id])
                found.append((recording.id, [d for d in result if d.label not in away]))
        scans.set_detections(project, scan.id, found, methods)
    mark_unreadable(project, errors)
    unread = [FileError(Path(r.file), r.error) for r in known if r.error and r.id not in done]
    return scan, [*unread, *errors.values()]


def most_overlap_s(model: Model) -> float:
    """Zero for a saved search, which has no windows."""
    return 0.0 if model.searches else round(model.window_s * _MOST_OVERLAP, 2)


def _check(model: Model, options: ScanOptions) -> None:
    if model.front_end is None:
        raise DataError("A scan needs a model of audio, but this one takes ready features.")
    if not 0 <= options.overlap_s <= (most_s := most_overlap_s(model)):
        raise SettingError(f"This model's windows can overlap by 0 to {most_s:g} s.")
    if options.local_species and not has_ranges(model):
        raise SettingError(
            "Only birdnet, installed with its model of ranges, knows which species occur at a site."
        )


def _note_unplaced(known: Sequence[Recording], progress: Progress) -> None:
    if unplaced := [r for r in known if r.seconds and not r.place.position]:
        sites = ", ".join(sorted({r.place.site or "no site" for r in unplaced})[:5])
        progress.note(
            f"Recordings without a position are searched for all species: {len(unplaced):,} "
            f"({sites}). A deployment table gives each site its position."
        )


def _season(place: Place) -> _Season | None:
    return (place.position, week_of(place.started)) if place.position else None


def _method(overlap_s: float, season: _Season | None) -> str:
    """Changes with whatever makes a recording's detections differ. Empty for a plain scan."""
    return digest((float(overlap_s), season))[:16] if overlap_s or season else ""
