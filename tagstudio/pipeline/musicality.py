"""Tell music from other audio, by a few seconds of a few recordings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagstudio.errors import FileError
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.catalogue import ready_model
from tagstudio.parallel import thread_map
from tagstudio.pipeline.predict import Scorer
from tagstudio.progress import SILENT, Progress

MUSIC, SOUNDS = "starter-music", "starter-sounds"

_FILES_SAMPLED = 6
_WINDOWS_SAMPLED = 8
_LIKELY_MUSIC, _SURELY_MUSIC = 0.25, 0.5


def suitable_starter(paths: Sequence[Path], progress: Progress = SILENT) -> str | None:
    """The starter model that suits these files; `None` if none can be read."""
    values = _musicality(paths, progress)
    return (MUSIC if np.mean(values) >= _LIKELY_MUSIC else SOUNDS) if values else None


def is_surely_music(paths: Sequence[Path], progress: Progress = SILENT) -> bool:
    values = _musicality(paths, progress)
    return bool(values and np.median(values) >= _SURELY_MUSIC)


def _musicality(paths: Sequence[Path], progress: Progress) -> list[float]:
    """For a sample of the files, the mean probability of `music` in a few windows of each."""
    model, sample = ready_model(SOUNDS), evenly_spaced(list(paths), _FILES_SAMPLED)
    scorer, column = Scorer(model, progress), model.labels.index("music")

    def score(path: Path) -> float | None:
        try:
            input_file = scorer.input_file(path)
            spans = evenly_spaced(input_file.spans(model.window_s), _WINDOWS_SAMPLED // len(sample))
            return float(scorer.score(input_file, spans).by_window[:, column].mean())
        except FileError:
            return None

    return [value for value in thread_map(score, sample) if value is not None]
