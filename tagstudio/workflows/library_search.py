"""What a search of the library needs from the project: all models' scores, and the best passage."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from tagstudio.browse.matching import best_window
from tagstudio.browse.scores import ScoreTable, Tagging
from tagstudio.browse.terms import AllOf, Term, predicted_tags
from tagstudio.browse.vocabulary import label_index
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.timeline import Timeline, follow
from tagstudio.progress import SILENT, Progress
from tagstudio.project import results
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project


def tagging_of(entry: results.ModelEntry, model: Model, scores: ScoreTable) -> Tagging:
    return Tagging(entry.id, entry.name, model.labels, model.thresholds, scores)


def read_taggings(
    project: Project, collection_id: int, but: Container[int] = (), progress: Progress = SILENT
) -> list[Tagging]:
    """Of each model that has tagged some of the collection, the newest first."""
    found = []
    for entry in reversed(results.list_models(project)):
        progress.check()
        if entry.id not in but and results.has_tagged(project, entry.id, collection_id):
            model = results.read_model(project, entry.id)
            scores = results.read_predictions(project, entry.id, len(model.labels), collection_id)
            label_index(model.labels)  # or the first keystroke would wait for it
            found.append(tagging_of(entry, model, scores))
    return found


def best_passage(
    project: Project, terms: Sequence[Term], recording: Recording, progress: Progress = SILENT
) -> tuple[float, float] | None:
    """The start and end, in seconds, of the window in which the search's tags hold best."""
    timelines: dict[Tagging, Timeline] = {}
    for tag in predicted_tags(AllOf(tuple(terms))):
        able = [tagging for tagging, _labels in tag.meaning.models]
        tagging = next((each for each in able if recording.id in each.scores), able[0])
        if tagging not in timelines:
            sent: list[object] = []
            model = results.read_model(project, tagging.model_id)
            follow(model, recording.path, replace(progress, send=sent.append))
            timelines[tagging] = [each for each in sent if isinstance(each, Timeline)][-1]
    if not timelines:
        return None
    spans_s = min((timeline.spans_s for timeline in timelines.values()), key=len)
    heard = {tagging: _averaged(timeline, spans_s) for tagging, timeline in timelines.items()}
    start_s, end_s = spans_s[best_window(terms, heard)].tolist()
    return start_s, end_s


def _averaged(timeline: Timeline, spans_s: Array) -> Array:
    """(spans, labels), from as many windows or more. Each counts where its middle lies."""
    if len(timeline.spans_s) == len(spans_s):
        return timeline.probabilities
    middles_s = timeline.spans_s.mean(axis=1)
    firsts = np.minimum(np.searchsorted(middles_s, spans_s[:, 0]), len(middles_s) - 1)
    stops = np.maximum(np.searchsorted(middles_s, spans_s[:, 1]), firsts + 1)
    pairs = zip(firsts, stops, strict=True)
    return np.array([timeline.probabilities[first:stop].mean(axis=0) for first, stop in pairs])
