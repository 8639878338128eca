"""Find Like These in a project: begin a search, and run it over the collection."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from tagstudio.calls.editing import corners, is_covered
from tagstudio.dataset import split_category
from tagstudio.errors import DataError, FileError, SettingError
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.catalogue import is_available
from tagstudio.models.model_file import MODEL_SUFFIX, load_model
from tagstudio.models.saved_search import UNNAMED
from tagstudio.networks.install import NETWORKS
from tagstudio.pipeline.examples import ExampleBox, make_searches, read_examples
from tagstudio.pipeline.find import Stretch, search_detector, stretches
from tagstudio.pipeline.musicality import MUSIC, SOUNDS, suitable_starter
from tagstudio.pipeline.scanner import open_scanner
from tagstudio.progress import Progress
from tagstudio.project import boxes, recordings
from tagstudio.project.finds import Find, add_find
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.running.runner import run_on_files
from tagstudio.search.candidates import Candidates, Pool
from tagstudio.search.examples import MOST_EXAMPLES
from tagstudio.search.search import Search
from tagstudio.segments import Segment
from tagstudio.workflows.audio_files import current_recordings, mark_unreadable, recheck_files

POOL_SIZE = 50_000

_MOST_RIVALS = 40
_FIRST_S = 60.0
"""So much around an example is searched before any process is started."""
_UPDATE_S = 0.25
_LOWEST_HZ = 150
_SHORTEST_S = {"birdnet": 0.05, "yamnet": 0.5}
"""Of the examples for which a network is used. For the others it is one second."""


@dataclass(frozen=True, eq=False)
class SearchUpdate:
    """Sent as progress: the best candidates so far. Their sources are the recordings' ids."""

    found: Candidates
    searched: frozenset[int]
    """The recordings that have been searched to their end"""


def suitable_network(examples: Sequence[ExampleBox], progress: Progress) -> str:
    """The installed network that suits these examples best, if any does.

    A passage's spectrogram alone finds little but its repeats, so passages fall back on a starter.
    """
    segments = [example.segment for example in examples]
    middle_hz = median(((box.low_hz or 0) + (box.high_hz or 0)) / 2 for box in segments)
    if middle_hz:
        wanted = [n for n in ("birdnet", "yamnet") if _LOWEST_HZ < middle_hz < NETWORKS[n].top_hz]
    else:
        starter = suitable_starter([example.path for example in examples], progress.muted())
        wanted = {MUSIC: ["musicnn", MUSIC], SOUNDS: ["yamnet", SOUNDS]}.get(starter or "", [])
    seconds = median(box.seconds for box in segments)
    long_enough = (name for name in wanted if seconds >= _SHORTEST_S.get(name, 1))
    return next(filter(is_available, long_enough), "")


def find_like(
    project: Project,
    collection_id: int,
    examples: Sequence[tuple[int, Segment]],
    progress: Progress,
    *,
    channel: int | None = None,
    use_network: bool = True,
) -> Find:
    """Begin a search for boxes or passages, each given with its recording's id.

    It takes their most common label. An example that cannot be used is sent as a `FileError`.
    """
    if not 1 <= len(examples) <= MOST_EXAMPLES:
        raise SettingError(f"Choose 1 to {MOST_EXAMPLES} examples, not {len(examples):,}.")
    known = recordings.recordings_by_id(project, {id_ for id_, _ in examples})
    paths = {r.id: r.path for r in recheck_files(project, collection_id, known)}
    if any(id_ not in paths for id_, _ in examples):
        raise DataError("The recording of an example has been removed.")
    labels = Counter(box.label for _, box in examples if box.label)
    label = labels.most_common(1)[0][0] if labels else ""
    own = [ExampleBox(paths[id_], replace(box, label=label)) for id_, box in examples]
    rivals = [ExampleBox(paths[id_], box) for id_, box in _rivals(project, examples, label)]
    network = suitable_network(own, progress) if use_network else ""
    (search,) = make_searches(own, network, progress, evenly_spaced(rivals, _MOST_RIVALS))
    return add_find(project, collection_id, label, search, examples, channel)


def find_from_file(
    project: Project, collection_id: int, path: Path, progress: Progress, *, use_network: bool
) -> Find:
    """Begin a search for each label of a saved search or an annotation file. Returns the first."""
    if path.suffix.lower() == MODEL_SUFFIX:
        searches: Sequence[Search] = search_detector(load_model(path)).searches
    else:
        own = (recording.path for recording in recordings.list_recordings(project, collection_id))
        excerpts = read_examples(path, None, own, None, progress, "Put it beside this file.")
        network = suitable_network(excerpts, progress) if use_network else ""
        searches = make_searches(excerpts, network, progress)
    return find_with(project, collection_id, searches)


