"""starter-scenes: the one place that is heard, or what goes on in the listener's own room."""

from pathlib import Path

from starters.listener import SCENE_OUTPUTS, Listener
from starters.listening_model import build_starter, model_of
from starters.soundscapes import PLACES, SCENES
from tagstudio.models.model import Model
from tagstudio.predictors.linear import Linear

_SHARPNESS = 1.3
"""The mean of two networks' logits is less sure than it has reason to be."""


def build(data: Path, work: Path) -> Model:
    return build_starter(data, work, "scenes", _model, {f"place: {p}": p for p in PLACES})


def _model(listener: Listener) -> Model:
    weights, bias = listener.weights[:, SCENE_OUTPUTS], listener.bias[SCENE_OUTPUTS]
    head = Linear(_SHARPNESS * weights, _SHARPNESS * bias, single_label=True)
    return model_of(listener, listener.front_end, head, SCENES)
