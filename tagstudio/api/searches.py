"""`tagstudio.find`"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import IO, Any, overload

from tagstudio.api.inputs import Audio, AudioFiles, PathLike, as_path, audio_files
from tagstudio.api.models import Model, fitted_model, model_paths
from tagstudio.api.reporting import report, reporting, successes
from tagstudio.errors import FileError, SettingError
from tagstudio.formats.annotations.columns import check_roles
from tagstudio.models.model_file import MODEL_SUFFIX, save_model
from tagstudio.models.saved_search import search_model
from tagstudio.outputs import Output, check_outputs, claim_output
from tagstudio.pipeline.examples import make_searches, read_examples
from tagstudio.pipeline.find import Selection, search_detector
from tagstudio.pipeline.match_tables import HEADER, BestMatches, FindJob
from tagstudio.pipeline.scanner import patch_embedding
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable, joined
from tagstudio.running.growing_table import GrowingTable
from tagstudio.search.search import Search


@overload
def find(
    examples: PathLike | Model, audio: Audio | None, *, out: PathLike | IO[str], **options: Any
) -> None: ...
@overload
def find(
    examples: PathLike | Model,
    audio: Audio | None = None,
    *,
    top: int | None = None,
    with_: str = "",
    example_audio: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    channel: int | None = None,
    save: PathLike | None = None,
    overwrite: bool = False,
    scheduler: str = "",
    progress: bool | Progress = True,
) -> ResultTable: ...
def find(  # type: ignore[misc]
    examples: PathLike | Model,
    audio: Audio | None = None,
    *,
    top: int | None = None,
    with_: str = "",
    example_audio: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    channel: int | None = None,
    save: PathLike | None = None,
    out: PathLike | IO[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    scheduler: str = "",
    progress: bool | Progress = True,
) -> ResultTable | None:
    """Find the sounds that are like some examples.

    Args:
        examples: An annotation file, each of whose labels is searched for, or a saved search.
        audio: What to search, as for `predict`. With `save` it may be left out.
        top: Give this many of the best of each label, instead of all above the threshold.
        with_: A pretrained network whose embedding joins in. For passages of music or everyday
            sounds, `starter-music` and `starter-sounds` serve too.
        example_audio: The examples' recording, or a folder of them, if it is neither beside the
            annotation file nor among the searched audio. The command calls this `--audio`.
        columns: What the annotation file's columns mean, such as `{"label": "Art"}`.
        channel: Search this channel, from 1, instead of the mix of all.
        save: Also save the search as this `.tsmodel` file, which `predict` and `segment` take.

    The other arguments are those of `predict`.

    Returns:
        The columns `file`, `channel`, `start` and `end` in seconds, `low_hz`, `high_hz`, `label`
        and `score`. Rows are in order of file and time, or with `top` of label and score.

    >>> _ = tagstudio.segment("birds.wav", out="boxes")
    >>> table = tagstudio.find("boxes/birds.Table.1.selections.txt", "birds.wav", top=2)
    >>> bool(table["score"][0] >= table["score"][1])
    True
    """
    selection = Selection(top)
    stream = out if hasattr(out, "write") else None
    path = None if stream or out is None else as_path(out)  # type: ignore[arg-type]
    saved = None if save is None else as_path(save)
    if resume and not path:
        raise SettingError("--resume needs --out.")
    if channel is not None and not (hasattr(channel, "__index__") and channel >= 1):
        raise SettingError("--channel must be a whole number from 1.")
    if saved and path and saved.resolve() == path.resolve():
        raise SettingError("--save and --out need a file each.")
    if audio is None and not saved:
        raise SettingError("Give the audio to search, or --save to only save the search.")
    with ExitStack() as stack, reporting(progress) as reporter:
        files = AudioFiles({}, {}, []) if audio is None else stack.enter_context(audio_files(audio))
        check_outputs([path, saved], [*model_paths(examples), *files.names])
        target = claim_output(path, "matches", overwrite=overwrite) if path else stream
        model_file = saved and claim_output(saved, "model", overwrite=overwrite)
        if isinstance(examples, Model) or as_path(examples).suffix.lower() == MODEL_SUFFIX:
            searches = _saved_searches(examples, with_)
        else:
            beside = None if example_audio is None else as_path(example_audio)
            check_roles(columns or {})
            if with_:
                patch_embedding(with_)  # says so now if it is not installed
            boxes = read_examples(as_path(examples), beside, files.names, columns, reporter)
            check_outputs([path, saved], {box.path for box in boxes})
            searches = make_searches(boxes, with_, reporter.part(0, 0.05, "Reading examples"))
        if model_file:
            with model_file.writing() as model_path:
                save_model(search_model(searches), model_path)
        job = FindJob(searches, selection, channel and channel - 1, scheduler)
        if audio is None:
            return job.table("", [])
        finding = reporter.part(0.05, 1, "Searching")
        if target is None:
            return _table(job, files, finding)
        report(reporter, files.empty_folders)
        _write(job, files.names, target, finding, resume=resume)  # type: ignore[arg-type]
    return None


def _saved_searches(model: PathLike | Model, network: str) -> Sequence[Search]:
    searches = search_detector(fitted_model(model)).searches
    if network and any(search.network != network for search in searches):
        raise SettingError(f"This search was saved without {network}. Give its examples instead.")
    return searches


def _table(job: FindJob, files: AudioFiles, progress: Progress) -> ResultTable:
    best = BestMatches(job, files.names, None, resume=False)
    with closing(job.by_file(best.left, progress)) as results:
        outcomes = (got if isinstance(got, FileError) else (path, got) for path, got in results)
        found = successes(chain(files.empty_folders, outcomes), progress)
        if not job.selection.top:
            return joined([job.table(files.names[path], matches) for path, matches in found])
        for path, matches in found:
            best.add(path, matches)
    return joined([job.table("", []), *(job.table(name, [m]) for name, m in best.ranked())])


def _write(
    job: FindJob,
    names: Mapping[Path, str],
    target: Output | IO[str],
    progress: Progress,
    *,
    resume: bool,
) -> None:
    def searched(paths: Iterable[Path]) -> Iterator[tuple[Path, Any]]:
        with closing(job.by_file(list(paths), progress)) as results:
            for path, outcome in results:
                if isinstance(outcome, FileError):
                    progress.send(outcome)
                else:
                    yield path, outcome

    if not job.selection.top:
        with GrowingTable(target, HEADER, list(names), job.settings, resume=resume) as table:
            for path, matches in searched(table.left):
                table.add(path, job.rows(names[path], matches))
        return
    out = target.path if isinstance(target, Output) else None
    best = BestMatches(job, names, out, resume=resume)
    for path, matches in searched(best.left):
        best.add(path, matches)
    with GrowingTable(target, HEADER, [], None, resume=False) as table:
        table.add(Path(), (row for name, m in best.ranked() for row in job.rows(name, [m])))
