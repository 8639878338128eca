"""Train the two networks behind starter-scenes and starter-sounds.

Each learns the scene, the sounds, and what YAMNet makes of the mixture before it was degraded.
They learn first without one fold, on which the starters are scored, and then with it.
"""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from starters.lessons import TEXTURE, Lessons, mixed_lessons, plain_lessons
from starters.material import RATE_HZ
from starters.soundscapes import SCENES, SOUNDS
from starters.sources import HELD_OUT, Source, gather
from starters.student import Student, fit
from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.features.sound_embedding import FARTHEST_DEVIATIONS, SoundEmbedding
from tagstudio.files import replacing
from tagstudio.parts import Array

T = TypeVar("T")

_TAUGHT = 128
_OUTPUTS = (len(SCENES), len(SOUNDS), _TAUGHT)
SCENE_OUTPUTS = slice(len(SCENES))
SOUND_OUTPUTS = slice(len(SCENES), -_TAUGHT)
TAUGHT_OUTPUTS = slice(-_TAUGHT, None)
_UNITS = 224
_STUDENT_SHARE = 0.35
_RARITY = 4
"""Taken from each sound's logit, so that training starts from its being absent"""
_FRAMES_A_BATCH = 6144


@dataclass(frozen=True)
class Listener:
    front_end: SoundEmbedding
    weights: Array
    """(embedding, outputs): logits of scenes and of sounds, and then the teacher's values"""
    bias: Array
    embeddings: Array
    """Of a sample of the mixtures"""


def sources_of(data: Path, work: Path) -> list[Source]:
    return _kept(work / "sources.pickle", partial(gather, data, work))


def listeners(data: Path, work: Path) -> tuple[Listener, Listener]:
    """One that never heard the held-out fold, and one that did. Each step is kept in `work`."""

    def first_lessons() -> list[Lessons]:
        known = [source for source in sources_of(data, work) if source.fold != HELD_OUT]
        return [*mixed_lessons(known, 30_000, seed=1), *[plain_lessons(known)] * 2]

    def later_lessons() -> list[Lessons]:
        sources = sources_of(data, work)
        new = [source for source in sources if source.fold == HELD_OUT]
        return [*mixed_lessons(sources + 4 * new, 12_000, seed=2), *[plain_lessons(new)] * 2]

    def first_round() -> tuple[Student, Listener]:
        torch.manual_seed(1)
        student = Student(sum(_OUTPUTS))
        return student, train(student, first(), steps=(4800, 2000), rate=4e-3)

    def second_round() -> Listener:
        torch.manual_seed(2)
        later = _kept(work / "later-lessons.pickle", later_lessons)
        return train(student, first() + later, steps=(2000, 3000), rate=1.5e-3)

    first = partial(_kept, work / "first-lessons.pickle", first_lessons)
    student, held_out = _kept(work / "first-round.pickle", first_round)
    return held_out, _kept(work / "second-round.pickle", second_round)


