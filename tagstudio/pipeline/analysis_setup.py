"""Choose the band and the window in which a corpus is analysed, and the passages to train on."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tagstudio.features.base import LEAST_REAL_TIME_HZ, FrontEnd, front_end_at
from tagstudio.features.windows import typical_window_s
from tagstudio.models.parameters import Settings
from tagstudio.models.recipe import Features, pick
from tagstudio.parts import Array
from tagstudio.pipeline.analysis_band import analysis_rate_hz, with_balanced_bands
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.musicality import is_surely_music
from tagstudio.pipeline.weak_labels import EventSearch, is_long
from tagstudio.progress import Progress

_EVENT_CLIP_S = 10
_EVENT_WINDOW_S, _LOW_EVENT_WINDOW_S = 3.0, 10.0
_LONG_S = 25
_MOST_WINDOW_SAMPLES = 12_000_000


@dataclass(frozen=True, eq=False)
class AnalysisSetup:
    """The front end, window and pooling of a model, and the rows that it is trained on."""

    front_end: FrontEnd | None
    window_s: float
    pooling: str
    rows: Corpus
    """What the learner sees: a long recording as passages, and a recording in several bands"""
    sparse: Array | None = None
    """See `Model`"""


@dataclass(frozen=True, eq=False)
class Windowing:
    """What follows from the recordings' lengths and the analysis rate, before any is searched."""

    front_end: FrontEnd | None
    window_s: float
    pooling: str
    event_s: float = 0.0
    """The window in which long recordings are searched for what their labels mean"""
    least_s: float = 0.0
    """A recording is long if it is longer than this."""
    searches: bool = False

    @property
    def finds_events(self) -> bool:
        """Whether it is certain that passages will take the place of long recordings."""
        return self.searches and self.pooling == "max"


def choose_windowing(
    corpus: Corpus, features: Features, settings: Settings, rate_hz: int
) -> Windowing:
    """Choose the front end, window and pooling. A rate of zero stands for ready features."""
    front_end, window_s = None, 0.0
    if rate_hz:
        options = pick(settings, features.front_end_parameters)
        front_end = front_end_at(features.front_end, rate_hz, **options)
        window_s = float(settings["window_s"] or _typical_window_s(corpus, features, rate_hz))
    pooling = asked = str(settings["pooling"])
    if asked == "auto":
        pooling = "max" if not corpus.single_label and window_s <= _EVENT_CLIP_S else "mean"
    event_s = window_s
    if window_s > _EVENT_CLIP_S and not settings["window_s"]:
        event_s = _EVENT_WINDOW_S if rate_hz >= LEAST_REAL_TIME_HZ else _LOW_EVENT_WINDOW_S
    least_s = 2 * event_s if pooling == "max" else max(_LONG_S, 2 * event_s)
    searchable = asked != "mean" and not features.steady_only
    searches = searchable and any(is_long(input_file, least_s) for input_file in corpus.inputs)
    if searches and pooling == "mean" and asked == "auto":  # a song's tags are of the whole song
        paths = [corpus.inputs[row].path for row in np.argsort(corpus.fingerprints).tolist()]
        key = ("music", np.sort(corpus.fingerprints))
        searches = not Cache().fetch(key, partial(is_surely_music, paths))
    return Windowing(front_end, window_s, pooling, event_s, least_s, searches)


def choose_setup(
    corpus: Corpus, features: Features, settings: Settings, progress: Progress
) -> AnalysisSetup:
    """Choose the rate and the window, and search long recordings for their labels if need be."""
    rate_hz = 0
    if corpus.inputs[0].is_audio:
        rate_hz = analysis_rate_hz(corpus, features, progress.part(0, 0.3, "Finding the band"))
    windowing = choose_windowing(corpus, features, settings, rate_hz)
    window_s, pooling, rows, sparse = windowing.window_s, windowing.pooling, corpus, None
    if windowing.searches:
        searching = progress.part(0.3, 1, "Searching long recordings")
        event_s, least_s = windowing.event_s, windowing.least_s
        search = EventSearch(corpus, rate_hz, event_s, least_s, searching.part(0, 0.4))
        if pooling == "max" or search.finds_events():
            sparse = np.ones(len(corpus.labels), bool)
            if corpus.single_label or pooling != "max":
                sparse = search.sparse_labels(searching.part(0.4, 0.6))
            rows = search.passages(sparse, searching.part(0.6, 1))
            window_s, pooling = event_s, "max"
    if rate_hz:
        rows = with_balanced_bands(rows, rate_hz, progress.muted())
    return AnalysisSetup(windowing.front_end, window_s, pooling, rows, sparse)


def _typical_window_s(corpus: Corpus, features: Features, rate_hz: int) -> float:
    # A short window would give each part of a clip all of the clip's labels, so clips set it.
    whole = [input_file for input_file in corpus.inputs if not input_file.span_s]
    typical = whole if len(whole) >= len(corpus.inputs) / 10 else corpus.inputs
    longest_s = min(features.longest_window_s, _MOST_WINDOW_SAMPLES // rate_hz)
    return typical_window_s([input_file.seconds for input_file in typical], longest_s)
