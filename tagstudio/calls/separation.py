"""Separate a region into the calls of the animals that are heard in it at once.

The loudest sound is taken out first. It reaches down to the level at which its box would suddenly
grow, because it runs into other sounds there. The pieces are then grouped: a call's harmonics begin
and end together, and a song's notes follow each other at a like level.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagstudio.calls.regions import Region, bounds, label_joined, region_of
from tagstudio.parts import Array

_JOINED_BANDS = 2
_MOST_JOINED_FRAMES = 6
"""A longer gap would run a chorus together. It acts when the pieces are grouped."""
_CHORUS_FRAMES, _CHORUS_BANDS = 400, 15
_CHORUS_SHARE = 0.9
_CHORUS_DB = 10.0
"""A chorus is at least so large, fills this share of its frames, and is mostly fainter."""
_FAINT_DB = 12.0
"""A sound that peaks below this has no core to tell from its surroundings."""
_CORE_SHARE, _CHORUS_CORE_SHARE = 0.55, 0.65
_HIGHEST_CORE_DB = 18.0
"""The background of a chorus stays below this."""
_STEP_DB = 3.0
_MOST_GROWTH_IN_A_STEP = 1.6
_MOST_GROWTH = 4.0

_HARMONIC_DB = 10.0
"""A piece this much fainter than a call, and during it, is left out."""
_TOGETHER_SHARE = 0.7
_TOGETHER_FRAMES = 20
_ONSET_FRAMES = 3
_NOTE_FRAMES = 25
"""An unbroken sound no longer than this is one note."""
_NOTE_BANDS, _SONG_BANDS = 4, 8
_NOTE_DB, _SONG_DB = 6.0, 20.0


@dataclass(frozen=True, eq=False)
class _Piece:
    mask: Array
    band: int
    frame: int
    """Of the mask's first pixel"""

    @property
    def place(self) -> tuple[slice, slice]:
        bands, frames = self.mask.shape
        return slice(self.band, self.band + bands), slice(self.frame, self.frame + frames)

    def parts(self, gap_frames: int) -> list["_Piece"]:
        """Each connected part of the mask, with no empty border."""
        from scipy.ndimage import find_objects  # slow to import

        labels = label_joined(self.mask, gap_frames, _JOINED_BANDS)
        return [
            _Piece(labels[place] == label, self.band + place[0].start, self.frame + place[1].start)
            for label, place in enumerate(find_objects(labels), 1)
        ]


@dataclass
class _Group:
    """Pieces of one call, and the frames and bands that they span."""

    pieces: list[_Piece]
    peak_db: float
    in_chorus: bool
    start: int
    stop: int
    low: int
    high: int

    @classmethod
    def of(cls, piece: _Piece, peak_db: float, in_chorus: bool) -> "_Group":
        bands, frames = piece.place
        return cls([piece], peak_db, in_chorus, frames.start, frames.stop, bands.start, bands.stop)

    def add(self, other: "_Group") -> None:
        self.pieces += other.pieces
        self.start, self.stop = min(self.start, other.start), max(self.stop, other.stop)
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)

    def joined(self) -> _Piece:
        if len(self.pieces) == 1:
            return self.pieces[0]
        mask = np.zeros((self.high - self.low, self.stop - self.start), bool)
        for piece in self.pieces:
            moved = _Piece(piece.mask, piece.band - self.low, piece.frame - self.start)
            mask[moved.place] |= piece.mask
        return _Piece(mask, self.low, self.start)


def separate(
    region: Region, image: Array, threshold: float, gap_frames: int, least_peak_db: float
) -> list[Region]:
    """The calls in a region of `image`, which is (2, bands, frames) of logits and dB.

    Sounds that peak below `least_peak_db` are left out.
    """
    logits, near_frames = image[0], min(gap_frames, _MOST_JOINED_FRAMES)
    whole = _Piece(region.mask, region.bands.start, region.frames.start)
    if not (is_unbroken := _is_unbroken(whole.mask, near_frames)):
        pieces = whole.parts(near_frames)
    else:
        bands, frames = bounds(whole.mask)
        pieces = [
            _Piece(whole.mask[bands, frames], whole.band + bands.start, whole.frame + frames.start)
        ]
    if is_unbroken and pieces[0].mask.shape[1] <= _NOTE_FRAMES:
        return [region_of(pieces[0].mask, pieces[0].place, logits, threshold)]
    is_chorus, groups = _chorus_frames(whole.mask, image[1][whole.place]), list[_Group]()
    for piece in pieces:
        in_chorus = bool(is_chorus[piece.frame - whole.frame :][: piece.mask.shape[1]].any())
        groups += _loudest_first(piece, image, threshold, near_frames, least_peak_db, in_chorus)
    groups.sort(key=lambda group: -group.peak_db)
    while len(fewer := _grouped(groups, gap_frames)) < len(groups):
        groups = fewer
    pieces = [group.joined() for group in groups]
    return [region_of(piece.mask, piece.place, logits, threshold) for piece in pieces]


def _is_unbroken(mask: Array, gap_frames: int) -> bool:
    """Whether no gap runs right across it. That is quicker to tell than what its parts are."""
    frames, bands = np.nonzero(mask.any(axis=0))[0], np.nonzero(mask.any(axis=1))[0]
    return bool(
        len(frames)
        and (frames[1:] - frames[:-1]).max(initial=0) <= gap_frames + 1
        and (bands[1:] - bands[:-1]).max(initial=0) <= _JOINED_BANDS + 1
    )


