import os
import sys
import time

import numpy as np
import pytest

from tagstudio.audio.devices import opened, sound_system
from tagstudio.audio.playback import Playback
from tests.support import sine, write_wav


def test_a_missing_library_is_explained(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    sound = Playback(write_wav(tmp_path / "a.wav", sine(440, 1)), 0, (0, 1))
    sound.join()
    assert "libportaudio2" in sound.error


def test_a_loop_repeats_its_span_without_a_gap(tmp_path, speaker):
    ramp = np.linspace(0, 1, 8000, endpoint=False, dtype=np.float32)
    sound = Playback(write_wav(tmp_path / "a.wav", ramp, 8000), 0.3, (0.25, 0.5), loop=True)
    while sum(map(len, speaker.blocks)) < 6000:
        time.sleep(0.01)
    assert 0.25 <= sound.position_s < 0.5
    sound.stop()
    sound.join()
    expected = np.concatenate([ramp[2400:4000], *[ramp[2000:4000]] * 2])
    np.testing.assert_allclose(speaker.heard()[: len(expected), 0], expected, atol=1e-5)


def test_one_channel_plays_alone_to_the_end(tmp_path, speaker):
    stereo = np.column_stack([np.full(2000, 0.25), np.full(2000, 0.75)])
    sound = Playback(write_wav(tmp_path / "a.wav", stereo, 8000), 0, (0, 0.25), channel=1)
    sound.join()
    np.testing.assert_allclose(speaker.heard()[:2000], 0.75, atol=1e-5)
    assert not sound.error


@pytest.mark.xdist_group("one room, one sound at a time")
@pytest.mark.skipif(
    not os.environ.get("TAGSTUDIO_TEST_LOOPBACK"), reason="needs an input that hears the output"
)
def test_the_playhead_stays_with_the_real_sound(tmp_path):
    samples = np.zeros(3 * 16000, np.float32)
    samples[32000:35200] = sine(1000, 0.2)
    positions, sound = [], None

    def listen(block, _frames, _timing, _status):
        if sound and np.abs(block).max() > 0.2:
            positions.append(sound.position_s)

    # Opened as the program's own are, or a look for new loudspeakers would close it.
    with opened(sound_system().InputStream, blocksize=256, latency=0.02, callback=listen) as stream:
        stream.start()
        sound = Playback(write_wav(tmp_path / "a.wav", samples), 0.5, (0, 3))
        sound.join()
    assert not sound.error
    assert positions[0] == pytest.approx(2.0, abs=0.15)


def test_a_box_plays_slowed_and_without_other_bands(tmp_path, speaker):
    samples = sine(40_000, 0.1, 192_000) + sine(20_000, 0.1, 192_000)
    path = write_wav(tmp_path / "bat.wav", samples, 192_000)
    sound = Playback(path, 0.02, (0.02, 0.05), speed=0.05, band_hz=(35_000, 45_000))
    sound.join()
    spectrum = np.abs(np.fft.rfft(speaker.heard()[400:4400, 0])) / 2000
    assert spectrum[[500, 1000]] == pytest.approx([0, 0.5], abs=0.005)  # 1 and 2 kHz
    assert 0.04 < sound.position_s <= 0.05
