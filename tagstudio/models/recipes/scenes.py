"""A quick recipe for acoustic scenes, which the Teach panel of Live uses."""

from collections.abc import Sequence

from tagstudio.features.background import band_powers, fit_background
from tagstudio.features.kinds import LevelledNetwork, NetworkKind, StarterKind
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Stream
from tagstudio.models.recipe import Features, Recipe
from tagstudio.networks.install import find_network
from tagstudio.networks.yamnet import YAMNET

STARTER_SCENES = "starter-scenes"


def kind_streams(networks: Sequence[str]) -> tuple[Stream, ...]:
    """The starter's, and those of these networks, or else YAMNet's if that is installed.

    The starter is copied, so that a model does not change when the starter does.
    """
    starter = ready_model(STARTER_SCENES)
    assert starter.gist
    speech = starter.labels.index("speech")
    kind = StarterKind(starter.encoder, starter.predictor, starter.gist, speech)
    chosen = [*map(find_network, networks)] or [YAMNET] * YAMNET.installed
    streams = (Stream(LevelledNetwork.of(each), NetworkKind(each.scores)) for each in chosen)
    return Stream(starter.front_end, kind), *streams


QUICK_SCENES = Recipe(
    "quick-scenes",
    "Scenes from one take each",
    "Knows a place again by its steady background, at any level and with someone talking, and "
    "other places of its kind by what starter-scenes and YAMNet hear. It trains in a moment. With "
    "many recordings of each scene, use Best automatic.",
    Features(band_powers, fit_background, longest_window_s=3.0, steady_only=True),
    "tagstudio.learners.prototypes:Prototypes",
    least_recordings=1,
    streams=kind_streams,
)
