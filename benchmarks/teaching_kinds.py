"""Teach kinds of place from one take each, and listen to other recordings of them.

python -m benchmarks.teaching_kinds [--fold N] [--yamnet]

Takes and tests come from one fold of `places`. The default is the fold that starter-scenes never
heard. Each window is judged alone, as Live does before smoothing, and "not sure" is wrong.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.harness import data_folder, fresh_home, print_table
from benchmarks.teaching import high_passed, labels_heard, read
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model
from tagstudio.networks.install import install
from tagstudio.networks.yamnet import YAMNET
from tagstudio.parallel import using_cores
from tagstudio.parts import Array
from tagstudio.pipeline.teach import teach_scenes

DRAWS = 100
UNNAMED = ("airplane", "crackling_fire", "helicopter", "vacuum_cleaner", "washing_machine", "wind")
"""Steady sounds of ESC-50, for which starter-scenes has no label"""

Kinds = dict[str, list[list[Path]]]
"""The clips of each recording of each kind"""


def read_kinds(name: str, fold: str) -> Kinds:
    clips = defaultdict[tuple[str, str], list[Path]](list)
    with (data_folder() / name / "labels.csv").open() as file:
        for row in csv.DictReader(file):
            if row["fold"] == fold:
                clips[row["labels"], row["group"]].append(data_folder() / name / row["file"])
    kinds = defaultdict(list)
    for (kind, _group), paths in clips.items():
        kinds[kind].append(paths)
    return {kind: recordings for kind, recordings in kinds.items() if len(recordings) > 1}


@cache
def clip(path: Path, high_pass: bool) -> Array:
    return high_passed(read(path)) if high_pass else read(path)


def share(model: Model, paths: Sequence[Path], label: str, high_pass: bool = False) -> float:
    """Of the clips' windows, one every 1.5 s, that get this label."""
    heard = (labels_heard(model, clip(path, high_pass), 1.5) for path in paths)
    return float(np.mean([np.mean(np.equal(labels, label)) for labels in heard]))


def teach(takes: Sequence[Path], *, beside_ready: bool = False) -> Model:
    """The scenes are called by their numbers, so that no ready label helps."""
    examples = (
        Example(path, path.name, Labels(frozenset({str(number)}), complete=True))
        for number, path in enumerate(takes)
    )
    return teach_scenes(Dataset("takes", tuple(examples)), beside_ready=beside_ready).model


def three_kinds(kinds: Kinds) -> Iterator[list[float]]:
    """For each draw: alone, alone through a high-pass, and beside the ready scenes."""
    rng = np.random.default_rng(0)
    for _ in range(DRAWS):
        chosen = [kinds[name] for name in rng.choice(list(kinds), 3, replace=False)]
        orders = [[each[n][0] for n in rng.permutation(len(each))[:5]] for each in chosen]
        alone, beside = (teach([o[0] for o in orders], beside_ready=b) for b in (False, True))
        yield [
            fmean([share(model, o[1:], str(n), cut) for n, o in enumerate(orders)])
            for model, cut in ((alone, False), (alone, True), (beside, False))
        ]


def two_of_a_kind(kinds: Kinds) -> Iterator[list[float]]:
    """Two recordings of one kind are taught, and their later clips are tested."""
    for recordings in kinds.values():
        for pair in combinations([clips for clips in recordings if len(clips) > 1], 2):
            alone, beside = (teach([c[0] for c in pair], beside_ready=b) for b in (False, True))
            yield [
                fmean([share(model, c[1:], str(n), cut) for n, c in enumerate(pair)])
                for model, cut in ((alone, False), (alone, True), (beside, False))
            ]


def one_beside_the_ready(kinds: Kinds) -> None:
    starter, shares = ready_model("starter-scenes"), []
    for kind, recordings in kinds.items():
        others = {name: [c[0] for c in each] for name, each in kinds.items() if name != kind}
        for clips in recordings:
            models = starter, teach(clips[:1], beside_ready=True)
            shares.append([np.mean([share(m, p, k) for k, p in others.items()]) for m in models])
    before, after = np.mean(shares, axis=0)
    print(f"With one scene taught, other kinds keep their names: {after:.0%}, from {before:.0%}.")


def main(fold: str, *, yamnet: bool) -> None:
    places, sounds = read_kinds("places", fold), read_kinds("esc50", fold)
    with fresh_home(), using_cores(1):
        if yamnet:
            install(YAMNET, data_folder() / "pretrained/yamnet.tflite")
        trials = {
            "Three kinds of place": [*three_kinds(places)],
            "Three kinds with no ready label": [*three_kinds({k: sounds[k] for k in UNNAMED})],
            "Two places of one kind, later on": [*two_of_a_kind(places)],
        }
        rows = [
            [title, len(shares), *(f"{each:.0%}" for each in np.mean(shares, axis=0))]
            for title, shares in trials.items()
        ]
        print_table(["Taught", "Draws", "Alone", "200 Hz high-pass", "Beside the ready"], rows)
        one_beside_the_ready(places)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--fold", default="1")
    parser.add_argument("--yamnet", action="store_true")
    main(**vars(parser.parse_args()))
