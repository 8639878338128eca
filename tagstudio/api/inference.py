"""`tagstudio.predict` and `tagstudio.embed`"""

import datetime
from contextlib import closing
from itertools import chain
from typing import IO, Any, overload

from tagstudio.api.inputs import Audio, PathLike, as_path, audio_files
from tagstudio.api.models import Model, fitted_model, model_paths
from tagstudio.api.reporting import report, reporting, successes
from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.errors import FileError, SettingError
from tagstudio.formats.matrices import MATRIX_SUFFIXES
from tagstudio.formats.scores import HEADER, score_rows
from tagstudio.formats.vectors import write_vectors
from tagstudio.models import model as fitted
from tagstudio.models.species_range import SpeciesRange, within_range
from tagstudio.outputs import check_outputs, claim_output
from tagstudio.parts import digest
from tagstudio.pipeline.corpus import a_few
from tagstudio.pipeline.embed import vector_tables
from tagstudio.pipeline.score_tables import PredictOptions, check_window, score_tables
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable, joined
from tagstudio.running.growing_table import GrowingTable


@overload
def predict(
    model: PathLike | Model, audio: Audio, *, out: PathLike | IO[str], **options: Any
) -> None: ...
@overload
def predict(
    model: PathLike | Model,
    audio: Audio,
    *,
    top: int | None = None,
    all: bool = False,
    window: float | None = None,
    merge: bool = False,
    site: str = "",
    species: PathLike | None = None,
    place: tuple[float, float] | None = None,
    date: datetime.date | str | None = None,
    scheduler: str = "",
    progress: bool | Progress = True,
) -> ResultTable: ...
def predict(  # type: ignore[misc]
    model: PathLike | Model,
    audio: Audio,
    *,
    top: int | None = None,
    all: bool = False,
    window: float | None = None,
    merge: bool = False,
    site: str = "",
    species: PathLike | None = None,
    place: tuple[float, float] | None = None,
    date: datetime.date | str | None = None,
    out: PathLike | IO[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    scheduler: str = "",
    progress: bool | Progress = True,
) -> ResultTable | None:
    """Tag recordings.

    Args:
        model: A `Model`, a `.tsmodel` file, or the name of a ready model.
        audio: A file, a folder, `(samples, rate_hz)`, or a list of these. Samples are (frames,),
            (channels, frames) or (frames, channels).
        top: How many labels to give for each file or window. The default is 5.
        all: Give every label.
        window: Score each window of this many seconds, instead of each whole file.
        merge: Give detections: runs of neighbouring windows that reach the label's threshold.
        site: Where the files were recorded, as in the training data.
        species: For `birdnet`, a file that lists the species to keep.
        place: For `birdnet`, a latitude and longitude. Only species that occur there are kept.
        date: With `place`, keep only the species of that season.
        out: Write CSV to this file as the rows come, and return nothing.
        overwrite: Let `out` replace a file that is not an unedited result of `predict`.
        resume: Skip what an interrupted run with this `out` and these settings finished.
        scheduler: The address of a Dask cluster to run on.
        progress: Show a bar on long work.

    Returns:
        The columns `file`, `start` and `end` in seconds, `label` and `probability`.

    >>> table = tagstudio.predict("starter-music", "song.wav", top=3)
    >>> table["probability"].shape
    (3,)
    """
    if (top is not None) + all + merge > 1:
        raise SettingError("Give only one of --top, --all and --merge.")
    stream = out if hasattr(out, "write") else None
    path = None if stream or out is None else as_path(out)  # type: ignore[arg-type]
    if resume and not path:
        raise SettingError("--resume needs --out.")
    options = PredictOptions(None if all else 5 if top is None else top, window, merge, site)
    where = SpeciesRange(as_path(species) if species else None, place, _day(date))
    chosen = fitted_model(model)
    with audio_files(audio, _suffixes(chosen)) as files, reporting(progress) as reporter:
        if species or place:
            chosen, unknown = within_range(chosen, where)
            if unknown:
                reporter.note(f"{species}: BirdNET does not know {a_few(unknown)}.")
        tagging = reporter.part(0, 1, "Tagging")
        if out is None:
            tables = score_tables(chosen, files.names, options, scheduler, tagging)
            return joined(list(successes([*files.empty_folders, *tables], reporter)))
        check_outputs([path], [*model_paths(model), *files.names])
        report(reporter, files.empty_folders)
        target = claim_output(path, "predictions", overwrite=overwrite) if path else stream
        # One file leaves nothing to resume, and hashing a model takes a while.
        settings = (digest(chosen), vars(options)) if path and len(files.names) > 1 else None
        resume = resume and settings is not None
        with GrowingTable(target, HEADER, list(files.names), settings, resume=resume) as growing:  # type: ignore[arg-type]
            left = {each: files.names[each] for each in growing.left}
            with closing(score_tables(chosen, left, options, scheduler, tagging)) as tables:
                for table, file in zip(tables, left, strict=True):
                    if isinstance(table, FileError):
                        reporter.send(table)
                    else:
                        growing.add(file, score_rows(table))
    return None


@overload
def embed(model: PathLike | Model, audio: Audio, *, out: PathLike, **options: Any) -> None: ...
@overload
def embed(
    model: PathLike | Model,
    audio: Audio,
    *,
    window: float | None = None,
    scheduler: str = "",
    progress: bool | Progress = True,
) -> ResultTable: ...
def embed(  # type: ignore[misc]
    model: PathLike | Model,
    audio: Audio,
    *,
    window: float | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    scheduler: str = "",
    progress: bool | Progress = True,
) -> ResultTable | None:
    """Give each window's vector: what a model classifies, or a pretrained network's embedding.

    Args:
        window: The windows' length in seconds. The default is the model's own.
        out: Write the arrays to this `.npz` file as they come, and return nothing.

    The other arguments are those of `predict`.

    Returns:
        The columns `file`, `start` and `end` in seconds, and `vectors`, which is float32
        (windows, values). A window of digital silence has zeros.

    >>> table = tagstudio.embed("starter-sounds", "song.wav", window=2)
    >>> table["vectors"].ndim, table["start"][:2].tolist()
    (2, [0.0, 2.0])
    """
    check_window(window)
    if out and as_path(out).suffix.lower() != ".npz":
        raise SettingError(f"Vectors are written for NumPy. End {out} in .npz.")
    chosen = fitted_model(model)
    with audio_files(audio, _suffixes(chosen)) as files, reporting(progress) as reporter:
        embedding = reporter.part(0, 1, "Embedding")
        tables = vector_tables(chosen, files.names, window, scheduler, embedding)
        if out is None:
            return joined(list(successes([*files.empty_folders, *tables], reporter)))
        check_outputs([as_path(out)], [*model_paths(model), *files.names])
        with claim_output(as_path(out), "vectors", overwrite=overwrite).writing() as path:
            write_vectors(path, successes(chain(files.empty_folders, tables), reporter))
    return None


def _suffixes(model: fitted.Model) -> frozenset[str]:
    return AUDIO_SUFFIXES if model.front_end else MATRIX_SUFFIXES


def _day(given: datetime.date | str | None) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(given) if isinstance(given, str) else given
    except ValueError:
        raise SettingError(f"Give the date as YYYY-MM-DD, not {given!r}.") from None
