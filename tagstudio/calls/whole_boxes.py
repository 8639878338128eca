"""One box for each region of call pixels, on frames of 10 ms, with nothing trimmed or split.

Stored models describe these boxes, so a change here would change their scores.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.analysis import Analysis
from tagstudio.calls.classifier import LEAST_DB, PixelClassifier
from tagstudio.calls.detector import Call, overlaps
from tagstudio.calls.masking import NEAR_FRAMES, Masking, clearest_call_db, masked_logits
from tagstudio.calls.pixel_features import WhitenedTile
from tagstudio.calls.regions import find_regions, frames_in_gap, is_long_enough
from tagstudio.calls.scales import BIRDS
from tagstudio.calls.searched_band import SearchedBand, clipped_span
from tagstudio.calls.settings import FindSettings
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

_MASKING = Masking(reach_frames=500, margin_db=15.0, logits_per_db=0.4)
_JOINED_BANDS = 8
_MARGIN_BANDS = 1


def find_whole_boxes(
    reader: Reader,
    settings: FindSettings,
    classifier: PixelClassifier,
    span_s: tuple[float, float] | None = None,
    channel: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Call]:
    """In order of their start. With `span_s`, those that overlap it. The preset has no effect."""

    def score(tile: WhitenedTile) -> Array:
        above_db = tile.above_db()
        return np.stack([classifier.image(tile, above_db > LEAST_DB), above_db])

    def logits(start: int, stop: int) -> Array:
        origin, image = band.scores(start, stop, NEAR_FRAMES)
        return masked_logits(image, threshold, most_logits)[:, start - origin : stop - origin]

    analysis = Analysis(reader, channel, progress.check)
    scores, seconds = analysis.pixel_scores(score), reader.info.seconds
    band = SearchedBand(analysis, scores, settings.low_hz, settings.high_hz, seconds)
    scale, threshold = BIRDS.with_lengths(settings), settings.threshold_logit
    most_logits = classifier.shadow_logits * settings.masking_share
    gaps = frames_in_gap(scale.gap_s, band.frame_s), _JOINED_BANDS
    from_s, to_s = clipped_span(span_s, seconds)
    blocks = list(band.blocks(from_s, to_s))
    for start, stop in progress.track(blocks, len(blocks)):
        regions = [
            region
            for region in find_regions(logits, start, stop, band.frames, threshold, *gaps)
            if (start == blocks[0][0] or region.frames.start >= start)
            and is_long_enough(region.mask.shape[1] * band.frame_s, scale.least_s, band.frame_s)
        ]
        if not regions:
            continue
        end = max(region.frames.stop for region in regions)
        origin, image = band.scores(regions[0].frames.start, end, _MASKING.reach_frames)
        clearest_db = clearest_call_db(image)
        for region in regions:
            lost = _MASKING.loss(region.moved(-origin, 0), image[1], clearest_db, most_logits)
            if region.logit - lost > threshold:
                call = band.call(replace(region, logit=region.logit - lost), _MARGIN_BANDS)
                if overlaps(call, from_s, to_s):
                    yield call
