"""Fill the cache with all that training will ask of each file, in one decoding of it.

The band and the window that training uses depend on what the recordings hold. They are guessed
here, first from the files' headers and then from a sample. A wrong guess costs time, and changes
no result.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress
from statistics import median_low

import numpy as np

from tagstudio.audio.remembering import decoding_once
from tagstudio.errors import FileError
from tagstudio.features.base import FrontEnd
from tagstudio.features.signature import EXCERPT_S
from tagstudio.models.parameters import Settings
from tagstudio.models.recipe import Features
from tagstudio.parts import Array
from tagstudio.pipeline.analysis_band import (
    analysis_rate_hz,
    band_sample,
    bandwidth_of,
    reachable_rate_hz,
)
from tagstudio.pipeline.analysis_setup import Windowing, choose_windowing
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.inputs import FrameLoader, InputFile
from tagstudio.pipeline.provenance import traits_of, with_traits
from tagstudio.pipeline.training_windows import cache_windows
from tagstudio.pipeline.weak_labels import first_searched
from tagstudio.pipeline.window_summaries import WindowSummariser
from tagstudio.progress import Progress
from tagstudio.running.runner import run_on_files

_LONG_S = 5 * EXCERPT_S

_Analysis = Callable[[InputFile, Progress], object]


def prefetch(
    corpus: Corpus,
    features: Features,
    settings: Settings,
    networks: Sequence[FrontEnd | None],
    progress: Progress,
) -> list[InputFile]:
    """The corpus's inputs, with their traits."""
    inputs = list(corpus.inputs)
    if not inputs[0].is_audio:
        return inputs

    def fetch(rows: list[int], rate_hz: int, progress: Progress) -> None:
        windowing = choose_windowing(corpus, features, settings, rate_hz)
        analyses = _analyses(windowing, networks, features, rate_hz, progress)
        searched = first_searched(corpus, windowing.least_s) if windowing.searches else ()
        tasks = [
            (inputs[row], (not windowing.finds_events, row in searched, row in sample))
            for row in rows
        ]
        work = partial(_run, analyses)
        results = run_on_files(work, tasks, progress, path_of=lambda task: task[0].path)
        for result, row in zip(results, rows, strict=True):
            if isinstance(result, InputFile):
                inputs[row] = result

    # A long recording's traits cost little beside its features, and make the guesses surer.
    long = [row for row, each in enumerate(inputs) if each.seconds > _LONG_S]
    traits = traits_of([inputs[row] for row in long], progress.part(0, 0.08 * bool(long)))
    for row, its in zip(long, traits, strict=True):
        inputs[row] = replace(inputs[row], traits=its)
    progress, rates = progress.part(0.08 * bool(long), 1), _likely_rates(inputs)
    sample = {row for rows in band_sample(corpus, rates) for row in rows} or {0}
    middle = len(sample) / len(inputs)
    rate_hz = reachable_rate_hz(corpus, rates, features.usual_rate_hz, 0)
    fetch(sorted(sample), rate_hz, progress.part(0, middle))
    if rest := sorted(set(range(len(inputs))) - sample):
        rate_hz = analysis_rate_hz(corpus, features, progress.muted(), _likely_rates(inputs))
        fetch(rest, rate_hz, progress.part(middle, 1))
    return inputs


def _likely_rates(inputs: Sequence[InputFile]) -> Array:
    """True rates. One that is not known yet is the usual one of files with that stored rate."""
    known = defaultdict(list)
    for each in inputs:
        if each.traits:
            known[each.content.rate_hz].append(each.traits.true_rate_hz)
    usual = {stored_hz: median_low(rates) for stored_hz, rates in known.items()}
    stored = (usual.get(each.content.rate_hz, each.content.rate_hz) for each in inputs)
    pairs = zip(inputs, stored, strict=True)
    return np.array([each.traits.true_rate_hz if each.traits else guess for each, guess in pairs])


def _analyses(
    windowing: Windowing,
    networks: Sequence[FrontEnd | None],
    features: Features,
    rate_hz: int,
    progress: Progress,
) -> tuple[_Analysis, ...]:
    """Features, the summary of a long recording, and how high its sounds go."""
    loaders = [FrameLoader(f, Cache(), progress.check) for f in (windowing.front_end, *networks)]
    return (
        partial(cache_windows, loaders, windowing.window_s),
        WindowSummariser(rate_hz, windowing.event_s, progress.check).summarise,
        partial(bandwidth_of, features.steady_only),
    )


def _run(
    analyses: Sequence[_Analysis], task: tuple[InputFile, tuple[bool, ...]], progress: Progress
) -> InputFile:
    input_file, wanted = task
    with decoding_once(input_file.path):
        for analysis in compress(analyses, wanted):
            with suppress(FileError):  # training meets it again, and reports it
                analysis(input_file, progress.muted())
        return input_file if input_file.traits else with_traits(input_file)
