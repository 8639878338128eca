"""The autoencoder and the multi-kernel SVM beside the usual way to do the same work.

    TAGSTUDIO_TEST_DATA=FOLDER python -m benchmarks.learners

Both run on paper D's features of the songs in `music-4q`, on one core.
"""

import csv
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy.optimize
import soundfile
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.harness import data_folder, print_table, timed
from tagstudio.features.sorted_bags import fit_sorted_bags, mel_and_mfcc
from tagstudio.learners.autoencoder import LayerObjective, SparseAutoencoder
from tagstudio.learners.svm import KernelMachines, MultiKernelSvm
from tagstudio.learners.unsupervised import centre_and_scale
from tagstudio.learners.whitening import PcaWhitening
from tagstudio.parts import Array
from tagstudio.predictors.kernels import KERNELS, gram_matrices
from tagstudio.progress import SILENT

SVC_KERNELS: dict[str, dict[str, str | int]] = {
    "linear": {"kernel": "linear"},
    "quadratic": {"kernel": "poly", "degree": 2, "coef0": 1},
    "cubic": {"kernel": "poly", "degree": 3, "coef0": 1},
    "rbf": {"kernel": "rbf"},
    "sigmoid": {"kernel": "sigmoid"},
}


def load_songs(folder: Path) -> tuple[Array, Array, Array]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    front_end = mel_and_mfcc(soundfile.info(folder / rows[0]["file"]).samplerate)
    windows = [
        front_end.expand(front_end.frames(soundfile.read(folder / row["file"], dtype="float32")[0]))
        for row in rows
    ]
    encoder = fit_sorted_bags(windows, front_end, bag_frames=20, seed=0, progress=SILENT)
    tags = [set(row["labels"].split(";")) - {""} for row in rows]
    names = sorted(set().union(*tags))
    targets = np.array([[name in song for name in names] for song in tags], np.int8)
    held = np.array([row["fold"] == rows[0]["fold"] for row in rows])
    return np.stack([encoder.encode(frames) for frames in windows]), targets, held


def race_layer(objective: LayerObjective, start: Array, iterations: int) -> tuple[Array, Array]:
    """Our solution, and the figures of one row of the autoencoder's table."""
    exact = replace(objective, inputs=objective.inputs.astype(np.float64))
    peer_s, peer = timed(
        lambda: scipy.optimize.minimize(
            exact, start, jac=True, method="L-BFGS-B", options={"maxiter": iterations}
        )
    )
    began, as_low_s = time.perf_counter(), [np.inf]

    def note(_iteration: int, loss: float) -> None:
        if loss <= peer.fun:
            as_low_s.append(time.perf_counter() - began)

    own_s, point = timed(lambda: objective.solve(start, iterations, note))
    loss, _ = exact(point.astype(np.float64))
    return point, np.array([peer_s, own_s, peer.fun, loss, min(as_low_s)])


def compare_autoencoders(inputs: Array) -> None:
    """Both get the same objective, inputs and start, and evaluate it in their own precision."""
    stack, rng = SparseAutoencoder(), np.random.default_rng(0)
    figures = {}
    print(f"Autoencoder on {inputs.shape}, {stack.iterations} iterations a layer\n")
    for units in stack.layers:
        mean, scale = centre_and_scale(inputs)
        objective = stack.objective((inputs - mean) * scale, units)
        point, figures[str(units)] = race_layer(objective, objective.start(rng), stack.iterations)
        inputs = objective.encoder(point).apply(objective.inputs)
    figures["All"] = np.sum(list(figures.values()), axis=0)
    print_table(
        [
            "Units",
            "SciPy (s)",
            "TagStudio (s)",
            "Speed-up",
            "SciPy's loss",
            "TagStudio's loss",
            "To SciPy's loss (s)",
        ],
        [
            [name, *race(peer_s, own_s), *(f"{value:.2f}" for value in rest)]
            for name, (peer_s, own_s, *rest) in figures.items()
        ],
    )


def race(peer_s: float, own_s: float) -> list[str]:
    return [f"{peer_s:.2f}", f"{own_s:.2f}", f"{peer_s / own_s:.1f}x"]


def svc_scores(train: Array, targets: Array, test: Array, kernel: str, cost: float) -> Array:
    """(test rows, tags) from one `SVC` per tag, with the kernel scaled as TagStudio scales it."""
    mean, scale = centre_and_scale(train)
    train, test = ((rows - mean) * scale / train.shape[1] ** 0.5 for rows in (train, test))
    (gram,) = gram_matrices((kernel,), train, train)
    variance = float(gram.diagonal().mean() - gram.mean())
    svc = SVC(C=cost / variance, gamma=1, class_weight="balanced", **SVC_KERNELS[kernel])
    return np.column_stack([svc.fit(train, tag).decision_function(test) for tag in targets.T])


def own_scores(train: Array, targets: Array, test: Array, kernel: str, cost: float) -> Array:
    machines = KernelMachines(
        train, targets, kernels=(kernel,), cost=cost, landmarks=len(train), seed=0
    )
    return machines.fit(targets).apply(test)


def compare_svms(codes: Array, targets: Array, held: Array) -> None:
    """First the same machines from both solvers, then the whole learner against that loop.

    The sigmoid kernel's scores differ, because `SVC` keeps its negative eigenvalues.
    """
    svm, split = MultiKernelSvm(), (codes[~held], targets[~held], codes[held])
    auc = partial(roc_auc_score, targets[held])
    rows, totals = [], np.zeros(2)
    print(f"SVMs for {targets.shape[1]} tags on {split[0].shape}, with held-out macro AUC\n")
    for kernel in KERNELS:
        peer_s, peer = timed(partial(svc_scores, *split, kernel, svm.cost))
        own_s, own = timed(partial(own_scores, *split, kernel, svm.cost))
        totals += (peer_s, own_s)
        checks = (auc(peer), auc(own), np.abs(own - peer).mean())
        rows.append([kernel, *race(peer_s, own_s), *(f"{value:.3f}" for value in checks)])
    rows.append(["All five", *race(*totals), "", "", ""])
    whole_s, whole = timed(lambda: svm.fit(*split[:2]).predict_proba(split[2]))
    rows.append(
        ["Learned mix, inner folds and MLP", *race(totals[0], whole_s), "", f"{auc(whole):.3f}", ""]
    )
    print_table(
        [
            "Kernel",
            "SVC (s)",
            "TagStudio (s)",
            "Speed-up",
            "SVC's AUC",
            "TagStudio's AUC",
            "Mean difference of scores",
        ],
        rows,
    )


def main() -> None:
    vectors, targets, held = load_songs(data_folder() / "music-4q")
    with threadpool_limits(1):
        compare_autoencoders(PcaWhitening(400, damping=1).fit_transform(vectors[:502]))
        coder = make_pipeline(PcaWhitening(damping=1), SparseAutoencoder()).fit(vectors[~held])
        compare_svms(coder.transform(vectors), targets, held)


if __name__ == "__main__":
    main()
