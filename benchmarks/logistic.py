"""The bag-of-words recipe on CAL-500's timbre frames with deltas: its scores and its two solvers.

python -m benchmarks.logistic
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.harness import data_folder, fresh_home, print_table, timed
from tagstudio.dataset import Dataset, target_matrix, vocabulary
from tagstudio.evaluation.measures import measures
from tagstudio.features.mfcc import with_deltas
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.matrices import read_matrix
from tagstudio.learners.base import log_loss
from tagstudio.learners.kmeans import kmeans, nearest
from tagstudio.learners.logistic import JointLogistic
from tagstudio.parts import Array
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.train import Plan, train
from tagstudio.predictors.linear import Linear

TIMBRE_COLUMNS = 12
STRENGTH = 0.01


def timbre_dataset(folder: Path) -> Dataset:
    dataset = read_dataset(data_folder() / "cal500" / "labels.csv")
    for example in dataset.examples:
        timbre = read_matrix(example.path)[:, :TIMBRE_COLUMNS]
        np.save(folder / example.path.name, with_deltas(timbre))
    examples = (replace(example, path=folder / example.path.name) for example in dataset.examples)
    return replace(dataset, examples=tuple(examples))


def scores(dataset: Dataset) -> None:
    rows = []
    for changes in ({}, {"tune": True}, {"penalty": "l1"}, {"penalty": "none"}):
        found = measures(cross_validate(dataset, Plan("bow-logistic", {**changes})).evaluation)
        name = ", ".join(f"`{key}={value}`".lower() for key, value in changes.items())
        figures = (f"{found[key]:.3f}" for key in ("annotation_f", "macro_auc", "map"))
        rows.append([name or "defaults", *figures])
    print_table(["Settings", "F", "AROC", "MAP"], rows)


def solvers(dataset: Dataset) -> None:
    dataset = replace(dataset, examples=tuple(e for e in dataset.examples if e.fold != "1"))
    encoder = train(dataset, Plan("bow-logistic")).model.encoder
    songs = [read_matrix(example.path) for example in dataset.examples]
    bags = np.array([encoder.encode(song) for song in songs])
    labels = [example.labels for example in dataset.examples]
    tags = target_matrix(labels, vocabulary(labels))

    def objective(weights: Array, bias: Array) -> str:
        loss, _ = log_loss(np.float64(bags) @ weights + bias, tags, single_label=False)
        return f"objective {loss + STRENGTH * np.square(np.float64(weights)).sum():.4f}"

    def loop() -> list[LogisticRegression]:
        return [LogisticRegression(C=1 / (2 * STRENGTH * len(bags))).fit(bags, t) for t in tags.T]

    our_s, joint = timed(lambda: JointLogistic().fit(bags, tags).predictor_, 5)
    assert isinstance(joint, Linear)
    # On problems this small, BLAS threads can slow scikit-learn tenfold. It gets its better time.
    with threadpool_limits(1):
        peer_s, fits = timed(loop, 5)
    peer_s = min(peer_s, timed(loop)[0])
    theirs = objective(
        np.hstack([f.coef_.T for f in fits]), np.hstack([f.intercept_ for f in fits])
    )
    rows = [
        [
            f"{tags.shape[1]} tags, {len(bags)} x {bags.shape[1]}",
            f"{our_s:.3f} s, {objective(joint.weights, joint.bias)}",
            f"{peer_s:.3f} s, {theirs}",
            f"{peer_s / our_s:.1f}x",
        ]
    ]

    frames = np.random.default_rng(0).permutation(np.concatenate(songs))[:100_000]
    frames = (frames - frames.mean(axis=0)) / frames.std(axis=0)

    def error(centres: Array) -> str:
        return f"squared error {np.square(frames - centres[nearest(frames, centres)]).mean():.4f}"

    our_s, centres = timed(lambda: kmeans(frames, 2000))
    peer_s, fitted = timed(lambda: KMeans(2000, random_state=0).fit(frames))
    both = f"{our_s:.1f} s, {error(centres)}", f"{peer_s:.1f} s, {error(fitted.cluster_centers_)}"
    rows.append(["k-means, 2,000 words", *both, f"{peer_s / our_s:.1f}x"])
    print_table(["Work", "TagStudio", "scikit-learn", "Ratio"], rows)


def main() -> None:
    with fresh_home() as folder:
        dataset = timbre_dataset(folder)
        solvers(dataset)
        scores(dataset)


if __name__ == "__main__":
    main()