def train(
    student: Student, lessons: Sequence[Lessons], steps: tuple[int, int], rate: float
) -> Listener:
    """Train `student` on at this rate, and a new layer on the texture, for so many steps each."""
    scenes, sounds, teacher, texture = (
        torch.cat([getattr(each, name) for each in lessons])
        for name in ("scenes", "sounds", "teacher", "texture")
    )
    sizes = torch.tensor([len(each) for each in lessons])
    starts = sizes.cumsum(0) - sizes
    taught = _main_directions(teacher.float(), max(lessons, key=len).teacher.float())
    mean, spread = (f(texture[::4].float(), dim=0) for f in (torch.mean, torch.std))
    spread += 1e-3
    for rows in texture.split(1000):
        rows.copy_(((rows - mean) / spread).clamp(-FARTHEST_DEVIATIONS, FARTHEST_DEVIATIONS))

    def draw() -> tuple[Tensor, Tensor]:
        """The power of a batch of one length, and its rows."""
        which = int(torch.multinomial(sizes.float(), 1))
        power = lessons[which].power
        rows = torch.randint(len(power), (_FRAMES_A_BATCH // power.shape[1],))
        return power[rows].float(), starts[which] + rows

    def student_loss() -> Tensor:
        power, rows = draw()
        return _loss(student(_varied(power)), scenes[rows], sounds[rows], taught[rows])

    def layer_loss() -> Tensor:
        rows = torch.randint(len(texture), (256,))
        kept = 2 * (torch.rand(8, 1, len(mean)) < 0.5).bfloat16()
        with torch.autocast("cpu", torch.bfloat16):
            outputs = layer((texture[rows].bfloat16().view(8, 32, -1) * kept).flatten(0, 1))
        return _loss(outputs.float(), scenes[rows], sounds[rows], taught[rows])

    layer = nn.Sequential(
        nn.Linear(len(mean), _UNITS, bias=False),
        nn.BatchNorm1d(_UNITS),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(_UNITS, sum(_OUTPUTS)),
    )
    fit(student, student_loss, steps[0], rate)
    fit(layer, layer_loss, steps[1], 4e-3)
    with torch.no_grad():
        embeddings = [
            torch.hstack([student.embed(power), layer[:3](texture[rows].float())])
            for power, rows in (draw() for _ in range(100))
        ]
        return _frozen(student, layer, mean, spread, torch.cat(embeddings))


def _frozen(
    student: Student, layer: nn.Sequential, mean: Tensor, spread: Tensor, embeddings: Tensor
) -> Listener:
    first, norm, *_, last = layer
    gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
    front_end = SoundEmbedding(
        RATE_HZ,
        student.front_end(),
        TEXTURE,
        mean.numpy(),
        spread.numpy(),
        (first.weight.T * gain).half().contiguous().numpy(),
        (norm.bias - norm.running_mean * gain).numpy(),
    )
    heads = ((student.head, _STUDENT_SHARE), (last, 1 - _STUDENT_SHARE))
    weights = torch.vstack([share * head.weight.T for head, share in heads])
    bias = torch.stack([share * head.bias for head, share in heads]).sum(dim=0)
    bias[SOUND_OUTPUTS] -= _RARITY
    return Listener(front_end, weights.numpy(), bias.numpy(), embeddings.numpy())


def _main_directions(teacher: Tensor, sample: Tensor) -> Tensor:
    """On a sample's principal axes, half whitened so that the lesser ones count too."""
    variances, axes = torch.linalg.eigh(torch.cov(sample.T))
    scaled = axes[:, -_TAUGHT:] / variances[-_TAUGHT:] ** 0.25
    return (teacher - sample.mean(dim=0)) @ scaled / (sample @ scaled).var(dim=0).mean().sqrt()


def _varied(power: Tensor) -> Tensor:
    """Shifted in time and a little in pitch, and coloured anew."""
    clips, frames, bands = power.shape
    knots = 0.6 * torch.randn(clips, 1, 7)
    gains = functional.interpolate(knots, bands, mode="linear", align_corners=True).exp()
    shifted = (torch.arange(bands) + torch.randint(-2, 3, ())).clamp(0, bands - 1)
    return power.roll(int(torch.randint(frames, ())), 1)[:, :, shifted] * gains


def _loss(outputs: Tensor, scenes: Tensor, sounds: Tensor, taught: Tensor) -> Tensor:
    of_scenes, of_sounds, of_teacher = outputs.split(_OUTPUTS, dim=1)
    logs = of_scenes.log_softmax(dim=1)
    right = logs.masked_fill(~scenes, -1e4).logsumexp(dim=1)
    scene = -(0.95 * right + 0.05 * logs.mean(dim=1)) * ~scenes.all(dim=1)
    present, known = (sounds == PRESENT).float(), sounds != UNKNOWN
    each = functional.binary_cross_entropy_with_logits(
        of_sounds - _RARITY, present, known.float(), reduction="none"
    )
    ranks = of_sounds.masked_fill(~known, -1e4).log_softmax(dim=1)
    ranking = -(ranks * present).sum(dim=1) / present.sum(dim=1).clamp(min=1)
    labels = scene + 0.4 * (each.sum(dim=1) + ranking)
    return labels.mean() + 7 * functional.mse_loss(of_teacher, taught)


def _kept(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        with replacing(path) as scratch, scratch.open("wb") as file:
            pickle.dump(make(), file)
    with path.open("rb") as file:
        result: T = pickle.load(file)
    return result
