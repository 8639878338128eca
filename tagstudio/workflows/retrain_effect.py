"""What a Retrain changed in a collection, from the stored scores of the two models."""

from collections.abc import Mapping
from dataclasses import dataclass

from tagstudio.evaluation.measures import MEASURES
from tagstudio.pipeline.tag_changes import TagChanges, compare_tags
from tagstudio.project import results
from tagstudio.project.results import ModelEntry
from tagstudio.project.store import Project


@dataclass(frozen=True)
class Retraining:
    collection_id: int
    old: ModelEntry
    new_id: int
    held_out: str
    """In words, for an adapted model. One that was trained anew is cross-validated."""
    old_scores: Mapping[str, float]
    """Cross-validated, of the latest model before it that has any"""


@dataclass(frozen=True)
class RetrainEffect:
    changes: TagChanges
    held_out: str


def retrain_effect(project: Project, done: Retraining) -> RetrainEffect:
    old, new = (results.read_model(project, id_) for id_ in (done.old.id, done.new_id))
    before, after = (
        results.read_predictions(project, id_, len(model.labels), done.collection_id)
        for id_, model in ((done.old.id, old), (done.new_id, new))
    )
    key = "accuracy" if new.single_label else "macro_auc"
    held_out = done.held_out or _cross_validated(key, done.old_scores, new.scores)
    return RetrainEffect(compare_tags(old, before, new, after), held_out)


def _cross_validated(key: str, old: Mapping[str, float], new: Mapping[str, float]) -> str:
    if key not in old:
        return (
            "There is no held-out score to compare, as the earlier model was not cross-validated. "
            "Model > Cross-validate gives one."
        )
    before = f"{MEASURES[key][0]}, cross-validated: {old[key]:.3f} before"
    if key not in new:
        return f"{before}. The new model has yet to be tested."
    return f"{before} and {new[key]:.3f} after, each against the labels as they were then."
