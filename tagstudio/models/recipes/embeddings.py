"""A recipe on a pretrained network's embeddings alone."""

from dataclasses import replace

from tagstudio.features.pretrained import fit_network_summary, network_front_end
from tagstudio.models.parameters import Parameter
from tagstudio.models.recipe import Features
from tagstudio.models.recipes.auto import AUTO
from tagstudio.networks.install import NETWORKS

_NETWORK = Parameter(
    "network",
    "Network",
    "yamnet",
    "musicnn suits music, yamnet everyday sounds and places, and birdnet birds. It must be "
    "installed, for training and wherever the model is used.",
    choices=tuple(NETWORKS),
)

EMBEDDINGS = replace(
    AUTO,
    name="embeddings",
    title="A pretrained network's embeddings",
    summary="Learns from what an installed network hears, and from nothing else. Suits a few "
    "examples of the kind of sound that the network knows.",
    features=Features(network_front_end, fit_network_summary, front_end_parameters=(_NETWORK,)),
)
