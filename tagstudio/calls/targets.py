"""What boxes say about each pixel, and the frames drawn from a recording to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.analysis import TILE_FRAMES, Analysis, tile_spans
from tagstudio.calls.classifier import LEAST_DB, default_classifier
from tagstudio.calls.grid import Grid
from tagstudio.calls.pixel_features import above_floor_db
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.segments import Segment

UNKNOWN, BACKGROUND, BOXED, CALL = range(4)
"""A box holds background too. Of its pixels, `CALL` are the loud ones, `BOXED` the faint."""

ROWS = 48
"""The bands kept of each frame, so that recordings at different rates fit one array"""

_LOUD_DB = 7.0
_BELOW_PEAK_DB = 20.0
_QUIET_DB = 4.0
_SLACK_FRAMES = 1
_SUSPECT_LOGIT = -2.0


@dataclass(frozen=True, eq=False)
class TrainingFrames:
    features: Array
    """float16 (frames, ROWS, FEATURES)"""
    targets: Array
    """int8 (frames, ROWS)"""


def join_frames(batches: Sequence[TrainingFrames]) -> TrainingFrames:
    return TrainingFrames(
        np.concatenate([batch.features for batch in batches]),
        np.concatenate([batch.targets for batch in batches]),
    )


def draw_frames(
    reader: Reader,
    boxes: Sequence[Segment],
    *,
    complete: bool,
    frames: int,
    rng: np.random.Generator,
    channel: int | None = None,
    progress: Progress = SILENT,
) -> TrainingFrames:
    """About `frames` frames. Of a long recording only some tiles are read, boxed ones first."""
    scan = Analysis(reader, channel, progress.check)
    grid, spans = scan.grid, tile_spans(0, scan.frames, scan.frames)
    boxed = np.zeros(len(spans), bool)
    for box in boxes:
        first, last = (max(int(s / grid.frame_s), 0) for s in (box.start_s, box.end_s))
        boxed[first // TILE_FRAMES : last // TILE_FRAMES + 1] = True
    most = max(frames // 200, 1)
    chosen = rng.permutation(np.flatnonzero(boxed))[:most].tolist()
    if complete or not chosen:
        chosen += rng.permutation(np.flatnonzero(~boxed))[: max(most // 2, 1)].tolist()
    batches = []
    for index in progress.track(sorted(chosen), len(chosen)):
        features = scan.features(spans[index])
        targets = pixel_targets(features, spans[index][0], grid, boxes, complete=complete)
        # Calls may be rare, and so may the loud noises that are mistaken for them.
        in_box = (targets >= BOXED).any(axis=0)
        is_noisy = above_floor_db(features).max(axis=0) > 2 * _LOUD_DB
        odds = np.where(in_box, max(0.3 / max(in_box.mean(), 1e-3), 2), 1 + 3 * is_noisy)
        count = min(max(frames // len(chosen), 1), len(odds))
        kept = rng.choice(len(odds), count, replace=False, p=odds / odds.sum())[:, None]
        rows = ((np.arange(ROWS) + rng.random((count, 1))) * (len(targets) / ROWS)).astype(int)
        picked = np.moveaxis(features, 0, -1)[rows, kept]
        batches.append(TrainingFrames(picked.astype(np.float16), targets[rows, kept]))
    return join_frames(batches)


def pixel_targets(
    features: Array, first: int, grid: Grid, boxes: Sequence[Segment], *, complete: bool
) -> Array:
    """int8 (bands, frames) for features that begin at frame `first`.

    Unless the recording is complete, a sound outside the boxes may be a call that nobody boxed.
    It stays unknown if it is loud in the band of a box, or if the built-in detector suspects it.
    """
    above_db = above_floor_db(features)
    is_quiet = above_db < _QUIET_DB
    targets = np.full(above_db.shape, BACKGROUND, np.int8)
    if not complete:
        in_band = np.zeros((len(targets), 1), bool)
        for box in boxes:
            in_band[grid.bands(box.low_hz, box.high_hz)] = True
        is_suspect = above_db > LEAST_DB
        is_suspect[is_suspect.copy()] = (
            default_classifier().logits(features[:, is_suspect]) > _SUSPECT_LOGIT
        )
        targets[is_suspect | (in_band & (above_db > _LOUD_DB))] = UNKNOWN
    places = []
    for box in boxes:
        start, stop = (round(s / grid.frame_s) - first for s in (box.start_s, box.end_s))
        stop, bands = max(stop, start + 1), grid.bands(box.low_hz, box.high_hz)
        if stop > 0 and start < features.shape[2] and bands.start < bands.stop:
            targets[bands, max(start - _SLACK_FRAMES, 0) : stop + _SLACK_FRAMES] = UNKNOWN
            places.append((bands, slice(max(start, 0), stop)))
    for place in places:
        inside = above_db[place]
        is_loud = inside > max(_LOUD_DB, inside.max() - _BELOW_PEAK_DB)
        # Pauses and steady insects lie at the floor, and would teach that noise is a call.
        rest = np.where(is_quiet[place], UNKNOWN, BOXED)
        targets[place] = np.maximum(targets[place], np.where(is_loud, CALL, rest))
    return targets
