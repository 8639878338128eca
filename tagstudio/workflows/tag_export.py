"""Export a collection's tags: the model's probabilities and people's labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagstudio.errors import FileError
from tagstudio.files import without_home
from tagstudio.formats.annotations.annotated import CONFIDENCE, Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.formats.annotations.titles import distinct
from tagstudio.formats.scores import HEADER
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.formats.vote_shares import VOTES_TITLE, votes_text
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording
from tagstudio.segments import Segment
from tagstudio.survey.detections import VERDICT_NAMES
from tagstudio.workflows.annotation_export import write_each


@dataclass(frozen=True)
class TaggedRecordings:
    recordings: Sequence[Recording]
    sources: Mapping[int, Mapping[str, str]]
    """The name of the source of each label, by recording"""
    model: str
    labels: Sequence[str]
    scores: Mapping[int, Array]

    def of(self, recording: Recording) -> Iterator[tuple[str, str, str, str]]:
        """A recording's label, probability, verdict and source rows. People's labels come first."""
        own, row = recording.labels, self.scores.get(recording.id, np.zeros(0))
        ranked = np.argsort(-row, kind="stable").tolist()
        probabilities = {self.labels[index]: f"{row[index]:.6g}" for index in ranked}
        for label in (*sorted(own.present), *sorted(own.absent)):
            source = self.sources.get(recording.id, {}).get(label, "")
            yield label, probabilities.pop(label, ""), VERDICT_NAMES[own.verdict(label)], source
        for label, probability in probabilities.items():
            yield label, probability, VERDICT_NAMES[None], self.model


def write_tag_table(
    path: Path, layout: str, tags: TaggedRecordings, progress: Progress = SILENT
) -> None:
    def rows() -> Iterator[Sequence[str]]:
        long = layout == "long"
        voted = any(recording.labels.votes for recording in tags.recordings)
        wide = ("file", *tags.labels, "labels", "rejected", *[VOTES_TITLE] * voted)
        yield (*HEADER, "verdict", "source") if long else wide
        for recording in progress.track(tags.recordings, len(tags.recordings)):
            name = without_home(recording.file, path.parent)
            if long:
                times = ("0.000", f"{recording.seconds:.3f}") if recording.seconds else ("", "")
                yield from ((name, *times, *tag) for tag in tags.of(recording))
                continue
            row, own = tags.scores.get(recording.id), recording.labels
            values = [""] * len(tags.labels) if row is None else [f"{v:.6g}" for v in row.tolist()]
            yield (
                name,
                *values,
                *(";".join(sorted(e)) for e in (own.present, own.absent)),
                *[votes_text(own.votes)] * voted,
            )

    with spreadsheet_file(path) as file:
        write_rows(file, rows())


def write_list(
    path: Path,
    recordings: Sequence[Recording],
    columns: Sequence[tuple[str, Callable[[Recording], str]]],
    progress: Progress = SILENT,
) -> None:
    """Write a row for each recording, in columns that are given by their titles and their cells."""
    each = progress.track(recordings, len(recordings))
    with spreadsheet_file(path) as file:
        write_rows(file, [distinct([title for title, _ in columns], ())])
        write_rows(file, ([cell(recording) for _, cell in columns] for recording in each))


def write_tag_files(
    folder: Path, tags: TaggedRecordings, progress: Progress = SILENT, *, overwrite: bool = False
) -> list[FileError]:
    """Write a JAMS file for each recording. A confirmed label has confidence 1, a rejected 0."""

    def segments(recording: Recording) -> Iterator[Segment]:
        for label, probability, verdict, source in tags.of(recording):
            confidence = {"confirmed": "1", "rejected": "0"}.get(verdict, probability)
            extra = {CONFIDENCE: confidence, "Verdict": verdict, "Source": source}
            yield Segment(0.0, recording.seconds, label=label, extra=extra)

    files = [
        Annotated(str(r.path), segments(r), r.seconds, r.rate_hz, title=r.title, artist=r.artist)
        for r in tags.recordings
    ]
    return write_each(folder, FORMATS["jams"], "tags", files, progress, overwrite=overwrite)
