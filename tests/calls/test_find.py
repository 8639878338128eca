import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.call_scores import box_counts, f_score
from call_detector.data import drawn_boxes
from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.classifier import default_classifier
from tagstudio.calls.find import MultiscaleDetector, default_detector
from tagstudio.calls.settings import GAP_PRESETS, PRESETS, FindSettings
from tagstudio.errors import Cancelled, FileError, SettingError
from tagstudio.progress import Progress
from tagstudio.project import keys
from tests.calls.sounds import RATE_HZ, boxes_in, scene, sweep
from tests.support import hiss, write_wav

CALL = sweep(3000, 4500, 0.3)


@pytest.mark.parametrize(
    ("rate_hz", "low_hz", "high_hz", "seconds"),
    [
        (8000, 500, 600, 0.4),
        (16000, 2000, 3000, 0.2),
        (44100, 3000, 7000, 0.2),
        (96000, 24000, 30000, 0.05),
        (384000, 3000, 5000, 0.2),
        (384000, 45000, 80000, 0.008),
    ],
)
def test_calls_are_boxed_at_any_rate(rate_hz, low_hz, high_hz, seconds):
    call, starts_s = sweep(high_hz, low_hz, seconds, rate_hz), [0.5, 1.5, 2.5]
    boxes = boxes_in(scene(3.5, [(at, call) for at in starts_s], rate_hz), rate_hz)
    assert [box.start_s for box in boxes] == pytest.approx(starts_s, abs=0.04)
    for box in boxes:
        assert box.seconds == pytest.approx(seconds, abs=0.06)
        assert 0.7 * low_hz - 300 < box.low_hz < 1.05 * low_hz
        assert 0.95 * high_hz < box.high_hz < 1.3 * high_hz + 300


def test_level_makes_no_difference():
    track = scene(5, [(1, CALL), (3, CALL / 2)])
    assert len(boxes_in(track)) == 2
    assert boxes_in(track / 16) == boxes_in(track) == boxes_in(track * 16)


@pytest.mark.parametrize("slope", [0, 0.5, 1], ids=["white", "pink", "brown"])
@pytest.mark.parametrize("swell_db", [0, 10])
def test_noise_gives_next_to_no_boxes(slope, swell_db):
    spectrum = np.fft.rfft(hiss(40, RATE_HZ, seed=1))
    track = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** slope)
    track *= 10 ** (swell_db / 20 * np.sin(np.arange(len(track)) / RATE_HZ))
    assert len(boxes_in(track)) <= 1


@pytest.mark.parametrize("count", [0, 1, 2, 7, 220, 221, 500, 3 * RATE_HZ])
def test_silence_and_tiny_files_give_no_boxes(count):
    assert boxes_in(np.zeros(count)) == []
    assert boxes_in(hiss(count / RATE_HZ, RATE_HZ)) == []


def test_a_call_in_digital_silence_is_found():
    (box,) = boxes_in(scene(3, [(1, CALL)], noise=0))
    assert (box.start_s, box.end_s) == pytest.approx((1, 1.3), abs=0.04)


def test_a_steady_insect_is_part_of_the_floor():
    track = scene(12, [(0, sweep(7000, 7000, 14)[RATE_HZ : 13 * RATE_HZ]), (6, CALL)])
    (box,) = boxes_in(track)
    assert box.high_hz < 6000


@pytest.fixture(scope="module")
def long_scene():
    """Calls across the edges of tiles, and a song across the first minute's end."""
    song = [(52 + 0.4 * index, sweep(3000, 4000, 0.2, 16000)) for index in range(40)]
    singles = [(at, sweep(3000, 4500, 0.3, 16000)) for at in (4.85, 9.85, 19.99, 29.71, 79.85)]
    track = scene(85, singles + song, 16000)
    return track, boxes_in(track, 16000, gap_s=0.3)


def test_block_edges_leave_no_trace(long_scene):
    lengths_s = [box.seconds for box in long_scene[1]]
    assert lengths_s == pytest.approx([0.3, 0.3, 0.3, 0.3, 15.8, 0.3], abs=0.05)


@pytest.mark.parametrize("span_s", [(0, 10), (10, 30), (31, 45), (52.1, 53), (66, 200), (-5, 5)])
def test_a_span_gives_the_whole_files_boxes(long_scene, span_s):
    track, whole = long_scene
    there = [box for box in whole if box.start_s < span_s[1] and box.end_s > span_s[0]]
    assert boxes_in(track, 16000, span_s=span_s, gap_s=0.3) == there


