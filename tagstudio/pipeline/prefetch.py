"""Fill the cache with all that training will ask of each file, in one decoding of it.

The band and the window that training uses depend on what the recordings hold. They are guessed
here, first from the files' headers and then from a sample. A wrong guess costs time, and changes
no result.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from tagstudio.audio.remembering import decoding_once
from tagstudio.errors import FileError
from tagstudio.features.base import FrontEnd
from tagstudio.models.parameters import Settings
from tagstudio.models.recipe import Features
from tagstudio.pipeline.analysis_band import analysis_rate_hz, band_sample, bandwidth_of
from tagstudio.pipeline.analysis_setup import Windowing, choose_windowing
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.inputs import FrameLoader, InputFile
from tagstudio.pipeline.provenance import with_traits
from tagstudio.pipeline.training_windows import cache_windows
from tagstudio.pipeline.weak_labels import first_searched
from tagstudio.pipeline.window_summaries import Scanner
from tagstudio.progress import Progress
from tagstudio.running.runner import run_on_files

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

    rates = np.array([each.content.rate_hz for each in inputs])
    sample = {row for rows in band_sample(corpus, rates) for row in rows} or {0}
    middle = len(sample) / len(inputs)
    fetch(sorted(sample), min(features.usual_rate_hz, int(rates.max())), progress.part(0, middle))
    if rest := sorted(set(range(len(inputs))) - sample):
        heard = replace(corpus, inputs=inputs).at(sorted(sample))
        fetch(rest, analysis_rate_hz(heard, features, progress.muted()), progress.part(middle, 1))
    return inputs


def _analyses(
    windowing: Windowing,
    networks: Sequence[FrontEnd | None],
    features: Features,
    rate_hz: int,
    progress: Progress,
) -> tuple[_Analysis, ...]:
    """Features, the outline of a long recording, and how high its sounds go."""
    loaders = [FrameLoader(f, Cache(), progress.check) for f in (windowing.front_end, *networks)]
    return (
        partial(cache_windows, loaders, windowing.window_s),
        Scanner(rate_hz, windowing.event_s, progress.check).outline,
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
        return with_traits(input_file)
