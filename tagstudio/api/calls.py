"""`tagstudio.segment`"""

import numpy as np

from tagstudio.api.inputs import Audio, PathLike, as_path, audio_files
from tagstudio.api.models import Model, fitted_model
from tagstudio.api.reporting import report, reporting, successes
from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError, SettingError
from tagstudio.outputs import check_outputs
from tagstudio.pipeline.find import search_detector
from tagstudio.pipeline.segment import call_tables, table_paths, write_raven_tables
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable, joined, text_column

_DEFAULT = FindSettings()


def segment(
    audio: Audio,
    *,
    detector: PathLike | Model | None = None,
    preset: str = _DEFAULT.preset,
    sensitivity: float = _DEFAULT.sensitivity,
    low: float = _DEFAULT.low_hz,
    high: float | None = None,
    least: float | None = None,
    gap: float | None = None,
    window_size: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    resume: bool = False,
    scheduler: str = "",
    progress: bool | Progress = True,
) -> ResultTable:
    """Box and measure the calls in recordings.

    Args:
        detector: A saved search, whose labelled matches take the place of the built-in
            detector's boxes. `preset` and `gap` do not apply to it.
        preset: The kind of sound: `auto`, `birds`, `bats`, `whales`, or `frogs` (insects too).
        sensitivity: From 0, for the surest calls only, to 1.
        low: Search above this many Hz.
        high: Search below this many Hz.
        least: Drop boxes shorter than this many seconds. The default follows the preset.
        gap: Join sounds that are this many seconds apart, or closer. So does this default.
        window_size: Measure every box under a window of this many samples.
        out: Write one Raven table for each recording into this folder, instead.

    The other arguments are those of `predict`.

    Returns:
        The columns `file`, `channel`, `start` and `end` in seconds, `low_hz`, `high_hz`, `label`,
        `score`, and the measurements under Raven's names. With `out`, one row for each table:
        `file`, `table`, `calls`, and `resumed` for one that an earlier run wrote.

    >>> calls = tagstudio.segment("birds.wav", low=1000)
    >>> bool((calls["Peak Freq (Hz)"] > 1000).all())
    True
    """
    settings = FindSettings(
        preset=preset,
        sensitivity=sensitivity,
        low_hz=low,
        high_hz=high,
        least_s=least,
        gap_s=gap,
        window_size=window_size,
    )
    chosen = default_detector() if detector is None else search_detector(fitted_model(detector))
    if resume and out is None:
        raise SettingError("--resume needs --out.")
    with audio_files(audio) as files, reporting(progress) as reporter:
        finding = reporter.part(0, 1, "Finding calls")
        if out is None:
            found = call_tables(files.names, settings, chosen, scheduler, finding)
            return joined(list(successes([*files.empty_folders, *found], reporter)))
        tables = table_paths(((given, p) for p, given in files.found_in.items()), as_path(out))
        check_outputs(tables.values(), tables)
        options = {"overwrite": overwrite, "resume": resume}
        results = write_raven_tables(
            tables, as_path(out), settings, chosen, scheduler, finding, **options
        )
        failures = [each for each in results.values() if isinstance(each, FileError)]
        report(reporter, [*files.empty_folders, *failures])
    done = {path: each for path, each in results.items() if not isinstance(each, FileError)}
    return {
        "file": text_column(files.names[path] for path in done),
        "table": text_column(str(tables[path]) for path in done),
        "calls": np.array([each.calls for each in done.values()], int),
        "resumed": np.array([each.resumed for each in done.values()], bool),
    }
