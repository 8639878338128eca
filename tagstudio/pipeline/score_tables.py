"""The rows of `predict`: the top labels of files or windows, or merged detections."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path

import numpy as np

from tagstudio.audio.reader import CUT_SHORT
from tagstudio.dataset import Example
from tagstudio.errors import FileError, SettingError
from tagstudio.formats.scores import ranked_table, score_table
from tagstudio.models.model import Model
from tagstudio.pipeline.find import Match, model_matches
from tagstudio.pipeline.predict import Prediction, Scorer, at_site, windows_of
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable, text_column
from tagstudio.running.runner import run_on_files
from tagstudio.survey.detections import Detections

SHORTEST_WINDOW_S, LONGEST_WINDOW_S = 0.05, 600


@dataclass(frozen=True)
class PredictOptions:
    top: int | None = 5
    """`None` gives every label."""
    window_s: float | None = None
    merge: bool = False
    site: str = ""

    def __post_init__(self) -> None:
        if self.top is not None and not (hasattr(self.top, "__index__") and self.top >= 1):
            raise SettingError("--top must be a whole number from 1.")
        check_window(self.window_s)


def check_window(window_s: float | None) -> None:
    if window_s is not None and not (
        isinstance(window_s, Real) and SHORTEST_WINDOW_S <= window_s <= LONGEST_WINDOW_S
    ):
        limits = f"{SHORTEST_WINDOW_S} to {LONGEST_WINDOW_S}"
        raise SettingError(f"--window must be a number from {limits} seconds.")


def score_tables(
    model: Model,
    files: Mapping[Path, str],
    options: PredictOptions,
    scheduler: str,
    progress: Progress,
) -> Generator[ResultTable | FileError, None, None]:
    """For each file, under the name that it is given. Reasons for doubt are sent as notes."""
    if options.merge:
        if model.front_end is None:
            raise SettingError("--merge needs audio, but this model takes ready features.")
        options = replace(options, window_s=options.window_s or model.window_s)
    if options.site and (reason := _why_site_is_ignored(model, options)):
        progress.note(f"--site changes nothing: {reason}")
    if options.merge and model.searches:
        results = model_matches(model, list(files), None, scheduler, progress)
        for found, name in zip(results, files.values(), strict=True):
            yield found if isinstance(found, FileError) else _detection_table(name, found)
        return
    work = Scorer(model, progress).work(partial(_table, model, options), options.window_s)
    examples = [  # a cluster's workers have other working folders
        Example(path.absolute() if scheduler else path, name, site=options.site)
        for path, name in files.items()
    ]
    for result in run_on_files(work, examples, progress, scheduler=scheduler):
        for caveat in () if isinstance(result, FileError) else result[1]:
            progress.note(caveat)
        yield result if isinstance(result, FileError) else result[0]


def _table(
    model: Model, options: PredictOptions, example: Example, result: Prediction
) -> tuple[ResultTable, list[str]]:
    result, name = at_site(model, example, result), example.name
    input_file, content = result.input_file, result.input_file.content
    if options.merge:
        windows = Detections.of(windows_of(model, result, model.thresholds))
        found = sorted(windows.in_order().merged(), key=lambda each: each.start_s)
        boxes = [Match(d.start_s, d.end_s, 0, 0, d.label, d.probability or 0) for d in found]
        table = _detection_table(name, boxes)
    else:
        spans, scores = [input_file.extent], result.pooled[None]
        if options.window_s:
            spans, scores = result.spans, result.by_window
        table = ranked_table(name, input_file.in_seconds(spans), model.labels, scores, options.top)
    caveats = (CUT_SHORT * content.cut_short, model.caveat(content.rate_hz, result.unfamiliar))
    if not (result.by_window.any() or model.searches):
        caveats = (caveats[0], "It holds only digital silence.")
    return table, [f"{name}: {caveat}" for caveat in caveats if caveat]


def _detection_table(name: str, found: list[Match]) -> ResultTable:
    spans_s = np.array([(each.start_s, each.end_s) for each in found]).reshape(-1, 2)
    probabilities = np.array([each.score for each in found], np.float32)
    return score_table(name, spans_s, text_column(each.label for each in found), probabilities)


def _why_site_is_ignored(model: Model, options: PredictOptions) -> str:
    if options.window_s:
        return "windows are scored by their sound alone."
    if model.site_prior is None:
        return "this model was trained without sites."
    if not model.site_prior.knows(options.site):
        return f"the model does not know “{options.site}”. Spell it as in the training data."
    return ""
