import io
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import chirp

from tagstudio.audio.reader import ArrayReader
from tagstudio.parts import read_archive, write_archive
from tagstudio.search import blocks
from tagstudio.search.build import build_search
from tagstudio.search.candidates import Pool, join
from tagstudio.search.embeddings import with_embeddings, with_network
from tagstudio.search.examples import ExampleError, SoundExample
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
    return build_search("sweep", [SoundExample(reader, box) for box in boxes])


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


@pytest.mark.parametrize(
    ("rate_hz", "seconds", "band", "count"),
    [(384_000, 0.001, (90_000, 40_000), 5), (1000, 20, (100, 300), 1), (RATE_HZ, 0.1, RISING, 20)],
)
def test_the_examples_set_the_scale_and_the_band(rate_hz, seconds, band, count):
    reader, wanted, _ = sweeps(count + 3, rate_hz, seconds, (band, band[::-1]))
    search = search_for(reader, [Segment(box.start_s, box.end_s) for box in wanted[:count]])
    assert (search.low_hz, search.high_hz) == pytest.approx(sorted(band), rel=0.25)
    assert_matches(search, found_in(search, reader), wanted)


@pytest.mark.parametrize("speed", [0.92, 1.08])
def test_another_individual_is_found_and_boxed_at_its_own_pitch(scene, speed):
    band = [speed * hz for hz in RISING]
    reader, boxes = sweeps(3, seconds=0.1 / speed, bands=[band], seed=2)
    assert_matches(scene[0], found := found_in(scene[0], reader), boxes)
    assert found.best(3).high_hz == pytest.approx(band[1], rel=0.05)


def test_noise_silence_and_empty_audio_hold_no_match(scene):
    noise = np.random.default_rng(0).normal(size=20 * RATE_HZ)
    for samples in noise, 0 * noise, noise[:10], noise[:0]:
        assert (found_in(scene[0], ArrayReader(samples, RATE_HZ)).scores < scene[0].threshold).all()


def test_matches_do_not_depend_on_the_size_of_blocks(scene, monkeypatch):
    search, reader, *_ = scene
    whole = found_in(search, reader).best(30)
    monkeypatch.setattr(blocks, "_BLOCK_FRAMES", 1111)
    cut = found_in(search, reader).best(30)
    np.testing.assert_allclose(np.sort(cut.start_s), np.sort(whole.start_s), atol=1e-5)
    np.testing.assert_allclose(cut.scores, whole.scores, atol=1e-4)


def test_a_passage_of_a_tune_is_found_where_it_returns():
    rng, times = np.random.default_rng(0), np.arange(2000) / 8000
    notes = 220 * 2 ** (rng.integers(24, size=200) / 12)
    notes[140:164] = notes[20:44]
    tune = (np.sin(2 * np.pi * notes[:, None] * times) * np.exp(-8 * times)).ravel()
    reader = ArrayReader(tune + rng.normal(0, 0.01, len(tune)), 8000)
    best = found_in(search_for(reader, [Segment(5, 11)]), reader).best(2)
    assert sorted(best.start_s) == pytest.approx([5, 35], abs=0.15)


def test_another_labels_examples_keep_its_sounds_out():
    (own, mine), (other, theirs) = (
        sweeps(6, bands=[band], seed=seed) for seed, band in enumerate([RISING, (2150, 4300)])
    )
    examples = [SoundExample(own, box) for box in mine[:3]]
    rivals = [SoundExample(other, replace(box, label="higher")) for box in theirs[:3]]
    assert_matches(alone := build_search("sweep", examples), found_in(alone, other), theirs)
    search = build_search("sweep", examples, rivals)
    assert_matches(search, found_in(search, own), mine)
    assert (found_in(search, other).scores < search.threshold).all()


def test_answers_move_the_search_to_another_kind_in_new_audio_too(scene):
    search, reader, rising, falling = scene
    pool = found_in(search, reader)
    answers = np.zeros(len(pool), int)
    for boxes, answer in (rising[5:11], NO), (falling[5:11], YES):
        answers[[np.abs(pool.start_s - box.start_s).argmin() for box in boxes]] = answer
    taught = learn(search, pool, answers)
    ranked = taught.rescore(pool)
    np.testing.assert_allclose(found_in(taught, reader).scores, ranked.scores, atol=1e-5)
    asked = ask_next(taught, ranked, answers, 10)
    assert len(set(asked)) == 10
    assert not answers[asked].any()
    fresh, _, wanted = sweeps(4, seed=3)
    assert_matches(taught, found_in(taught, fresh), wanted)


def test_a_page_of_expected_yeses_lets_in_no_other_kind(scene):
    search, reader, rising, _ = scene
    pool = found_in(search, reader)
    taught = learn(search, pool, np.where(pool.scores >= search.threshold, YES, 0))
    assert_matches(taught, taught.rescore(pool), rising)


def test_an_embedding_raises_the_candidates_that_share_it(scene):
    search, reader, *_ = scene
    pool, (ours, theirs) = found_in(search, reader), np.random.default_rng(0).random((2, 64))
    shares = np.arange(len(pool)) % 2 == 0
    joined = with_network(search, "network", np.tile(ours, (5, 1)))
    scores = with_embeddings(joined, pool, np.where(shares[:, None], ours, theirs)).scores
    np.testing.assert_array_equal(scores > pool.scores, shares)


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
