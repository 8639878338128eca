"""Teach three short sounds from three tries each, and count hits and false alarms.

python -m benchmarks.short_sounds [--fold N] VOICE...

The sounds are cut from one fold of ESC-50, and laid over recordings of places. The tries and the
tests of a sound are different moments of one source recording, as a presenter's own claps are.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import find_peaks

from benchmarks.harness import fresh_home, print_table
from benchmarks.teaching import RATE_HZ, read, scores_heard
from benchmarks.teaching_kinds import read_kinds
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.models.model import Model
from tagstudio.parallel import using_cores
from tagstudio.parts import Array
from tagstudio.pipeline.listen import UPDATE_S, smoother_for
from tagstudio.pipeline.teach import teach_sounds
from tagstudio.synthetic.rooms import at_level, rms

DRAWS = 60
SHORT = [
    "can_opening",
    "car_horn",
    "cat",
    "clapping",
    "clock_alarm",
    "clock_tick",
    "coughing",
    "crow",
    "dog",
    "door_wood_creaks",
    "door_wood_knock",
    "footsteps",
    "frog",
    "glass_breaking",
    "keyboard_typing",
    "mouse_click",
    "sneezing",
    "water_drops",
]
BLOCK = RATE_HZ // 50


def moments(samples: Array) -> Iterator[Array]:
    """0.8 s around each peak that is 20 dB above its surroundings and near the clip's loudest."""
    blocks = samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK)
    level_db = np.pad(10 * np.log10(blocks.var(axis=1) + 1e-10), 40, constant_values=-100)
    peaks, _ = find_peaks(level_db, level_db.max() - 12, distance=40, prominence=20)
    fade = np.interp(np.arange(40 * BLOCK) / BLOCK, (0, 3, 34, 40), (0, 1, 1, 0))
    padded = np.pad(samples, 40 * BLOCK)
    return (padded[(peak - 12) * BLOCK : (peak + 28) * BLOCK] * fade for peak in peaks)


def over(place: Array, sound: Array, rng: np.random.Generator) -> Array:
    """Four seconds of the place. The sound's loudest 20 ms are 10 to 25 dB above it."""
    start = rng.integers(len(place) - 4 * RATE_HZ)
    samples = at_level(place[start : start + 4 * RATE_HZ], -50)
    loudest = max(map(rms, sound.reshape(-1, BLOCK)))
    at = round(rng.uniform(2, 2.4) * RATE_HZ)
    samples[at : at + len(sound)] += sound / loudest * 10 ** ((rng.uniform(10, 25) - 50) / 20)
    return samples


def teach(folder: Path, tries: dict[str, list[Array]]) -> Model:
    examples = []
    for name, each in tries.items():
        for number, samples in enumerate(each):
            soundfile.write(path := folder / f"{name} {number}.wav", samples, RATE_HZ, "PCM_24")
            examples.append(Example(path, path.name, Labels(frozenset({name}), complete=True)))
    return teach_sounds(Dataset("tries", tuple(examples))).model


def shown(model: Model, samples: Array) -> list[str]:
    """Each time that a sound appears, as Live shows it."""
    smoother, appeared = smoother_for(model), list[str]()
    for step, scores in enumerate(scores_heard(model, samples, UPDATE_S)):
        before = smoother.named
        smoother.update(step * UPDATE_S, *scores, 0)
        appeared += [name for name in smoother.named if name not in before]
    return appeared


def per_minute(model: Model, pieces: Sequence[Array]) -> float:
    seconds = sum(len(piece) / RATE_HZ - model.window_s for piece in pieces)
    return 60 * sum(len(shown(model, piece)) for piece in pieces) / seconds


def main(voices: list[Path], fold: str) -> None:
    rng = np.random.default_rng(0)
    places = [read(clips[0]) for each in read_kinds("places", fold).values() for clips in each]
    places = [place for place in places if len(place) > 9 * RATE_HZ]
    talks = [
        at_level(voice := read(path), -30) + at_level(np.resize(place, len(voice)), -50)
        for path, place in zip(voices, places, strict=False)
    ]
    sounds = defaultdict(list)
    for name, recordings in read_kinds("esc50", fold).items():
        for clips in recordings if name in SHORT else ():
            if len(found := [m for clip in clips for m in moments(read(clip))]) >= 4:
                here, there = (places[n] for n in rng.choice(len(places), 2, replace=False))
                tries = [over(here, moment, rng) for moment in found[:3]]
                sounds[name].append((tries, over(here, found[3], rng), over(there, found[-1], rng)))
    results = defaultdict[str, list[float]](list)
    with fresh_home() as folder, using_cores(1):
        for _ in range(DRAWS):
            names = rng.choice(list(sounds), 3, replace=False).tolist()
            chosen = {name: sounds[name][rng.integers(len(sounds[name]))] for name in names}
            model = teach(folder, {name: each[0] for name, each in chosen.items()})
            for name, (_tries, here, there) in chosen.items():
                results["Hits, where it was taught"].append(name in shown(model, here))
                results["Hits, in another place"].append(name in shown(model, there))
                results["Also or only named as another taught sound"].append(
                    bool(set(shown(model, here)) - {name})
                )
                results["Hits, from another source of that class"] += [
                    name in shown(model, each[1]) for each in sounds[name] if each[1] is not here
                ]
            results["Untaught short sounds named as any of the three"] += [
                bool(shown(model, each[1])) for n in sounds if n not in names for each in sounds[n]
            ]
            results["False alarms a minute, in places"].append(per_minute(model, places))
            results["False alarms a minute, in speech"].append(per_minute(model, talks))
    print(f"{sum(map(len, sounds.values()))} sources of {len(sounds)} classes")
    print_table(
        ["Three sounds taught", f"Mean of {DRAWS} draws"],
        [(k, f"{np.mean(v):{'.2f' if 'minute' in k else '.0%'}}") for k, v in results.items()],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("voices", nargs="+", type=Path)
    parser.add_argument("--fold", default="1")
    main(**vars(parser.parse_args()))
