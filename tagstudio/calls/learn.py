"""Teach the detector from the boxes that a person has drawn."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.calls.classifier import PixelClassifier, default_classifier
from tagstudio.calls.fit import fit_classifier
from tagstudio.calls.targets import BACKGROUND, BOXED, draw_frames, join_frames
from tagstudio.errors import DataError
from tagstudio.progress import SILENT, Progress
from tagstudio.segments import Segment

LEAST_BOXES = 3

_FRAMES = 20_000
_MOST_RECORDINGS = 100
_STEPS = 600
_RATE = 0.003


def learn_classifier(
    examples: Sequence[tuple[Path, Sequence[Segment], bool]],
    *,
    seed: int = 0,
    progress: Progress = SILENT,
) -> PixelClassifier:
    """The built-in classifier, trained further on recordings with their boxes.

    The flag says that a recording is complete: only then is every unboxed sound background.
    """
    rng = np.random.default_rng(seed)
    usable = [
        (path, boxes, complete)
        for path, segments, complete in examples
        if (boxes := [box for box in segments if box.seconds > 0]) or complete
    ]
    count = sum(len(boxes) for _, boxes, _ in usable)
    if count < LEAST_BOXES:
        raise DataError(f"Draw at least {LEAST_BOXES} boxes around calls. So far: {count}.")
    # Empty recordings may far outnumber boxed ones, and must not crowd them out.
    shuffled = [usable[index] for index in rng.permutation(len(usable))]
    boxed = [example for example in shuffled if example[1]][:_MOST_RECORDINGS]
    chosen = boxed + [example for example in shuffled if not example[1]][: 2 * len(boxed)]
    batches, reading = [], progress.part(0, 0.5, "Reading")
    for index, (path, boxes, complete) in enumerate(chosen):
        share = reading.part(index / len(chosen), (index + 1) / len(chosen))
        channels = {box.channel for box in boxes}
        with open_audio(path) as reader:
            training = draw_frames(
                reader,
                boxes,
                complete=complete,
                frames=_FRAMES // len(chosen),
                rng=rng,
                channel=channels.pop() if len(channels) == 1 else None,
                progress=share,
            )
        batches.append(training)
    training = join_frames(batches)
    if not (training.targets >= BOXED).any():
        raise DataError("Nothing in the boxes rises above the noise. Draw them around calls.")
    if not (training.targets == BACKGROUND).any():
        raise DataError("The boxes cover everything. Leave some background unboxed.")
    learning = progress.part(0.5, 1, "Learning")
    return fit_classifier(
        default_classifier(), training, steps=_STEPS, rate=_RATE, rng=rng, progress=learning
    )
