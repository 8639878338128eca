"""A collection's predictions as files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tagstudio.formats.annotations.annotated import CONFIDENCE, Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.formats.scores import HEADER, score_rows
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording
from tagstudio.segments import Segment
from tagstudio.workflows.exchange import write_each

LAYOUTS = {
    "long": "CSV, one row per recording and tag",
    "wide": "CSV, one column per tag",
    "jams": "JAMS, one file per recording",
}


def export_predictions(
    target: Path,
    layout: str,
    known: Sequence[Recording],
    labels: Sequence[str],
    scores: Mapping[int, Array],
    progress: Progress = SILENT,
) -> int:
    """Returns how many of the recordings had scores. For JAMS, `target` is a folder."""
    scored = [recording for recording in known if recording.id in scores]

    def rows() -> Iterator[Sequence[str]]:
        yield HEADER if layout == "long" else ("file", *labels)
        for recording in progress.track(scored, len(scored)):
            row = scores[recording.id]
            if layout == "long":
                span_s = (0.0, recording.seconds) if recording.seconds else None
                yield from score_rows(recording.file, span_s, labels, row)
            else:
                yield (recording.file, *(f"{value:.6g}" for value in row.tolist()))

    if layout != "jams":
        with spreadsheet_file(target) as file:
            write_rows(file, rows())
    elif scored:
        files = [_whole(recording, scores[recording.id], labels) for recording in scored]
        write_each(target, FORMATS["jams"], files, progress)
    return len(scored)


def _whole(recording: Recording, scores: Array, labels: Sequence[str]) -> Annotated:
    tags = (
        Segment(0.0, recording.seconds, label=label, extra={CONFIDENCE: f"{value:.6g}"})
        for label, value in zip(labels, scores.tolist(), strict=True)
    )
    return Annotated(recording.file, tuple(tags), recording.seconds, recording.rate_hz)
