"""The bag-of-words recipe as a person would write it with librosa and scikit-learn.

python benchmarks/peer_script.py LABELS.csv RATE_HZ WINDOW_SAMPLES PROCESSES
"""

import csv
import sys
from pathlib import Path
from typing import Any

import librosa
import numpy as np
from joblib import Parallel, delayed
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer, StandardScaler
from threadpoolctl import threadpool_limits


def delta_mfccs(path: Path, rate_hz: int, size: int) -> Any:
    samples, _ = librosa.load(path, sr=rate_hz)
    mfccs = librosa.feature.mfcc(
        y=samples, sr=rate_hz, n_mfcc=13, n_fft=size, hop_length=size // 2, n_mels=40
    )
    return np.vstack([mfccs, librosa.feature.delta(mfccs), librosa.feature.delta(mfccs, order=2)]).T


def main(table: Path, rate_hz: int, size: int, processes: int) -> None:
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    paths = [table.parent / row["file"] for row in rows]
    songs = Parallel(processes)(delayed(delta_mfccs)(path, rate_hz, size) for path in paths)
    rng, quota = np.random.default_rng(0), 100_000 // len(songs)
    sample = np.concatenate([song[rng.permutation(len(song))[:quota]] for song in songs])
    scaler = StandardScaler().fit(sample)
    # Random starting points, as TagStudio has them. k-means++ would take longer than the fit.
    dictionary = MiniBatchKMeans(
        2000, init="random", n_init=1, compute_labels=False, random_state=0
    )
    dictionary.fit(scaler.transform(sample))
    words = (dictionary.predict(scaler.transform(song)) for song in songs)
    bags = np.array([100 * np.bincount(each, minlength=2000) / len(each) for each in words], "f4")
    tags = MultiLabelBinarizer().fit_transform([filter(None, r["labels"].split(";")) for r in rows])
    model = LogisticRegression(C=1 / (2 * 0.01 * len(rows)))
    with threadpool_limits(1):  # on problems this small, more threads are slower
        for target in [tags.argmax(axis=1)] if (tags.sum(axis=1) == 1).all() else tags.T:
            model.fit(bags, target)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
