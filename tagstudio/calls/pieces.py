"""Group the pieces of a region into calls.

A call's harmonics begin and end together, and a song's notes follow each other at a like level.
"""

from dataclasses import dataclass

import numpy as np

from tagstudio.calls.regions import label_joined
from tagstudio.parts import Array

JOINED_BANDS = 2
MOST_JOINED_FRAMES = 6
"""Within a piece. A longer gap would run a chorus together, so it acts only between pieces."""
NOTE_FRAMES = 25
"""An unbroken sound no longer than this is one note."""
CHORUS_FRAMES = 400
"""The shortest chorus, and the longest call that is made of its pieces"""

_HARMONIC_DB = 10.0
"""A piece this much fainter than a call, and during it, is left out."""
_TOGETHER_SHARE = 0.7
_TOGETHER_FRAMES = 20
_ONSET_FRAMES = 3
_NOTE_BANDS, _SONG_BANDS = 4, 8
_NOTE_DB, _SONG_DB = 6.0, 20.0


@dataclass(frozen=True, eq=False)
class Piece:
    mask: Array
    band: int
    frame: int
    """Of the mask's first pixel"""

    @property
    def place(self) -> tuple[slice, slice]:
        bands, frames = self.mask.shape
        return slice(self.band, self.band + bands), slice(self.frame, self.frame + frames)

    def parts(self, gap_frames: int) -> list["Piece"]:
        """Each connected part of the mask, with no empty border."""
        from scipy.ndimage import find_objects  # slow to import

        labels = label_joined(self.mask, gap_frames, JOINED_BANDS)
        return [
            Piece(labels[place] == label, self.band + place[0].start, self.frame + place[1].start)
            for label, place in enumerate(find_objects(labels), 1)
        ]


@dataclass
class Group:
    """Pieces of one call, and the frames and bands that they span."""

    pieces: list[Piece]
    peak_db: float
    in_chorus: bool
    start: int
    stop: int
    low: int
    high: int

    @classmethod
    def of(cls, piece: Piece, peak_db: float, in_chorus: bool) -> "Group":
        bands, frames = piece.place
        return cls([piece], peak_db, in_chorus, frames.start, frames.stop, bands.start, bands.stop)

    def add(self, other: "Group") -> None:
        self.pieces += other.pieces
        self.start, self.stop = min(self.start, other.start), max(self.stop, other.stop)
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)

    def joined(self) -> Piece:
        if len(self.pieces) == 1:
            return self.pieces[0]
        mask = np.zeros((self.high - self.low, self.stop - self.start), bool)
        for piece in self.pieces:
            moved = Piece(piece.mask, piece.band - self.low, piece.frame - self.start)
            mask[moved.place] |= piece.mask
        return Piece(mask, self.low, self.start)


def joined_calls(groups: list[Group], gap_frames: int) -> list[Piece]:
    """The mask of each call. Groups join louder ones until none can."""
    groups = sorted(groups, key=lambda group: -group.peak_db)
    while len(fewer := _grouped(groups, gap_frames)) < len(groups):
        groups = fewer
    return [group.joined() for group in groups]


def _grouped(groups: list[Group], gap_frames: int) -> list[Group]:
    """From groups in falling order of their peaks, those that remain when each joins a louder."""
    calls: list[Group] = []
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


def _shared(piece: Group, call: Group) -> tuple[int, int]:
    """The frames and the bands that two boxes share, or the negative of the gap between them."""
    frames = min(piece.stop, call.stop) - max(piece.start, call.start)
    return frames, min(piece.high, call.high) - max(piece.low, call.low)


def _is_during(piece: Group, call: Group) -> bool:
    return _shared(piece, call)[0] >= 0.8 * (piece.stop - piece.start)


def _is_covered(piece: Group, call: Group) -> bool:
    """Whether it is a faint harmonic of a louder call, or lies mostly in that call's box."""
    fainter_db, length = call.peak_db - piece.peak_db, call.stop - call.start
    frames, bands = _shared(piece, call)
    # A short sound well apart from a long song is more likely another animal's than a harmonic.
    is_alike = -bands <= _NOTE_BANDS or length <= max(NOTE_FRAMES, 2 * (piece.stop - piece.start))
    if _is_during(piece, call) and fainter_db > _HARMONIC_DB * (1 if is_alike else 2):
        return True
    area = (piece.stop - piece.start) * (piece.high - piece.low)
    return frames > 0 and 2 * frames * bands >= area


def _belongs(piece: Group, call: Group, gap_frames: int) -> bool:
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
        return both <= CHORUS_FRAMES and 2 * bands >= height and fainter_db < _NOTE_DB
    # A long gap asks for whole songs, whose parts differ more than notes side by side do.
    if gap_frames > MOST_JOINED_FRAMES:
        return -bands <= _SONG_BANDS and fainter_db < _SONG_DB
    return both <= CHORUS_FRAMES and -bands <= _NOTE_BANDS and fainter_db < _NOTE_DB
