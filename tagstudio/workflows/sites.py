"""Recognise field recordings, and name their sites after the folders that they lie in."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from tagstudio.errors import REPLACED
from tagstudio.features.windows import evenly_spaced
from tagstudio.files import common_folder
from tagstudio.formats.recorders import NAME_STAMP, RecorderFacts, read_recorder
from tagstudio.progress import SILENT, Progress
from tagstudio.project.deployments import set_sites
from tagstudio.project.recordings import Recording, list_recordings
from tagstudio.project.store import Project
from tagstudio.spool import chunked
from tagstudio.workflows.audio_files import ROWS_PER_TRANSACTION

SITE_RULES = ("auto", "folders", "files")
"""Where sites come from: whichever says more, the subfolders, or the files' own metadata"""

_SAMPLED, _SAMPLED_PER_FOLDER = 40, 4
_ULTRASONIC_RATE_HZ = 200_000
_SERIAL = re.compile(
    r"[0-9a-f]{16}|(s4[au]|sm[amu2-4]|2m[amu]|swift(one)?|audiomoth|am|rec|audio|bar|aru|unit)?"
    r"[\d_ -]*",
    re.IGNORECASE,
)
"""A recorder's own name, which says nothing of where it stood"""
_DATE = r"(19|20)\d\d([-_. ]?\d\d){0,2}([-_T ]\d{4,6})?|\d\d?[-_.]\d\d?[-_.]\d{2,4}"
_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?"
)
_NO_PLACE = re.compile(
    rf"{_DATE}|({_MONTH}|data|audio|wavs?|flac|raw|recordings?|sounds?|files?|(sd[_ -]?)?card|sd"
    r"|visit|round|week|day|night|batch|deployment|session)[\d_ -]*",
    re.IGNORECASE,
)
"""A folder that is named after a time, a card or a kind of file"""


@dataclass(frozen=True)
class _Folder:
    """What a few of a folder's files say."""

    names: tuple[str, ...]
    """Its path below what all folders share, less the parts that name no place"""
    own_sites: frozenset[str]
    starts: tuple[datetime, ...]


def is_field_recording(recording: Recording) -> bool:
    """Whether it has a site, a start or a position, or is ultrasonic."""
    place = recording.place
    if place.site or place.started or place.position or recording.rate_hz > _ULTRASONIC_RATE_HZ:
        return True
    return not recording.seconds and bool(NAME_STAMP.search(recording.name))


def are_field_recordings(known: Sequence[Recording]) -> bool:
    """Whether most are, by a sample."""
    sample = evenly_spaced(list(known), 5 * _SAMPLED)
    return 2 * sum(map(is_field_recording, sample)) > len(sample)


def are_from_recorders(files: Sequence[Path]) -> bool:
    """Whether most of a sample of files have a recorder's time, position or name."""
    sample = [read_recorder(file) for file in evenly_spaced(list(files), _SAMPLED)]
    return 2 * sum(bool(f.started or f.latitude or f.device) for f in sample) > len(sample)


def suggest_sites(
    files: Sequence[Path], known: Sequence[Recording], progress: Progress = SILENT
) -> dict[Path, str]:
    """The site of each folder whose name says more than its files do.

    `known` are the recordings that the collection had before.
    """
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.parent].append(file)
    top, folders = common_folder(by_folder), {}
    for path, inside in by_folder.items():
        progress.check()
        sample = {inside[0], inside[-1], *evenly_spaced(inside, _SAMPLED_PER_FOLDER)}
        folders[path] = _describe(path.parts[len(top.parts) :], map(read_recorder, sample))
    groups = _group(folders, 1)
    if not groups and (name := _place_name(top)) and _is_among_sites(top, name, known):
        groups = {name: list(folders)}

    sharing = defaultdict(list)
    for paths in groups.values():
        for own in {site for path in paths for site in folders[path].own_sites}:
            sharing[own].append([folders[path] for path in paths if own in folders[path].own_sites])
    # A name that recorders in two places wrote at once is a project's, not a site's.
    telling = {s for s, users in sharing.items() if not (_SERIAL.fullmatch(s) or _at_once(users))}
    sites: dict[Path, str] = {}
    for name, paths in groups.items():
        inside_ = [folders[path] for path in paths]
        own_sites = {site for folder in inside_ for site in folder.own_sites}
        several = _at_once([[f for f in inside_ if own in f.own_sites] for own in own_sites])
        if not (several or own_sites & telling):
            sites |= dict.fromkeys(paths, name)
    return sites


