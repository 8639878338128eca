"""Run a search over audio, a block at a time."""

import math
from collections.abc import Iterator

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.progress import SILENT, Progress
from tagstudio.search.blocks import Blocks
from tagstudio.search.boxes import best_apart, propose
from tagstudio.search.candidates import Candidates
from tagstudio.search.describe import describe, take
from tagstudio.search.lessons import vectors_of
from tagstudio.search.search import Search


def scan(
    search: Search,
    reader: Reader,
    span_s: tuple[float, float] = (0, math.inf),
    channel: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Candidates]:
    """Blocks of candidates in the order of time, also those under the threshold.

    A candidate belongs to the span that holds its middle, so spans that meet give together what
    one scan gives.
    """
    search.check(reader)
    blocks, top_hz = Blocks(search.templates.scale, reader, channel), reader.info.rate_hz / 2
    first = int(max(span_s[0], 0) / blocks.seconds)
    indices = range(first, math.ceil(min(span_s[1] / blocks.seconds, blocks.count)))
    for index in progress.track(indices, len(indices)):
        picture = blocks.picture(index)
        boxes = propose(picture, search.templates, search.profile)
        views = describe(picture, boxes.starts, boxes.ends, search.profile)
        sound = search.likeness.sound(views, boxes.fits)
        start_s, end_s = picture.seconds(np.array(boxes[:2])).clip(0, reader.info.seconds)
        rows = best_apart(boxes.starts, boxes.ends, sound)
        middle_s = (start_s + end_s)[rows] / 2
        from_s = max(index * blocks.seconds, span_s[0])
        to_s = min((index + 1) * blocks.seconds, span_s[1])
        rows = rows[(from_s <= middle_s) & (middle_s < to_s) & (start_s < end_s)[rows]]
        views, none = take(views, rows), np.zeros(len(rows), int)
        margins = search.likeness.margins(views, sound[rows])
        low_hz, high_hz = np.minimum(boxes.bands_hz[rows], (0.99 * top_hz, top_hz)).T
        vectors = vectors_of(margins, views, search.likeness.is_passage)
        yield search.rescore(
            Candidates(start_s[rows], end_s[rows], low_hz, high_hz, none, vectors, none)
        )
