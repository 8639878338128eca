"""The speed and memory of search by example: `python -m benchmarks.search_speed`.

Times are processor seconds on one core. The peer is scikit-maad's `template_matching`, with the
same window and the examples' band, in float32, a minute at a time.
"""

import time
import tracemalloc
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from maad import rois, sound
from threadpoolctl import threadpool_limits

from benchmarks.harness import data_folder, fresh_home, print_table
from benchmarks.search_data import Task, chorus
from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import ArrayReader
from tagstudio.parts import Array
from tagstudio.search.build import build_search
from tagstudio.search.candidates import Pool
from tagstudio.search.examples import SoundExample
from tagstudio.search.learn import NO, YES, ask_next, learn
from tagstudio.search.scan import scan
from tagstudio.search.search import Search
from tagstudio.spectra.stft import window_size

HOUR_S = 3600
LABELS = {"syllable 0": "a syllable of 84 ms", "GWWA_song": "a song of 1.5 s"}


class _Loop(ArrayReader):
    """The same samples over and over."""

    def __init__(self, samples: Array, rate_hz: int, seconds: int) -> None:
        super().__init__(samples, rate_hz)
        self.info = replace(self.info, frames=seconds * rate_hz)

    def _decode(self, start: int, count: int) -> Array:
        rows = np.arange(count) + start % self._samples.shape[1]
        return self._samples.take(rows, axis=1, mode="wrap")


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _search(task: Task) -> Search:
    with ExitStack() as files:
        examples = [
            SoundExample(files.enter_context(open_audio(p)), box) for p, box in task.examples
        ]
        return build_search(task.label, examples)


def _ours(task: Task, path: Path, pool: Pool, blocks: int | None = None) -> None:
    with open_audio(path) as reader:
        for done, block in enumerate(scan(_search(task), reader), 1):
            pool.add(block)
            if done == blocks:
                return


def _peer(task: Task, path: Path, search: Search) -> None:
    rate_hz = soundfile.info(path).samplerate
    spectrogram = partial(
        sound.spectrogram,
        fs=rate_hz,
        nperseg=window_size(search.templates.scale.window_s, rate_hz),
        flims=(search.low_hz, search.high_hz),
    )
    templates = [
        spectrogram(soundfile.read(file)[0], tlims=(box.start_s, box.end_s))[0].astype("f4")
        for file, box in task.examples
    ]
    for minute in soundfile.blocks(path, 60 * rate_hz, dtype="float32"):
        power, times, _, extent = spectrogram(minute)
        power = power.astype("f4")
        for template in templates:
            rois.template_matching(power, template, times, extent, 0.5, search.seconds)


def _reranking_s(search: Search, pool: Pool, count: int) -> float:
    found = pool.candidates()
    found = found[np.resize(np.arange(len(found)), 50_000)]
    answers = np.zeros(len(found), np.int8)
    answers[:count] = np.resize([YES, NO], count)

    def rerank() -> None:
        taught = learn(search, found, answers)
        ask_next(taught, taught.rescore(found), answers, 12)

    return _seconds(rerank)


def _peak_mb(search: Search, samples: Array, rate_hz: int, hours: int) -> float:
    pool = Pool(500)
    tracemalloc.start()
    for block in scan(search, _Loop(samples, rate_hz, hours * HOUR_S)):
        pool.add(block)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(data: Path, folder: Path) -> None:
    clips = [soundfile.read(path) for path in sorted((data / "soundscapes").glob("S4A*.flac"))]
    samples, rate_hz = np.concatenate([clip for clip, _ in clips]), clips[0][1]
    soundfile.write(hour := folder / "hour.wav", np.resize(samples, HOUR_S * rate_hz), rate_hz)
    tasks = {task.label: task for task in chorus(data, folder, clean_examples=False)}
    rows = []
    for label, name in LABELS.items():
        task, pool = tasks[label], Pool()
        first_s = _seconds(partial(_ours, task, hour, Pool(), 1))
        our_s, search = _seconds(partial(_ours, task, hour, pool)), _search(task)
        peer_s = _seconds(partial(_peer, task, hour, search))
        reranking = [f"{1000 * _reranking_s(search, pool, count):.0f} ms" for count in (30, 500)]
        times = [f"{seconds:.2f} s" for seconds in (first_s, our_s, peer_s)]
        rows.append([name, *times, f"{peer_s / our_s:.1f}x", *reranking])
    header = ["Five examples of", "First block", "One hour", "scikit-maad", "Ratio"]
    print_table([*header, "Re-rank 50,000 after 30 answers", "After 500"], rows)
    peaks = [[hours, f"{_peak_mb(search, samples, rate_hz, hours):.0f} MB"] for hours in (1, 24)]
    print_table(["Hours", "Most memory allocated"], peaks)


if __name__ == "__main__":
    with fresh_home() as scratch, threadpool_limits(1):
        main(data_folder(), scratch)
