"""Make searches from examples."""

import math
from collections.abc import Sequence

import numpy as np

from tagstudio.progress import SILENT, Progress
from tagstudio.search.band import band_of
from tagstudio.search.describe import describe, patches, running_sum, unit
from tagstudio.search.examples import MOST_EXAMPLES, Example, ExampleError
from tagstudio.search.picture import Scale, Spectrogram
from tagstudio.search.search import Search


def build_search(
    label: str,
    examples: Sequence[Example],
    rivals: Sequence[Example] = (),
    progress: Progress = SILENT,
) -> Search:
    """`rivals` are boxes of other sounds, which the search learns to leave alone."""
    if not 1 <= len(examples) <= MOST_EXAMPLES:
        raise ExampleError(
            f'A search takes 1 to {MOST_EXAMPLES} examples, and "{label}" has {len(examples)}.'
        )
    for example in examples:
        example.check()
    bands = np.array([band_of(example) for example in examples])
    low_hz, high_hz = np.median(bands, axis=0).tolist()
    seconds = float(np.median([example.segment.seconds for example in examples]))
    top_hz = min(high_hz * 1.2, max(example.reader.info.rate_hz for example in examples) / 2)
    scale = Scale(2.5 * math.sqrt(seconds / (top_hz - low_hz / 1.2)), low_hz / 1.2, top_hz, 256)
    shapes, vectors = [], []
    for example in progress.track([*examples, *rivals], len(examples) + len(rivals)):
        spectrogram = Spectrogram(scale, example.reader, example.segment.channel)
        start, end = np.array(example.span_s)[:, None] / spectrogram.hop_s
        first, last = int((2 * start - end)[0]) - 1, int((2 * end - start)[0]) + 2
        sums = running_sum(spectrogram.picture(first, last))
        shapes.append(unit(patches(sums, start - first, end - first).ravel()))
        vectors.append(describe(sums, start - first, end - first)[0])
    template = np.mean(shapes[: len(examples)], axis=0)
    yes, no = np.split(np.array(vectors), [len(examples)])
    alike = np.sort(yes @ yes.T)[:, -2].mean() if len(yes) > 1 else 0.85
    names = tuple(example.name for example in examples)
    template = unit(template - template.mean())
    return Search(
        label,
        0.85 * float(alike),
        seconds,
        low_hz,
        high_hz,
        names,
        bands[:, 0],
        scale,
        template,
        yes,
        no,
    )


def build_searches(examples: Sequence[Example], progress: Progress = SILENT) -> list[Search]:
    """One for each label, in the order of first mention. The others' examples are its rivals."""
    labels = list(dict.fromkeys(example.segment.label for example in examples))
    for example in examples:
        example.check()
    return [
        build_search(
            label,
            [example for example in examples if example.segment.label == label],
            [example for example in examples if example.segment.label != label],
            progress.muted(),
        )
        for label in progress.track(labels, len(labels))
    ]