def find_with(project: Project, collection_id: int, searches: Sequence[Search]) -> Find:
    """Begin each of these, as from a saved search. Returns the first."""
    return [
        add_find(project, collection_id, "" if each.label == UNNAMED else each.label, each)
        for each in reversed(searches)
    ][-1]


def search_collection(
    project: Project, find: Find, first_id: int, progress: Progress
) -> list[FileError]:
    """Search one recording and then the others, and send a `SearchUpdate` now and then."""
    pool, searched, errors = Pool(POOL_SIZE), set[int](), dict[int, FileError]()
    due = 0.0

    def update() -> float:
        began = time.monotonic()
        progress.send(SearchUpdate(pool.candidates(), frozenset(searched)))
        return began + max(_UPDATE_S, 10 * (time.monotonic() - began))

    for id_, outcome in _candidates(project, find, first_id, progress):
        if isinstance(outcome, FileError):
            errors.setdefault(id_, outcome)
        elif outcome is None:
            searched |= {id_} - errors.keys()
        elif len(outcome):
            pool.add(_without_examples(find, id_, outcome), id_)
            due = update() if time.monotonic() >= due else due
    update()
    mark_unreadable(project, errors)
    return list(errors.values())


def _candidates(
    project: Project, find: Find, first_id: int, progress: Progress
) -> Iterator[tuple[int, Candidates | FileError | None]]:
    """With their recordings' ids. `None` says that a recording is done."""
    chosen = recordings.recordings_by_id(project, [first_id])
    wholes, begun = [], set()
    for first in filter(_is_searchable, recheck_files(project, find.collection_id, chosen)):
        near = _first_stretch(find, first)
        begun.add(first.id)
        try:
            for block in _scan(find.search, find.channel, near, progress.muted()):
                yield first.id, block
        except FileError as error:
            yield first.id, error
            continue
        rest = (replace(near, start=near.stop, stop=1), replace(near, start=0, stop=near.start))
        if not (wholes := [each for each in rest if each.start < each.stop]):
            yield first.id, None
    others = current_recordings(project, find.collection_id, progress.muted())
    wholes += [Stretch(r.path, r.id) for r in others if _is_searchable(r) and r.id not in begun]
    items = stretches(wholes)
    left = Counter(item.source for item in items)
    work = partial(_best_in, find.search, find.channel)
    with closing(run_on_files(work, items, progress)) as results:
        for result, item in zip(results, items, strict=True):
            yield item.source, result
            left[item.source] -= 1
            if not left[item.source]:
                yield item.source, None


def _is_searchable(recording: Recording) -> bool:
    return bool(recording.seconds) and not recording.error


def _first_stretch(find: Find, recording: Recording) -> Stretch:
    at_s = next((box.start_s for id_, box in find.examples if id_ == recording.id), 0.0)
    share = max(_FIRST_S, 10 * find.search.seconds) / recording.seconds
    start = max(min(at_s / recording.seconds - share / 4, 1 - share), 0)
    return Stretch(recording.path, recording.id, start, min(start + share, 1))


def _scan(
    search: Search, channel: int | None, stretch: Stretch, progress: Progress
) -> Iterator[Candidates]:
    with open_scanner(stretch.path) as scanner:
        reader = scanner.reader
        own = channel if (channel or 0) < reader.info.channels else None
        yield from scanner.candidates(search, stretch.span_s(reader), own, progress)


def _best_in(
    search: Search, channel: int | None, stretch: Stretch, progress: Progress
) -> Candidates:
    pool = Pool(POOL_SIZE)
    for block in _scan(search, channel, stretch, progress):
        pool.add(block)
    return pool.candidates()


def _without_examples(find: Find, recording_id: int, found: Candidates) -> Candidates:
    """Nobody needs to be asked about their own examples."""
    kept = np.ones(len(found), bool)
    for box in (box for id_, box in find.examples if id_ == recording_id):
        near = np.flatnonzero((found.start_s < box.end_s) & (box.start_s < found.end_s))
        kept[near] &= np.array(
            [not is_covered(s, corners([box])) for s in found[near].segments("")], bool
        )
    return found if kept.all() else found[kept]


def _rivals(
    project: Project, examples: Sequence[tuple[int, Segment]], label: str
) -> Iterator[tuple[int, Segment]]:
    """Boxes in the examples' recordings to which people gave another label of that category."""
    labels, category = {box.label for _, box in examples}, split_category(label)[0]
    for id_ in dict.fromkeys(id_ for id_, _ in examples) if label else ():
        own = corners([box for other, box in examples if other == id_])
        for box in (each.segment for each in boxes.iter_boxes(project, id_, "verified")):
            other = (
                box.label and box.label not in labels and split_category(box.label)[0] == category
            )
            if other and box.high_hz is not None and not is_covered(box, own):
                yield id_, box
