"""Fill the demo project, through the ordinary import, detection, training and scanning."""

from functools import partial

from tagstudio.project.recordings import Collection
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.state.experiments import Experiments
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.workflows import demo


def fill_demo(
    context: Context, library: Library, experiments: Experiments, evaluations: Evaluations
) -> None:
    """Add only what it lacks, so opening the demo again is immediate."""
    project = context.project

    def survey(collection: Collection, model_id: int) -> None:
        work = partial(demo.scan_and_find_calls, project, collection.id, model_id)
        context.jobs.start(work, lambda _: library.reload(), title="Finding calls", lane=Lane.BATCH)

    def made(event: tuple[str, Collection]) -> None:
        kind, collection = event
        if library.collections:
            library.reload()
        else:
            library.show_collection(collection.id)
        if not any(entry.collection_id == collection.id for entry in evaluations.entries):
            then = partial(survey, collection) if kind == "birds" else None
            experiments.train([demo.DEMO_PLAN], evaluate=True, collection=collection, then=then)

    experiments.warm_up()
    work = partial(demo.add_collections, project)
    context.jobs.start(work, title="Synthesising the demo", lane=Lane.BATCH, on_event=made)
