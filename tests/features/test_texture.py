import io

import av
import numpy as np
import pytest
import soxr

from tagstudio.features.summaries import fit_summary
from tagstudio.features.texture import texture
from tagstudio.learners.fusion import KernelFusion
from tagstudio.parts import read_archive, write_archive
from tagstudio.progress import SILENT

RATE_HZ = 16000
FRONT_END = texture(RATE_HZ)


def sound(kind, seed):
    """A second of a held tone (0), a pulsing tone (1) or sweeps (2), over noise."""
    rng = np.random.default_rng((kind, seed))
    time_s = np.arange(RATE_HZ) / RATE_HZ
    cycle = time_s * rng.uniform(4, 6) % 1
    hz = rng.uniform(600, 900) * (1 + cycle * (kind == 2))
    tone = np.sin(2 * np.pi * np.cumsum(hz) / RATE_HZ) * (cycle < 0.4 if kind == 1 else 1)
    return (0.3 * tone + rng.normal(0, rng.uniform(0.005, 0.03), RATE_HZ)).astype(np.float32)


def through_mp3(samples):
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", rate=44100, layout="mono", bit_rate=128_000)
        resampled = soxr.resample(samples, RATE_HZ, 44100)[None]
        frame = av.AudioFrame.from_ndarray(resampled, format="fltp", layout="mono")
        frame.sample_rate = 44100
        container.mux(stream.encode(frame) + stream.encode(None))
    file.seek(0)
    with av.open(file) as container:
        decoded = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    return soxr.resample(decoded, 44100, RATE_HZ)


def vectors(clips, front_end=FRONT_END):
    return np.concatenate([front_end.frames(clip) for clip in clips])


@pytest.fixture(scope="module")
def learner():
    kinds = np.repeat([0, 1, 2], 5)
    blocks = fit_summary([], FRONT_END, seed=0, progress=SILENT).blocks
    clips = [sound(kind, seed) for seed, kind in enumerate(kinds)]
    return KernelFusion().fit(vectors(clips), kinds, blocks=blocks)


def test_five_clips_of_each_class_are_enough(learner):
    kinds = np.tile([0, 1, 2], 5)
    clips = [sound(kind, 100 + seed) for seed, kind in enumerate(kinds)]
    np.testing.assert_array_equal(learner.predict(vectors(clips)), kinds)


@pytest.mark.parametrize("decibels", [-12, -60, 20])
def test_level_does_not_matter(decibels):
    clip = np.pad(sound(1, 0), (0, 8000))
    quiet, loud = vectors([clip * 10 ** (decibels / 20), clip])
    np.testing.assert_allclose(quiet, loud, atol=2e-3)


@pytest.mark.parametrize("change", [through_mp3, lambda clip: np.pad(clip, (400, 700))])
def test_encoding_and_its_padding_hardly_move_the_probabilities(learner, change):
    clips = [sound(kind, 200) for kind in range(3)]
    clips.append((clips[0] + clips[2]) / 2)
    before = learner.predict_proba(vectors(clips))
    np.testing.assert_allclose(
        learner.predict_proba(vectors(map(change, clips))), before, atol=0.03
    )


@pytest.mark.parametrize("rate_hz", [4000, 8000, 22050, 48000, 250_000])
@pytest.mark.parametrize("length", [0, 1, 5, 700, 20_000])
def test_any_length_of_noise_or_silence_gives_one_finite_row(rate_hz, length):
    front_end = texture(rate_hz)
    width = sum(fit_summary([], front_end, seed=0, progress=SILENT).blocks)
    noise = np.random.default_rng(0).normal(size=length).astype(np.float32)
    rows = vectors([noise, 0 * noise], front_end)
    assert rows.shape == (2, width)
    assert rows.dtype == np.float32
    assert np.isfinite(rows).all()


@pytest.mark.parametrize(("rate_hz", "tone_hz"), [(8000, 3000), (48000, 13_000), (256_000, 60_000)])
def test_the_band_follows_the_recordings(rate_hz, tone_hz):
    front_end = texture(rate_hz)
    phase = 2 * np.pi * tone_hz * np.arange(front_end.rate_hz // 4) / front_end.rate_hz
    peaks = [
        front_end.timbre.image(np.sin(ratio * phase).astype(np.float32)).mean(axis=0).argmax()
        for ratio in (1, 1.1)
    ]
    assert 60 < peaks[0] < peaks[1]


def test_the_front_end_is_stored_by_value():
    file = io.BytesIO()
    write_archive(file, FRONT_END)
    clip = sound(2, 0)
    np.testing.assert_array_equal(read_archive(file).frames(clip), FRONT_END.frames(clip))
