"""Synthetic field recordings: noise with calls in it."""

import numpy as np
import soundfile

from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.pipeline.predict import predict
from tests.support import hiss


def recording(seconds, rate_hz, seed, *calls, call_s=0.15):
    """`calls` are pairs of a start and a frequency."""
    samples, rng = hiss(seconds, rate_hz, 0.01, seed), np.random.default_rng(seed)
    t = np.arange(round(call_s * rate_hz)) / rate_hz
    for start_s, hz in calls:
        phase = 2 * np.pi * hz * rng.uniform(0.98, 1.02) * (t + 0.02 * t**2 / call_s)
        samples[round(start_s * rate_hz) :][: len(t)] += 0.1 * np.hanning(len(t)) * np.sin(phase)
    return samples


def example(path, samples, rate_hz, label, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz)
    return labelled(path, label, **fields)


def labelled(path, label, **fields):
    return Example(path, path.name, Labels(frozenset(label.split()), complete=True), **fields)


def dataset(examples, name="Synthetic"):
    return Dataset(name, tuple(examples))


def scores(model, examples, label):
    return np.array([heard.pooled[model.labels.index(label)] for heard in predict(model, examples)])


def accuracy(model, examples):
    said = (model.labels[heard.pooled.argmax()] for heard in predict(model, examples))
    return np.mean([name in e.labels.present for name, e in zip(said, examples, strict=True)])
