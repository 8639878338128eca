import numpy as np
import soundfile

from tagstudio.dataset import Example
from tagstudio.errors import FileError
from tagstudio.models.catalogue import ready_model
from tagstudio.pipeline.predict import Scorer
from tagstudio.progress import SILENT


def test_clips_score_together_as_they_do_alone(tmp_path):
    rng, examples = np.random.default_rng(0), []
    for number, (seconds, gain) in enumerate([(1, 0.1), (0.4, 0), (9, 0.1), (2, 0.2), (0.5, 0.01)]):
        tone = np.sin(np.arange(seconds * 16_000) * rng.random())
        samples = gain * (tone + rng.standard_normal(len(tone)))
        soundfile.write(path := tmp_path / f"{number}.wav", samples, 16_000)
        examples.append(Example(path, path.name))
    work = Scorer(ready_model("starter-music"), SILENT).work(lambda _, result: result, 0.5)
    begun = [work.first(example, SILENT) for example in examples]
    begun[0] = failure = FileError(examples[0].path, "Damaged.")
    first, *others = work.finish(examples, begun)
    assert first is failure
    for example, together in zip(examples[1:], others, strict=True):
        alone = work(example, SILENT)
        assert (together.input_file, together.spans) == (alone.input_file, alone.spans)
        for name in ("by_window", "pooled", "novelty"):
            np.testing.assert_allclose(getattr(together, name), getattr(alone, name), atol=1e-3)
