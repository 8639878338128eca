"""Synthetic time-expanded and triggered recordings, read in real seconds and hertz."""

import csv
import struct
from dataclasses import astuple

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.audio.decode import open_audio, probe
from tagstudio.audio.file_time import file_clock
from tagstudio.audio.playback import Playback
from tagstudio.audio.sampling import excerpts
from tagstudio.calls.find import default_detector
from tagstudio.calls.measure import measure
from tagstudio.calls.settings import FindSettings
from tagstudio.outputs import claim_output
from tagstudio.pipeline.segment import write_table
from tagstudio.progress import SILENT
from tagstudio.segments import Segment
from tests.calls.sounds import scene, sweep
from tests.support import sine

RATE = 48000
BUFFER = 16384
HEADER_FRAMES = 244
COMMENT = "Recorded at 21:59:50 01/06/2024 (UTC) by AudioMoth 24A1. Amplitude threshold was 4%."


def chunk(name, content):
    return name + struct.pack("<I", len(content)) + content + b"\0" * (len(content) % 2)


def write(path, samples, rate_hz, before=b"", after=b""):
    layout = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, rate_hz, 2 * rate_hz, 2, 16))
    data = chunk(b"data", np.rint(samples * 32768).astype("<i2").tobytes())
    path.write_bytes(chunk(b"RIFF", b"WAVE" + layout + before + data + after))
    return path


def expanded(folder, header=b""):
    """One second at 256 kHz, with a call at 40 kHz from 0.4 to 0.5 s, stored ten times slower."""
    samples = scene(1, [(0.4, sine(40_000, 0.1, 256_000))], 256_000)
    return write(folder / "bat.wav", samples, 25_600, after=header or chunk(b"guan", b"TE:10"))


def triggered(path, comment=COMMENT):
    """Writes as the firmware does, only the buffers that are loud. Returns what is left of all."""
    calls = [(at_s, sweep(3000, 5000, 0.15, RATE, 0.3)) for at_s in (5.2, 21.0, 40.4)]
    sound = np.rint(scene(52, calls, RATE) * 32768) / 32768
    pieces, left_out = [], 0
    for index, buffer in enumerate(
        np.split(sound, range(BUFFER - HEADER_FRAMES, len(sound), BUFFER))
    ):
        if np.abs(buffer).max() < 0.1:
            buffer[:] = 0
            if index and len(buffer) == BUFFER:
                left_out += BUFFER // 256
                continue
        if left_out:
            bits = [1 if left_out >> bit & 1 else -1 for bit in range(32)]
            pieces.append(np.pad(bits, (0, 224)) / 32768)
        pieces.append(buffer)
        left_out = 0
    text = chunk(b"LIST", b"INFO" + chunk(b"ICMT", comment.encode().ljust(424, b"\0")))
    write(path, np.concatenate(pieces), RATE, text)
    return sound


@pytest.fixture(scope="module")
def moth(tmp_path_factory):
    path = tmp_path_factory.mktemp("moth") / "20240601_215950T.WAV"
    return path, triggered(path)