def subfolder_sites(folders: Iterable[Path]) -> dict[Path, str]:
    """Each folder's site, if the first folders in which their paths differ are sites."""
    top = common_folder(folders := list(folders))
    if len(folders) == 1:
        return {top: _place_name(top) or top.name}
    return {path: path.parts[len(top.parts)] for path in folders if path != top}


def name_sites(
    project: Project, ids: Mapping[Path, int], sites: Mapping[Path, str], *, by_folder: bool = True
) -> list[str]:
    """Give recordings the site of their folder, or of their file. Returns the sites given."""
    members = defaultdict(list)
    for file, id_ in ids.items():
        if (site := sites.get(file.parent if by_folder else file)) is not None:
            members[site].append(id_)
    for site, of_site in members.items():
        for batch in chunked(of_site, ROWS_PER_TRANSACTION):
            set_sites(project, site, batch)
    return sorted(filter(None, members))


def apply_site_rule(
    project: Project, ids: Mapping[Path, int], rule: str, progress: Progress = SILENT
) -> list[str]:
    """Take these recordings' sites from their `folders` or their `files`, as one step of undo."""
    if rule == "folders":
        with project.step("Use Subfolders as Sites"):
            return name_sites(project, ids, subfolder_sites({file.parent for file in ids}))
    own = {file: read_recorder(file).site for file in progress.track(ids, len(ids))}
    with project.step("Use the Recorders' Names as Sites"):
        return name_sites(project, ids, own, by_folder=False)


def rename_sites(
    project: Project,
    collection_id: int,
    rule: str,
    files: Sequence[Path] | None,
    progress: Progress = SILENT,
) -> list[str]:
    """`apply_site_rule` to a collection's recordings at these paths, or to all."""
    wanted = None if files is None else set(map(str, files))
    known = (r for r in list_recordings(project, collection_id) if r.error != REPLACED)
    ids = {Path(r.file): r.id for r in known if wanted is None or r.file in wanted}
    return apply_site_rule(project, ids, rule, progress) if ids else []


def _describe(parts: Sequence[str], sample: Iterable[RecorderFacts]) -> _Folder:
    facts = list(sample)
    # Below a year, plain numbers are months and days.
    dated = next((n for n, part in enumerate(parts) if re.fullmatch(_DATE, part)), len(parts))
    names = (part for n, part in enumerate(parts) if not (n > dated and part.isdecimal()))
    return _Folder(
        tuple(name for name in names if not _NO_PLACE.fullmatch(name)),
        frozenset(each.site for each in facts if each.site),
        tuple(each.started.replace(tzinfo=None) for each in facts if each.started),
    )


def _group(folders: Mapping[Path, _Folder], depth: int) -> dict[str, list[Path]]:
    """Folders by site. One whose subfolders recorded at the same time is a region of several."""
    by_name = defaultdict[tuple[str, ...], dict[Path, _Folder]](dict)
    for path, folder in folders.items():
        if folder.names:
            by_name[folder.names[:depth]][path] = folder
    groups: dict[str, list[Path]] = {}
    for names, inside in by_name.items():
        below = defaultdict(list)
        for folder in inside.values():
            below[folder.names[: depth + 1]].append(folder)
        is_region = _at_once(list(below.values()))
        groups |= _group(inside, depth + 1) if is_region else {"/".join(names): list(inside)}
    return groups


def _at_once(groups: Sequence[Sequence[_Folder]]) -> bool:
    """Whether any two groups of folders were recorded during the same time."""
    starts = ([start for folder in group for start in folder.starts] for group in groups)
    spans = sorted((min(each), max(each)) for each in starts if each)
    return any(later[0] <= earlier[1] for earlier, later in pairwise(spans))


def _place_name(folder: Path) -> str:
    return next((part for part in folder.parts[:0:-1] if not _NO_PLACE.fullmatch(part)), "")


def _is_among_sites(folder: Path, name: str, known: Sequence[Recording]) -> bool:
    """Whether a card that comes alone is in a known site's folder, or in one beside such."""
    own = next(each for each in (folder, *folder.parents) if each.name == name)
    seen = {(r.place.site, r.file.rpartition(os.sep)[0]) for r in known if r.place.site}
    return any(site == name or Path(at).is_relative_to(own.parent / site) for site, at in seen)
