import contextlib
import csv
import json
import os
import struct

import av
import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.audio.decode import open_audio, probe, read_mono
from tagstudio.cli.main import cli
from tagstudio.errors import FileError
from tagstudio.pipeline.predict import predict
from tagstudio.project import recordings
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import read_files
from tests.support import encode, hiss, sine, write_wav

NOISE = hiss(20, 44100)


def write(path, samples=NOISE):
    codecs = {
        ".mp3": "libmp3lame",
        ".m4a": "aac",
        ".wma": "wmav2",
        ".webm": "libopus",
        ".mov": "alac",
    }
    if path.suffix in codecs:
        rate_hz = 48000 if path.suffix == ".webm" else 44100
        options = {"movflags": "faststart"} if path.suffix in (".m4a", ".mov") else {}
        return encode(path, samples, rate_hz, codecs[path.suffix], options=options)
    with soundfile.SoundFile(path, "w", 44100, samples[0].size) as file:
        for start in range(0, len(samples), 44100):  # Vorbis at once overflows Windows's stack
            file.write(samples[start : start + 44100])
    return path


def info(*paths):
    result = CliRunner().invoke(cli, ["info", *map(str, paths), "--json"], catch_exceptions=False)
    return json.loads(result.stdout), result.stderr


def test_every_sample_file_has_the_expected_rate_channels_and_length(real_data):
    folder = real_data / "formats/audio"
    for row in csv.DictReader((folder / "expected.csv").read_text("utf-8").splitlines()):
        (found,), said = info(folder / row["file"])
        if row["rate"]:
            assert (found["sample_rate"], found["channels"]) == (
                float(row["rate"]),
                float(row["channels"]),
            ), row
            assert found["seconds"] == pytest.approx(float(row["seconds"]), abs=0.03), row
        assert bool(said) == row["file"].endswith("test.opus"), row  # it lacks its last page


@pytest.mark.parametrize(
    "suffix", [".wav", ".rf64", ".aiff", ".flac", ".ogg", ".mp3", ".m4a", ".mov"]
)
def test_a_file_cut_short_gives_what_it_holds_and_says_so(tmp_path, suffix):
    path = write(tmp_path / f"a{suffix}")
    with open_audio(path) as reader:
        whole = reader.read(0, reader.info.frames)
        assert not reader.info.cut_short
    os.truncate(path, path.stat().st_size // 2 + 1)
    (found,), said = info(path)
    assert found["seconds"] == pytest.approx(10, abs=0.8)
    assert "cut short" in said
    with open_audio(path) as reader:
        held = reader.read(0, reader.info.frames)
    np.testing.assert_allclose(held[:, :-9000], whole[:, : held.shape[1] - 9000], atol=1e-4)


@pytest.mark.parametrize("riff_bytes", [8, 36, 0])
def test_a_header_that_was_never_finished_hides_nothing(tmp_path, riff_bytes):
    path = write(tmp_path / "a.wav")
    with path.open("r+b") as file:
        for at, value in ((4, riff_bytes), (40, 0)):
            file.seek(at)
            file.write(struct.pack("<I", value))
    assert (probe(path).frames, probe(path).cut_short) == (len(NOISE), True)


@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".mov", ".webm", ".rf64"])
def test_a_click_is_at_its_time_whatever_the_name_says(tmp_path, suffix):
    samples = np.zeros(300_000, np.float32)
    samples[240_000:240_040] = np.hanning(40)
    path = write(tmp_path / f"a{suffix}", samples).rename(tmp_path / "A.WAV")
    with open_audio(path) as reader:
        assert reader.info.frames == pytest.approx(300_000, abs=2100)
        assert 200_000 + reader.read(200_000, 50_000)[0].argmax() == pytest.approx(240_020, abs=44)
        at_s = read_mono(reader, 0, reader.info.frames, 16000).argmax() / 16000
        assert at_s == pytest.approx(240_020 / reader.info.rate_hz, abs=0.001)