def table_of(path, folder):
    write_table(
        path,
        claim_output(folder / "table.txt", "calls"),
        FindSettings(),
        default_detector(),
        SILENT,
    )
    return list(csv.DictReader((folder / "table.txt").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize(
    "header", [chunk(b"guan", b"TE: 10"), chunk(b"wamd", struct.pack("<HIH", 0x0F, 2, 10))]
)
def test_a_time_expanded_file_has_real_seconds_and_hertz(tmp_path, header):
    with open_audio(expanded(tmp_path, header)) as reader:
        assert (reader.info.rate_hz, reader.info.seconds) == (256_000, 1)
        (call,) = default_detector().find_calls(reader, FindSettings())
        assert (call.segment.start_s, call.segment.end_s) == pytest.approx((0.4, 0.5), abs=0.02)
        assert measure(reader, call.segment).peak_hz == pytest.approx(40_000, rel=0.01)


@pytest.mark.parametrize(
    ("rate_hz", "fields", "real_hz"),
    [
        (38_400, b"TE:10\nSamplerate:384000", 384_000),
        (38_400, b"TE:10\nSamplerate:38400", 384_000),
        (125_000, b"TE:10\nSamplerate:125000", 125_000),
        (384_000, b"TE:10", 384_000),
        (16_000, b"TE:0.125", 2000),
        (16_000, b"TE:ten", 16_000),
    ],
)
def test_the_factor_counts_unless_the_file_has_its_real_rate(tmp_path, rate_hz, fields, real_hz):
    path = write(tmp_path / "a.wav", np.zeros(99), rate_hz, chunk(b"guan", fields))
    assert probe(path).rate_hz == real_hz
    assert file_clock(path).differs == (real_hz != rate_hz)


@pytest.mark.parametrize(("speed", "heard_hz"), [(1, 3000), (0.1, 3000), (0.05, 1500)])
def test_a_time_expanded_file_plays_slowly_enough_to_hear(tmp_path, speaker, speed, heard_hz):
    header = chunk(b"guan", b"TE:10")
    path = write(tmp_path / "a.wav", sine(30_000, 0.1, 256_000), 25_600, header)
    sound = Playback(path, 0.02, (0.02, 0.04), speed=speed)
    sound.join()
    assert np.abs(np.fft.rfft(speaker.heard()[200:1000, 0])).argmax() * 10 == heard_hz
    assert 0.02 < sound.position_s <= 0.04


def test_a_triggered_file_has_its_silences_back(moth):
    path, sound = moth
    assert soundfile.info(path).duration < 3
    with open_audio(path) as reader:
        assert reader.info.seconds == 52
        np.testing.assert_array_equal(reader.read(0, len(sound))[0], sound)


@given(st.integers(0, 51 * RATE), st.integers(1, RATE))
def test_any_stretch_of_a_triggered_file_is_at_its_time(moth, start, count):
    path, sound = moth
    with open_audio(path) as reader:
        np.testing.assert_array_equal(reader.read(start, count)[0], sound[start : start + count])


def test_a_triggered_file_is_known_by_its_comment_or_by_its_name(moth, tmp_path):
    data = moth[0].read_bytes()
    (tmp_path / "renamed.wav").write_bytes(data)
    (tmp_path / "20240601_000000T.WAV").write_bytes(data[:484] + bytes(4) + data[488:])
    samples, _ = soundfile.read(moth[0], dtype="int16")
    for name in ("20240601_000001T.wav", "20240601_000001T.flac"):
        soundfile.write(tmp_path / name, samples, RATE)
    assert [probe(path).seconds for path in tmp_path.iterdir()] == [52] * 4


def test_faint_noise_is_no_marker(tmp_path):
    samples = np.random.default_rng(0).integers(-1, 2, 99_000) * (np.arange(99_000) % 999 < 500)
    assert not file_clock(write(tmp_path / "20240601_000000T.WAV", samples / 32768, RATE)).differs


def test_the_calls_of_a_triggered_file_are_boxed_and_not_all_that_it_holds(moth):
    with open_audio(moth[0]) as reader:
        boxes = [call.segment for call in default_detector().find_calls(reader, FindSettings())]
        assert [box.start_s for box in boxes] == pytest.approx([5.2, 21, 40.4], abs=0.03)
        for box in boxes:
            assert box.seconds == pytest.approx(0.15, abs=0.04)
            assert 2000 < box.low_hz < box.high_hz < 6000
            noise = 0.005**2 * (box.high_hz - box.low_hz) / (RATE / 2)
            expected_db = 10 * np.log10(0.3**2 / 2 * 0.14 / box.seconds / noise)
            assert measure(reader, box).snr_db == pytest.approx(expected_db, abs=3)


def test_the_sketch_of_a_triggered_file_is_in_real_time(moth):
    pieces = excerpts(moth[0], probe(moth[0]), 520, 64, lambda: None)
    assert np.flatnonzero(np.abs(pieces).max(axis=(1, 2)) > 0.1).tolist() == [52, 210, 404]


def test_the_raven_table_lines_up_with_a_triggered_file_as_stored(moth, tmp_path):
    stored, _ = soundfile.read(moth[0])
    loud = np.flatnonzero(np.abs(stored) > 0.1)
    starts_s = loud[np.diff(loud, prepend=-RATE) > 2000] / RATE
    rows = table_of(moth[0], tmp_path)
    assert [float(row["Begin Time (s)"]) for row in rows] == pytest.approx(starts_s, abs=0.03)


def test_the_raven_table_lines_up_with_a_time_expanded_file_as_stored(tmp_path):
    (row,) = table_of(expanded(tmp_path), tmp_path)
    times = [float(row[title]) for title in ("Begin Time (s)", "End Time (s)", "Dur 90% (s)")]
    assert times == pytest.approx([4, 5, 0.9], abs=0.2)
    low, peak, high = (float(row[f"{name} Freq (Hz)"]) for name in ("Low", "Peak", "High"))
    assert low < peak < high
    assert peak == pytest.approx(4000, rel=0.01)


def test_the_clock_of_a_time_expanded_file(tmp_path):
    clock = file_clock(expanded(tmp_path))
    assert (clock.differs, clock.seconds, clock.rate_hz) == (True, 10, 25_600)
    extra = {
        "Peak Freq (Hz)": "40000",
        "Peak Time (s)": "0.45",
        "Score": "0.5",
        "Max Freq (Hz)": "",
    }
    box = Segment(0.4, 0.5, 35_000, 45_000, "bat", 0, extra)
    stored = extra | {"Peak Freq (Hz)": "4000", "Peak Time (s)": "4.5"}
    assert clock.to_file(box) == Segment(4, 5, 3500, 4500, "bat", 0, stored)
    assert clock.from_file(clock.to_file(box)) == box
    assert clock.to_file(Segment(0, 2)) == Segment(0, 20)


@given(st.floats(0, 60), st.floats(0, 10))
def test_a_box_comes_back_from_the_time_of_a_triggered_file(moth, start_s, seconds):
    clock, box = file_clock(moth[0]), Segment(start_s, start_s + seconds, 100, 200)
    assert astuple(clock.from_file(clock.to_file(box)))[:4] == pytest.approx(
        astuple(box)[:4], abs=1e-6
    )
    assert clock.to_file(Segment(0, 52)).end_s == pytest.approx(soundfile.info(moth[0]).duration)


def test_the_clock_of_an_ordinary_or_missing_file_changes_nothing(tmp_path):
    box = Segment(0.1, 0.2, 3, 4)
    clock = file_clock(write(tmp_path / "a.wav", np.zeros(8000), 8000))
    assert (clock.differs, clock.seconds, clock.rate_hz, clock.to_file(box)) == (
        False,
        1,
        8000,
        box,
    )
    for path in (tmp_path / "20240601_000000T.WAV", tmp_path):
        clock = file_clock(path)
        assert (clock.differs, clock.seconds, clock.from_file(box)) == (False, None, box)


def test_a_real_triggered_file_lasts_a_whole_ten_seconds(real_data):
    path = real_data / "formats/recorder-wav/guano/AudiomothNoBatCalls.WAV"
    assert (probe(path).seconds, file_clock(path).seconds) == (10, soundfile.info(path).duration)
