"""Rank a search's candidates by the person's answers, accept its matches, and keep it."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.calls.editing import corners, is_covered
from tagstudio.errors import SettingError
from tagstudio.models.model import Model
from tagstudio.models.saved_search import search_model
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, finds, recordings
from tagstudio.project.finds import Find, candidate_keys
from tagstudio.project.matches import AcceptedMatch, Outcome, place_matches, search_source
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import spelling
from tagstudio.search.candidates import Candidates, join
from tagstudio.search.learn import UNANSWERED, YES, ask_next, learn
from tagstudio.search.search import Search
from tagstudio.segments import Segment
from tagstudio.workflows.find import SearchUpdate

ORDERS = {
    "ask": "Best, then doubtful",
    "best": "Best first",
    "spread": "Best per recording",
    "answered": "Answered",
}

_BOXES_PER_TRANSACTION = 2000


@dataclass(frozen=True, eq=False)
class Ranking:
    search: Search
    """With what it has learned from the answers"""
    found: Candidates
    """With that search's scores"""
    answers: Array
    searched: frozenset[int]
    queue: Candidates
    """What to show, in order"""

    def matches(self, threshold: float) -> Array:
        """Which candidates count: those with a yes, and the unanswered that reach `threshold`."""
        reached = (self.answers == UNANSWERED) & (self.found.scores >= threshold)
        return np.asarray(reached | (self.answers == YES))


def rank(
    project: Project,
    find: Find,
    update: SearchUpdate,
    known_ids: Collection[int],
    order: str,
    count: int,
) -> Ranking:
    """Learn from the stored answers, and queue `count` candidates in one of `ORDERS`.

    Candidates in other recordings than `known_ids`, such as removed ones, are left out.
    """
    found = update.found
    if gone := [id_ for id_ in np.unique(found.sources).tolist() if id_ not in known_ids]:
        found = found[~np.isin(found.sources, gone)]
    found, answers = _with_answers(found, *finds.read_answers(project, find.id))
    taught = learn(find.search, found, answers)
    found = taught.rescore(found)
    if order == "ask" and answers.any() and not answers.all():
        rows = ask_next(taught, found, answers, count)
    else:
        rows = np.flatnonzero((answers != UNANSWERED) == (order == "answered"))
        rows = rows[np.argsort(-found.scores[rows], kind="stable")]
        rows = rows[_in_turns(found.sources[rows])] if order == "spread" else rows
    return Ranking(taught, found, answers, update.searched, found[rows[:count]])


def first_order(find: Find) -> str:
    """The passages most like a piece's are nearly all its own, and would hide the others."""
    return "spread" if find.of_passages else "ask"


def match_segments(find: Find, found: Candidates, label: str = "") -> list[Segment]:
    """A passage's matches are passages too."""
    each = found.segments(label, find.channel)
    return [replace(s, low_hz=None, high_hz=None) for s in each] if find.of_passages else each


def accept_matches(
    project: Project,
    find: Find,
    ranking: Ranking,
    threshold: float,
    text: str,
    progress: Progress = SILENT,
) -> Counter[Outcome]:
    """Give the examples and the matches boxes with this label, as one step of undo."""
    if not text.strip() or ";" in text:
        raise SettingError("The matches need a label, without a semicolon.")
    outcomes = Counter[Outcome]()
    with project.step("Accept Matches"):
        with project.editing("Accept Matches") as db, spelling(db) as spell:
            finds.set_find_label(db, find.id, label := spell(text))
            source_id = search_source(db, find.collection_id, find.id, label)
        by_recording = _accepted(project, find, ranking, threshold, label)
        left = sorted(by_recording.keys() | ranking.searched, reverse=True)
        total = len(left)
        while left:
            progress.advance(1 - len(left) / total)
            with project.editing("Accept Matches") as db:
                work = 0
                while left and work < _BOXES_PER_TRANSACTION:
                    matches = by_recording.get(id_ := left.pop(), [])
                    complete = id_ in ranking.searched
                    outcomes += place_matches(db, source_id, id_, label, matches, complete=complete)
                    work += 1 + len(matches)
    return outcomes


def taught_model(ranking: Ranking, threshold: float, label: str) -> Model:
    """The search with all that it has learned, as a model."""
    return search_model(
        [replace(ranking.search, label=" ".join(label.split()), threshold=threshold)]
    )


def _accepted(
    project: Project, find: Find, ranking: Ranking, threshold: float, label: str
) -> dict[int, list[AcceptedMatch]]:
    by_recording = defaultdict(list)
    for recording in recordings.recordings_by_id(project, {id_ for id_, _ in find.examples}):
        there = corners([box.segment for box in boxes.iter_boxes(project, recording.id)])
        for box in (box for id_, box in find.examples if id_ == recording.id):
            if find.of_passages or is_covered(box, there):  # a deleted box does not come back
                example = replace(box, label=label, channel=find.channel)
                by_recording[recording.id].append(AcceptedMatch(example, None, confirmed=True))
    found = ranking.found[mask := ranking.matches(threshold)]
    confirmed = (ranking.answers[mask] == YES).tolist()
    matches = map(
        AcceptedMatch, match_segments(find, found, label), found.scores.tolist(), confirmed
    )
    for id_, match in zip(found.sources.tolist(), matches, strict=True):
        by_recording[id_].append(match)
    return by_recording


def _in_turns(sources: Array) -> Array:
    """An order that takes the first of each source, then the second of each, and so on."""
    grouped, turns = np.argsort(sources, kind="stable"), np.empty(len(sources), int)
    turns[grouped] = np.arange(len(sources)) - sources[grouped].searchsorted(sources[grouped])
    return np.argsort(turns, kind="stable")


def _with_answers(found: Candidates, answered: Candidates, said: Array) -> tuple[Candidates, Array]:
    """The pool with any answered candidates that it lacks, and the answer on each of its rows."""
    left = {key: row for row, key in enumerate(candidate_keys(answered))}
    answers = np.zeros(len(found), np.int8)
    near = np.flatnonzero(np.isin(found.start_s, answered.start_s))
    places = (
        found.sources[near].tolist(),
        found.start_s[near].tolist(),
        found.end_s[near].tolist(),
    )
    for row, key in zip(near.tolist(), zip(*places, strict=True), strict=True):
        if key in left:
            answers[row] = said[left.pop(key)]
    if not left:
        return found, answers
    rows = np.array(list(left.values()))
    return join([found, answered[rows]]), np.concatenate([answers, said[rows]])
