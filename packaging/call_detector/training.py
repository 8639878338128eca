"""What the built-in call detector learns from: NIPS4B's events, and synthetic calls in noise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from call_detector.data import TRAINING_FOLDS, nips4b_events, weather_clips
from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.classifier import PixelClassifier
from tagstudio.calls.fit import fit_classifier, untrained_classifier
from tagstudio.calls.targets import TrainingFrames, draw_frames, join_frames
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.spectra.stft import power_blocks

RATES_HZ = (8000, 16000, 22050, 32000, 44100, 48000, 96000, 250000)
SECONDS = 5
LOWEST_EVENT_HZ = 300
MIXTURES = 1400
STEPS = 14_000
MASKING_LOGITS = 6.0


def real_frames(data: Path, fold: str) -> Iterator[TrainingFrames]:
    rng = np.random.default_rng(int(fold))
    for path, events in nips4b_events(data, [fold]).items():
        boxes = [replace(event, low_hz=LOWEST_EVENT_HZ) for event in events]
        with open_audio(path) as reader:
            yield draw_frames(reader, boxes, complete=True, frames=1000, rng=rng)


def synthetic_frames(data: Path) -> Iterator[TrainingFrames]:
    rng = np.random.default_rng(0)
    weather = weather_clips(data, TRAINING_FOLDS)
    for _ in range(MIXTURES):
        if rng.random() < 0.4:
            # Played faster, a 16 kHz recording fills the band in which birds sing.
            rate_hz = int(rng.choice([16000, 22050, 32000]))
            with open_audio(weather[rng.integers(len(weather))]) as reader:
                track = read_mono(reader, 0, reader.info.frames, 16000)
        else:
            rate_hz = int(rng.choice(RATES_HZ))
            track = synthetic_noise(rng, rate_hz)
        boxes = add_calls(rng, track, rate_hz) if rng.random() < 0.55 else []
        yield draw_frames(ArrayReader(track, rate_hz), boxes, complete=True, frames=100, rng=rng)


def synthetic_noise(rng: np.random.Generator, rate_hz: int) -> Array:
    """White to brown, and at random with a chorus, swelling, switched, humming or clicking."""
    t = np.arange(SECONDS * rate_hz) / rate_hz
    hz = np.maximum(np.fft.rfftfreq(len(t), 1 / rate_hz), 10 ** rng.uniform(-1, 2))
    shape = hz ** -rng.choice([0, 0.5, 1, rng.uniform(0, 1.1)])
    if rng.random() < 0.3:
        octaves = np.log2(hz / (rng.uniform(0.05, 0.45) * rate_hz)) / rng.uniform(0.03, 0.5)
        shape *= 1 + rng.uniform(2, 40) * np.exp(-np.square(octaves))
    track = np.fft.irfft(np.fft.rfft(rng.standard_normal(len(t))) * shape)
    track /= track.std()
    if rng.random() < 0.4:
        swell = np.sin(2 * np.pi * (t / 10 ** rng.uniform(0, 1.3) + rng.random()))
        track *= 10 ** (rng.uniform(0.1, 0.9) * swell) if rng.random() < 0.6 else 1.05 + swell
    if rng.random() < 0.2:
        track[(t > rng.uniform(1, 4)) ^ (rng.random() < 0.5)] *= rng.choice([0, 0, 0.03, 0.2])
    if rng.random() < 0.25:
        track += 10 ** rng.uniform(-2, 0.5) * np.sin(np.pi * rng.uniform(0.01, 0.7) * rate_hz * t)
    if rng.random() < 0.15:
        track[rng.integers(len(t), size=12)] += rng.normal(0, 40, 12)
    return (0.01 * track).astype(np.float32)


def add_calls(rng: np.random.Generator, track: Array, rate_hz: int) -> list[Segment]:
    """Add one or two invented animals, most 14 to 55 dB above the background."""
    size = rate_hz // 50
    noise = np.concatenate(list(power_blocks(track, size, size))).mean(axis=0) + 1e-12
    if rng.random() < 0.15:
        track *= rng.choice([0, 0.03])
    boxes = []
    for _ in range(rng.integers(1, 3)):
        call, low_hz, high_hz = synthetic_call(rng, rate_hz)
        spectra = np.concatenate(list(power_blocks(np.pad(call, size), size, size // 2)))
        peak = spectra.max(axis=0)
        call *= 10 ** (rng.uniform(14, 55) / 20) * np.sqrt(noise[peak.argmax()] / peak.max())
        seconds, at_s = len(call) / rate_hz, rng.uniform(0, 1.5)
        pause_s = max(seconds, 0.06) * rng.uniform(1, 6) + rng.exponential(0.3)
        while (start := int(at_s * rate_hz)) + len(call) < len(track):
            track[start : start + len(call)] += call * rng.uniform(0.6, 1.2)
            boxes.append(Segment(at_s, at_s + seconds, low_hz, high_hz))
            at_s += seconds + pause_s * rng.uniform(0.7, 1.3)
    return boxes


def synthetic_call(rng: np.random.Generator, rate_hz: int) -> tuple[Array, float, float]:
    """A whistle, sweep, warble, trill, buzz or stack of harmonics, and its band in Hz."""

    def between(low: float, high: float) -> float:
        return low * (high / low) ** rng.random()

    top_hz = 0.46 * rate_hz
    is_bat = rate_hz > 90_000 and rng.random() < 0.8
    pitch_hz = between(18_000, 0.7 * top_hz) if is_bat else between(180, min(12_000, 0.8 * top_hz))
    seconds = between(0.003, 0.08) if is_bat else between(0.04, 1.5)
    t = np.arange(int(seconds * rate_hz)) / rate_hz
    along, loudness = (
        t / seconds,
        np.minimum(np.minimum(t, t[::-1]) / between(0.002, 0.2) / seconds, 1),
    )
    kind = "sweep" if is_bat else rng.choice(["whistle", "sweep", "warble", "trill", "buzz"])
    if kind == "trill":
        along = t * between(8, 40) % 1
        loudness *= np.sin(np.pi * along) ** 2
    octaves = rng.normal(0, 0.05 if kind == "whistle" else 0.7) * (along ** between(0.5, 2) - 0.5)
    if kind == "warble":
        octaves = octaves / 2 + between(0.03, 0.3) * np.sin(2 * np.pi * between(4, 60) * t)
    if kind == "buzz":
        jitter = rng.normal(0, between(0.05, 0.3), int(seconds * 1000) + 2)
        octaves = octaves / 4 + np.interp(t * 1000, np.arange(len(jitter)), jitter)
    hz = np.minimum(pitch_hz * 2**octaves, top_hz)
    count = min(int(rng.choice([1, 1, 1, 2, 3, 7])), int(top_hz / hz.max()))
    phase, fall = 2 * np.pi * np.cumsum(hz) / rate_hz, rng.uniform(0.3, 0.9)
    call = loudness * sum(fall**index * np.sin((index + 1) * phase) for index in range(count))
    return call.astype(np.float32), hz.min() - 100, count * hz.max() + 100


def train(batches: Sequence[TrainingFrames]) -> PixelClassifier:
    rng = np.random.default_rng(0)
    start, training = untrained_classifier(rng), join_frames(batches)
    classifier = fit_classifier(start, training, steps=STEPS, rate=0.01, rng=rng)
    return replace(classifier, shadow_logits=MASKING_LOGITS)