def test_wma_and_the_sound_of_a_video(tmp_path):
    assert probe(write(tmp_path / "a.wma")).seconds == pytest.approx(20, abs=0.1)
    with av.open(str(tmp_path / "phone.MP4"), "w", format="mp4") as container:
        video, sound = container.add_stream("mpeg4", 10), container.add_stream("aac", 48000)
        frame = av.AudioFrame.from_ndarray(np.stack([sine(440, 2, 48000)] * 2), "fltp", "stereo")
        frame.sample_rate, frame.pts = 48000, 0
        for stream, frames in (
            (video, [av.VideoFrame(640, 480) for _ in range(30)]),
            (sound, [frame]),
        ):
            for each in (*frames, None):
                container.mux(stream.encode(each))
    found = probe(tmp_path / "phone.MP4")
    assert (found.rate_hz, found.channels, found.seconds) == (48000, 2, pytest.approx(2, abs=0.03))


@pytest.mark.parametrize(("rate_hz", "channels"), [(8000, 1), (44100, 2), (96000, 7), (384_000, 1)])
def test_the_same_sound_gets_the_same_tags_at_any_rate_and_channel_count(
    tmp_path, music_model, music_table, rate_hz, channels
):
    import soxr

    song = music_table.parent / "synthetic-music-002.wav"
    samples = soxr.resample(*soundfile.read(song), rate_hz)
    signs = np.array([1, -1] if channels == 2 else [1] * channels)
    original, copy = predict(
        music_model, [song, write_wav(tmp_path / "a.wav", samples[:, None] * signs, rate_hz)]
    )
    if rate_hz < music_model.front_end.rate_hz:  # it lacks the treble, so it must say that
        assert "nothing above 4 kHz" in music_model.caveat(rate_hz)
    else:
        np.testing.assert_allclose(copy.pooled, original.pooled, atol=0.05)


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and names that are not Unicode")
def test_nothing_in_a_folder_stops_its_import(tmp_path, monkeypatch, in_process):
    folder = tmp_path / "録音"
    write_wav(folder / "closed" / "a.wav", hiss(1))
    for name in ("good.wav", "._good.wav"):
        write_wav(folder / name, hiss(1))
    (folder / "empty.wav").touch()
    (folder / "text.mp3").write_text("hello")
    (folder / "loop").symlink_to(folder)
    (folder / "dangling.wav").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.wav")
    with contextlib.suppress(OSError):  # macOS allows no such name
        for suffix in (".wav", ".mp3"):
            write(tmp_path / f"a{suffix}").rename(
                folder / os.fsdecode(b"caf\xe9" + suffix.encode())
            )

    def refusing(real):
        def list_(path="."):
            if str(path).endswith("closed"):
                raise PermissionError(13, "Permission denied", path)
            return real(path)

        return list_

    for name in ("scandir", "listdir"):  # the tests may run as root, whom no folder refuses
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [folder])
        read_files(project, 1)
        found = {
            r.name: r.error.split(".")[0] or round(r.seconds)
            for r in recordings.list_recordings(project, 1)
        }
    assert [found.pop(name, 20) for name in ("caf?.wav", "caf?.mp3")] == [20, 20]
    assert found == {
        "closed": "Permission denied",
        "dangling.wav": "Not found",
        "empty.wav": "The file is empty",
        "good.wav": 1,
        "pipe.wav": "Not a file",
        "text.mp3": "Not an audio file, or too damaged to read",
    }


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3", ".m4a"])
@given(st.lists(st.tuples(st.integers(0, 600), st.integers(0, 255)), min_size=1, max_size=6))
def test_damaged_headers_give_samples_or_a_message(tmp_path, suffix, changes):
    if not (good := tmp_path / f"good{suffix}").exists():
        write(good, NOISE[:9000])
    data = bytearray(good.read_bytes())
    for at, value in changes:
        data[at] = value
    (tmp_path / "a").write_bytes(data)
    try:
        with open_audio(tmp_path / "a") as reader:
            assert np.isfinite(read_mono(reader, 0, min(reader.info.frames, 20_000), 8000)).all()
    except FileError as error:
        assert error.cause
