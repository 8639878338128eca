"""What a project's sources detected, and why a table of it is empty, in words."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tagstudio.project import recordings
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project
from tagstudio.workflows.surveys import Survey, each_survey

_HOW_TO_FILL = {
    "library": "Add recordings with `tagstudio add`.",
    "calendar": "It needs recordings that have a date, from their names or a deployment table.",
    "boxes": "Draw or find boxes in the window, or add annotation files with `tagstudio add`.",
}
_NO_SOURCE = "Nothing was scanned. Run `tagstudio scan`, or add results with `tagstudio add`."


def findings(survey: Survey) -> str:
    """How many detections count. If none does, why, and what to do."""
    detected = survey.detected()
    if counts := [each.count for each in detected if each.count]:
        return f"Detections: {sum(counts):,}. Labels detected: {len(counts):,}."
    if any(each.rejected for each in detected):
        return "Detections: 0. All that reach the thresholds were rejected in review."
    scores = [float(np.fmax.reduce(own.score)) for own in survey.windows.values() if len(own)]
    if not scores:
        return "Detections: 0, at any threshold. Try a model that knows these sounds."
    return (
        f"Detections: 0. No score reaches its threshold, and the best is {max(scores):.2f}. "
        "To see weaker ones, give `tagstudio export` a lower --threshold."
    )


def why_empty(
    project: Project, table: str, collections: Sequence[Collection], thresholds: Mapping[str, float]
) -> Iterator[str]:
    """Lines about a table that has only its header."""
    yield f"The {table} table has no rows."
    if table in _HOW_TO_FILL or not collections:
        yield _HOW_TO_FILL[table if collections else "library"]
        return
    for each in collections:
        known = recordings.list_recordings(project, each.id)
        surveys = each_survey(project, each.id, known, thresholds, with_boxes=False)
        lines = [f"{each.name}, {survey.name}: {findings(survey)}" for survey in surveys]
        yield from lines or [f"{each.name}: {_NO_SOURCE}"]
