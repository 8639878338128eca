"""Keep a project's recordings linked to their files, as files move, change and are replaced."""

import filecmp
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagstudio.audio.identity import is_silence
from tagstudio.errors import REPLACED, FileError, WrongKindError
from tagstudio.files import common_folder, stamp_of
from tagstudio.formats.folders import RECORDING_SUFFIXES, find_recordings
from tagstudio.formats.matching import Matcher, resolve, stem_key
from tagstudio.progress import SILENT, Progress
from tagstudio.project import facts, recordings
from tagstudio.project.facts import SAME_LENGTH_S, FileFacts
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.running.batches import batches
from tagstudio.workflows.examining import examine, examine_all

ROWS_PER_TRANSACTION = 1000
"""Short transactions, so that a label typed meanwhile does not wait."""
_COMPARED_UP_TO_BYTES = 16 << 20

Sighting = tuple[Recording, Path, FileFacts]


@dataclass(frozen=True)
class Relinked:
    found: int
    left: int
    converted: Sequence[Sighting]
    """Files with a missing recording's name and length, in another format. A person decides."""


def read_files(
    project: Project,
    collection_id: int,
    progress: Progress = SILENT,
    *,
    among: Sequence[Recording] | None = None,
    new_too: bool = True,
) -> bool:
    """Read the files that are new or have changed. Returns whether any recording changed.

    Different audio at a recording's path becomes a new recording, or relinks a missing one.
    """
    known = recordings.list_recordings(project, collection_id) if among is None else among
    looking = progress.part(0, 0.05).track(known, len(known))
    stale = [r for r in looking if (new_too or r.stamp) and _needs_reading(r)]
    examined = examine_all([recording.file for recording in stale], progress.part(0.05, 1))
    changed, moved, strangers = False, False, dict[Path, FileFacts]()
    try:
        for batch in batches(zip(examined, stale, strict=True), most=ROWS_PER_TRANSACTION):
            if news := [(r, seen) for seen, r in batch if not seen.error or seen.error != r.error]:
                strangers |= {Path(r.file): seen for r, seen in facts.set_facts(project, news)}
                changed = True
                moved |= any(r.audio_id for r, _ in news)
    finally:
        if strangers:
            place_files(project, collection_id, list(strangers), examined=strangers)
        if moved:
            project.on_files_changed()
    return changed


def current_recordings(
    project: Project,
    collection_id: int,
    progress: Progress = SILENT,
    *,
    earlier: Mapping[int, Recording] | None = None,
) -> list[Recording]:
    """A collection's recordings, checked against the disk. Call this before reading their audio.

    Those equal to `earlier` ones share their memory.
    """
    known = recordings.list_recordings(project, collection_id, earlier=earlier)
    if read_files(project, collection_id, progress, among=known):
        return recordings.list_recordings(project, collection_id, earlier=earlier)
    return known


def recheck_files(
    project: Project, collection_id: int, chosen: Sequence[Recording]
) -> list[Recording]:
    """Some of a collection's recordings, checked against the disk."""
    read_files(project, collection_id, among=chosen)
    return recordings.recordings_by_id(project, (recording.id for recording in chosen))


def place_files(
    project: Project,
    collection_id: int,
    files: Sequence[Path],
    progress: Progress = SILENT,
    examined: Mapping[Path, FileFacts] | None = None,
) -> tuple[list[int], int]:
    """The collection's recording for each file, and how many were known at another path.

    A file is added only if it is neither a missing recording nor a copy of one that is there.
    """
    moved = recognise(project, collection_id, files, progress.part(0, 0.9), examined, copies=True)
    ids, adding = [], progress.part(0.9, 1)
    with project.step("Add Recordings") if examined is None else project.unrecorded():
        for start in range(0, len(files), ROWS_PER_TRANSACTION):
            adding.advance(start / len(files))
            batch = files[start : start + ROWS_PER_TRANSACTION]
            ids += recordings.add_files(project, collection_id, [(str(f), f.name) for f in batch])
    if examined:
        added = recordings.recordings_by_id(project, ids)
        facts.set_facts(project, [(r, examined[Path(r.file)]) for r in added])
    return ids, moved


def recognise(
    project: Project,
    collection_id: int,
    files: Sequence[Path],
    progress: Progress = SILENT,
    examined: Mapping[Path, FileFacts] | None = None,
    *,
    copies: bool = False,
) -> int:
    """Relink missing recordings to the `files` that have their content. Returns how many.

    With `copies`, a recording that is not missing is relinked too, if a file has its name and
    content.
    """
    known = recordings.list_recordings(project, collection_id)
    taken, given = {r.file for r in known if not r.missing}, set(map(str, files))
    lost = [r for r in known if r.missing and r.audio_id]
    there = [r for r in known if copies and r.audio_id and not r.missing and r.file not in given]
    names = {stem_key(r.file) for r in there}
    wanted = [f for f in files if str(f) not in taken and (lost or stem_key(f.name) in names)]
    seen = _examine_all(wanted, progress) if examined is None else {f: examined[f] for f in wanted}
    found = _by_content(lost, seen)
    for _recording, path, _facts in found:
        del seen[path]
    found += _copies(there, seen)
    facts.move_recordings(project, found)
    return len(found)


