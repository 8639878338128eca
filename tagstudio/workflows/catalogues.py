"""Facts about a collection's recordings from elsewhere: a table, or the files' own tags."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tagstudio.audio.tags import read_genres
from tagstudio.dataset import label_key
from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import recording_stem
from tagstudio.formats.label_table import read_catalogue
from tagstudio.formats.matching import resolve
from tagstudio.parallel import thread_map
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording, set_details
from tagstudio.project.store import Project


def import_catalogue(
    project: Project, known: Sequence[Recording], table: Path
) -> tuple[int, list[str]]:
    """How many recordings got columns, and the rows that name no single recording."""
    by_path, by_stem = {r.file: [r] for r in known}, defaultdict(list)
    for recording in known:
        by_stem[label_key(recording_stem(recording.file))].append(recording)
    details, unmatched = {}, []
    for line, name, columns in read_catalogue(table):
        found = by_path.get(str(resolve(table.parent, name)))
        found = found or by_stem[label_key(recording_stem(name))]
        ending = "/" + name.replace("\\", "/")
        if len(found) > 1:
            found = [r for r in found if r.path.as_posix().endswith(ending)] or found
        if len(found) == 1:
            details[found[0].id] = columns
        else:
            unmatched.append(f"Line {line}: {len(found) or 'no'} recordings are named “{name}”.")
    if not details:
        raise FileError(table, f"No row matches this collection. {next(iter(unmatched), '')}")
    set_details(project, details)
    return len(details), unmatched


def genres_of(known: Sequence[Recording], progress: Progress = SILENT) -> dict[int, list[str]]:
    """As labels, for the recordings whose files state any."""
    found = progress.track(thread_map(lambda r: read_genres(r.path), known), len(known))
    pairs = zip(known, found, strict=True)
    return {r.id: [f"genre: {name}" for name in names] for r, names in pairs if names}
