"""starter-sounds: any number of everyday sounds, and none on a background alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from starters.listener import SOUND_OUTPUTS, Listener
from starters.listening_model import build_starter, model_of
from starters.soundscapes import EVERYDAY, SOUNDS
from tagstudio.models.model import Model
from tagstudio.predictors.linear import Linear

_QUIET_DB = -50.0
_LOGITS_PER_DB = 0.5
_DISTINCT, _DISTINCT_THRESHOLD = ("music", "speech"), 0.25
"""Little else is taken for these, and a room lowers their scores."""


def build(data: Path, work: Path) -> Model:
    return build_starter(data, work, "sounds", _model, {sound: sound for sound in EVERYDAY})


def _model(listener: Listener) -> Model:
    """The networks take an empty room for quiet at any gain. As a sound, it must be faint too."""
    too_loud = -_LOGITS_PER_DB * (np.array(SOUNDS) == "quiet")
    weights = np.vstack([listener.weights[:, SOUND_OUTPUTS], too_loud], dtype=np.float32)
    head = Linear(weights, listener.bias[SOUND_OUTPUTS], single_label=False)
    model = model_of(listener, replace(listener.front_end, quiet_db=_QUIET_DB), head, SOUNDS)
    thresholds = np.where(np.isin(SOUNDS, _DISTINCT), _DISTINCT_THRESHOLD, model.thresholds)
    return replace(model, thresholds=thresholds.astype(np.float32))
