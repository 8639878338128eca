"""Separate a region into the calls of the animals that are heard in it at once.

The loudest sound is taken out first. It reaches down to the level at which its box would suddenly
grow, because it runs into other sounds there.
"""

from collections.abc import Iterator

import numpy as np

from tagstudio.calls.pieces import (
    CHORUS_FRAMES,
    JOINED_BANDS,
    MOST_JOINED_FRAMES,
    NOTE_FRAMES,
    Group,
    Piece,
    joined_calls,
)
from tagstudio.calls.regions import Region, bounds, label_joined, region_of
from tagstudio.parts import Array

_CHORUS_BANDS = 15
_CHORUS_SHARE = 0.9
_CHORUS_DB = 10.0
"""A chorus is taller than the first, fills that share of its frames, and is mostly fainter."""
_FAINT_DB = 12.0
"""A sound that peaks below this has no core to tell from its surroundings."""
_CORE_SHARE, _CHORUS_CORE_SHARE = 0.55, 0.65
_HIGHEST_CORE_DB = 18.0
"""The background of a chorus stays below this."""
_STEP_DB = 3.0
_MOST_GROWTH_IN_A_STEP = 1.6
_MOST_GROWTH = 4.0


def separate(
    region: Region, image: Array, threshold: float, gap_frames: int, least_peak_db: float
) -> list[Region]:
    """The calls in a region of `image`, which is (2, bands, frames) of logits and dB.

    Sounds that peak below `least_peak_db` are left out.
    """
    logits, near_frames = image[0], min(gap_frames, MOST_JOINED_FRAMES)
    whole = Piece(region.mask, region.bands.start, region.frames.start)
    if not (is_unbroken := _is_unbroken(whole.mask, near_frames)):
        pieces = whole.parts(near_frames)
    else:
        bands, frames = bounds(whole.mask)
        pieces = [
            Piece(whole.mask[bands, frames], whole.band + bands.start, whole.frame + frames.start)
        ]
    if is_unbroken and pieces[0].mask.shape[1] <= NOTE_FRAMES:
        return [region_of(pieces[0].mask, pieces[0].place, logits, threshold)]
    is_chorus, groups = _chorus_frames(whole.mask, image[1][whole.place]), list[Group]()
    for piece in pieces:
        in_chorus = bool(is_chorus[piece.frame - whole.frame :][: piece.mask.shape[1]].any())
        groups += _loudest_first(piece, image, threshold, near_frames, least_peak_db, in_chorus)
    pieces = joined_calls(groups, gap_frames)
    return [region_of(piece.mask, piece.place, logits, threshold) for piece in pieces]


def _is_unbroken(mask: Array, gap_frames: int) -> bool:
    """Whether no gap runs right across it. That is quicker to tell than what its parts are."""
    frames, bands = np.nonzero(mask.any(axis=0))[0], np.nonzero(mask.any(axis=1))[0]
    return bool(
        len(frames)
        and (frames[1:] - frames[:-1]).max(initial=0) <= gap_frames + 1
        and (bands[1:] - bands[:-1]).max(initial=0) <= JOINED_BANDS + 1
    )


def _chorus_frames(mask: Array, above_db: Array) -> Array:
    """bool (frames,): which frames of a region lie in a chorus."""
    if len(mask) <= _CHORUS_BANDS or mask.shape[1] <= CHORUS_FRAMES:
        return np.zeros(mask.shape[1], bool)
    window = np.ones(CHORUS_FRAMES)
    is_full = np.convolve(mask.any(axis=0), window, "valid") >= _CHORUS_SHARE * CHORUS_FRAMES
    faint_less_loud = 2 * (mask & (above_db < _CHORUS_DB)).sum(axis=0) - mask.sum(axis=0)
    return np.convolve(is_full & (np.convolve(faint_less_loud, window, "valid") > 0), window) > 0


def _loudest_first(
    whole: Piece,
    image: Array,
    threshold: float,
    gap_frames: int,
    least_peak_db: float,
    in_chorus: bool,
) -> Iterator[Group]:
    """Each sound in a connected piece."""
    waiting, core_share = [whole], _CHORUS_CORE_SHARE if in_chorus else _CORE_SHARE
    while waiting:
        piece = waiting.pop()
        logits, above_db = image[:, *piece.place]
        if logits[piece.mask].max() <= threshold:
            continue
        levels = above_db * piece.mask
        peak_db = float(levels.max())
        if peak_db < least_peak_db:
            continue
        if peak_db < _FAINT_DB or not (sound := _around_peak(levels, core_share, gap_frames)):
            yield Group.of(piece, peak_db, in_chorus)
            continue
        placed = Piece(sound.mask, piece.band + sound.band, piece.frame + sound.frame)
        yield Group.of(placed, peak_db, in_chorus)
        rest, (bands, frames) = piece.mask.copy(), sound.place
        low, start = max(bands.start - 1, 0), max(frames.start - 2, 0)
        rest[low : bands.stop + 1, start : frames.stop + 2] = False
        if levels[rest].max(initial=0) >= least_peak_db:
            waiting += Piece(rest, piece.band, piece.frame).parts(gap_frames)


def _around_peak(levels: Array, core_share: float, gap_frames: int) -> Piece | None:
    """The sound that holds the loudest pixel, or `None` if it fills the image."""
    band, frame = divmod(int(levels.argmax()), levels.shape[1])

    def above(cut_db: float) -> Piece:
        # A chorus may run on for a minute, of which only the surroundings need labels.
        reach = CHORUS_FRAMES // 4
        while True:
            start, stop = max(frame - reach, 0), frame + reach
            labels = label_joined(levels[:, start:stop] > cut_db, gap_frames, JOINED_BANDS)
            mask = labels == labels[band, frame - start]
            bands, frames = bounds(mask)
            is_cut = start > 0 and frames.start <= gap_frames
            if not is_cut and (stop >= levels.shape[1] or frames.stop + gap_frames < stop - start):
                return Piece(mask[bands, frames], bands.start, start + frames.start)
            reach *= 4

    cut_db = min(core_share * float(levels[band, frame]), _HIGHEST_CORE_DB)
    core = sound = above(cut_db)
    if levels.size <= _MOST_GROWTH_IN_A_STEP * _area(core):
        return None
    while cut_db > _STEP_DB:
        cut_db -= _STEP_DB
        grown = above(cut_db)
        if _area(grown) > min(_MOST_GROWTH_IN_A_STEP * _area(sound), _MOST_GROWTH * _area(core)):
            break
        sound = grown
    return None if sound.mask.shape == levels.shape else sound


def _area(piece: Piece) -> int:
    """With a margin, or a few pixels more would be a sudden growth of a small sound."""
    bands, frames = piece.mask.shape
    return int((bands + 2) * (frames + 4))
