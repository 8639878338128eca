"""Each of TagStudio's own solvers beside the library call that does the same work.

python -m benchmarks.learners [kmeans] [logistic] [lbfgs] [svm] [metrics]

Times are CPU seconds with one BLAS thread. Both sides get the same float32 data, from `music-4q`.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import scipy.optimize
import soundfile
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, pairwise_distances_argmin, roc_auc_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.harness import data_folder, print_table, timed
from tagstudio.dataset import target_matrix, vocabulary
from tagstudio.evaluation.curves import curve
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.features.base import FrontEnd
from tagstudio.features.envelopes import column_quantile
from tagstudio.features.mfcc import delta_mfcc
from tagstudio.features.sampling import sample_frames
from tagstudio.features.sorted_bags import fit_sorted_bags, mel_and_mfcc
from tagstudio.features.words import fit_bag_of_words
from tagstudio.formats.datasets import read_dataset
from tagstudio.learners.autoencoder import SparseAutoencoder
from tagstudio.learners.base import Task, log_loss
from tagstudio.learners.kmeans import kmeans, nearest
from tagstudio.learners.lbfgs import Objective, minimise
from tagstudio.learners.logistic import DEFAULT_STRENGTH, JointLogistic
from tagstudio.learners.svm import FOLDS, KernelMachines, MultiKernelSvm
from tagstudio.learners.unsupervised import centre_and_scale
from tagstudio.learners.whitening import PcaWhitening
from tagstudio.parts import Array
from tagstudio.predictors.kernels import gram_matrices
from tagstudio.predictors.linear import Linear
from tagstudio.progress import SILENT

T = TypeVar("T")
Row = list[str]

SONGS = 500
RATE_HZ = 16_000
WORDS, DICTIONARY_FRAMES = 2000, 100_000


@cache
def songs() -> tuple[list[Array], Array]:
    """Each song's samples, and the int8 (songs, tags) targets."""
    examples = read_dataset(data_folder() / "music-4q").examples[:SONGS]
    labels = [example.labels for example in examples]
    targets = target_matrix(labels, vocabulary(labels))
    samples = [soundfile.read(example.path, dtype="float32")[0] for example in examples]
    return samples, targets[:, targets.sum(axis=0) >= 10]


@cache
def frames_of(build: Callable[[int], FrontEnd]) -> list[Array]:
    front_end = build(RATE_HZ)
    return [front_end.expand(front_end.frames(samples)) for samples in songs()[0]]


def principal_components(count: int) -> Array:
    """(songs, count): what the deep recipes' autoencoder gets."""
    windows = frames_of(mel_and_mfcc)
    encoder = fit_sorted_bags(windows, None, bag_frames=20, seed=0, progress=SILENT)
    return PcaWhitening(count, damping=1).fit_transform(np.stack([*map(encoder.encode, windows)]))


def compare(
    work: str,
    ours: Callable[[], T],
    peers: dict[str, Callable[[], T]],
    quality: Callable[[T], str],
    repeats: int = 1,
) -> Iterator[Row]:
    """One row for each peer. `quality` describes a result, to show that the work is the same."""
    our_s, our_result = timed(ours, repeats, time.process_time)
    for name, peer in peers.items():
        peer_s, result = timed(peer, repeats, time.process_time)
        both = f"{our_s:.3g} s, {quality(our_result)}", f"{name}: {peer_s:.3g} s, {quality(result)}"
        yield [work, *both, f"{peer_s / our_s:.1f}x"]


def compare_kmeans() -> Iterator[Row]:
    """The same starting centres, size of batch and number of passes."""
    frames = sample_frames(frames_of(delta_mfcc), DICTIONARY_FRAMES, seed=0, progress=SILENT)
    frames = (frames - frames.mean(axis=0)) / frames.std(axis=0)
    start = frames[:WORDS]

    def error(centres: Array) -> str:
        return f"error {np.square(frames - centres[nearest(frames, centres)]).mean():.3f}"

    def six_passes(model: Any) -> Array:
        return model.set_params(init=start, n_init=1, max_iter=6).fit(frames).cluster_centers_

    minibatch = MiniBatchKMeans(
        WORDS, batch_size=6000, max_no_improvement=None, compute_labels=False, random_state=0
    )
    yield from compare(
        "k-means, 2,000 words from 100,000 frames, six passes",
        lambda: kmeans(frames, WORDS, start=start, epochs=6, tolerance=0),
        {
            "`MiniBatchKMeans`": lambda: six_passes(minibatch),
            "`KMeans`": lambda: six_passes(KMeans(WORDS)),
        },
        error,
    )
    yield from compare(
        "The nearest word of those frames",
        lambda: nearest(frames, minibatch.cluster_centers_),
        {
            "`predict`": lambda: minibatch.predict(frames),
            "`pairwise_distances_argmin`": lambda: pairwise_distances_argmin(
                frames, minibatch.cluster_centers_
            ),
        },
        lambda words: f"{len(np.unique(words))} words used",
    )


