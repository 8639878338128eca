"""Synthetic bat pulses, each shorter than one frame of the detector."""

import numpy as np
import pytest

from benchmarks.call_events import bats
from benchmarks.call_scores import f_score, time_counts
from tagstudio.audio.decode import open_audio
from tagstudio.calls.classifier import default_classifier
from tagstudio.calls.find import default_detector
from tagstudio.calls.learned import LearnedDetector
from tagstudio.calls.settings import GAP_PRESETS, FindSettings
from tests.calls.sounds import boxes_in, scene, sweep

RATE = 256_000
STARTS_S = 0.5 + 0.033 * np.arange(8)


@pytest.fixture(scope="module")
def bat_pass():
    pulse = sweep(70_000, 40_000, 0.004, RATE)
    echoes = [(at_s + 0.007, pulse / 5) for at_s in STARTS_S]
    return scene(1.5, [*((at_s, pulse) for at_s in STARTS_S), *echoes], RATE)


def test_each_pulse_gets_a_box_of_its_own_size_and_no_echo_does(bat_pass):
    boxes = boxes_in(bat_pass, RATE)
    assert [box.start_s for box in boxes] == pytest.approx(STARTS_S, abs=0.0005)
    for box in boxes:
        assert box.seconds == pytest.approx(0.004, abs=0.0006)
        assert (box.low_hz, box.high_hz) == pytest.approx((40_000, 70_000), abs=5000)


def test_the_gap_for_phrases_keeps_a_pass_in_one_box(bat_pass):
    (box,) = boxes_in(bat_pass, RATE, gap_s=GAP_PRESETS["Phrases"])
    assert (box.start_s, box.end_s) == pytest.approx((0.5, 0.74), abs=0.03)


def test_the_least_length_and_the_gap_act_on_pulses(bat_pass):
    assert len(boxes_in(bat_pass, RATE, least_s=0.003)) == 8
    assert boxes_in(bat_pass, RATE, least_s=0.006) == []
    assert len(boxes_in(bat_pass, RATE, gap_s=0.01)) == 8
    assert len(boxes_in(bat_pass, RATE, gap_s=0.04)) == 1


def test_a_learned_detector_cuts_its_boxes_into_pulses_too(bat_pass):
    boxes = boxes_in(bat_pass, RATE, LearnedDetector(default_classifier()))
    assert [box.start_s for box in boxes] == pytest.approx(STARTS_S, abs=0.0005)


def test_a_preview_has_the_pulses_of_the_whole_file(bat_pass):
    assert boxes_in(bat_pass, RATE, span_s=(0.56, 0.65)) == boxes_in(bat_pass, RATE)[2:5]


def test_two_bats_at_once_are_given_in_order(bat_pass):
    higher = [(at_s, sweep(120_000, 110_000, 0.004, RATE)) for at_s in STARTS_S + 0.05]
    starts_s = [box.start_s for box in boxes_in(bat_pass + scene(1.5, higher, RATE, 0), RATE)]
    assert starts_s == pytest.approx(sorted([*STARTS_S, *(STARTS_S + 0.05)]), abs=0.0005)


def test_real_pulses_are_found(real_data):
    counts = []
    for path, drawn in bats(real_data, held_out=False).items():
        with open_audio(path) as reader:
            calls = default_detector().find_calls(reader, FindSettings())
            counts.append(time_counts([call.segment for call in calls], drawn))
    assert f_score(sum(counts)) > 0.8
