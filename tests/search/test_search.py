import io
import pickle

import numpy as np
import pytest
from scipy.signal import chirp

from tagstudio.audio.reader import ArrayReader
from tagstudio.parts import read_archive, write_archive
from tagstudio.search.build import build_search
from tagstudio.search.candidates import Pool, join
from tagstudio.search.examples import Example, ExampleError
from tagstudio.search.learn import NO, YES, ask_next, learn
from tagstudio.search.scan import scan
from tagstudio.segments import Segment

RATE_HZ = 16_000
RISING, FALLING = (2000, 4000), (4000, 2000)


def sweeps(count, rate_hz=RATE_HZ, seconds=0.1, bands=(RISING, FALLING), seed=0):
    """Synthetic sweeps of each kind in turn, in noise, and the boxes of each kind."""
    rng, size = np.random.default_rng(seed), round(seconds * rate_hz)
    samples = rng.normal(0, 0.01, (count * len(bands) + 1) * 6 * size)
    boxes = [[] for _ in bands]
    for index in range(count * len(bands)):
        band, start = bands[index % len(bands)], (6 * index + 2) * size + rng.integers(size)
        sweep = chirp(np.arange(size) / rate_hz, band[0], seconds, band[1])
        samples[start : start + size] += rng.uniform(0.05, 0.2) * sweep * np.hanning(size) ** 0.25
        box = Segment(start / rate_hz, (start + size) / rate_hz, min(band), max(band), "sweep")
        boxes[index % len(bands)].append(box)
    return ArrayReader(samples, rate_hz), *boxes


def search_for(reader, boxes):
    return build_search("sweep", [Example(reader, box) for box in boxes])


def found_in(search, reader, *arguments):
    return join(list(scan(search, reader, *arguments)))


def assert_matches(search, found, boxes):
    matches = found[found.scores >= search.threshold]
    slack = boxes[0].seconds / 4
    assert matches.start_s == pytest.approx([box.start_s for box in boxes], abs=slack)
    assert matches.end_s == pytest.approx([box.end_s for box in boxes], abs=slack)


@pytest.fixture(scope="module")
def scene():
    reader, rising, falling = sweeps(30)
    return search_for(reader, rising[:5]), reader, rising, falling


def test_finds_the_examples_kind_and_not_another_in_its_band(scene):
    search, reader, rising, _ = scene
    assert_matches(search, found_in(search, reader), rising)


def test_finds_them_in_a_short_clip_at_another_rate(scene):
    reader, rising, _ = sweeps(3, 44_100, seed=1)
    assert_matches(scene[0], found_in(scene[0], reader), rising)


def test_spans_give_together_what_one_scan_gives(scene):
    search, reader, rising, _ = scene
    cuts = [0, 3.3, rising[9].start_s + 0.05, 29, 99]
    whole = found_in(search, reader)
    parts = join([found_in(search, reader, cuts[i : i + 2]) for i in range(4)])
    np.testing.assert_array_equal(parts.start_s, whole.start_s)
    np.testing.assert_allclose(parts.scores, whole.scores, atol=1e-5)


def test_a_stored_or_pickled_search_scores_the_same(scene):
    search, reader, *_ = scene
    write_archive(file := io.BytesIO(), search)
    for copy in read_archive(file), pickle.loads(pickle.dumps(search)):
        np.testing.assert_array_equal(
            found_in(copy, reader).scores, found_in(search, reader).scores
        )


def test_the_pool_keeps_the_best_of_all_files(scene):
    search, reader, *_ = scene
    found, pool = found_in(search, reader), Pool(7)
    for source, first in enumerate(range(0, len(found), 5)):
        pool.add(found[first : first + 5], source)
    rows = np.argsort(-found.scores, kind="stable")[:7]
    np.testing.assert_array_equal(pool.candidates().start_s, found.start_s[rows])
    np.testing.assert_array_equal(pool.candidates().sources, rows // 5)


def test_answers_drop_a_kind_that_was_wrongly_taken_in(scene):
    search, reader, rising, falling = scene
    pool = found_in(search, reader)
    answers = np.zeros(len(pool), int)
    for boxes, answer in (rising[5:8], YES), (falling[5:8], NO):
        answers[[np.abs(pool.start_s - box.start_s).argmin() for box in boxes]] = answer
    taught = learn(search, pool, answers)
    assert_matches(taught, taught.rescore(pool), rising)
    np.testing.assert_allclose(
        found_in(taught, reader).scores, taught.rescore(pool).scores, atol=1e-5
    )
    assert not answers[ask_next(taught, taught.rescore(pool), answers, 10)].any()


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        (Segment(0.2, 0.3, label="wren"), '"wren" at 0.2 to 0.3 s holds no sound'),
        (Segment(5, 6), "at 5 to 6 s is outside its file"),
        (Segment(0.5, 0.5), "at 0.5 to 0.5 s has no length"),
        (Segment(0, 1, 9000, 9500), "at 0 to 1 s is above 8000 Hz"),
    ],
)
def test_a_bad_example_is_named(box, cause):
    with pytest.raises(ExampleError, match=cause):
        search_for(ArrayReader(np.zeros(RATE_HZ), RATE_HZ), [box])


def test_audio_that_cannot_hold_an_example_is_refused(scene):
    with pytest.raises(ExampleError, match=r'"sweep" at .* above 1000 Hz, the Nyquist'):
        found_in(scene[0], ArrayReader(np.zeros(4000), 2000))
