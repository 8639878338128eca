"""Make a starter of a `Listener`, and score it on the fold that was held out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from starters.lessons import WINDOW_S
from starters.listener import TAUGHT_OUTPUTS, Listener, listeners, sources_of
from starters.sources import HELD_OUT
from starters.student import WIDTH
from tagstudio.dataset import Example, Labels
from tagstudio.features.sound_embedding import LinearGist, SoundEmbedding
from tagstudio.features.summaries import BlockVector
from tagstudio.learners.novelty import fit_novelty_detector
from tagstudio.models.model import Model, TrainingData
from tagstudio.models.model_file import MODEL_SUFFIX, save_model
from tagstudio.pipeline.corpus import Corpus, read_inputs
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.training_data import training_data
from tagstudio.predictors.linear import Linear
from tagstudio.progress import SILENT
from tagstudio.running.runner import or_raise

_THRESHOLD = 0.4


def model_of(
    listener: Listener, front_end: SoundEmbedding, head: Linear, labels: tuple[str, ...]
) -> Model:
    """`front_end` is the listener's, perhaps with the level after its embedding."""
    level = len(head.weights) - len(listener.weights)
    blocks = (WIDTH, WIDTH, len(head.weights) - 2 * WIDTH)
    vectors = np.pad(listener.embeddings, ((0, 0), (0, level)))
    axes = np.pad(listener.weights[:, TAUGHT_OUTPUTS], ((0, level), (0, 0)))
    gist = LinearGist(axes.astype(np.float16), listener.bias[TAUGHT_OUTPUTS])
    gists = np.array([gist.encode(vector[None]) for vector in vectors])
    priors = head.probabilities(vectors).mean(axis=0)
    return Model(
        recipe="distilled",
        settings={},
        seed=0,
        labels=labels,
        single_label=head.single_label,
        thresholds=np.full(len(labels), _THRESHOLD, np.float32),
        front_end=front_end,
        frame_values=sum(blocks),
        window_s=WINDOW_S,
        pooling="mean" if head.single_label else "max",
        encoder=BlockVector(blocks),
        predictor=head,
        trained_on=TrainingData("", np.zeros(0, np.uint64), priors),
        familiar=fit_novelty_detector(gists, gists.shape[1:], np.arange(len(gists)), seed=0),
        gist=gist,
    )


def build_starter(
    data: Path, work: Path, subject: str, make: Callable[[Listener], Model], kinds: dict[str, str]
) -> Model:
    """It is scored on sources of these `kinds`, each with its label.

    The model that never heard them is left in `work`, for `benchmarks/scenes.py`.
    """
    held_out, final = map(make, listeners(data, work))
    save_model(held_out, work / f"held-out-{subject}{MODEL_SUFFIX}")
    published = {source.path: source for source in sources_of(data, work) if source.path}
    tests = {
        p: kinds[s.kind] for p, s in published.items() if s.fold == HELD_OUT and s.kind in kinds
    }
    known = _training_data(list(published), final)
    return replace(final, scores=_scores(held_out, tests), trained_on=known)


def _scores(model: Model, tests: dict[Path, str]) -> dict[str, float]:
    pooled = np.array([heard.pooled for heard in or_raise(predict(model, tests))])
    truth = np.array(list(tests.values()))[:, None] == np.array(model.labels)
    tested = truth.any(axis=0)
    return {
        "accuracy": float(np.mean(pooled.argmax(axis=1) == truth.argmax(axis=1))),
        "macro_auc": float(roc_auc_score(truth[:, tested], pooled[:, tested])),
    }


def _training_data(paths: Sequence[Path], model: Model) -> TrainingData:
    readable, _ = read_inputs([Example(path, path.name, Labels()) for path in paths], SILENT)
    examples, inputs = map(list, zip(*readable, strict=True))
    name, rows = "places, everyday sounds, songs and birds", np.arange(len(inputs))
    targets = np.zeros((len(rows), 0))
    corpus = Corpus(name, examples, inputs, (), targets, rows, model.single_label)
    return training_data(corpus, model.trained_on.priors)
