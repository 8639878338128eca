"""The rows of `find`. Times count through the file as it is stored, as those of `convert` do."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from tagstudio.audio.file_time import file_clock
from tagstudio.errors import FileError
from tagstudio.files import stamp_of
from tagstudio.formats.annotations import csv_table
from tagstudio.formats.annotations.cells import score_text
from tagstudio.parts import digest
from tagstudio.pipeline.find import Match, RecordingMatches, Selection, find_matches
from tagstudio.pipeline.segment import box_table
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable
from tagstudio.running.journal import Journal
from tagstudio.search.search import Search

HEADER = (*csv_table.HEADER, "score")


@dataclass(frozen=True)
class FindJob:
    searches: Sequence[Search]
    selection: Selection
    channel: int | None
    scheduler: str

    @property
    def settings(self) -> str:
        """Changes whenever the rows would."""
        return digest((tuple(self.searches), self.selection.top, self.channel))

    def by_file(
        self, paths: Sequence[Path], progress: Progress
    ) -> Generator[tuple[Path, list[Match] | FileError], None, None]:
        """Each file's matches. Where only some labels cannot be searched for, that is sent."""
        options = {"channel": self.channel, "scheduler": self.scheduler}
        results = find_matches(self.searches, paths, self.selection, progress, **options)  # type: ignore[arg-type]
        with closing(results):
            for found, path in zip(results, paths, strict=True):
                yield path, self._outcome(path, found, progress)

    def table(self, name: str, matches: Sequence[Match]) -> ResultTable:
        segments = [match.segment(self.channel) for match in matches]
        return box_table(name, segments, [match.score for match in matches])

    def rows(self, name: str, matches: Sequence[Match]) -> Iterator[list[str]]:
        """As text, without the header."""
        for match in matches:
            segment = match.segment(self.channel)
            segment = replace(
                segment, low_hz=round(match.low_hz, 2), high_hz=round(match.high_hz, 2)
            )
            yield [*csv_table.segment_cells(name, segment), score_text(match.score)]

    def _outcome(
        self, path: Path, found: RecordingMatches | FileError, progress: Progress
    ) -> list[Match] | FileError:
        if isinstance(found, FileError):
            return found
        if len(found.problems) == len(self.searches):
            return found.problems[0]
        for problem in found.problems:
            progress.send(problem)
        if not (found.matches and (clock := file_clock(path)).differs):
            return found.matches
        boxes = (clock.to_file(match.segment()) for match in found.matches)
        return [
            Match(box.start_s, box.end_s, box.low_hz or 0, box.high_hz or 0, box.label, match.score)
            for box, match in zip(boxes, found.matches, strict=True)
        ]


class BestMatches:
    """The best of each label over many files. With `out`, an interrupted run can be taken up."""

    def __init__(
        self, job: FindJob, files: Mapping[Path, str], out: Path | None, *, resume: bool
    ) -> None:
        self._selection, self._files = job.selection, files
        self._best: dict[str, list[tuple[Path, Match]]] = {s.label: [] for s in job.searches}
        self._journal = Journal(out, job.settings) if out else None
        wanted, kept = {str(path): path for path in files}, []
        # A file's entry holds only what was among the best then, so it needs all earlier ones.
        for entry in self._journal.read() if self._journal and resume else ():
            if entry.file not in wanted or entry.stamp != stamp_of(Path(entry.file)):
                break
            self._take(wanted.pop(entry.file), [Match(*values) for values in entry.value])
            kept.append(entry)
        self.left = list(wanted.values())
        """The files that have yet to be searched"""
        if self._journal:
            self._journal.begin(kept)

    def add(self, path: Path, matches: Sequence[Match]) -> None:
        taken = self._take(path, matches)
        if self._journal:
            self._journal.add(path, taken)

    def ranked(self) -> list[tuple[str, Match]]:
        """With their files' names: label by label, the best first."""
        return [(self._files[path], match) for own in self._best.values() for path, match in own]

    def _take(self, path: Path, matches: Sequence[Match]) -> list[Match]:
        """Returns those that are now among the best."""
        for match in matches:
            self._best[match.label].append((path, match))
        for label in {match.label for match in matches}:
            self._best[label].sort(key=lambda pair: -pair[1].score)
            del self._best[label][self._selection.top :]
        return [match for own in self._best.values() for file, match in own if file is path]
