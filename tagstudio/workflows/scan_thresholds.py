"""Read and set a source's thresholds: one for all labels, with exceptions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from tagstudio.dataset import Spellings
from tagstudio.errors import SettingError
from tagstudio.project import results, scans
from tagstudio.project.scans import Scan
from tagstudio.project.schema import OTHER_LABELS
from tagstudio.project.store import Project
from tagstudio.survey.queues import BAND_EDGES
from tagstudio.survey.thresholds import Thresholds

ALL_LABELS = OTHER_LABELS
"""In place of a label, for the threshold of all that have no exception"""


def read_thresholds(project: Project, scan: Scan, earlier: Thresholds | None = None) -> Thresholds:
    """With the `earlier` thresholds of this scan, its model is not read again."""
    chosen = results.chosen_thresholds(project, "sources", scan.id)
    common = chosen.pop(ALL_LABELS, None)
    if not scan.model_id:
        return Thresholds(common, chosen)
    own = earlier.own if earlier else results.own_thresholds(project, scan.model_id)
    exceptions = results.chosen_thresholds(project, "models", scan.model_id)
    return Thresholds(common, exceptions, own, BAND_EDGES[0])


def set_scan_threshold(project: Project, scan: Scan, label: str, value: float | None) -> None:
    """Set the threshold of a label or of `ALL_LABELS`. `None` takes it away.

    A model's scan shares its exceptions with the model.
    """
    owner = {"models": scan.model_id} if scan.model_id and label else {"sources": scan.id}
    results.set_thresholds(project, {label: value}, **owner)


def set_thresholds_of(
    project: Project,
    collection_ids: Iterable[int],
    source: str | None,
    text: str,
    value: float | None,
) -> None:
    """As `set_scan_threshold`, for the source of that name or else for all, in one step."""
    found = [scan for id_ in collection_ids for scan in scans.list_scans(project, id_)]
    if not (chosen := [scan for scan in found if source in (None, scan.name)]):
        names = ", ".join(scan.name for scan in found)
        raise SettingError(
            f"There is no source “{source}”. There are: {names}."
            if found
            else "There are no detections yet. Scan first."
        )
    (label,) = checked_thresholds(project, chosen, {text: value or 0})
    with project.editing("Set Threshold"):
        for scan in chosen:
            set_scan_threshold(project, scan, label, value)


def overridden(stored: Thresholds, given: Mapping[str, float]) -> Thresholds:
    """With thresholds given by label. One for `ALL_LABELS` replaces all that were stored."""
    exceptions = dict(given)
    if (common := exceptions.pop(ALL_LABELS, None)) is None:
        return replace(stored, exceptions={**stored.exceptions, **exceptions})
    return replace(stored, common=common, exceptions=exceptions)


def checked_thresholds(
    project: Project, sources: Iterable[Scan], given: Mapping[str, float]
) -> dict[str, float]:
    """The thresholds under the project's spelling. Raises for a label that no source has."""
    known = {ALL_LABELS}
    for scan in sources if any(given) else ():
        known.update(scans.detected_labels(project, scan.id), read_thresholds(project, scan).own)
    spell, checked = Spellings(sorted(known - {ALL_LABELS})), {}
    for text, value in given.items():
        if not 0 <= value <= 1:
            raise SettingError(f"A threshold is a score from 0 to 1, not {value:g}.")
        if (label := text and spell(text)) not in known:
            raise SettingError(f"No source of detections has the label “{text}”.")
        checked[label] = float(value)
    return checked
