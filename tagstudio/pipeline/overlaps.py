"""Recordings that share audio under any names: an excerpt and its source, or overlapping clips."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.errors import FileError
from tagstudio.evaluation.splits import linked_groups
from tagstudio.features.landmarks import HOP, RATE_HZ, EndIndex, at_ends, landmarks, same_waveform
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.inputs import InputFile
from tagstudio.progress import Progress
from tagstudio.running.runner import run_on_files

_BLOCK_S = 60
_SHORTEST_S = 0.5
_COMPARED_S = 2.0
_TRIED_FOR_EACH = 4

_Candidate = tuple[InputFile, InputFile, float]
"""The second would start so many seconds into the first."""


def joined_by_overlap(corpus: Corpus, progress: Progress) -> Corpus:
    """With rows that share audio in one group, unless every row was given its group.

    This hears every recording whole, so it is done where a score is reported, and not in training.
    """
    rows = [row for row, each in enumerate(corpus.inputs) if each.is_audio]
    if all(example.group for example in corpus.examples) or not rows:
        return corpus
    inputs, groups = [corpus.inputs[row] for row in rows], corpus.groups
    pairs = overlapping_pairs(inputs, groups[rows], progress)
    ends = [rows[end] for pair in pairs for end in pair]
    # Each pair is linked through two more rows, which stand in the groups of its two ends.
    links = [""] * len(groups) + [str(end // 2) for end in range(len(ends))]
    joined = linked_groups([*groups.tolist(), *groups[ends].tolist()], links)[: len(groups)]
    reasons = [corpus.grouping, "recordings that share audio" * bool(pairs)]
    return replace(corpus, groups=joined, grouping="; ".join(filter(None, reasons)))


def overlapping_pairs(
    inputs: Sequence[InputFile], groups: Array, progress: Progress
) -> list[tuple[int, int]]:
    """Indices of inputs in different groups that share audio: enough to link all that do."""
    results = run_on_files(_ends, inputs, progress.part(0, 0.8, "Looking for shared audio"))
    ends = [np.empty((0, 2), np.int32) if isinstance(e, FileError) else e for e in results]
    index = EndIndex(ends)
    within: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
    for row, input_file in enumerate(inputs):
        progress.check()
        found = _landmarks(input_file, progress) if len(ends[row]) else ends[row]
        for other, frame, votes in index.matches(found).tolist():
            if groups[other] != groups[row]:
                kept = [*within[other], (votes, row, frame * HOP / RATE_HZ)]
                within[other] = sorted(kept, reverse=True)[:_TRIED_FOR_EACH]
    tried = {
        (min(row, other), max(row, other)): (inputs[row], inputs[other], start_s)
        for other, best in within.items()
        for _votes, row, start_s in best
    }
    checking = progress.part(0.8, 1, "Looking for shared audio")
    same = run_on_files(_is_shared, list(tried.values()), checking, path_of=lambda c: c[0].path)
    return [pair for result, pair in zip(same, tried, strict=True) if result is True]


def _ends(input_file: InputFile, progress: Progress) -> Array:
    return at_ends(_landmarks(input_file, progress))


def _landmarks(input_file: InputFile, progress: Progress) -> Array:
    key = ("landmarks", input_file.content.key, input_file.extent)
    return Cache().fetch(key, partial(_find_landmarks, input_file, progress))


def _find_landmarks(input_file: InputFile, progress: Progress) -> Array:
    (start, stop), block = input_file.extent, _BLOCK_S * input_file.content.rate_hz
    found = []
    with open_audio(input_file.path) as reader:
        for number, first in enumerate(range(start, stop, block)):
            samples = read_mono(reader, first, min(first + block, stop), RATE_HZ, progress.check)
            found.append(landmarks(samples))
            found[-1][:, 1] += number * _BLOCK_S * RATE_HZ // HOP
    return np.concatenate(found)


def _is_shared(candidate: _Candidate, _progress: Progress) -> bool:
    """The overlap must agree at its start, middle and end, so a common jingle joins nothing."""
    one, other, start_s = candidate
    first_s, last_s = max(start_s, 0), min(one.seconds, start_s + other.seconds)
    length_s = min(last_s - first_s, _COMPARED_S)
    if length_s < _SHORTEST_S:
        return False
    agreed = False
    for at_s in np.unique(np.linspace(first_s, last_s - length_s, 3).round(2)).tolist():
        stretches = _stretch(one, at_s, length_s), _stretch(other, at_s - start_s, length_s)
        if all(np.abs(each).max() < 1e-4 for each in stretches):  # silence says nothing
            continue
        if not (agreed := same_waveform(*stretches)):
            break
    return agreed


def _stretch(input_file: InputFile, start_s: float, length_s: float) -> Array:
    rate_hz, (first, stop) = input_file.content.rate_hz, input_file.extent
    start = first + max(round(start_s * rate_hz), 0)
    with open_audio(input_file.path) as reader:
        return read_mono(reader, start, min(start + round(length_s * rate_hz), stop), RATE_HZ)
