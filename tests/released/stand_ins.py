"""Small networks and a small starter, in place of those that would take many megabytes.

The frozen models were trained on these networks' outputs, so they must not change.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from tagstudio.models.catalogue import ready_model
from tagstudio.networks.install import NETWORKS
from tagstudio.running import runner


def use_small_networks(monkeypatch):
    """Each gives the shares of the power in a few bands. Workers would not know them."""
    monkeypatch.setattr(runner, "_is_small", lambda *_: True)
    for name, layers in (("musicnn", ()), ("yamnet", (8,)), ("birdnet", (8,))):
        network = replace(
            NETWORKS[name],
            rate_hz=16_000,
            patch_samples=16_000,
            scores=4,
            embedding=4,
            layers=layers,
            run=partial(_band_shares, 8 + sum(layers)),
            labels=lambda _path: ("a", "b", "c", "d"),
        )
        network.folder.mkdir(parents=True, exist_ok=True)
        (network.folder / network.file_name).touch()
        monkeypatch.setitem(NETWORKS, name, network)


def _band_shares(bands, _path, samples):
    power = np.abs(np.fft.rfft(samples)[1:]).reshape(bands, -1).sum(axis=1) + 1e-6
    return (power / power.sum()).astype(np.float32)


def small_starter():
    """`starter-scenes`, with a corner of each array. It has the same parts, and hears nonsense."""
    starter = ready_model("starter-scenes")
    first, second, third = starter.front_end.network.layers[:3]
    third = replace(
        third, weights=third.weights[..., :32], bias=third.bias[:32], strides=(1, 1), residual=True
    )
    front_end = replace(
        starter.front_end,
        network=replace(starter.front_end.network, layers=(first, second, third)),
        weights=starter.front_end.weights[:, :2].copy(),
        bias=starter.front_end.bias[:2],
    )
    values = front_end.sample().shape[1]
    return replace(
        starter,
        front_end=front_end,
        frame_values=values,
        encoder=replace(starter.encoder, widths=(values,)),
        predictor=replace(starter.predictor, weights=starter.predictor.weights[:values]),
        gist=replace(starter.gist, weights=starter.gist.weights[:values]),
        familiar=replace(starter.familiar, points=starter.familiar.points[:4], limit=1e6),
    )
