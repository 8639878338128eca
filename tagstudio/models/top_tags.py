"""The order of a model's tags for one recording, and the few that sum it up."""

from collections.abc import Collection

import numpy as np

from tagstudio.browse.ranking import distinctiveness
from tagstudio.dataset import split_category
from tagstudio.models.model import Model
from tagstudio.parts import Array

_TOP_TAGS = 3
_CONSIDERED_TAGS = 24


def prominence(model: Model, probabilities: Array, *, distinctive: bool) -> Array:
    """(labels,): the value that tags are ordered by. For species and classes, the probability."""
    if distinctive and model.has_style_tags:
        return distinctiveness(probabilities, model.trained_on.priors)
    return probabilities


def telling_order(model: Model, by_window: Array, *, distinctive: bool) -> list[int]:
    """The labels' indexes, for (windows, labels) probabilities over time.

    A tag counts by its best passage, and more if it comes and goes. Of those that reach their
    thresholds somewhere, the best of each category lead.
    """
    high = ((by_window[1:] + by_window[:-1]) / 2 if len(by_window) > 1 else by_window).max(axis=0)
    change = high - np.quantile(by_window, 0.1, axis=0)
    ranked = np.argsort(-prominence(model, high, distinctive=distinctive) - change / 2).tolist()
    holding = [index for index in ranked if high[index] >= model.thresholds[index]]
    firsts = {split_category(model.labels[index])[0]: index for index in reversed(holding)}
    leading = [index for index in holding if index in firsts.values()]
    return list(dict.fromkeys([*leading, *holding, *ranked]))


def top_tags(
    model: Model, probabilities: Array, rejected: Collection[str], *, distinctive: bool
) -> list[str]:
    """Names of the tags that reach their thresholds, beginning with the best of each category.

    A single-label model gives its most probable class. `rejected` labels are left out.
    """
    ranked = np.argsort(-prominence(model, probabilities, distinctive=distinctive))
    considered = ranked[: _CONSIDERED_TAGS + len(rejected)].tolist()
    order = [index for index in considered if model.labels[index] not in rejected]
    if model.single_label:
        return [model.display_name(model.labels[index]) for index in order[:1]]
    shown = [index for index in order if probabilities[index] >= model.thresholds[index]]
    firsts = {split_category(model.labels[index])[0]: index for index in reversed(shown)}
    if len(firsts) > 1:
        shown = [*(firsts[name] for name in model.categories if name in firsts), *shown]
    if model.has_style_tags:
        shown = shown or order[:1]
    return list(dict.fromkeys(model.display_name(model.labels[index]) for index in shown))[
        :_TOP_TAGS
    ]
