"""Mixtures as the starters' two networks take them, with their labels and YAMNet's answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from starters.material import RATE_HZ, read
from starters.mixtures import Mixer, Mixture, unmixed
from starters.soundscapes import EVERYDAY
from starters.sources import Source
from starters.student import power_of
from tagstudio.features.texture import texture
from tagstudio.networks.yamnet import YAMNET
from tagstudio.parts import Array

TEXTURE = texture(RATE_HZ)
WINDOW_S = 5.0

_SHARES = {24_576: 0.14, 49_152: 0.43, 81_920: 0.43}
"""Of the mixtures, by their number of samples"""
_PATCHES_TAUGHT = 2


@dataclass(frozen=True)
class Lessons:
    """Mixtures of one length, with a row for each."""

    power: Tensor
    texture: Tensor
    teacher: Tensor
    """The roots of YAMNet's scores and embedding, for the clean mixture"""
    scenes: Tensor
    sounds: Tensor

    def __len__(self) -> int:
        return len(self.power)


def mixed_lessons(sources: Sequence[Source], count: int, seed: int) -> Iterator[Lessons]:
    rng = np.random.default_rng(seed)
    for samples, share in _SHARES.items():
        mixer = Mixer(sources, samples, rng)
        yield _lessons(mixer.mixture() for _ in range(round(share * count)))


def plain_lessons(sources: Sequence[Source]) -> Lessons:
    """The clips of ESC-50 and `places` as they are, a window at a time."""
    count = round(WINDOW_S * RATE_HZ)

    def windows(source: Source) -> Array:
        assert source.path
        samples = read(source.path)
        return np.resize(samples, (max(round(len(samples) / count), 1), count))

    plain = (s for s in sources if s.path and s.kind.startswith((*EVERYDAY, "place: ")))
    return _lessons(unmixed(each.kind, window) for each in plain for window in windows(each))


def _lessons(mixtures: Iterable[Mixture]) -> Lessons:
    rows = [
        (
            torch.from_numpy(power_of(mixture.heard)).bfloat16(),
            torch.from_numpy(TEXTURE.frames(mixture.heard)[0]).half(),
            torch.from_numpy(_taught(mixture.clean)).half(),
            torch.from_numpy(mixture.scenes),
            torch.from_numpy(mixture.sounds),
        )
        for mixture in mixtures
    ]
    return Lessons(*map(torch.stack, zip(*rows, strict=True)))


def _taught(samples: Array) -> Array:
    """From the loudest patches, which hold any brief sound."""
    size = YAMNET.patch_samples
    patches = samples[: len(samples) // size * size].reshape(-1, size)
    loudest = patches[np.argsort(patches.var(axis=1))[-_PATCHES_TAUGHT:]]
    return np.sqrt(YAMNET.outputs(loudest.ravel()).mean(axis=0))
