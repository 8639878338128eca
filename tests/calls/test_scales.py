"""Synthetic calls from the infrasound of whales to the pulses of bats."""

import numpy as np
import pytest
from scipy.signal import fftconvolve

from benchmarks.call_events import finch
from benchmarks.call_scores import f_score, time_counts
from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.decimated import decimated
from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError, SettingError
from tests.calls.sounds import RATE_HZ, boxes_in, scene, sweep


def song(from_hz, to_hz, notes, level=0.1):
    note = sweep(from_hz, to_hz, 0.09, level=level)
    return scene(0.12 * notes, [(0.12 * index, note) for index in range(notes)], noise=0)


def real_boxes(path, **settings):
    with open_audio(path) as reader:
        return [c.segment for c in default_detector().find_calls(reader, FindSettings(**settings))]


@pytest.mark.parametrize(
    ("rate_hz", "preset", "from_hz", "to_hz", "seconds"),
    [
        (2000, "auto", 100, 200, 1),
        (2000, "auto", 150, 160, 12),
        (1000, "auto", 60, 45, 4),
        (1000, "auto", 17, 16, 15),
        (8000, "whales", 40, 38, 8),
        (8000, "whales", 400, 250, 2),
    ],
)
def test_a_whale_call_gets_one_whole_box(rate_hz, preset, from_hz, to_hz, seconds):
    call, starts_s = sweep(from_hz, to_hz, seconds, rate_hz, 0.02), [20, 70]
    track = scene(110, [(at_s, call) for at_s in starts_s], rate_hz)
    boxes = boxes_in(track, rate_hz, preset=preset)
    assert [box.start_s for box in boxes] == pytest.approx(starts_s, abs=0.25 * seconds)
    for box in boxes:
        assert box.seconds == pytest.approx(seconds, rel=0.3)
        assert (
            box.low_hz < min(from_hz, to_hz)
            and max(from_hz, to_hz) < box.high_hz < 2 * from_hz + 50
        )
    assert boxes_in(track, rate_hz, preset=preset, span_s=(70.5, 70.6)) == boxes[1:]


def test_a_bird_and_a_bat_in_one_recording_each_get_their_own_resolution():
    rate_hz = 192_000
    calls = [(0.5, sweep(3000, 4000, 0.3, rate_hz)), (1.5, sweep(60_000, 40_000, 0.002, rate_hz))]
    track = scene(2.5, calls, rate_hz)
    bird, bat = boxes_in(track, rate_hz)
    assert (bird.start_s, bird.seconds) == pytest.approx((0.5, 0.3), abs=0.03)
    assert (bat.start_s, bat.seconds) == pytest.approx((1.5, 0.002), abs=0.0006)
    assert boxes_in(track, rate_hz, preset="bats") == [bat]


@pytest.mark.parametrize("seconds", [0.25, 1])
def test_a_long_ultrasonic_call_stays_whole(seconds):
    track = scene(3, [(1, sweep(25_000, 25_000, seconds, 96_000))], 96_000)
    (box,) = boxes_in(track, 96_000)
    assert (box.start_s, box.seconds) == pytest.approx((1, seconds), abs=0.03)


def test_the_preset_for_frogs_joins_a_slow_trill():
    track = scene(4, [(1 + 0.17 * index, sweep(900, 800, 0.06)) for index in range(8)])
    assert len(boxes_in(track)) == 8
    assert len(boxes_in(track, preset="frogs")) == 1


def test_a_preset_that_cannot_work_is_refused():
    with pytest.raises(FileError, match="16,000 Hz is too low"):
        boxes_in(scene(1, [], 16_000), 16_000, preset="bats")
    with pytest.raises(SettingError, match="auto, birds"):
        FindSettings(preset="owls")


