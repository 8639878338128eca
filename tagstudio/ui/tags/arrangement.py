"""Which bars the tags pane shows, under which headings, and in which order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, Labels, split_category
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.ui.tags.bars import MIXED, Bar

_SHORT_LIST = 15
_LEAST_PER_CATEGORY = 4


def own_bars(said: Sequence[Labels]) -> dict[str, Bar]:
    """A bar for each label that people gave the selected recordings."""
    present = Counter(name for labels in said for name in labels.present)
    absent = Counter(name for labels in said for name in labels.absent)

    def verdict(name: str) -> int:
        if present[name]:
            return PRESENT if present[name] == len(said) else MIXED
        return ABSENT if absent[name] == len(said) else UNKNOWN

    votes, names = said[0].votes if len(said) == 1 else {}, sorted({*present, *absent})
    return {name: Bar(name, None, None, verdict(name), votes=votes.get(name)) for name in names}


def arranged(
    own: dict[str, Bar], model: Model, probabilities: Array, prominence: Array, *, whole: bool
) -> list[Bar]:
    """The person's labels that the model lacks, then the model's by category.

    Unless `whole`, a category shows only its first few, and those predicted or judged.
    """
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index in np.argsort(-prominence, kind="stable").tolist():
        groups[split_category(model.labels[index])[0]].append(index)
    room = max(_SHORT_LIST // len(groups), _LEAST_PER_CATEGORY)
    bars = [bar for name, bar in own.items() if name not in model.labels]
    for category in model.categories:
        if category:
            bars.append(Bar(category[0].upper() + category[1:], None, heading=True))
        for rank, index in enumerate(groups[category]):
            name, probability = model.labels[index], float(probabilities[index])
            threshold = None if model.single_label else float(model.thresholds[index])
            predicted = probability >= (probabilities.max() if threshold is None else threshold)
            if whole or rank < room or name in own or (predicted and not model.has_style_tags):
                bar = Bar(
                    name, probability, threshold, UNKNOWN, predicted, model.display_name(name)
                )
                said = own.get(name, bar)
                bars.append(replace(bar, verdict=said.verdict, votes=said.votes))
    return bars