def compare_logistic() -> Iterator[Row]:
    windows, tags = frames_of(delta_mfcc), songs()[1]
    encoder = fit_bag_of_words(
        windows, None, words=WORDS, dictionary_frames=DICTIONARY_FRAMES, seed=0, progress=SILENT
    )
    bags = np.stack([encoder.encode(frames) for frames in windows])

    def ours(penalty: str) -> Any:
        return JointLogistic(penalty).fit(bags, tags).predictor_

    def loop(**settings: Any) -> Linear:
        fits = [LogisticRegression(**settings).fit(bags, tag) for tag in tags.T]
        weights = np.hstack([fit.coef_.T for fit in fits])
        return Linear(weights, np.hstack([fit.intercept_ for fit in fits]), False)

    def objective(penalty: str, model: Linear) -> str:
        weights = model.weights.astype(float)
        loss, _ = log_loss(bags @ weights + model.bias, tags, single_label=False)
        size = np.abs(weights).sum() if penalty == "l1" else np.square(weights).sum()
        return f"objective {loss + DEFAULT_STRENGTH[penalty] * size:.3f}"

    l2, l1 = (1 / (DEFAULT_STRENGTH[penalty] * len(bags)) for penalty in ("l2", "l1"))
    # liblinear penalises the bias too, but hardly if its column is large.
    liblinear = partial(loop, solver="liblinear", intercept_scaling=10, random_state=0)
    peers: dict[str, dict[str, Callable[[], Linear]]] = {
        "l2": {"`lbfgs`": partial(loop, C=l2 / 2), "`liblinear`": partial(liblinear, C=l2 / 2)},
        "l1": {"`liblinear`": partial(liblinear, C=l1, l1_ratio=1)},
    }
    for penalty, loops in peers.items():
        work = f"Logistic regression, `{penalty}`, {tags.shape[1]} tags"
        yield from compare(work, partial(ours, penalty), loops, partial(objective, penalty))


def scipy_minimise(
    objective: Objective, start: Array, *, iterations: int, memory: int, on_step: object
) -> Array:
    """SciPy's L-BFGS-B in place of `minimise`. The objective is still computed in float32."""
    options = {"maxiter": iterations, "maxcor": memory, "ftol": 1e-7, "gtol": 0}
    found = scipy.optimize.minimize(
        lambda point: objective(point.astype(np.float32)),
        start,
        jac=True,
        method="L-BFGS-B",
        options=options,
    )
    return found.x.astype(np.float32)


def compare_lbfgs() -> Iterator[Row]:
    """The same objective, preconditioning, start, history and number of iterations."""
    inputs, stack = principal_components(400), SparseAutoencoder()
    mean, scale = centre_and_scale(inputs)
    objective = stack.objective((inputs - mean) * scale, stack.layers[0])
    start = objective.start(np.random.default_rng(0))

    def solve(solver: Callable[..., Array]) -> Array:
        with patch("tagstudio.learners.autoencoder.minimise", solver):
            return objective.solve(start, stack.iterations, lambda _iteration, _loss: None)

    yield from compare(
        "L-BFGS, an autoencoder's 400-300 layer, 400 iterations",
        partial(solve, minimise),
        {"SciPy's L-BFGS-B": partial(solve, scipy_minimise)},
        lambda point: f"loss {objective(point)[0]:.2f}",
    )


def compare_svms() -> Iterator[Row]:
    """The final machines, and those of the inner folds, on one mix of the five kernels."""
    vectors, tags, svm = principal_components(64), songs()[1], MultiKernelSvm()
    task = Task(vectors, tags, False, np.arange(len(tags)), vectors[:0], vectors.shape[1:])

    def prepare() -> KernelMachines:
        return KernelMachines(
            vectors, tags, kernels=svm.kernels, cost=svm.cost, landmarks=len(tags), seed=0
        )

    def ours() -> Array:
        machines = prepare()
        machines.fit(tags)
        return machines.out_of_fold(task, 0).vectors

    def loop(given: KernelMachines) -> Array:
        gram = given.mix.combine(gram_matrices(svm.kernels, given.landmarks, given.landmarks))
        gram, scores = gram.astype(float), np.empty(tags.shape)
        svc = SVC(C=svm.cost, kernel="precomputed", class_weight="balanced", tol=3e-3)
        for tag in tags.T:
            svc.fit(gram, tag)
        folds = grouped_folds(tags, task.groups, count=FOLDS, seed=0)
        for held in (folds == fold for fold in range(FOLDS)):
            train, test = gram[np.ix_(~held, ~held)], gram[np.ix_(held, ~held)]
            for column, tag in enumerate(tags[~held].T):
                scores[held, column] = svc.fit(train, tag).decision_function(test)
        return scores

    yield from compare(
        f"SVMs, {tags.shape[1]} tags, with four inner folds",
        ours,
        {"`SVC` on the Gram matrix": partial(loop, prepare())},
        lambda scores: f"held-out AUC {roc_auc_score(tags, scores):.3f}",
        repeats=2,
    )


def compare_metrics() -> Iterator[Row]:
    tags = songs()[1]
    scores = tags + np.random.default_rng(0).standard_normal(tags.shape, np.float32)

    def ours() -> Array:
        curves = filter(None, map(curve, tags.T, scores.T))
        return np.mean([(each.auc, each.average_precision) for each in curves], axis=0)

    def peer() -> Array:
        return np.array([roc_auc_score(tags, scores), average_precision_score(tags, scores)])

    yield from compare(
        f"AUC and average precision, {tags.shape[1]} tags",
        ours,
        {"`sklearn.metrics`": peer},
        lambda means: "{:.3f} and {:.3f}".format(*means),
        repeats=5,
    )
    frames = frames_of(mel_and_mfcc)[0]
    yield from compare(
        "The median of each band of a spectrogram",
        lambda: column_quantile(frames, 0.5),
        {"`np.median`": lambda: np.median(frames, axis=0)},
        lambda medians: f"mean {medians.mean():.3f}",
        repeats=50,
    )


COMPARISONS = {
    "kmeans": compare_kmeans,
    "logistic": compare_logistic,
    "lbfgs": compare_lbfgs,
    "svm": compare_svms,
    "metrics": compare_metrics,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        rows = [row for name in sys.argv[1:] or COMPARISONS for row in COMPARISONS[name]()]
    print_table(["Work", "TagStudio", "Library", "Ratio"], rows)
