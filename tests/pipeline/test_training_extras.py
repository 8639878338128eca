import numpy as np

from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, prepare, train
from tagstudio.progress import SILENT
from tests.support import hiss, sine, write_wav


def test_scarce_examples_are_varied_but_never_into_a_neighbouring_pitch(tmp_path):
    rng, examples = np.random.default_rng(0), []
    for number in range(18):
        hz = 440 * 1.15 ** (number % 3)
        noise = rng.permutation(hiss(1, 16000, 0.01))
        samples = sine(hz * rng.uniform(0.99, 1.01), 1, 16000) + noise
        path = write_wav(tmp_path / f"{number}.wav", samples, 16000)
        labels = Labels(frozenset({"abc"[number % 3]}), complete=True)
        examples.append(Example(path, path.name, labels, str(number)))
    dataset = Dataset("notes", tuple(examples[:12]))
    plain, model = (train(dataset, Plan(changes={"variations": on})).model for on in (False, True))
    assert len(plain.predictor.scores.landmarks) == 12
    assert 12 < len(model.predictor.scores.landmarks) <= 36
    assert model.trained_on.recordings == 12
    assert [heard.pooled.argmax() for heard in predict(model, examples[12:])] == [0, 1, 2] * 2


def test_unlabelled_recordings_are_read_only_for_scarce_classes_and_in_proportion(tmp_path):
    examples = []
    for number, row in enumerate(np.random.default_rng(0).normal(size=(70, 1, 4))):
        np.save(path := tmp_path / f"{number}.npy", row)
        labels = Labels(frozenset({"ab"[number % 2]}), complete=True) if number < 30 else Labels()
        examples.append(Example(path, path.name, labels))

    def read(first, **changes):
        dataset = Dataset("rows", tuple(examples[first:]))
        return len(prepare(dataset, Plan(changes=changes), SILENT).unlabelled)

    assert (read(25), read(25, unlabelled=0), read(0)) == (20, 0, 0)
