"""Which bars the tags pane shows, under which headings, and in which order."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, Labels, split_category
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.species import common_name
from tagstudio.ui.tags.bars import MIXED, PARTLY_REJECTED, Bar

_SHORT_LIST = 15
_LEAST_ROOM = 3
_FEW_CATEGORIES = 3
"""With more, a category in which nothing holds shows only its first tag."""


def own_bars(said: Sequence[Labels], chosen: Collection[str]) -> dict[str, Bar]:
    """A bar for each label that people gave the selected recordings, or that is `chosen`."""
    present = Counter(name for labels in said for name in labels.present)
    absent = Counter(name for labels in said for name in labels.absent)

    def verdict(name: str) -> int:
        if present[name]:
            return PRESENT if present[name] == len(said) else MIXED
        if absent[name]:
            return ABSENT if absent[name] == len(said) else PARTLY_REJECTED
        return UNKNOWN

    votes, names = said[0].votes if len(said) == 1 else {}, sorted({*present, *absent, *chosen})
    return {name: Bar(name, None, None, verdict(name), votes=votes.get(name)) for name in names}


def arranged(
    own: dict[str, Bar], model: Model, probabilities: Array, prominence: Array, *, whole: bool
) -> list[Bar]:
    """The person's labels that the model lacks, then the model's by category.

    Unless `whole`, a category shows those of `own` and a few more, first of all those that hold.
    """
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index in np.argsort(-prominence, kind="stable").tolist():
        groups[split_category(model.labels[index])[0]].append(index)
    room = max(_SHORT_LIST // len(groups), _LEAST_ROOM)
    least = room if len(groups) <= _FEW_CATEGORIES else 1
    holds = model.decide(probabilities[None])[0].tolist()
    bars = [bar for name, bar in own.items() if name not in model.labels]
    for category in model.categories:
        ranked = sorted(groups[category], key=lambda index: not holds[index])
        holding = sum(holds[index] for index in ranked)
        count = max(min(holding, room) if model.has_style_tags else holding, least)
        shown = (
            groups[category]
            if whole
            else [
                index
                for rank, index in enumerate(ranked)
                if rank < count or model.labels[index] in own
            ]
        )
        if category:
            hidden = holding - sum(holds[index] for index in shown)
            more = f" (+{hidden})" * bool(hidden)
            bars.append(Bar(category[0].upper() + category[1:] + more, None, heading=True))
        for index in shown:
            name, probability = model.labels[index], float(probabilities[index])
            threshold = None if model.single_label else float(model.thresholds[index])
            title = common_name(model.display_name(name))
            bar = Bar(name, probability, threshold, UNKNOWN, holds[index], title)
            said = own.get(name, bar)
            bars.append(replace(bar, verdict=said.verdict, votes=said.votes))
    return bars
