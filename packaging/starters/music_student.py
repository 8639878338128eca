"""Distil the teachers of starter-music into the small network."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from starters.music_clips import Heard
from starters.music_teachers import LABELS, PATCH_SAMPLES, magnatagatune_logits
from starters.student import BANDS, HOP, Student, fit, power_of
from tagstudio.parts import Array
from tagstudio.predictors.base import logit

TEMPERATURE = 2.0
"""The network's outputs are logits divided by this, so that small scores keep their order."""

_FRAMES = PATCH_SAMPLES // HOP
_BATCH = 32
_AUDIOSET_CLASSES = 80
_LABEL_WEIGHT = 4.0
_SHARE_OF_THE_CLIP = 0.3
"""Each patch's targets lean this much on its whole clip's, which are less noisy."""


class Lessons:
    """Random passages of the clips, altered, with the teachers' scores as targets."""

    def __init__(self, heard: Sequence[Heard], labels: Array) -> None:
        """`labels` are the logits (patches, LABELS) of all the clips' patches, in order."""
        scores = np.concatenate([each.teachers for each in heard])
        audioset = np.sqrt(scores[:, 150:])
        audioset = audioset[:, np.argsort(-audioset.std(axis=0))[:_AUDIOSET_CLASSES]]
        others = (magnatagatune_logits(scores), logit(scores[:, 100:150]))
        logits = np.hstack([np.hstack([labels, *others]) / TEMPERATURE, logit(audioset + 0.01)])
        counts = np.array([len(each.teachers) for each in heard])
        self.clip = np.repeat(np.arange(len(heard)), counts)
        self._first = np.cumsum(counts) - counts
        self._last = self._first + counts - 1
        means = (np.add.reduceat(logits, self._first) / counts[:, None])[self.clip]
        self._targets = torch.sigmoid(torch.tensor(logits + _SHARE_OF_THE_CLIP * (means - logits)))
        self._targets = self._targets.float()
        self._weights = torch.ones(self.outputs)
        self._weights[: len(LABELS)] = _LABEL_WEIGHT
        self._power = torch.empty(len(scores) * _FRAMES, BANDS, dtype=torch.bfloat16)
        for first, count, each in zip(self._first, counts, heard, strict=True):
            power = torch.from_numpy(power_of(each.samples)[: count * _FRAMES])
            self._power[first * _FRAMES : (first + count) * _FRAMES] = power
        present = np.clip(labels, 0, 1)
        self._rarity = 1 + (present * 0.1 / (present.mean(axis=0) + 0.01)).max(axis=1)

    @property
    def outputs(self) -> int:
        return int(self._targets.shape[1])

    def new_student(self) -> Student:
        torch.manual_seed(0)
        student = Student(self.outputs)
        student.head.bias.data = torch.logit(self._targets.mean(dim=0))
        return student

    def teach(self, student: Student, shares: Array, steps: int, rate: float) -> None:
        """`shares` says how often each clip is drawn. Rare labels are drawn more often too."""
        chances = shares[self.clip] * self._rarity
        rng = np.random.default_rng(steps)
        order = iter(rng.choice(len(chances), (steps, _BATCH), p=chances / chances.sum()))

        def loss() -> Tensor:
            power, targets = self._batch(next(order), rng)
            return binary_cross_entropy_with_logits(student(power), targets, self._weights)

        fit(student, loss, steps, rate)

    def _batch(self, patches: Array, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        first, last = self._first[self.clip[patches]], self._last[self.clip[patches]]
        place = np.clip(patches + rng.uniform(-0.5, 0.5, _BATCH), first, last)
        before, part = place.astype(int), torch.tensor(place % 1, dtype=torch.float32)[:, None]
        targets = torch.lerp(
            self._targets[before], self._targets[np.minimum(before + 1, last)], part
        )
        pace = rng.uniform(0.93, 1.07, (_BATCH, 1))
        frames = (place[:, None] + 0.5) * _FRAMES + (np.arange(_FRAMES) - _FRAMES / 2) * pace
        frames = np.clip(frames, first[:, None] * _FRAMES, (last[:, None] + 1) * _FRAMES - 1)
        power = _altered(self._power[torch.from_numpy(frames.astype(int))].float(), rng)
        power /= power.mean(dim=(1, 2), keepdim=True) + 1e-20
        # Half are blended with another passage. Loudness goes with a root of power.
        other = torch.tensor(rng.uniform(-0.5, 0.5, (_BATCH, 1)).clip(0), dtype=torch.float32)
        power = (1 - other[..., None]) ** 3 * power + other[..., None] ** 3 * power.roll(1, 0)
        return power, torch.lerp(targets, targets.roll(1, 0), other)


def _altered(power: Tensor, rng: np.random.Generator) -> Tensor:
    """A little higher or lower, through an equaliser, and with a few bands missing."""
    bands = np.arange(BANDS)
    moved = (bands + 1) * rng.uniform(0.95, 1.05, (_BATCH, 1)) - 1
    matrices = np.maximum(1 - np.abs(moved.clip(0, BANDS - 1)[:, None] - bands[:, None]), 0)
    waves = np.cos(np.pi * np.outer(np.arange(1, 7), bands) / BANDS)
    gain_db = rng.normal(0, 1.5, (_BATCH, len(waves))) @ waves
    middle, reach = rng.uniform(0, BANDS + 8, (_BATCH, 1)), rng.uniform(-4, 5, (_BATCH, 1))
    gain_db -= rng.uniform(0, 25, (_BATCH, 1)) * (np.abs(bands - middle) < reach)
    return power @ torch.tensor(matrices * 10 ** (gain_db[:, None] / 10), dtype=torch.float32)
