import os
import shutil

import av
import numpy as np
import pytest
import soundfile

from tagstudio.audio.identity import audio_id, begin_alike
from tagstudio.audio.tags import read_tags
from tagstudio.workflows.examining import examine
from tests.support import encode, hiss, write_wav

CODECS = {
    "mp3": "libmp3lame",
    "m4a": "aac",
    "opus": "libopus",
    "flac": "flac",
    "wav": "pcm_s16le",
    "aiff": "pcm_s16be",
    "wma": "wmav2",
    "webm": "libopus",
}


def retagged(source, target, **tags):
    """The same packets in a new file, as a tag editor leaves them."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        stream = new.add_stream_from_template(old.streams.audio[0])
        new.metadata.update(tags)
        stream.metadata.update(tags)
        for packet in old.demux(old.streams.audio[0]):
            if packet.size:
                packet.stream = stream
                new.mux(packet)
    return target


@pytest.mark.parametrize("suffix", CODECS)
def test_other_tags_are_the_same_recording_and_other_sound_is_not(tmp_path, suffix):
    one, other = (
        encode(tmp_path / f"{seed}.{suffix}", hiss(6, 48000, seed=seed), 48000, CODECS[suffix])
        for seed in (1, 2)
    )
    edited = retagged(one, tmp_path / f"edited.{suffix}", title="Lark " * 1000, genre="Folk")
    os.utime(edited, (0, 0))
    assert edited.read_bytes() != one.read_bytes()
    assert audio_id(edited) == audio_id(one) != audio_id(other)


def test_tags_at_the_end_of_an_mp3_do_not_count(tmp_path):
    plain = encode(tmp_path / "plain.mp3", hiss(3, 48000), 48000)
    tagged = shutil.copy(plain, tmp_path / "tagged.mp3")
    ape = b"APETAGEX" + np.array([2000, 32, 0, 0, 0, 0], "<u4").tobytes()
    with tagged.open("ab") as file:
        file.write(ape + b"TAG" + b"Lark".ljust(125, b"\0"))
    assert read_tags(tagged)["title"] == "Lark"
    assert audio_id(tagged) == audio_id(plain)


def test_a_flac_file_is_the_wav_that_it_was_made_from(tmp_path):
    samples = (hiss(20) * 32767).astype(np.int16)
    for name in ("a.wav", "b.flac"):
        soundfile.write(tmp_path / name, samples, 16000)
    assert audio_id(tmp_path / "a.wav") == audio_id(tmp_path / "b.flac")


def test_sound_anywhere_in_digital_silence_tells_recordings_apart(tmp_path):
    ids = set()
    for at in (3, 7, 22):
        samples = np.zeros(30 * 16000, np.float32)
        samples[at * 16000 :][:160] = hiss(0.01)
        ids.add(audio_id(write_wav(tmp_path / "a.wav", samples)))
    assert len(ids) == 3


def test_a_file_that_has_grown_begins_alike_unless_both_begin_in_silence(tmp_path):
    def id_of(samples):
        return audio_id(write_wav(tmp_path / "a.wav", samples))

    assert id_of(hiss(9)[:8000]) != id_of(hiss(9))
    assert begin_alike(id_of(hiss(9)[:8000]), id_of(hiss(9)))
    assert not begin_alike(id_of(hiss(9)), id_of(hiss(9, seed=1)))
    assert not begin_alike(id_of(np.zeros(8000)), id_of(np.zeros(90000)))


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT", "PCM_U8", "PCM_32"])
@pytest.mark.parametrize("seconds", [0.1, 5])
def test_the_quick_reading_of_a_wav_agrees_with_libsndfile(tmp_path, container, subtype, seconds):
    samples = np.column_stack([hiss(seconds), -hiss(seconds, seed=1)])
    soundfile.write(path := tmp_path / "a.wav", samples, 16000, subtype, format=container)
    facts = examine(path)
    assert (facts.audio_id, facts.seconds, facts.rate_hz) == (audio_id(path), seconds, 16000)
