"""The silences that a triggered AudioMoth leaves out of its file.

In place of each it writes one marker of 256 samples. The first 32 are +1 or -1, and spell how many
times 256 samples the silence lasted, lowest bit first. The rest are zero.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.audio.wav_header import WavHeader
from tagstudio.parts import Array

MARKER_FRAMES = 256

_BITS = 32
_FULL_SCALE = 1 << 15
_BLOCK_FRAMES = 1 << 19
_NAME = re.compile(r"(?:\d{6}|[0-9A-F]{8})T(?![A-Za-z0-9])")


@dataclass(frozen=True, eq=False)
class Silences:
    markers: Array
    """(silences,): the frame of the file at which each marker begins, rising"""
    lengths: Array
    """(silences,): the frames that each stands for"""

    def __len__(self) -> int:
        return len(self.markers)

    @property
    def spans(self) -> Array:
        """(silences, 2): where each starts and stops, in frames of real time."""
        stops = self.markers + MARKER_FRAMES + np.cumsum(self.lengths - MARKER_FRAMES)
        return np.column_stack([stops - self.lengths, stops])

    @property
    def added_frames(self) -> int:
        return int((self.lengths - MARKER_FRAMES).sum())


NO_SILENCES = Silences(np.zeros(0, np.int64), np.zeros(0, np.int64))


def may_be_triggered(path: Path, header: WavHeader) -> bool:
    """The comment outlives a new name, and the name a flat battery or a conversion to FLAC."""
    by_comment = "AudioMoth" in header.comment and "threshold" in header.comment
    return by_comment or _NAME.search(path.name) is not None


def find_silences(reader: Reader) -> Silences:
    """Reads the whole file. Markers are found anywhere, as a rewritten header moves them."""
    if reader.info.channels != 1:
        return NO_SILENCES
    markers, lengths = [], []
    for start in range(0, reader.info.frames, _BLOCK_FRAMES):
        count = min(_BLOCK_FRAMES, reader.info.frames - start) + MARKER_FRAMES + _BITS
        places, blocks = _markers_in(reader.read(start, count)[0])
        own = (places < _BLOCK_FRAMES) & (start + places + MARKER_FRAMES <= reader.info.frames)
        markers.append(start + places[own])
        lengths.append(MARKER_FRAMES * blocks[own])
    return Silences(np.concatenate(markers), np.concatenate(lengths))


def _markers_in(samples: Array) -> tuple[Array, Array]:
    """Where each whole marker begins, and the number that it spells."""
    # Of every 32nd sample, a marker holds one of its bits and then seven zeros.
    spaced = np.abs(samples[::_BITS]) * _FULL_SCALE
    near = np.flatnonzero(spaced[: 1 - MARKER_FRAMES // _BITS] == 1)
    for step in range(1, MARKER_FRAMES // _BITS):
        near = near[spaced[near + step] == 0]
    near *= _BITS
    places = near - _BITS + np.count_nonzero(samples[near[:, None] + np.arange(_BITS)], axis=1)
    places = places[places >= 0]
    values = samples[places[:, None] + np.arange(MARKER_FRAMES)] * _FULL_SCALE
    bits, rest = values[:, :_BITS], values[:, _BITS:]
    blocks = (bits > 0) @ (1 << np.arange(_BITS, dtype=np.int64))
    is_marker = (np.abs(bits) == 1).all(axis=1) & ~rest.any(axis=1) & (blocks > 0)
    return places[is_marker], blocks[is_marker]