@pytest.mark.parametrize(("rate_hz", "level"), [(16_000, 0.1), (16_000, 0.015), (96_000, 0.1)])
def test_a_short_gap_separates_notes_10_ms_apart(rate_hz, level):
    starts_s = 1 + 0.09 * np.arange(8)
    note = sweep(800, 700, 0.08, rate_hz, level)
    track = scene(2.5, [(at_s, note) for at_s in starts_s], rate_hz)
    boxes = boxes_in(track, rate_hz, gap_s=0.005)
    assert [box.start_s for box in boxes] == pytest.approx(starts_s, abs=0.004)
    assert [box.end_s for box in boxes] == pytest.approx(starts_s + 0.08, abs=0.004)
    assert boxes_in(track, rate_hz, gap_s=0.005, span_s=(1.2, 1.3)) == boxes[2:4]
    assert len(boxes_in(track, rate_hz, gap_s=0.02)) == 1


def test_an_echo_tail_is_left_out():
    t = np.arange(RATE_HZ) / RATE_HZ
    room = np.random.default_rng(0).normal(0, 0.003, RATE_HZ) * 10 ** (-2.5 * t)
    room[0] = 1
    (box,) = boxes_in(scene(4, [(1, fftconvolve(sweep(3000, 4500, 0.2, level=0.5), room))]))
    assert (box.start_s, box.end_s) == pytest.approx((1, 1.2), abs=0.05)


@pytest.mark.parametrize(("share", "top_hz"), [(0.03, 3000), (0.8, 6000)])
def test_only_a_strong_harmonic_is_in_the_box(share, top_hz):
    call = sweep(2500, 3000, 0.3, level=0.3) + sweep(5000, 6000, 0.3, level=0.3 * share)
    (box,) = boxes_in(scene(3, [(1, call)]))
    assert top_hz < box.high_hz < 1.25 * top_hz


@pytest.mark.parametrize("other", [(5000, 6000, 16), (4000, 4500, 16, 0.03), (6000, 5000, 5, 0.02)])
def test_overlapping_songs_get_their_own_boxes(other):
    low, high = boxes_in(scene(6, [(1, song(2500, 3000, 16)), (2, song(*other))]))
    assert (low.start_s, low.end_s) == pytest.approx((1, 2.89), abs=0.03)
    assert (high.start_s, high.seconds) == pytest.approx((2, 0.12 * other[2] - 0.03), abs=0.03)
    assert low.high_hz <= high.low_hz


def test_a_span_of_a_chorus_has_the_whole_files_boxes():
    rng, rate_hz = np.random.default_rng(0), 16_000
    notes = [
        (at_s, sweep(hz, 1.1 * hz, rng.uniform(0.05, 0.5), rate_hz, rng.uniform(0.003, 0.02)))
        for at_s, hz in zip(rng.uniform(48, 68, 150), rng.uniform(1500, 7000, 150), strict=True)
    ]
    track = scene(70, notes, rate_hz)
    whole = boxes_in(track, rate_hz)
    assert len(whole) > 25 and max(box.seconds for box in whole) < 5
    assert [box.start_s for box in whole] == sorted(box.start_s for box in whole)
    for from_s, to_s in [(52.123, 55), (59.5, 60.5), (60, 64)]:
        there = [box for box in whole if box.start_s < to_s and box.end_s > from_s]
        assert boxes_in(track, rate_hz, span_s=(from_s, to_s)) == there


def test_a_decimated_recording_keeps_its_low_band_in_place():
    def tone(hz, rate_hz):
        return np.sin(2 * np.pi * hz * np.arange(30 * rate_hz) / rate_hz)

    reader = decimated(ArrayReader(tone(50, 48_000) + tone(3000, 48_000), 48_000), 400)
    expected = tone(50, reader.info.rate_hz)[500:-500]
    assert reader.info.rate_hz == 960
    np.testing.assert_allclose(reader.read(500, len(expected))[0], expected, atol=2e-3)


def test_real_syllables_are_separated(real_data):
    parts = finch(real_data, held_out=False).items()
    assert f_score(sum(time_counts(real_boxes(p, gap_s=0.005), true) for p, true in parts)) > 0.9


def test_a_real_chorus_gets_no_long_boxes_and_whale_song_no_slivers(real_data):
    chorus = real_boxes(real_data / "soundscapes/S4A03895_20190522_054500.flac")
    assert len(chorus) > 20 and max(box.seconds for box in chorus) < 3
    whales = real_boxes(real_data / "soundscapes/bowhead-array.flac")
    assert len(whales) > 10 and np.median([box.seconds for box in whales]) > 1
