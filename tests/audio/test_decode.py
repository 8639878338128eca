import csv

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.audio.decode import mix, open_audio, probe, read_mono
from tagstudio.audio.tags import read_tags
from tagstudio.errors import FileError
from tests.support import encode, hiss, sine, write_wav

RATE = 44100


@pytest.fixture(scope="module")
def sweep():
    t = np.arange(20 * RATE) / RATE
    return np.float32(0.4 * np.sin(2 * np.pi * (200 * t + 90 * t**2)))


@pytest.fixture(scope="module", params=["wav", "flac", "mp3", "m4a"])
def encoded(request, sweep, tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / f"鳥 sweep.{request.param}"
    if request.param in ("wav", "flac"):
        soundfile.write(path, sweep, RATE)
    else:
        encode(path, sweep, RATE, {"mp3": "libmp3lame", "m4a": "aac"}[request.param])
    with open_audio(path) as reader:
        yield reader


def test_length_is_right(encoded):
    assert encoded.info.seconds == pytest.approx(20, abs=0.001)


@given(start=st.integers(2000, 19 * RATE))
def test_any_read_is_in_time_with_the_original(encoded, sweep, start):
    # One sample of delay would leave a tenth of the signal, even at the sweep's lowest pitch.
    error = encoded.read(start, 4000)[0] - sweep[start : start + 4000]
    assert np.sqrt(np.mean(error**2)) < 0.025


def test_reading_outside_the_file_gives_silence(encoded, sweep):
    samples = encoded.read(-100, 5000)[0]
    assert not samples[:100].any()
    assert np.corrcoef(samples[100:], sweep[:4900])[0, 1] > 0.95
    assert not encoded.read(encoded.info.frames, 50).any()


def test_variable_rate_mp3_without_a_header_is_read_whole(tmp_path):
    samples = np.concatenate([hiss(8, RATE), np.zeros(30 * RATE), sine(1000, 2, RATE)])
    path = encode(tmp_path / "a.mp3", samples, RATE, options={"write_xing": "0"}, quality=2)
    with open_audio(path) as reader:
        assert reader.info.seconds == pytest.approx(40, abs=0.06)
        assert reader.read(39 * RATE, 4000).std() == pytest.approx(0.354, abs=0.02)


def test_a_remembered_length_follows_a_file_that_grows(tmp_path):
    path = encode(tmp_path / "a.mp3", hiss(20, RATE), RATE, options={"write_xing": "0"}, quality=2)
    assert path.stat().st_size > 100_000  # smaller files are simply decoded
    assert probe(path).seconds == pytest.approx(20, abs=0.1)
    path.write_bytes(path.read_bytes() * 2)
    assert probe(path).seconds == pytest.approx(40, abs=0.2)


def test_a_scratched_mp3_is_read_past_the_scratch(tmp_path, sweep):
    data = bytearray(encode(tmp_path / "a.mp3", sweep, RATE).read_bytes())
    data[100_000:101_000] = np.random.default_rng(0).bytes(1000)
    (tmp_path / "a.mp3").write_bytes(data + b"APETAGEX" + bytes(200))
    with open_audio(tmp_path / "a.mp3") as reader:
        assert reader.read(0, reader.info.frames)[0, 18 * RATE : 19 * RATE].std() > 0.25


def test_content_decides_and_not_the_suffix(tmp_path):
    path = encode(tmp_path / "a.mp3", sine(440, 1, RATE), RATE).rename(tmp_path / "a.WAV")
    assert probe(path).codec == "mp3"


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"hello " * 99, "Not an audio"), (None, "Not found")]
)
def test_unreadable_files_name_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(FileError, match=f"a.wav: .*{cause}"):
        probe(tmp_path / "a.wav")


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    with open_audio(write_wav(tmp_path / "a.wav", np.array([0.5, np.nan, np.inf, -0.5]))) as reader:
        assert reader.read(0, 4).tolist() == [[0.5, 0, 0, -0.5]]


def test_channels_that_cancel_do_not_mix_to_silence():
    tone = sine(440, 0.1)
    assert mix(np.stack([tone, -tone])).std() == pytest.approx(tone.std())
    np.testing.assert_allclose(mix(np.stack([tone, 0 * tone])), tone / 2)


def test_resampling_keeps_pitch_level_and_time(tmp_path):
    with open_audio(write_wav(tmp_path / "a.wav", sine(1000, 8, 48000), 48000)) as reader:
        samples = read_mono(reader, 0, reader.info.frames, 16000)
    np.testing.assert_allclose(samples[200:-200], sine(1000, 8)[200:-200], atol=1e-3)


def test_tags_are_read(tmp_path):
    tags = {"title": "Tänze", "artist": "A & B", "composer": "C", "date": "1869-05-01"}
    path = encode(tmp_path / "a.mp3", sine(440, 1, RATE), RATE, tags=tags)
    assert read_tags(path) == {"title": "Tänze", "artist": "A & B", "composer": "C", "year": "1869"}


def test_a_tag_in_another_encoding_does_not_keep_the_sound_from_opening(tmp_path):
    path = encode(tmp_path / "a.m4a", sine(440, 1, RATE), RATE, "aac", tags={"title": "Tanze"})
    path.write_bytes(path.read_bytes().replace(b"Tanze", "Tänze".encode("latin-1")))
    assert probe(path).seconds == pytest.approx(1, abs=0.03)


def test_real_files_open_at_their_length(real_data):
    folder = real_data / "formats" / "audio"
    for row in csv.DictReader((folder / "expected.csv").read_text("utf-8").splitlines()):
        with open_audio(folder / row["file"]) as reader:
            assert np.isfinite(reader.read(0, reader.info.frames)).all()
            if row["seconds"]:
                assert reader.info.seconds == pytest.approx(float(row["seconds"]), abs=0.004), row
                assert reader.info.channels == float(row["channels"]), row
