"""Files whose timestamps do not count their samples are read whole, and at the right places."""

from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from tagstudio.audio.decode import open_audio, probe
from tagstudio.errors import FileError
from tests.support import encode, hiss

RATE = 48000
TIMES = np.arange(9 * RATE) / RATE
SWEEP = np.float32(0.4 * np.sin(2 * np.pi * (200 * TIMES + 90 * TIMES**2))) + hiss(9, RATE, 0.02)


def with_leap(path, codec, leap):
    """Synthetic: the timestamps leap by so many samples after two seconds, as a stream's may."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=RATE, layout="mono")
        stream.codec_context.bit_rate = 128_000
        frame = av.AudioFrame.from_ndarray(SWEEP[None], "fltp", "mono")
        frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            if packet.pts > 2 * RATE:
                packet.pts = packet.dts = packet.pts + leap
            container.mux(packet)
    return path


def played(path):
    """What FFmpeg's decoder gives from start to end."""
    with av.open(str(path)) as container:
        return np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])


def assert_reads_as_played(path):
    whole = played(path)
    with open_audio(path) as reader:
        assert (reader.info.frames, reader.info.cut_short) == (len(whole), False)
        for start in (len(whole) - 5000, 300_001, 170_000, 60_000):
            # AAC makes up its noise anew. One sample of delay would be far louder.
            assert np.std(reader.read(start, 4000)[0] - whole[start : start + 4000]) < 0.01
        np.testing.assert_allclose(reader.read(0, len(whole))[0], whole, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "codec", "leap"),
    [
        ("a.opus", "libopus", -448),
        ("a.webm", "libopus", 9600),
        ("a.m4a", "aac", 20_000),
        ("a.m4a", "aac", -300),
        ("a.wma", "wmav2", 0),
        ("a.wma", "wmav1", 9600),
    ],
)
def test_a_read_lands_where_it_was_asked_whatever_the_timestamps(tmp_path, name, codec, leap):
    if name == "a.m4a" and not hasattr(av.stream.Stream, "index_entries"):
        pytest.xfail("this PyAV does not show an MP4's index")
    assert_reads_as_played(with_leap(tmp_path / name, codec, leap))


def test_an_even_opus_file_keeps_the_rate_that_it_was_made_from(tmp_path):
    assert probe(encode(tmp_path / "a.opus", hiss(4), 16000, "libopus")).rate_hz == 16000


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_ogg_files_joined_end_to_end_are_read_whole(tmp_path, subtype):
    for index, part in enumerate(np.split(SWEEP, [5 * RATE])):
        soundfile.write(tmp_path / f"{index}.ogg", part, RATE, subtype)
    (path := tmp_path / "a.ogg").write_bytes(
        (tmp_path / "0.ogg").read_bytes() + (tmp_path / "1.ogg").read_bytes()
    )
    with open_audio(path) as reader:
        assert (reader.info.seconds, reader.info.cut_short) == (pytest.approx(9, abs=0.05), False)
        late = reader.read(8 * RATE, 4000)
        np.testing.assert_allclose(
            late, reader.read(0, 9 * RATE)[:, 8 * RATE :][:, :4000], atol=0.01
        )
    assert late.std() > 0.25


def test_aac_streams_of_two_rates_joined_end_to_end_keep_their_length(tmp_path):
    first = encode(tmp_path / "0.aac", SWEEP, RATE, "aac").read_bytes()
    second = encode(tmp_path / "1.aac", hiss(3, 24000), 24000, "aac").read_bytes()
    (tmp_path / "a.aac").write_bytes(first + second)
    assert probe(tmp_path / "a.aac").seconds == pytest.approx(12, abs=0.15)


def test_a_scratched_flac_is_read_past_the_scratch_and_stays_in_time(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", SWEEP, RATE)
    data = bytearray(path.read_bytes())
    data[200_000:200_300] = bytes(300)
    path.write_bytes(data)
    with open_audio(path) as reader:
        samples = reader.read(0, len(SWEEP))[0]
    wrong = np.abs(samples - SWEEP) > 1e-4
    assert 0 < wrong.sum() < 0.3 * RATE
    assert not samples[wrong].any()


def test_a_file_that_breaks_while_it_is_open_is_called_damaged(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", SWEEP, RATE)
    with open_audio(path) as reader:
        with path.open("r+b") as file:
            file.truncate(200_000)
        with pytest.raises(FileError, match="damaged after"):
            reader.read(8 * RATE, RATE)
