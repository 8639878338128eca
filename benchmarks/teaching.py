"""Teach five scenes from 6 s each, and listen to the other 4 s, also in worse conditions.

python -m benchmarks.teaching [--microphone] VOICE...

VOICE is a recording of speech. With --microphone, all audio is played and heard through PortAudio,
whose input must hear its output. This checks robustness within one take. It is not scene accuracy.
"""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy.signal import butter, fftconvolve, sosfilt

from benchmarks.harness import data_folder, fresh_home, print_table, timed
from tagstudio.audio.capture import Microphone
from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.audio.devices import find_input
from tagstudio.audio.playback import Playback
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.features.silence import repair_dropouts
from tagstudio.live.smoothing import NOT_SURE, LabelSmoother
from tagstudio.models.model import Model
from tagstudio.parallel import using_cores
from tagstudio.parts import Array, digest
from tagstudio.pipeline.inputs import frames_of
from tagstudio.pipeline.listen import smoother_for
from tagstudio.pipeline.predict import score_samples
from tagstudio.pipeline.teach import teach_scenes
from tagstudio.synthetic.rooms import mixed

RATE_HZ = 48_000
TAUGHT = 6 * RATE_HZ
CHOICES = 100
"""Of five scenes among the ten"""

_described: dict[tuple[object, ...], list[tuple[Array, Array]]] = {}


def read(path: Path) -> Array:
    with open_audio(path) as reader:
        return read_mono(reader, 0, reader.info.frames, RATE_HZ)


def teach(folder: Path, scenes: dict[str, Array], *, beside_ready: bool = False) -> Model:
    examples = []
    for name, samples in scenes.items():
        soundfile.write(path := folder / f"{name}.wav", samples[:TAUGHT], RATE_HZ, "PCM_24")
        examples.append(Example(path, name, Labels(frozenset({name}), complete=True)))
    return teach_scenes(Dataset("takes", tuple(examples)), beside_ready=beside_ready).model


def judge(model: Model, probabilities: Array, novelty: float) -> str:
    """One window's label, without the smoothing that Live adds."""
    smoother = smoother_for(model)
    smoother.update(0, probabilities, novelty, 0)
    return smoother.label


def scores_heard(model: Model, samples: Array, step_s: float = 0.2) -> list[tuple[Array, float]]:
    """Of a window at each step. Models of one recipe describe audio alike, and share that work."""
    size, step = round(model.window_s * RATE_HZ), round(step_s * RATE_HZ)
    key = digest(samples[::97]), size, step, model.recipe, model.top_hz, len(model.streams)
    if key not in _described:
        front_ends = [stream.front_end for stream in model.streams if stream.front_end]
        windows = (
            samples[at : at + size] for at in range(0, max(len(samples) - size, 0) + 1, step)
        )
        heard = (repair_dropouts(window, RATE_HZ) for window in windows)
        _described[key] = [
            model.describe([each.expand(frames_of(each, window, RATE_HZ)) for each in front_ends])
            for window in heard
            if len(window)
        ]
    return list(zip(*model.score(_described[key]), strict=True)) if _described[key] else []


def labels_heard(model: Model, samples: Array, step_s: float = 0.2) -> list[str]:
    return [judge(model, *each) for each in scores_heard(model, samples, step_s)]


def high_passed(samples: Array) -> Array:
    return sosfilt(butter(4, 200, "high", fs=RATE_HZ, output="sos"), samples).astype(np.float32)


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
        "A 200 Hz high-pass": high_passed,
        "A voice as loud as the scene": talking(0),
        "A voice 10 dB louder than the scene": talking(10),
    }


def seconds_to_switch(model: Model, before: Array, after: Array, label: str) -> float:
    """As Live shows it, smoothing and all."""
    samples, size = np.concatenate([before, after]), round(model.window_s * RATE_HZ)
    smoother = LabelSmoother(model.labels, None)
    for stop in range(size, len(samples), RATE_HZ // 5):
        smoother.update(
            stop / RATE_HZ, *score_samples(model, samples[None, stop - size : stop], RATE_HZ), 0
        )
        if stop > len(before) and smoother.label == label:
            return (stop - len(before)) / RATE_HZ
    return np.inf


def through_microphone(samples: Array) -> Array:
    """Played to the default output, and heard from the default input."""
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(
            played := Path(folder, "a.wav"), np.pad(samples, RATE_HZ // 4), RATE_HZ, "FLOAT"
        )
        (feed := Microphone(find_input())).start()
        Playback(played, 0, (0, len(samples) / RATE_HZ + 0.5)).join()
        time.sleep(0.3)
        feed.stop()
        feed.join()
    heard = soxr.resample(feed.read(0, feed.frames).mean(axis=0), feed.rate_hz, RATE_HZ)
    heard = np.pad(heard, (0, max(len(samples) - len(heard), 0)))
    start = int(fftconvolve(heard, samples[::-1], "valid").argmax())
    return heard[start : start + len(samples)]


def main(voice_files: list[Path], *, microphone: bool) -> None:
    hear: Callable[[Array], Array] = through_microphone if microphone else np.asarray
    originals = {
        path.stem: read(path) for path in sorted((data_folder() / "scenes").glob("*.opus"))
    }
    scenes = {name: hear(samples) for name, samples in originals.items()}
    rng, voices = np.random.default_rng(0), [read(path) for path in voice_files]
    rests = {
        title: {
            name: hear(change(each)[TAUGHT:].astype(np.float32)) for name, each in originals.items()
        }
        for title, change in conditions(voices, rng).items()
    }
    shares, seconds, switches_s = defaultdict(list), [], []
    with fresh_home() as folder, using_cores(1):
        for choice in range(CHOICES):
            taught = {name: scenes[name] for name in rng.permutation(list(scenes))[:5].tolist()}
            took_s, model = timed(partial(teach, folder, taught), clock=time.process_time)
            seconds.append(took_s)
            for title, rest in rests.items():
                right = [heard == n for n in taught for heard in labels_heard(model, rest[n])]
                shares[f"Right: {title}"].append(np.mean(right))
            others = (labels_heard(model, scenes[name]) for name in scenes if name not in taught)
            shares["Not sure: the five untaught scenes"].append(
                np.mean([heard == NOT_SURE for each in others for heard in each])
            )
            for a, b in pairwise(taught) if choice % 20 == 0 else ():
                switches_s.append(seconds_to_switch(model, taught[a], taught[b], b))
        for name, samples in scenes.items():
            model = teach(folder, {name: samples}, beside_ready=True)
            own = labels_heard(model, rests["As recorded"][name])
            away = [h for n in scenes if n != name for h in labels_heard(model, scenes[n])]
            shares["One scene beside the ready ones: right"].append(np.mean(np.equal(own, name)))
            shares["The other nine not taken for it"].append(np.mean(np.not_equal(away, name)))
    rows = [(title, f"{np.mean(each):.0%}", f"{min(each):.0%}") for title, each in shares.items()]
    print_table(["Windows", "Mean of the choices of scenes", "Worst choice"], rows)
    print(f"Training: {seconds[0]:.2f} s of one core, and {min(seconds):.2f} s with known takes.")
    print(f"A change shows in {np.median(switches_s):.1f} s, at worst {max(switches_s):.1f} s.")


if __name__ == "__main__":
    files = [Path(name) for name in sys.argv[1:] if name != "--microphone"]
    main(files or sys.exit(__doc__), microphone="--microphone" in sys.argv)
