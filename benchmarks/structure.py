"""Sections of synthetic pieces against librosa's Laplacian segmentation, and what they cost.

Give `speed`, `uniform` or kinds of pieces such as "one artist", to run only those parts.
"""

import sys
import time
import tracemalloc
import warnings
from functools import partial

import librosa
import mir_eval
import numpy as np
import scipy
from librosa.beat import beat_track
from librosa.segment import recurrence_matrix, timelag_filter
from sklearn.cluster import KMeans

from benchmarks.harness import print_table, timed
from benchmarks.joined_pieces import KINDS, RATE_HZ, Piece, looped_excerpts, pieces
from tagstudio.audio.reader import ArrayReader
from tagstudio.music.analysis import analyse_frames
from tagstudio.music.frames import read_frames
from tagstudio.music.structure import find_sections
from tagstudio.spectra.tiles import COLUMNS, TileKey, TileSource, compute_tile

PIECES = 30
Division = tuple[np.ndarray, list[str]]
"""Edges in seconds, and a name for each section between them"""


def ours(samples: np.ndarray) -> Division:
    sections = analyse_frames(read_frames(ArrayReader(samples, RATE_HZ))).sections
    return np.array([0, *(each.end_s for each in sections)]), [each.name for each in sections]


def laplacian(samples: np.ndarray, *counts: int) -> list[Division]:
    """McFee and Ellis (2014) with the settings of librosa's example, for each count of letters."""
    audio = librosa.resample(samples, orig_sr=RATE_HZ, target_sr=22_050)
    spectrum = np.abs(librosa.cqt(audio, bins_per_octave=36, n_bins=7 * 36))
    _, beats = beat_track(y=audio, trim=False)
    notes = librosa.util.sync(
        librosa.amplitude_to_db(spectrum, ref=np.max), beats, aggregate=np.median
    )
    repeats = recurrence_matrix(notes, width=3, mode="affinity", sym=True)
    repeats = timelag_filter(scipy.ndimage.median_filter)(repeats, size=(1, 7))
    steps = np.square(np.diff(librosa.util.sync(librosa.feature.mfcc(y=audio), beats))).sum(axis=0)
    links = np.exp(-steps / np.median(steps))
    path = np.diag(links, 1) + np.diag(links, -1)
    degrees = path.sum(axis=1) + repeats.sum(axis=1)
    balance = path.sum(axis=1) @ degrees / (degrees @ degrees)
    graph = scipy.sparse.csgraph.laplacian(balance * repeats + (1 - balance) * path, normed=True)
    vectors = scipy.ndimage.median_filter(scipy.linalg.eigh(graph)[1][:, : max(counts)], (9, 1))
    starts_s = librosa.frames_to_time(librosa.util.fix_frames(beats))
    found = []
    for count in counts:
        points = librosa.util.normalize(vectors[:, :count], norm=2, axis=1)
        groups = KMeans(count, n_init=3, random_state=0).fit_predict(points)
        firsts = np.flatnonzero(np.diff(groups, prepend=-1))
        firsts = firsts[starts_s[firsts] < len(samples) / RATE_HZ - 0.1]
        found.append(
            (np.append(starts_s[firsts], len(samples) / RATE_HZ), [*map(str, groups[firsts])])
        )
    return found


def scores(piece: Piece, division: Division) -> tuple[float, ...]:
    """F within 3 s with its precision and recall, and pairwise F. The two ends do not count."""
    edges_s, names = division
    true, found = (
        mir_eval.util.boundaries_to_intervals(each)
        for each in (piece.edges_s, np.append(edges_s[:-1], piece.edges_s[-1]))
    )
    precision, recall, f = mir_eval.segment.detection(true, found, window=3, trim=True)
    pairwise = mir_eval.segment.pairwise(true, list(piece.letters), found, names, frame_size=0.5)
    return f, precision, recall, pairwise[2]


def accuracy(kind: str) -> None:
    results = []
    for piece in pieces(kind, PIECES, held_out=True):
        found = [ours(piece.samples), *laplacian(piece.samples, 5, len(set(piece.letters)))]
        results.append([scores(piece, division) for division in found])
    methods = ("TagStudio", "librosa, 5 letters", "librosa, told the number of letters")
    means = np.mean(results, axis=0)
    print_table(
        (kind, "Boundary F", "Precision", "Recall", "Pairwise F"),
        [(name, *(f"{x:.2f}" for x in row)) for name, row in zip(methods, means, strict=True)],
    )


def uniform() -> None:
    counts = [len(ours(samples)[1]) for samples in looped_excerpts(PIECES, held_out=True)]
    print(f"Looped excerpts that stay one section: {counts.count(1)} of {len(counts)}\n")


def speed() -> None:
    """In processor time, from audio in memory."""
    music = np.concatenate([piece.samples for piece in pieces(KINDS[0], 4, held_out=False)])
    rows = []
    for minutes in (4, 60):
        reader = ArrayReader(np.resize(music, minutes * 60 * RATE_HZ), RATE_HZ)
        frames = read_frames(reader)
        seconds, _ = timed(partial(find_sections, frames, np.zeros(0)), 2, time.process_time)
        tracemalloc.start()
        find_sections(frames, np.zeros(0))
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        level = int(np.ceil(np.log2(reader.info.frames / COLUMNS)))
        pictures = (
            timed(partial(compute_tile, reader, key), 1, time.process_time)[0]
            for key in (TileKey(TileSource(reader.path, None, n), level, 0) for n in (None, 1024))
        )
        rows.append(
            (
                f"{minutes} min",
                f"{seconds:.3f} s",
                f"{megabytes:.0f} MB",
                *(f"{s:.2f} s" for s in pictures),
            )
        )
    print_table(("Length", "Sections", "Their memory", "Constant-Q picture", "STFT picture"), rows)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="mir_eval")  # that a piece has no inner boundary
    others = {"uniform": uniform, "speed": speed}
    for part in sys.argv[1:] or (*KINDS, *others):
        others.get(part, partial(accuracy, part))()