def test_the_gap_joins_notes_into_songs():
    track = scene(5, [(1 + 0.35 * index, sweep(3000, 4000, 0.15)) for index in range(4)])
    assert len(boxes_in(track, gap_s=GAP_PRESETS["Notes"])) == 4
    assert len(boxes_in(track, gap_s=GAP_PRESETS["Whole songs"])) == 1


def test_band_and_least_length_choose_calls():
    track = scene(4, [(1, sweep(1000, 1200, 0.5)), (2, sweep(6000, 7000, 0.1))])
    (high,) = boxes_in(track, low_hz=6200)
    (low,) = boxes_in(track, high_hz=3000)
    assert (high.low_hz, round(high.start_s), round(low.start_s)) == (6200, 2, 1)
    assert boxes_in(track, least_s=0.3) == [low]
    assert boxes_in(track, low_hz=20000) == []


def test_a_faint_call_beside_a_close_one_needs_more_sensitivity():
    track = scene(5, [(1, 8 * CALL), (3, CALL / 14)])
    assert len(boxes_in(track)) == 1
    assert len(boxes_in(track, sensitivity=1)) >= 2
    assert (
        len(
            boxes_in(
                track, detector=MultiscaleDetector(replace(default_classifier(), shadow_logits=0))
            )
        )
        == 2
    )


def test_the_outline_lies_in_its_box():
    (call,) = default_detector().find_calls(
        ArrayReader(scene(3, [(1, CALL)]), RATE_HZ), FindSettings()
    )
    box = call.segment
    assert call.outline.dtype == np.float32
    assert 0.5 < call.score <= 1
    assert (np.nanmin(call.outline, axis=0) >= np.float32([box.start_s, box.low_hz])).all()
    assert (np.nanmax(call.outline, axis=0) <= np.float32([box.end_s, box.high_hz])).all()


def test_one_channel_is_searched_alone(tmp_path):
    stereo = np.column_stack([scene(3, []), scene(3, [(1, CALL)], seed=1)])
    with open_audio(write_wav(tmp_path / "stereo.wav", stereo, RATE_HZ)) as reader:
        assert list(default_detector().find_calls(reader, FindSettings(), channel=0)) == []
        (call,) = default_detector().find_calls(reader, FindSettings(), channel=1)
        assert call.segment.channel == 1
        with pytest.raises(FileError, match="no channel 3"):
            list(default_detector().find_calls(reader, FindSettings(), channel=2))


def test_the_search_can_be_cancelled():
    reader, cancelled = ArrayReader(scene(1, []), RATE_HZ), Progress(is_cancelled=lambda: True)
    with pytest.raises(Cancelled):
        list(default_detector().find_calls(reader, FindSettings(), progress=cancelled))


@pytest.mark.parametrize(
    "wrong", [{"sensitivity": 2}, {"gap_s": -1}, {"least_s": np.nan}, {"low_hz": 9, "high_hz": 9}]
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(SettingError):
        FindSettings(**wrong)


def test_stored_defaults_of_earlier_versions_now_follow_the_scale():
    decode = keys.find_settings(1).decode
    assert decode('[{"least_s": 0.02, "gap_s": 0.25}, false]')[0] == FindSettings(gap_s=0.25)
    assert decode('[{"least_s": 0.02, "preset": "auto"}, false]')[0] == FindSettings(least_s=0.02)


@given(
    st.floats(0, 1),
    st.floats(0, 12000),
    st.floats(0, 100),
    st.integers(1, 30000),
    st.sampled_from(list(PRESETS)),
)
def test_boxes_lie_in_the_file_and_the_band(sensitivity, low_hz, gap_s, count, preset):
    track = scene(1.4, [(0, CALL), (1, CALL)])[:count]
    for box in boxes_in(track, sensitivity=sensitivity, low_hz=low_hz, gap_s=gap_s, preset=preset):
        assert 0 <= box.start_s < box.end_s <= count / RATE_HZ
        assert low_hz <= box.low_hz < box.high_hz <= RATE_HZ / 2


def test_detection_needs_no_learning_library():
    code = (
        "import sys, numpy; from tagstudio.calls.describe import find_bag;"
        "find_bag(numpy.ones(9000), 8000); sys.exit(len({'sklearn', 'librosa'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_found_boxes_match_those_that_people_drew(real_data):
    counts = []
    for path, drawn in drawn_boxes(real_data).items():
        with open_audio(path) as reader:
            counts.append(
                box_counts(
                    [c.segment for c in default_detector().find_calls(reader, FindSettings())],
                    drawn,
                )
            )
    assert f_score(sum(counts)) >= 0.6
