"""Tag profiles of songs, groups or models, side by side."""

from collections.abc import Sequence

import numpy as np

from tagstudio.dataset import label_key, split_category
from tagstudio.evaluation.tables import Sheet
from tagstudio.parts import Array

MOST_ROWS = 500
MOST_TAGS = 60


def profile_table(
    title: str, names: Sequence[str], members: Sequence[Array], labels: Sequence[str]
) -> Sheet:
    """One row per name, with the mean of its (recordings, labels). NaN is a label that it lacks.

    The tags that differ most between the rows come first.
    """
    means = np.array([rows.mean(axis=0) for rows in members])
    filled = np.nan_to_num(means)
    columns = np.argsort(-np.ptp(filled, axis=0) - 0.1 * filled.max(axis=0))[:MOST_TAGS]
    rows = [
        (name, len(each), *("" if np.isnan(value) else value for value in mean[columns].tolist()))
        for name, each, mean in zip(names, members, means, strict=True)
    ]
    return Sheet((title, "Recordings", *(labels[column] for column in columns)), rows)


def largest_groups(values: Sequence[str]) -> dict[str, list[int]]:
    """The row numbers of each of the most common values, leaving out the empty value."""
    groups: dict[str, list[int]] = {}
    for row, value in enumerate(values):
        if value:
            groups.setdefault(value, []).append(row)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1]))[:MOST_ROWS])


def model_comparison(
    names: Sequence[str], predictions: Sequence[tuple[Sequence[str], Sequence[float]]]
) -> Sheet:
    """One row for each model's labels and probabilities. `genre: Jazz` and `jazz` are one tag."""
    titles: dict[str, str] = {}
    rows = []
    for labels, values in predictions:
        keys = [label_key(split_category(label)[1]) for label in labels]
        keys = keys if len(set(keys)) == len(keys) else list(labels)
        titles = dict(zip(keys, labels, strict=True)) | titles
        rows.append(dict(zip(keys, values, strict=True)))
    members = [np.array([[each.get(key, np.nan) for key in titles]]) for each in rows]
    return profile_table("Model", names, members, list(titles.values()))
