"""The bag-of-words recipe as a person would write it with librosa and scikit-learn.

python benchmarks/peer_script.py LABELS.csv RATE_HZ WINDOW_SAMPLES
"""

import csv
import sys
from pathlib import Path
from typing import Any

import librosa
import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer, StandardScaler


def delta_mfccs(path: Path, rate_hz: int, size: int) -> Any:
    samples, _ = librosa.load(path, sr=rate_hz)
    mfccs = librosa.feature.mfcc(
        y=samples, sr=rate_hz, n_mfcc=13, n_fft=size, hop_length=size // 2, n_mels=40
    )
    return np.vstack([mfccs, librosa.feature.delta(mfccs), librosa.feature.delta(mfccs, order=2)]).T


def main(table: Path, rate_hz: int, size: int) -> None:
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    songs = [delta_mfccs(table.parent / row["file"], rate_hz, size) for row in rows]
    frames = np.concatenate(songs)
    sample = frames[np.random.default_rng(0).permutation(len(frames))[:100_000]]
    scaler = StandardScaler().fit(sample)
    dictionary = KMeans(2000, random_state=0).fit(scaler.transform(sample))
    words = (dictionary.predict(scaler.transform(song)) for song in songs)
    bags = np.array([100 * np.bincount(each, minlength=2000) / len(each) for each in words])
    tags = MultiLabelBinarizer().fit_transform([filter(None, r["labels"].split(";")) for r in rows])
    for column in tags.T:
        LogisticRegression(C=1 / (2 * 0.01 * len(rows))).fit(bags, column)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