def _chorus_frames(mask: Array, above_db: Array) -> Array:
    """bool (frames,): which frames of a region lie in a chorus."""
    if len(mask) <= _CHORUS_BANDS or mask.shape[1] <= _CHORUS_FRAMES:
        return np.zeros(mask.shape[1], bool)
    window = np.ones(_CHORUS_FRAMES)
    is_full = np.convolve(mask.any(axis=0), window, "valid") >= _CHORUS_SHARE * _CHORUS_FRAMES
    faint_less_loud = 2 * (mask & (above_db < _CHORUS_DB)).sum(axis=0) - mask.sum(axis=0)
    return np.convolve(is_full & (np.convolve(faint_less_loud, window, "valid") > 0), window) > 0


def _grouped(groups: list[_Group], gap_frames: int) -> list[_Group]:
    """From groups in falling order of their peaks, those that remain when each joins a louder."""
    calls: list[_Group] = []
    for group in groups:
        earliest, latest = group.start - gap_frames, group.stop + gap_frames
        for call in [call for call in calls if call.stop >= earliest and call.start <= latest]:
            if _is_covered(group, call):
                break
            if _belongs(group, call, gap_frames):
                call.add(group)
                break
        else:
            calls.append(group)
    return calls


def _loudest_first(
    whole: _Piece,
    image: Array,
    threshold: float,
    gap_frames: int,
    least_peak_db: float,
    in_chorus: bool,
) -> Iterator[_Group]:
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
        if peak_db < _FAINT_DB and in_chorus and len(levels) > _CHORUS_BANDS:
            continue
        if peak_db < _FAINT_DB or not (sound := _around_peak(levels, core_share, gap_frames)):
            yield _Group.of(piece, peak_db, in_chorus)
            continue
        placed = _Piece(sound.mask, piece.band + sound.band, piece.frame + sound.frame)
        yield _Group.of(placed, peak_db, in_chorus)
        rest, (bands, frames) = piece.mask.copy(), sound.place
        rest[
            max(bands.start - 1, 0) : bands.stop + 1, max(frames.start - 2, 0) : frames.stop + 2
        ] = 0
        waiting += _Piece(rest, piece.band, piece.frame).parts(gap_frames)


def _around_peak(levels: Array, core_share: float, gap_frames: int) -> _Piece | None:
    """The sound that holds the loudest pixel, or `None` if it fills the image."""
    band, frame = divmod(int(levels.argmax()), levels.shape[1])

    def above(cut_db: float) -> _Piece:
        # A chorus may run on for a minute, of which only the surroundings need labels.
        reach = _CHORUS_FRAMES // 4
        while True:
            start, stop = max(frame - reach, 0), frame + reach
            labels = label_joined(levels[:, start:stop] > cut_db, gap_frames, _JOINED_BANDS)
            mask = labels == labels[band, frame - start]
            bands, frames = bounds(mask)
            is_cut = start > 0 and frames.start <= gap_frames
            if not is_cut and (stop >= levels.shape[1] or frames.stop + gap_frames < stop - start):
                return _Piece(mask[bands, frames], bands.start, start + frames.start)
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


def _area(piece: _Piece) -> int:
    """With a margin, or a few pixels more would be a sudden growth of a small sound."""
    bands, frames = piece.mask.shape
    return int((bands + 2) * (frames + 4))


def _shared(piece: _Group, call: _Group) -> tuple[int, int]:
    """The frames and the bands that two boxes share, or the negative of the gap between them."""
    frames = min(piece.stop, call.stop) - max(piece.start, call.start)
    return frames, min(piece.high, call.high) - max(piece.low, call.low)


def _is_during(piece: _Group, call: _Group) -> bool:
    return _shared(piece, call)[0] >= 0.8 * (piece.stop - piece.start)


def _is_covered(piece: _Group, call: _Group) -> bool:
    """Whether it is a faint harmonic of a louder call, or lies mostly in that call's box."""
    fainter_db, length = call.peak_db - piece.peak_db, call.stop - call.start
    frames, bands = _shared(piece, call)
    # A short sound well apart from a long song is more likely another animal's than a harmonic.
    is_alike = -bands <= _NOTE_BANDS or length <= max(_NOTE_FRAMES, 2 * (piece.stop - piece.start))
    if _is_during(piece, call) and fainter_db > _HARMONIC_DB * (1 if is_alike else 2):
        return True
    return frames > 0 and 2 * frames * bands >= (piece.stop - piece.start) * (
        piece.high - piece.low
    )


def _belongs(piece: _Group, call: _Group, gap_frames: int) -> bool:
    """Whether it is a strong harmonic of a louder call, or the next note of its song."""
    frames, bands = _shared(piece, call)
    both = max(piece.stop, call.stop) - min(piece.start, call.start)
    fainter_db = call.peak_db - piece.peak_db
    if _is_during(piece, call) and abs(piece.start - call.start) <= _ONSET_FRAMES:
        return fainter_db <= _HARMONIC_DB
    if frames >= max(_TOGETHER_SHARE * both, both - _TOGETHER_FRAMES):
        return fainter_db <= _HARMONIC_DB
    if frames >= 0.3 * min(piece.stop - piece.start, call.stop - call.start):
        return False
    if piece.in_chorus or call.in_chorus:
        height = max(piece.high, call.high) - min(piece.low, call.low)
        return both <= _CHORUS_FRAMES and 2 * bands >= height and fainter_db < _NOTE_DB
    # A long gap asks for whole songs, whose parts differ more than notes side by side do.
    if gap_frames > _MOST_JOINED_FRAMES:
        return -bands <= _SONG_BANDS and fainter_db < _SONG_DB
    return both <= _CHORUS_FRAMES and -bands <= _NOTE_BANDS and fainter_db < _NOTE_DB