def relink(project: Project, folder: Path, progress: Progress = SILENT) -> Relinked:
    """Look below a folder for the recordings that are missing, in every collection."""
    done = [_relink(project, c.id, folder, progress) for c in recordings.list_collections(project)]
    converted = [sighting for each in done for sighting in each.converted]
    return Relinked(sum(each.found for each in done), sum(each.left for each in done), converted)


def _relink(project: Project, collection_id: int, folder: Path, progress: Progress) -> Relinked:
    known = current_recordings(project, collection_id, progress.part(0, 0.1))
    taken, lost = {r.file for r in known if not r.missing}, [r for r in known if r.missing]
    files = []
    for path in find_recordings([resolve(folder, ".")], RECORDING_SUFFIXES) if lost else ():
        progress.check()
        files += [path] * (str(path) not in taken)
    # Most keep their names, and then the rest of a large folder need not be read.
    names = {stem_key(r.file) for r in lost}
    seen = _examine_all([f for f in files if stem_key(f.name) in names], progress.part(0.1, 0.5))
    if len(found := _by_content(lost, seen)) < sum(bool(r.audio_id) for r in lost):
        seen |= _examine_all([f for f in files if f not in seen], progress.part(0.5, 1))
        found = _by_content(lost, seen)

    done = {r.id for r, _, _ in found}
    free = {path: seen[path] for path in seen.keys() - {path for _, path, _ in found}}
    converted = []
    for sighting in _by_name([r for r in lost if r.id not in done], free, folder):
        recording, path, its = sighting
        if not recording.audio_id and facts.is_of(its, recording):
            found.append(sighting)
        elif path.suffix.lower() != recording.path.suffix.lower():
            converted += [sighting] * (abs(its.seconds - recording.seconds) < SAME_LENGTH_S)
    facts.move_recordings(project, found)
    return Relinked(len(found), len(lost) - len(found), converted)


def choose_file(project: Project, recording: Recording, path: Path) -> None:
    """Link a recording to a file that the user chose, such as an edited version of it."""
    if (seen := examine(path := resolve(Path(), str(path)))).error:
        raise FileError(path, seen.error)
    facts.assign_files(project, [(recording, path, seen)])


def mark_unreadable(project: Project, errors: Mapping[int, FileError]) -> None:
    """Store the errors of files whose damage showed only when they were decoded."""
    if damaged := {i: e.cause for i, e in errors.items() if not isinstance(e, WrongKindError)}:
        facts.set_errors(project, damaged)


def _needs_reading(recording: Recording) -> bool:
    settled = recording.error == REPLACED or (recording.audio_id and not recording.error)
    return not (settled and recording.stamp and recording.stamp == stamp_of(recording.file))


def _examine_all(files: Sequence[Path], progress: Progress) -> dict[Path, FileFacts]:
    pairs = zip(examine_all(files, progress), files, strict=True)
    return {path: seen for seen, path in pairs if not seen.error}


def _by_content(lost: Sequence[Recording], seen: Mapping[Path, FileFacts]) -> list[Sighting]:
    """Match recordings to files by content. Names and folders decide among equals."""
    wanting, having = defaultdict(list), defaultdict[str, dict[Path, FileFacts]](dict)
    for recording in lost:
        wanting[recording.audio_id].append(recording)
    for path, its in seen.items():
        having[its.audio_id][path] = its
    found: list[Sighting] = []
    for id_ in wanting.keys() & having.keys():
        ones, files = wanting[id_], having[id_]
        if len(ones) > 1 or is_silence(id_):
            found += _by_name(ones, files, common_folder(file.parent for file in files))
        else:
            path = max(files, key=lambda file: stem_key(file.name) == stem_key(ones[0].file))
            found.append((ones[0], path, files[path]))
    return found


def _by_name(
    lost: Sequence[Recording], seen: Mapping[Path, FileFacts], folder: Path
) -> list[Sighting]:
    paths, taken, found = list(seen), set(), []
    matches = Matcher(map(str, paths)).match([recording.file for recording in lost], folder)
    for recording, match in zip(lost, matches, strict=True):
        if match.index is not None and match.index not in taken:
            taken.add(match.index)
            found.append((recording, paths[match.index], seen[paths[match.index]]))
    return found


def _copies(there: Sequence[Recording], seen: Mapping[Path, FileFacts]) -> list[Sighting]:
    originals = {(r.audio_id, stem_key(r.file)): r for r in there if not is_silence(r.audio_id)}
    found = []
    for path, its in seen.items():
        original = originals.get(key := (its.audio_id, stem_key(path.name)))
        if original and not _differ(original, path, its):
            found.append((originals.pop(key), path, its))
    return found


def _differ(original: Recording, path: Path, its: FileFacts) -> bool:
    """Compare two small files byte for byte, since an audio id only samples the content."""
    size, own_size = (int(stamp.partition(" ")[0]) for stamp in (its.stamp, original.stamp))
    try:
        comparable = size == own_size <= _COMPARED_UP_TO_BYTES
        return comparable and not filecmp.cmp(original.file, path, shallow=False)
    except OSError:
        return False
