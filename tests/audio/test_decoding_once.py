import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.audio import remembering
from tagstudio.audio.decode import open_audio
from tagstudio.audio.mpeg import count_frames
from tests.support import hiss, write_wav


def headerless_mp3(path, rate_hz, options):
    with av.open(str(path), "w", options={"write_xing": "0"}) as container:
        stream = container.add_stream("libmp3lame", rate_hz, options, layout="mono")
        swelling = hiss(3) * np.linspace(0, 1, 48_000) ** 4
        frame = av.AudioFrame.from_ndarray(swelling[None].astype("f4"), "fltp", "mono")
        frame.rate = rate_hz
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize("rate_hz", [8000, 22_050, 44_100, 48_000])
@pytest.mark.parametrize("options", [{"b": "32000"}, {"b": "48000", "abr": "1"}])
def test_counting_headers_gives_the_length_that_decoding_does(tmp_path, rate_hz, options):
    path = headerless_mp3(tmp_path / "a.mp3", rate_hz, options)
    with av.open(str(path)) as container:
        decoded = sum(frame.samples for frame in container.decode())
    assert count_frames(path) == decoded
    path.write_bytes((whole := path.read_bytes()) + b"TAG" + bytes(125))
    assert count_frames(path) == decoded
    path.write_bytes(whole[:2000] + b"scratch" + whole[2000:])
    assert count_frames(path) is None


@given(st.lists(st.tuples(st.integers(-500, 9000), st.integers(1, 5000)), max_size=6))
def test_a_shared_reader_gives_the_files_samples(tmp_path, monkeypatch, reads):
    monkeypatch.setattr(remembering, "_BLOCK_FRAMES", 1000)
    monkeypatch.setattr(remembering, "_KEPT_BYTES", 12_000)
    path = write_wav(tmp_path / "a.wav", hiss(0.53))
    with open_audio(path) as plain, remembering.decoding_once(path):
        for read in reads:
            with remembering.open_shared(path) as shared:
                np.testing.assert_array_equal(shared.read(*read), plain.read(*read))
