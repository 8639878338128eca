"""Build the demo's project in stages, by the ordinary import, training, scan and search.

The project remembers what each stage made, so none is done twice, and one that was interrupted is
done again.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import DataError
from tagstudio.formats.label_table import read_label_table
from tagstudio.pipeline.train import Plan
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, finds, keys, recordings, results, scans
from tagstudio.project.store import Project
from tagstudio.running.worker import Run, run_here
from tagstudio.search.examples import MOST_EXAMPLES
from tagstudio.workflows import demo_audio
from tagstudio.workflows.adding import add_paths, import_dataset
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.boxes import find_in_recordings
from tagstudio.workflows.experiments import evaluate_collection, train_collection
from tagstudio.workflows.find import find_like
from tagstudio.workflows.model_choice import choose_model
from tagstudio.workflows.scanning import scan_collection

CLIPS = 60
"""In each labelled collection"""

_PLAN = Plan("auto")


@dataclass(frozen=True)
class Stage:
    title: str
    make: Callable[..., int]
    """Takes the project, a `Progress`, a `Run` and the ids of its needs. Returns its own id."""
    is_kept: Callable[..., bool]
    """Takes the project, its own id and those of its needs."""
    needs: tuple[str, ...] = ()
    """Other stages. The first is that of its collection."""


def made_stages(project: Project) -> dict[str, int]:
    """The id of what each stage has made, unless that or what it rests on has gone since."""
    stored, made = project.recall(keys.DEMO_STAGES), dict[str, int]()
    for name, stage in STAGES.items():
        needs = [made.get(need) for need in stage.needs]
        if name in stored and all(needs) and stage.is_kept(project, stored[name], *needs):
            made[name] = stored[name]
    return made


def next_stage(made: Mapping[str, int], *wanted: str) -> str | None:
    """The first that is missing for the wanted stages, or else the first that is missing."""

    def with_needs(name: str) -> Iterator[str]:
        for need in STAGES[name].needs:
            yield from with_needs(need)
        yield name

    return next((n for name in (*wanted, *STAGES) for n in with_needs(name) if n not in made), None)


def make_stage(
    project: Project, name: str, progress: Progress = SILENT, run: Run = run_here
) -> None:
    made, stage = made_stages(project), STAGES[name]
    if name not in made and made.keys() >= set(stage.needs):
        with project.unrecorded():  # or Undo would take it back, in place of the user's last edit
            id_ = stage.make(project, progress, run, *(made[need] for need in stage.needs))
        project.remember(keys.DEMO_STAGES, {**made, name: id_})


def _add_clips(kind: str, project: Project, progress: Progress, _run: Run) -> int:
    if not (table := demo_audio.table_path(project.path.parent, kind)).is_file():
        demo_audio.write_collection(project.path.parent, kind, CLIPS, progress=progress)
    id_ = import_dataset(project, read_label_table(table)).collection_id or 0
    read_files(project, id_, progress.muted())
    return id_


def _add_survey(project: Project, progress: Progress, _run: Run) -> int:
    if not (table := demo_audio.examples_path(project.path.parent)).is_file():
        demo_audio.write_survey(project.path.parent, progress)
    return _add_folder(project, table.parent, [table], progress.muted())


def _add_songs(project: Project, progress: Progress, _run: Run) -> int:
    demo_audio.write_songs(project.path.parent, progress)
    folder = demo_audio.song_paths(project.path.parent)[0].parent
    return _add_folder(project, folder, [], progress.muted())


def _add_folder(project: Project, folder: Path, tables: list[Path], progress: Progress) -> int:
    id_ = recordings.ensure_collection(project, folder.name, str(folder.resolve()))
    add_paths(project, [folder, *tables], id_, progress)
    read_files(project, id_, progress)
    return id_


def _choose(
    project: Project, _progress: Progress, _run: Run, collection_id: int, model_id: int
) -> int:
    choose_model(project, collection_id, model_id, as_default=False)
    return model_id


def _train(project: Project, progress: Progress, run: Run, collection_id: int) -> int:
    """A model from before an interruption, or from before the audio was made again, still holds."""
    collection = recordings.collection_by_id(project, collection_id)
    own = (e.id for e in results.list_models(project) if e.collection_id == collection_id)
    earlier = next((i for i in own if results.read_model(project, i).recipe == _PLAN.recipe), None)
    model_id = earlier or train_collection(project, collection, _PLAN, progress, run).id
    return _choose(project, progress, run, collection_id, model_id)


def _evaluate(
    project: Project, progress: Progress, run: Run, collection_id: int, model_id: int
) -> int:
    collection = recordings.collection_by_id(project, collection_id)
    return evaluate_collection(project, collection, _PLAN, model_id, progress, run).id


def _scan(project: Project, progress: Progress, _run: Run, survey_id: int, model_id: int) -> int:
    scan, _failures = scan_collection(project, survey_id, model_id, progress)
    choose_model(project, survey_id, model_id, as_default=False)
    return scan.id


def _begin_search(project: Project, progress: Progress, _run: Run, survey_id: int) -> int:
    labelled = boxes.boxes_in(project, survey_id, "labelled")
    sought = [(b.recording_id, b.segment) for b in labelled if b.segment.label == demo_audio.SOUGHT]
    if not sought:
        raise DataError("The demo's example boxes are gone. Draw a box, and press Find Like These.")
    return find_like(project, survey_id, sought[:MOST_EXAMPLES], progress, use_network=False).id


def _find_calls(project: Project, progress: Progress, _run: Run, collection_id: int) -> int:
    boxed = {box.recording_id for box in boxes.boxes_in(project, collection_id)}
    rest = [r for r in recordings.list_recordings(project, collection_id) if r.id not in boxed]
    find_in_recordings(project, collection_id, rest, FindSettings(), default_detector(), progress)
    return collection_id


def _write_walk(
    project: Project, _progress: Progress, _run: Run, _scenes_id: int, model_id: int
) -> int:
    demo_audio.write_walk(project.path.parent)
    return model_id


def _has_collection(project: Project, id_: int) -> bool:
    known = recordings.list_collections(project)
    return any(each.id == id_ and Path(each.source).exists() for each in known)


def _has_model(project: Project, id_: int, _collection_id: int) -> bool:
    return any(entry.id == id_ for entry in results.list_models(project))


def _has_evaluation(project: Project, id_: int, *_needs: int) -> bool:
    return any(entry.id == id_ for entry in results.list_evaluations(project))


def _has_scan(project: Project, id_: int, survey_id: int, _model_id: int) -> bool:
    return any(scan.id == id_ for scan in scans.list_scans(project, survey_id))


def _has_search(project: Project, id_: int, survey_id: int) -> bool:
    return any(entry.id == id_ for entry in finds.list_finds(project, survey_id))


def _has_walk(project: Project, *_ids: int) -> bool:
    return demo_audio.walk_path(project.path.parent).is_file()


def _learning(kind: str) -> dict[str, Stage]:
    return {
        kind: Stage(f"Synthesising {kind}", partial(_add_clips, kind), _has_collection),
        f"{kind} model": Stage(f"Training auto on {kind}", _train, _has_model, (kind,)),
    }


def _evaluation(kind: str) -> dict[str, Stage]:
    title, needs = f"Cross-validating auto on {kind}", (kind, f"{kind} model")
    return {f"{kind} evaluation": Stage(title, _evaluate, _has_evaluation, needs)}


STAGES = {
    "songs": Stage("Synthesising songs", _add_songs, _has_collection),
    **_learning("music"),
    "tags": Stage("Choosing the songs' model", _choose, lambda *_: True, ("songs", "music model")),
    **_evaluation("music"),
    "survey": Stage("Synthesising a survey", _add_survey, _has_collection),
    "search": Stage("Reading the examples", _begin_search, _has_search, ("survey",)),
    **_learning("birds"),
    "scan": Stage("Scanning the survey", _scan, _has_scan, ("survey", "birds model")),
    **_learning("scenes"),
    "walk": Stage("Synthesising a walk", _write_walk, _has_walk, ("scenes", "scenes model")),
    "calls": Stage("Finding calls", _find_calls, lambda *_: True, ("birds",)),
    **_evaluation("birds"),
    **_evaluation("scenes"),
}
"""By their names, which projects store. Each comes after its needs."""
