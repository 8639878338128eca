"""A collection as training data: its recordings' labels, its boxes and its review verdicts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, Dataset, Example, Labels, split_category
from tagstudio.features.windows import evenly_spaced
from tagstudio.project.boxes import boxes_in
from tagstudio.project.labels import list_vocabularies
from tagstudio.project.recordings import Collection, Recording, list_recordings
from tagstudio.project.scans import read_verdicts
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection

PASSAGE_S = 1.0
"""A shorter box is widened to this length for training and prediction."""
_LEAST_BACKGROUNDS = 4


def collection_dataset(project: Project, collection: Collection) -> Dataset:
    """A collection as a dataset. Where a box and a verdict disagree, present wins."""
    boxes, verdicts = defaultdict(list), defaultdict(list)
    for box in boxes_in(project, collection.id, "for training"):
        # A search's label is nobody's word, but its box is not background either.
        boxes[box.recording_id].append(
            box.segment if box.verified else replace(box.segment, label="")
        )
    for verdict in read_verdicts(project, collection.id):
        verdicts[verdict.recording_id].append(verdict)
    recordings = list_recordings(project, collection.id)
    known = {name for recording in recordings for name in recording.labels.present}
    known |= {box.label for each in boxes.values() for box in each}
    known |= {verdict.label for each in verdicts.values() for verdict in each}
    vocabulary = frozenset(known - {""})
    listed = list_vocabularies(project, collection.id)
    examples = (
        _examples(r, boxes[r.id], verdicts[r.id], vocabulary, listed.get(r.id)) for r in recordings
    )
    return Dataset(collection.name, tuple(example for each in examples for example in each))


def passage_of(segment: Segment, recording_s: float) -> tuple[float, float]:
    """The box's time, widened about its middle to `PASSAGE_S` within the recording."""
    length_s = max(segment.seconds, PASSAGE_S)
    start_s = (segment.start_s + segment.end_s - length_s) / 2
    start_s = max(min(start_s, recording_s - length_s) if recording_s else start_s, 0.0)
    return start_s, start_s + length_s


def _examples(
    recording: Recording,
    boxes: Sequence[Segment],
    verdicts: Sequence[Detection],
    vocabulary: frozenset[str],
    listed: frozenset[str] | None,
) -> Iterator[Example]:
    """`boxes` are in order of time."""
    whole, own = recording.example(), recording.labels
    named = [box for box in boxes if box.label]
    heard = {box.label for box in named} | {v.label for v in verdicts if v.verdict == PRESENT}
    labels = own.with_votes(dict.fromkeys(heard, 1)) if own else own
    yield replace(whole, labels=labels, vocabulary=listed)

    # A species on the recording's list that has no box could be anywhere in it.
    placed = {box.label for box in named}
    anywhere = frozenset() if recording.boxed else labels.present - placed
    rivals = cache(partial(_competing_labels, vocabulary))
    confirmed = [
        Segment(v.start_s, v.end_s, label=v.label) for v in verdicts if v.verdict == PRESENT
    ]
    unsure = [Segment(v.start_s, v.end_s, label=v.label) for v in verdicts if v.verdict == UNKNOWN]
    calls, doubts = _SegmentIndex([*named, *confirmed]), _SegmentIndex(unsure)
    for box in named:
        span_s = passage_of(box, recording.seconds)
        possible = calls.touching(span_s) | doubts.touching(span_s) | anywhere | {box.label}
        absent = rivals(split_category(box.label)[0]) - possible
        present = calls.inside(span_s) | {box.label}
        yield replace(whole, span_s=span_s, labels=Labels(present, absent))

    if recording.boxed:
        busy = sorted([*boxes, *confirmed, *unsure], key=lambda segment: segment.start_s)
        for span_s in _background(busy, recording.seconds, max(len(named), _LEAST_BACKGROUNDS)):
            yield replace(whole, span_s=span_s, labels=Labels(complete=True))

    by_span: defaultdict[tuple[float, float], Labels] = defaultdict(Labels)
    for item in verdicts:
        span_s = (item.start_s, item.end_s)
        if item.verdict == PRESENT or (
            item.verdict == ABSENT and item.label not in calls.inside(span_s)
        ):
            by_span[span_s] = by_span[span_s].with_verdict(item.label, item.verdict)
    yield from (replace(whole, span_s=span_s, labels=said) for span_s, said in by_span.items())


class _SegmentIndex:
    """The labels of the segments near a stretch of time."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = sorted(segments, key=lambda segment: segment.start_s)
        self._starts_s = [segment.start_s for segment in self._segments]
        self._longest_s = max((segment.seconds for segment in segments), default=0.0)

    def touching(self, span_s: tuple[float, float]) -> frozenset[str]:
        return frozenset(s.label for s in self._near(span_s) if s.end_s >= span_s[0])

    def inside(self, span_s: tuple[float, float]) -> frozenset[str]:
        """The labels of the segments whose middles lie in the range."""
        near = self._near(span_s)
        return frozenset(
            s.label for s in near if span_s[0] <= s.start_s + s.seconds / 2 <= span_s[1]
        )

    def _near(self, span_s: tuple[float, float]) -> Sequence[Segment]:
        first = bisect_left(self._starts_s, span_s[0] - self._longest_s)
        return self._segments[first : bisect_right(self._starts_s, span_s[1])]


def _competing_labels(vocabulary: frozenset[str], category: str) -> frozenset[str]:
    """The other labels of the same category: `genre: Jazz` excludes other genres, not moods."""
    return frozenset(name for name in vocabulary if split_category(name)[0] == category)


def _background(boxes: Sequence[Segment], seconds: float, most: int) -> list[tuple[float, float]]:
    """Passages that touch no box, spread over the recording."""
    spans, free_from_s = [], 0.0
    for box in (*boxes, Segment(seconds, seconds)):
        while free_from_s + PASSAGE_S <= box.start_s:
            spans.append((free_from_s, free_from_s := free_from_s + PASSAGE_S))
        free_from_s = max(free_from_s, box.end_s)
    return evenly_spaced(spans, most)
