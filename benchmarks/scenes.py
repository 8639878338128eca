"""starter-scenes and starter-sounds on audio that they never heard.

python -m benchmarks.scenes WORK [--microphone] VOICE...

WORK is where `packaging/train_starters.py` left the two models that never heard the first fold.
VOICE is a recording of speech. With --microphone, the city clips are also played and heard through
PortAudio, whose input must hear its output.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import data_folder, fresh_home, print_table
from benchmarks.playback import RATE_HZ, empty_room, played
from tagstudio.audio.capture import Microphone
from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.audio.devices import find_input
from tagstudio.audio.playback import Playback
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model
from tagstudio.models.model_file import load_model
from tagstudio.parallel import single_threaded_blas
from tagstudio.parts import Array
from tagstudio.pipeline.listen import UPDATE_S, listen
from tagstudio.pipeline.predict import score_samples
from tagstudio.synthetic.rooms import at_level, mixed

Clip = tuple[str, Array]
Row = tuple[str, str]

WINDOW = 5 * RATE_HZ
CITY = {
    **dict.fromkeys(("airport", "shopping_mall"), "cafe"),
    **dict.fromkeys(("bus", "metro", "tram"), "vehicle"),
    **dict.fromkeys(("public_square", "street_pedestrian", "street_traffic"), "street"),
    "park": "forest",
}
BELONGS = {
    "beach": {"sea_waves"},
    "cafe": {"crowd", "speech"},
    "forest": {"chirping_birds", "crickets", "crow", "insects"},
    "night": {"crickets", "frog"},
    "office": {"keyboard_typing", "mouse_click", "speech"},
    "rain": {"rain", "thunderstorm"},
    "river": set(),
    "street": {"traffic", "car_horn", "crowd", "speech"},
    "vehicle": {"speech"},
}
"""The sounds that it is no error to name in each place"""


def read(path: Path) -> Array:
    with open_audio(path) as reader:
        return read_mono(reader, 0, reader.info.frames, RATE_HZ)


def held_out(name: str) -> list[Clip]:
    examples = read_dataset(data_folder() / name / "labels.csv").examples
    return [(min(e.labels.present), read(e.path)) for e in examples if e.fold == "1"]


def by_window(model: Model, samples: Array) -> Array:
    windows = np.array_split(samples, max(round(len(samples) / WINDOW), 1))
    return np.array([score_samples(model, window[None], RATE_HZ)[0] for window in windows])


def top(model: Model, samples: Array) -> str:
    return model.labels[by_window(model, samples).mean(axis=0).argmax()]


def named(model: Model, samples: Array) -> list[set[str]]:
    """For each window"""
    return [
        set(np.array(model.labels)[row >= model.thresholds]) for row in by_window(model, samples)
    ]


def share(results: Iterable[bool]) -> str:
    counts = Counter(results)
    return f"{counts[True] / counts.total():.3f} ({counts[True]} of {counts.total()})"


def right(model: Model, clips: Iterable[Clip]) -> str:
    answers = [(label, top(model, samples)) for label, samples in clips]
    print(Counter(pair for pair in answers if pair[0] != pair[1]).most_common(8), file=sys.stderr)
    return share(label == answer for label, answer in answers)


def own_room(voices: Sequence[Array], rng: np.random.Generator) -> dict[str, list[Array]]:
    songs = [read(path) for path in sorted((data_folder() / "songs").glob("*.ogg"))]

    def passages(recordings: Sequence[Array]) -> list[Array]:
        return [played(rng.choice(_windows(each)), rng) for each in recordings]

    return {
        "quiet": [at_level(empty_room(WINDOW, rng), db) for db in np.linspace(-80, -25, 30)],
        "speech": passages(list(voices) * 4),
        "music": passages(songs * 15),
    }


def _windows(samples: Array) -> Array:
    return np.resize(samples, (max(len(samples) // WINDOW, 1), WINDOW))


def scenes(model: Model, places: list[Clip], room: dict[str, list[Array]]) -> list[Row]:
    rng = np.random.default_rng(0)
    through = ((label, played(samples, rng)) for label, samples in places * 3)
    return [
        ("Held-out places", right(model, places)),
        ("The same, played three times each", right(model, through)),
        *((f"As `{k}`", right(model, ((k, x) for x in clips))) for k, clips in room.items()),
    ]


def sounds(model: Model, places: list[Clip], everyday: list[Clip]) -> list[Row]:
    rng = np.random.default_rng(0)
    some = [everyday[n] for n in rng.permutation(len(everyday))[:200]]
    alone = [(label, named(model, samples)[0]) for label, samples in everyday]
    pairs = [
        {a, b} & named(model, mixed(x, y, 0))[0]
        for (a, x), (b, y) in zip(some[::2], some[1::2], strict=True)
        if a != b
    ]
    over = (
        label in named(model, mixed(x, np.resize(places[n % len(places)][1], len(x)), 10))[0]
        for n, (label, x) in enumerate(some)
    )
    return [
        ("ESC-50: the highest score is right", right(model, everyday)),
        ("The sound is named", share(label in names for label, names in alone)),
        ("A name is right", share(name == label for label, names in alone for name in names)),
        ("It is named 10 dB over a place", share(over)),
        ("Of two at once, one is named", share(len(both) > 0 for both in pairs)),
        ("Of two at once, both are", share(len(both) == 2 for both in pairs)),
        ("Windows of places with a sound that does not belong", strays(model, places)),
    ]


def strays(model: Model, places: Iterable[Clip]) -> str:
    wrong = [(k, names - BELONGS[k]) for k, samples in places for names in named(model, samples)]
    print(Counter((k, str(n)) for k, names in wrong for n in names).most_common(8), file=sys.stderr)
    return share(bool(names) for _, names in wrong)


def shown_live(model: Model, path: Path) -> str:
    """The label that Live shows for longest while a clip of ten seconds plays."""
    sound, feed = Playback(path, 0, (0, 10)), Microphone(find_input())
    feed.limit_s = 10
    feed.start()
    shown = Counter(update.predictions[""].label for update in listen(feed, lambda: {"": model}))
    sound.stop()
    sound.join()
    print(path.stem, shown.most_common(3), file=sys.stderr)
    return shown.most_common(1)[0][0]


def shipped(*, microphone: bool) -> list[Row]:
    of_scenes, of_sounds = ready_model("starter-scenes"), ready_model("starter-sounds")
    paths = [(label, data_folder() / f"scenes/{name}.opus") for name, label in CITY.items()]
    city, rng = [(label, read(path)) for label, path in paths], np.random.default_rng(0)
    through = ((label, played(samples, rng)) for label, samples in city * 5)
    rows = [
        ("City clips", right(of_scenes, city)),
        ("The same, played five times each", right(of_scenes, through)),
        ("Their windows with a sound that does not belong", strays(of_sounds, city)),
    ]
    window, began = rng.standard_normal((1, 5 * 48_000), np.float32), time.process_time()
    for model in (of_scenes, of_sounds) * 50:
        score_samples(model, window, 48_000)
    rows.append(("Both, live, of a core", f"{(time.process_time() - began) / 50 / UPDATE_S:.0%}"))
    if microphone:
        heard = (shown_live(of_scenes, path) == label for label, path in paths)
        rows.append(("City clips through the microphone", share(heard)))
    return rows


def main(work: Path, voices: Sequence[Path], *, microphone: bool) -> None:
    of_scenes, of_sounds = (
        load_model(work / f"held-out-{s}.tsmodel") for s in ("scenes", "sounds")
    )
    places, everyday, rng = held_out("places"), held_out("esc50"), np.random.default_rng(0)
    room = own_room([read(path) for path in voices], rng)
    room["applause"] = [played(x, rng) for label, x in everyday * 4 if label == "clapping"]
    with fresh_home(), single_threaded_blas():
        print_table(["`starter-scenes`", "Right"], scenes(of_scenes, places, room))
        rows = sounds(of_sounds, places, everyday)
        rows += [
            (f"Named `{k}`", share(k in named(of_sounds, x)[0] for x in room[k]))
            for k in ("speech", "music")
        ]
        print_table(["`starter-sounds`", "Share"], rows)
        print_table(["As shipped", "Result"], shipped(microphone=microphone))


if __name__ == "__main__":
    given = [Path(argument) for argument in sys.argv[1:] if argument != "--microphone"]
    if len(given) < 2:
        sys.exit(__doc__)
    main(given[0], given[1:], microphone="--microphone" in sys.argv)
