"""Ready models: which starter suits some audio, a project's copy of one, and BirdNET's lists."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagstudio.errors import FileError
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.cards import CARDS
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import load_model
from tagstudio.models.species_range import SpeciesRange, within_range
from tagstudio.networks.birdnet import BIRDNET
from tagstudio.parallel import thread_map
from tagstudio.pipeline.predict import Scorer
from tagstudio.progress import SILENT, Progress
from tagstudio.project import results
from tagstudio.project.store import Project

MUSIC, SOUNDS = "starter-music", "starter-sounds"

_FILES_SAMPLED = 6
_WINDOWS_SAMPLED = 8
_MUSICAL = 0.25
"""The mean probability of `music`, among 53 sounds, from which audio counts as music"""


def suitable_starter(paths: Sequence[Path], progress: Progress = SILENT) -> str | None:
    """The starter model that suits a sample of these files; `None` if none can be read."""
    model = ready_model(SOUNDS)
    scorer, column, sample = (
        Scorer(model, progress),
        model.labels.index("music"),
        evenly_spaced(list(paths), _FILES_SAMPLED),
    )

    def musicality(path: Path) -> float | None:
        try:
            source = scorer.input_file(path)
            spans = evenly_spaced(source.spans(model.window_s), _WINDOWS_SAMPLED // len(sample))
            return float(scorer.score(source, spans).by_window[:, column].mean())
        except FileError:
            return None

    values = [value for value in thread_map(musicality, sample) if value is not None]
    return (MUSIC if np.mean(values) >= _MUSICAL else SOUNDS) if values else None


def project_copy(project: Project, name: str) -> int:
    """The id of the project's copy of a ready model, whose scores outlive a new release."""
    copies = (entry.id for entry in results.list_models(project) if entry.origin == name)
    return next(copies, None) or results.add_model(project, name, ready_model(name), name)


def project_model(project: Project, given: Path) -> int:
    """The id of a model's file, of a ready model, or of the project's own model of that name."""
    if given.is_file():
        return results.ensure_model(project, given.stem, load_model(given))
    if str(given) in CARDS:
        return project_copy(project, str(given))
    own = {entry.name: entry.id for entry in results.list_models(project)}
    if str(given) not in own:
        names = ", ".join(dict.fromkeys([*own, *CARDS]))
        raise FileError(given, f"Not found. Give a model's file, or one of: {names}.")
    return own[str(given)]


def add_birdnet(project: Project, where: SpeciesRange) -> tuple[int, list[str]]:
    """Add BirdNET, limited to a range. Returns its id, and the listed species that it lacks."""
    model, unknown = within_range(ready_model(BIRDNET.name), where)
    name = f"{BIRDNET.name}, {len(model.labels)} species {where}"
    return results.add_model(project, name, model), unknown
