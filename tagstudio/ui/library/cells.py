"""The text of the library's cells that come from a model, an analysis or a search."""

from collections.abc import Callable

import numpy as np

from tagstudio.browse.scores import ScoreTable
from tagstudio.models.model import Model
from tagstudio.models.top_tags import top_tags
from tagstudio.parts import Array
from tagstudio.project.recordings import Recording

Cells = Callable[[Recording], str]

UNFAMILIAR = "Unlike the training data"


def top_tags_text(
    model: Model | None, scores: ScoreTable, distinctive: bool, recording: Recording
) -> str:
    """For a recording that cannot be read, the cause."""
    if recording.error or model is None or (own := scores.get(recording.id)) is None:
        return recording.error
    if recording.id in scores.unfamiliar:
        return UNFAMILIAR
    rejected = recording.labels.absent.difference(recording.labels.votes)
    return "; ".join(top_tags(model, own, rejected, distinctive=distinctive)) or "–"


def pitch_text(recording: Recording) -> str:
    return f"{recording.music.a4_hz:.1f}" if recording.key else ""


def score_text(ids: Array, scores: Array | None, recording: Recording) -> str:
    """`scores` has one entry for each of `ids`, which are sorted."""
    score = np.nan if scores is None else scores[np.searchsorted(ids, recording.id)]
    return "" if np.isnan(score) else f"{score:.2f}"
