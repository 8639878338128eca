"""Find the recordings of a collection that an annotation file names."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.audio.identity import audio_id
from tagstudio.errors import REPLACED, FileError
from tagstudio.formats.annotations.annotated import (
    Annotated,
    has_segments,
)
from tagstudio.formats.annotations.files import (
    open_annotations,
)
from tagstudio.formats.annotations.own import stated_audio_id
from tagstudio.formats.folders import files_in
from tagstudio.formats.matching import Matcher, resolve, stem_key
from tagstudio.progress import Progress
from tagstudio.project import facts, recordings, sources
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.workflows.audio_files import place_files
from tagstudio.workflows.examining import examine_all


@dataclass(frozen=True)
class Unmatched:
    table: Path
    name: str
    problem: str
    by_name: bool
    """Whether the name alone would give one recording"""

    def __str__(self) -> str:
        return f"{self.table}: “{self.name}” {self.problem}."


def matching_collection(project: Project, table: Path, candidates: Sequence[int]) -> int | None:
    """The first of these collections that has a recording which the table names."""
    with suppress(FileError):
        names = [file.file for file in open_annotations(table)]
        for id_ in candidates:
            matcher = Matcher(r.file for r in recordings.list_recordings(project, id_))
            if any(match.index is not None for match in matcher.match(names, table.parent)):
                return id_
    return None


class RecordingFinder:
    """Takes the names in tables to recordings, and adds the audio that the collection lacks.

    With `by_name` the name alone decides, even if the table gives another folder.
    """

    def __init__(
        self, project: Project, collection_id: int, progress: Progress, *, by_name: bool
    ) -> None:
        self._progress, self._by_name = progress, by_name
        self._new_folders: set[Path] = set()
        self._examined: dict[int, tuple[Recording, facts.FileFacts]] = {}
        self._project, self._collection_id = project, collection_id
        known = recordings.list_recordings(project, collection_id)
        self._ids = {r.file: r.id for r in known if r.error != REPLACED}
        self._identified = {r.file for r in known if r.audio_id and r.error != REPLACED}
        self._by_content = {(r.audio_id, stem_key(r.file)): r.id for r in known}
        self._renamed = {r.audio_id: r.id for r in known}
        self._replaced = [r for r in known if r.error == REPLACED]
        self._swapped = {recording.file for recording in self._replaced}
        self._matcher = Matcher(self._ids)
        self._look_in = lru_cache(maxsize=None)(self._add_audio_in)

    def find(
        self, table: Path, digest: str, files: Sequence[Annotated], unmatched: list[Unmatched]
    ) -> list[int | None]:
        """The id of each file's recording. Those that have none are added to `unmatched`."""
        names, indexes = [file.file for file in files], []
        for folder in {table.parent, *(resolve(table.parent, name).parent for name in names)}:
            self._look_in(folder)
        known = [self._already_known(file, digest) for file in files]
        for file, id_, match in zip(
            files, known, self._matcher.match(names, table.parent), strict=True
        ):
            index = match.namesake if self._by_name and match.index is None else match.index
            if id_ is None and stated_audio_id(file) and index is not None:
                # Only audio that has not been read yet can still turn out to be the one.
                unknown = self._matcher.files[index] not in self._identified
                if not (
                    unknown and _has_audio_id(self._matcher.files[index], stated_audio_id(file))
                ):
                    unmatched.append(Unmatched(table, file.file, "is now other audio", False))
                    index = None
            elif id_ is None and index is not None and self._may_predate_audio(table, index):
                problem = "could be the recording that is there now, or the one that it replaced"
                unmatched.append(Unmatched(table, file.file, problem, True))
                index = None
            elif id_ is None and index is None:
                namesake = match.namesake is not None
                unmatched.append(Unmatched(table, file.file, match.problem, namesake))
            indexes.append(index if id_ is None else None)
        paths = [None if index is None else self._matcher.files[index] for index in indexes]
        if new := [Path(path) for path in dict.fromkeys(paths) if path and path not in self._ids]:
            self._add(new)
        self._new_folders = {path.parent for path in new}
        return [id_ or self._ids.get(path or "") for id_, path in zip(known, paths, strict=True)]

    def add_the_rest(self) -> None:
        """Add the audio beside what the last table brought in, which that table also searched."""
        beside = (f for at in sorted(self._new_folders) for f in files_in(at, AUDIO_SUFFIXES))
        if rest := [file for file in beside if str(file) not in self._ids]:
            self._add(rest)

    def _add(self, files: Sequence[Path]) -> None:
        ids, _ = place_files(self._project, self._collection_id, files)
        self._ids |= dict(zip(map(str, files), ids, strict=True))

    def with_lengths(self, ids: Iterable[int]) -> dict[int, Recording]:
        """These recordings, with a length of zero if their audio cannot be read."""
        found = {r.id: r for r in recordings.recordings_by_id(self._project, ids)}
        unread = [r for r in found.values() if not (r.seconds or r.id in self._examined)]
        seen = examine_all([recording.file for recording in unread], self._progress)
        self._examined |= {r.id: (r, its) for its, r in zip(seen, unread, strict=True)}
        for id_ in found.keys() & self._examined.keys():
            found[id_] = found[id_]._replace(seconds=self._examined[id_][1].seconds)
        return found

    def store_facts(self) -> None:
        """Keep what was read of new audio, so that it need not be read again."""
        if new := [(r, its) for r, its in self._examined.values() if not (r.stamp or its.error)]:
            facts.set_facts(self._project, new)
        self._examined.clear()

    def _may_predate_audio(self, table: Path, index: int) -> bool:
        """Whether a table is older than the audio, and did not come with it on its card."""
        audio = Path(self._matcher.files[index])
        if self._by_name or str(audio) not in self._swapped or audio.parent == table.parent:
            return False
        with suppress(OSError):
            return table.stat().st_mtime < audio.stat().st_mtime
        return False

    def _already_known(self, file: Annotated, digest: str) -> int | None:
        """Match by the audio id in our own export, or by an earlier import of this table."""
        if content := stated_audio_id(file):
            return self._by_content.get((content, stem_key(file.file)), self._renamed.get(content))
        for recording in self._replaced if has_segments(file) else ():
            if stem_key(recording.file) == stem_key(file.file) and sources.has_read(
                self._project, recording.id, digest
            ):
                return recording.id
        return None

    def _add_audio_in(self, folder: Path) -> None:
        self._matcher.extend(map(str, files_in(folder, AUDIO_SUFFIXES)))


def _has_audio_id(file: str, content: str) -> bool:
    with suppress(FileError):
        return audio_id(Path(file)) == content
    return False
