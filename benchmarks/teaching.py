"""Teach five scenes from 6 s each, and listen to the other 4 s, also in worse conditions.

python -m benchmarks.teaching VOICE...

VOICE is a recording of speech. This checks robustness within one take. It is not scene accuracy.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from benchmarks.harness import data_folder, fresh_home, print_table, timed
from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.live.opinion import NOT_SURE, Opinion
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.synthetic.rooms import mixed
from tagstudio.workflows.predict import score_samples
from tagstudio.workflows.takes import TEACHING_PLAN
from tagstudio.workflows.train import train

RATE_HZ = 48_000
TAUGHT = 6 * RATE_HZ
CHOICES = 20
"""Of five scenes among the ten"""


def read(path: Path) -> Array:
    with open_audio(path) as reader:
        return read_mono(reader, 0, reader.info.frames, RATE_HZ)


def teach(folder: Path, scenes: dict[str, Array]) -> Model:
    examples = []
    for name, samples in scenes.items():
        soundfile.write(path := folder / f"{name}.wav", samples[:TAUGHT], RATE_HZ, "PCM_24")
        examples.append(Example(path, name, Labels(frozenset({name}), complete=True)))
    return train(Dataset("takes", tuple(examples)), TEACHING_PLAN).model


def labels_heard(model: Model, samples: Array) -> list[str]:
    """For a window every 0.2 s, each judged alone, without the smoothing that Live adds."""
    size, labels = round(model.window_s * RATE_HZ), []
    for start in range(0, len(samples) - size + 1, RATE_HZ // 5):
        opinion = Opinion(model.labels, None)
        opinion.update(0, *score_samples(model, samples[None, start : start + size], RATE_HZ), 0)
        labels.append(opinion.label)
    return labels


def conditions(
    voices: Sequence[Array], rng: np.random.Generator
) -> dict[str, Callable[[Array], Array]]:
    def reverberant(samples: Array) -> Array:
        times_s = np.arange(RATE_HZ) / RATE_HZ
        response = rng.standard_normal(RATE_HZ) * 1000 ** (-times_s / 0.6)
        response /= np.linalg.norm(response)
        response[0] += 1
        return fftconvolve(samples, response)[: len(samples)]

    def talking(louder_db: float) -> Callable[[Array], Array]:
        def over(samples: Array) -> Array:
            voice = voices[int(rng.integers(len(voices)))]
            return mixed(
                samples,
                np.resize(np.roll(voice, rng.integers(len(voice))), len(samples)),
                -louder_db,
            )

        return over

    return {
        "As recorded": lambda samples: samples,
        "12 dB louder": lambda samples: samples * 4,
        "12 dB quieter": lambda samples: samples / 4,
        "Synthetic reverberation, 0.6 s, as loud as the direct sound": reverberant,
        "A voice as loud as the scene": talking(0),
        "A voice 10 dB louder than the scene": talking(10),
    }


def main(voices: list[Path]) -> None:
    scenes = {path.stem: read(path) for path in sorted((data_folder() / "scenes").glob("*.opus"))}
    rng = np.random.default_rng(0)
    changes = conditions([read(path) for path in voices], rng)
    shares, seconds = defaultdict(list), []
    for _ in range(CHOICES):
        taught = {name: scenes[name] for name in rng.permutation(list(scenes))[:5].tolist()}
        with fresh_home() as folder:
            took_s, model = timed(partial(teach, folder, taught))
        seconds.append(took_s)
        for title, change in changes.items():
            heard = {
                name: labels_heard(model, change(each)[TAUGHT:].astype(np.float32))
                for name, each in taught.items()
            }
            shares[f"Right: {title}"].append(
                np.mean([h == name for name in heard for h in heard[name]])
            )
        others = (labels_heard(model, each) for name, each in scenes.items() if name not in taught)
        shares["Not sure: the five untaught scenes"].append(
            np.mean([h == NOT_SURE for each in others for h in each])
        )
    rows = [(title, f"{np.mean(each):.0%}", f"{min(each):.0%}") for title, each in shares.items()]
    print_table(["Windows", f"Mean of {CHOICES} choices of scenes", "Worst choice"], rows)
    print(f"Training: {np.median(seconds):.2f} s, and {seconds[0]:.2f} s with its imports.")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
