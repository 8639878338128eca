"""Fill the demo project, through the ordinary import, detection, training and scanning."""

from functools import partial
from typing import TYPE_CHECKING

from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.formats.label_table import read_label_table
from tagstudio.progress import Progress
from tagstudio.project import boxes, recordings
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project
from tagstudio.ui.state.jobs import Lane
from tagstudio.workflows import demo
from tagstudio.workflows.adding import import_dataset
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.boxes import find_in_recordings
from tagstudio.workflows.surveys import scan_collection

if TYPE_CHECKING:
    from tagstudio.ui.state.session import Session


def fill_demo(session: "Session") -> None:
    """Only what it lacks, so opening the demo again is immediate."""
    context, library = session.context, session.library
    project = context.project

    def survey(collection: Collection, model_id: int) -> None:
        work = partial(_survey, project, collection.id, model_id)
        context.jobs.start(work, lambda _: library.reload(), title="Finding calls", lane=Lane.BATCH)

    def made(news: tuple[str, Collection]) -> None:
        kind, collection = news
        if library.collections:
            library.reload()
        else:
            library.show_collection(collection.id)
        if not any(entry.collection_id == collection.id for entry in session.evaluations.entries):
            then = partial(survey, collection) if kind == "birds" else None
            session.experiments.train(
                [demo.DEMO_PLAN], evaluate=True, collection=collection, then=then
            )

    session.experiments.warm_up()
    work = partial(_synthesise, project)
    context.jobs.start(work, title="Synthesising the demo", lane=Lane.BATCH, on_event=made)


def _synthesise(project: Project, progress: Progress) -> None:
    """Sends each kind with its collection as soon as it is there."""
    for kind in progress.track(demo.KINDS, len(demo.KINDS)):
        table = demo.table_path(project.path.parent, kind)
        if not table.is_file():
            demo.write_collection(project.path.parent, kind, progress=progress.muted())
        id_ = import_dataset(project, read_label_table(table)).collection_id or 0
        read_files(project, id_, progress.muted())
        progress.send((kind, next(c for c in recordings.list_collections(project) if c.id == id_)))


def _survey(project: Project, collection_id: int, model_id: int, progress: Progress) -> None:
    scan_collection(project, collection_id, model_id, progress.part(0, 0.2))
    if not boxes.box_labels(project, collection_id):
        known = recordings.list_recordings(project, collection_id)
        find_in_recordings(
            project, collection_id, known, FindSettings(), default_detector(), progress.part(0.2, 1)
        )
