"""Import metadata for a collection's recordings, from a table or from the files' own tags."""

from pathlib import Path

from tagstudio.audio.tags import read_genres
from tagstudio.dataset import Labels
from tagstudio.errors import REPLACED, FileError
from tagstudio.formats.label_table import read_catalogue
from tagstudio.formats.matching import Matcher
from tagstudio.parallel import thread_map
from tagstudio.progress import SILENT, Progress
from tagstudio.project import labels, sources
from tagstudio.project.recordings import set_details
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import spelling
from tagstudio.workflows.audio_files import current_recordings


def import_catalogue(
    project: Project, collection_id: int, table: Path, progress: Progress = SILENT
) -> tuple[int, list[str]]:
    """Add a table's columns. Returns how many recordings matched, and the unmatched rows."""
    rows = read_catalogue(table)
    known = current_recordings(project, collection_id, progress)
    ids = {r.file: r.id for r in known if r.error != REPLACED}
    matcher, details, unmatched = Matcher(ids), {}, []
    matches = matcher.match([name for _, name, _ in rows], table.parent)
    for (line, name, columns), match in zip(rows, matches, strict=True):
        if match.index is None:
            unmatched.append(f"Line {line}: “{name}” {match.problem}.")
        else:
            details[ids[matcher.files[match.index]]] = columns
    if not details:
        raise FileError(table, f"No row matches this collection. {next(iter(unmatched), '')}")
    with project.step(f"Import {table.name}"):
        set_details(project, details)
    return len(details), unmatched


def import_genres(project: Project, collection_id: int, progress: Progress = SILENT) -> int:
    """Label recordings with the genres in their files' tags. Returns how many have any."""
    known = [r for r in current_recordings(project, collection_id) if not r.error]
    found = progress.track(thread_map(lambda r: read_genres(r.path), known), len(known))
    stated = {
        recording.id: Labels(frozenset(f"genre: {name}" for name in names))
        for recording, names in zip(known, found, strict=True)
    }
    with project.editing("Import Genres") as db:
        source_id = sources.source_of_layout(db, collection_id, "genre tags", "genre tags")
        with spelling(db, source_id) as spell:
            labels.replace_labels(db, source_id, spell, stated)
    return sum(map(bool, stated.values()))
