"""Small makers of audio and evaluations that several tests need."""

import av
import numpy as np
import soundfile

from tagstudio.evaluation.result import Evaluation
from tagstudio.pipeline.train import Plan

QUICK = Plan("bow-logistic", {"words": 32, "dictionary_frames": 4000})


def sine(hz, seconds, rate_hz=16000, level=0.5):
    t = np.arange(round(seconds * rate_hz)) / rate_hz
    return (level * np.sin(2 * np.pi * hz * t)).astype(np.float32)


def hiss(seconds, rate_hz=16000, level=0.1, seed=0):
    return level * np.random.default_rng(seed).standard_normal(round(seconds * rate_hz), np.float32)


def write_wav(path, samples, rate_hz=16000):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz, "FLOAT", format="WAV")
    return path


def encode(path, samples, rate_hz, codec="libmp3lame", *, options=None, tags=None, quality=None):
    """Mono samples through one of FFmpeg's encoders. `quality` asks for a variable bit rate."""
    with av.open(str(path), "w", options=options or {}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, rate=rate_hz, layout="mono")
        if quality is None:
            stream.codec_context.bit_rate = 128_000
        else:
            stream.codec_context.options = {
                "flags": "+qscale",
                "global_quality": str(quality * 118),
            }
        frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = rate_hz, 0
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def evaluation_of(truth, scores, folds=None, *, single_label=False, groups=None, **changes):
    truth = np.asarray(truth, np.int8)
    rows, labels = truth.shape
    folds = np.zeros(rows, int) if folds is None else np.asarray(folds)
    per_fold = np.ones((folds.max() + 1, labels), np.float32)
    fields = {
        "data": "test data",
        "recipe": "test recipe",
        "settings": {},
        "seed": 0,
        "split": "A test split.",
        "notes": (),
        "labels": tuple(f"label {index}" for index in range(labels)),
        "single_label": single_label,
        "names": tuple(f"{index}.wav" for index in range(rows)),
        "paths": tuple(f"/audio/{index}.wav" for index in range(rows)),
        "spans_s": np.tile([0.0, 1.0], (rows, 1)),
        "groups": np.arange(rows) if groups is None else np.asarray(groups),
        "folds": folds,
        "truth": truth,
        "scores": np.asarray(scores, np.float32),
        "priors": per_fold * (truth == 1).mean(axis=0, dtype=np.float32),
        "fold_thresholds": per_fold / 2,
    }
    return Evaluation(**fields | changes)
