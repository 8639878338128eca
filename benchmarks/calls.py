"""Call detection: `python -m benchmarks.calls accuracy|events|folds|similar|speed`."""

import resource
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import click
import numpy as np
import soundfile
from scipy.spatial.distance import cdist

from benchmarks.call_events import bats, finch
from benchmarks.call_scores import box_counts, f_score, frame_counts, time_counts
from benchmarks.harness import data_folder, fresh_home, print_table, run_python, timed
from call_detector.data import (
    TEST_FOLD,
    TRAINING_FOLDS,
    drawn_boxes,
    nips4b_events,
    weather_clips,
)
from call_detector.training import real_frames, synthetic_frames, train
from tagstudio.audio.decode import open_audio, probe, read_mono
from tagstudio.calls.classifier import PixelClassifier, default_classifier
from tagstudio.calls.describe import descriptors, fingerprint
from tagstudio.calls.find import MultiscaleDetector, default_detector
from tagstudio.calls.measure import measure
from tagstudio.calls.settings import FindSettings
from tagstudio.parts import Array
from tagstudio.segments import Segment

Finder = Callable[[Path], list[Segment]]

DEFAULT = FindSettings()
FOLDS = (*TRAINING_FOLDS, TEST_FOLD)
RATE_HZ = 44100
SCORES = ("F", "Precision", "Recall")


def our_boxes(
    path: Path, settings: FindSettings = DEFAULT, classifier: PixelClassifier | None = None
) -> list[Segment]:
    with open_audio(path) as reader:
        return [
            call.segment
            for call in MultiscaleDetector(classifier or default_classifier()).find_calls(
                reader, settings
            )
        ]


def scores(counts: Array) -> list[str]:
    hits, found, true = counts
    return [f"{value:.3f}" for value in (f_score(counts), hits / max(found, 1), hits / true)]


def count_frames(find: Finder, clips: Mapping[Path, list[Segment]]) -> Array:
    return np.sum([frame_counts(find(p), true, probe(p).seconds) for p, true in clips.items()], 0)


def count_boxes(find: Finder, drawn: Mapping[Path, list[Segment]]) -> Array:
    """(recordings, 3)"""
    return np.array([box_counts(find(path), true) for path, true in drawn.items()])


def settings_left_out(drawn: Mapping[Path, list[Segment]]) -> Array:
    """Each recording's counts under the settings that suit the other recordings best."""
    tried = []
    for sensitivity, gap_s, masking in product((0.4, 0.5, 0.6), (0.02, 0.06, 0.15), (0, 3, 6)):
        settings = FindSettings(sensitivity, gap_s=gap_s)
        classifier = replace(default_classifier(), shadow_logits=masking)
        tried.append(
            count_boxes(partial(our_boxes, settings=settings, classifier=classifier), drawn)
        )
    best = [max(tried, key=lambda c: f_score(c.sum(axis=0) - c[i])) for i in range(len(drawn))]
    return np.array([counts[index] for index, counts in enumerate(best)])


@click.group()
def main() -> None:
    pass


@main.command()
def accuracy() -> None:
    """The built-in detector on recordings that it was not trained on."""
    # Not at the top: a child process's peak memory starts at its parent's, which `speed` reads.
    from benchmarks.call_peer import maad_boxes

    data = data_folder()
    drawn = drawn_boxes(data)
    unmasked = partial(our_boxes, classifier=replace(default_classifier(), shadow_logits=0))
    counts = {
        "TagStudio, defaults": count_boxes(our_boxes, drawn),
        "TagStudio, settings chosen without the recording": settings_left_out(drawn),
        "TagStudio, without masking": count_boxes(unmasked, drawn),
        "scikit-maad, untuned": count_boxes(maad_boxes, drawn),
    }
    print_table(
        ["Boxes at IoU 0.3 (hits/found/drawn)", *SCORES, *(path.stem for path in drawn)],
        [
            [name, *scores(each.sum(axis=0)), *("/".join(map(str, row)) for row in each)]
            for name, each in counts.items()
        ],
    )
    clips = nips4b_events(data, [TEST_FOLD])
    finders: dict[str, Finder] = {
        "TagStudio": our_boxes,
        "scikit-maad, untuned": maad_boxes,
        "Marking everything": lambda _path: [Segment(0, np.inf)],
    }
    print_table(
        [f"NIPS4B fold {TEST_FOLD}, {len(clips)} clips, 10 ms frames", *SCORES],
        [[name, *scores(count_frames(find, clips))] for name, find in finders.items()],
    )
    weather = weather_clips(data, [TEST_FOLD])
    minutes = sum(probe(path).seconds for path in weather) / 60
    print_table(
        [f"ESC-50 weather and engines, fold {TEST_FOLD}", "Boxes a minute"],
        [
            [name, f"{sum(len(find(path)) for path in weather) / minutes:.1f}"]
            for name, find in list(finders.items())[:2]
        ],
    )


@main.command()
def events() -> None:
    """Bat pulses with the defaults, and finch syllables with a gap of 5 ms, matched in time."""
    rows = []
    for name, source, settings in (
        ("Bats", bats, DEFAULT),
        ("Finch", finch, FindSettings(gap_s=0.005)),
    ):
        parts = [
            np.sum(
                [
                    time_counts(our_boxes(path, settings), true)
                    for path, true in source(data_folder(), held_out=held_out).items()
                ],
                0,
            )
            for held_out in (False, True)
        ]
        for part, counts in zip(
            ("design", "held out", "all"), (*parts, parts[0] + parts[1]), strict=True
        ):
            rows.append([f"{name}, {part}", *scores(counts), str(counts[2])])
    print_table(["In time, at IoU 0.3", *SCORES, "Events"], rows)


@main.command()
def folds() -> None:
    """NIPS4B's frames, each fold with a detector trained on the other four."""
    data = data_folder()
    synthetic = list(synthetic_frames(data))
    real = {fold: list(real_frames(data, fold)) for fold in FOLDS}
    counts = {}
    for fold in FOLDS:
        batches = [batch for other in FOLDS if other != fold for batch in real[other]]
        find = partial(our_boxes, classifier=train(batches + synthetic))
        counts[fold] = count_frames(find, nips4b_events(data, [fold]))
    counts["All"] = np.sum(list(counts.values()), axis=0)
    print_table(["Fold", *SCORES], [[fold, *scores(each)] for fold, each in counts.items()])


@main.command()
def similar() -> None:
    """How often the nearest event in the training folds has a test event's label."""
    vectors: dict[str, list[Array]] = {"Fingerprint": [], "38 descriptors, standardised": []}
    labels, is_test = [], []
    for fold in FOLDS:
        for path, events in nips4b_events(data_folder(), [fold]).items():
            with open_audio(path) as reader:
                for rows, describe in zip(
                    vectors.values(), (fingerprint, descriptors), strict=True
                ):
                    rows += [describe(reader, event) for event in events]
            labels += [event.label for event in events]
            is_test += [fold == TEST_FOLD] * len(events)
    names, test = np.array(labels), np.array(is_test)
    prints, described = map(np.array, vectors.values())
    table = []
    for name, values in zip(vectors, (prints, described / described[~test].std(0)), strict=True):
        nearest = cdist(values[test], values[~test]).argmin(axis=1)
        table.append([name, f"{(names[~test][nearest] == names[test]).mean():.3f}"])
    print_table([f"{test.sum()} events, {len(set(labels))} classes", "Accuracy"], table)


@main.command()
@click.option("--hours", default=10.0, help="Of the long file, at 320 MB of scratch space each.")
def speed(hours: float) -> None:
    """Whole processes on the boxed recordings, repeated as 44.1 kHz WAV."""
    pieces = []
    for path in drawn_boxes(data_folder()):
        with open_audio(path) as reader:
            pieces.append(read_mono(reader, 0, reader.info.frames, RATE_HZ))
    loop = np.concatenate(pieces)

    def write(path: Path, length_h: float) -> Path:
        frames = round(length_h * 3600 * RATE_HZ)
        with soundfile.SoundFile(path, "w", RATE_HZ, 1, "PCM_16", format="RF64") as file:
            for start in range(0, frames, len(loop)):
                file.write(loop[: frames - start])
        return path

    def row(name: str, length_h: float, *arguments: str | Path) -> list[str]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds, megabytes = run_python("-m", *arguments)
        busy_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        figures = (f"{seconds:.1f}", f"{busy_s:.1f}", f"{length_h * 3600 / seconds:.0f}")
        return [f"{name}, {length_h:g} h", *figures, f"{megabytes:.0f}"]

    with fresh_home() as folder:
        hour, long = write(folder / "hour.wav", 1), write(folder / "long.wav", hours)
        ours, segment = "TagStudio, with measurements", ("tagstudio", "segment", "--out", folder)
        rows = [
            row("scikit-maad, boxes only", 1, "benchmarks.call_peer", hour),
            row(ours, 1, *segment, hour),
            row(ours, hours, *segment, long),
        ]
        print_table(["Segmenting", "Seconds", "CPU seconds", "× real time", "Peak MB"], rows)
        with open_audio(hour) as reader:
            preview_s, calls = timed(
                lambda: list(default_detector().find_calls(reader, DEFAULT, span_s=(95, 125))), 5
            )
            rows = [["Preview of 30 s", f"{1000 * preview_s:.0f}"]]
            for work in (measure, fingerprint, descriptors):
                each_s = [timed(partial(work, reader, call.segment), 3)[0] for call in calls]
                rows.append([f"`{work.__name__}`, median call", f"{1000 * np.median(each_s):.1f}"])
        print_table(["In the window", "Milliseconds"], rows)


if __name__ == "__main__":
    main()
