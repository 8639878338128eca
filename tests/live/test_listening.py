import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from click.testing import CliRunner

from tagstudio.audio.capture import FileFeed, Microphone
from tagstudio.audio.decode import probe
from tagstudio.audio.devices import find_input
from tagstudio.audio.playback import Playback
from tagstudio.audio.record import record
from tagstudio.cli.main import cli
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.errors import DataError
from tagstudio.formats.datasets import read_dataset
from tagstudio.live.ribbon import Ribbon
from tagstudio.live.scene_map import READY_PLACES, lay_out, place_of_sound
from tagstudio.live.smoothing import NOT_SURE, QUIET, UNDECIDED, UNFAMILIAR, LabelSmoother
from tagstudio.live.sounds import HeardSounds
from tagstudio.models.catalogue import ready_model
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.listen import listen
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.sound_check import check_sound
from tagstudio.pipeline.train import train
from tagstudio.workflows.takes import TEACHING_PLAN
from tests.support import hiss, sine, write_wav


def offline(model, path, span_s):
    (heard,) = predict(model, [Example(path, "", span_s=span_s)])
    return heard.pooled


def run(*arguments):
    return CliRunner().invoke(cli, ["listen", *map(str, arguments)], catch_exceptions=False)


def test_live_scores_are_the_offline_scores_of_the_same_samples(tmp_path, music_model):
    path = write_wav(
        tmp_path / "a.wav", np.column_stack([hiss(2, 44100), sine(440, 2, 44100)]), 44100
    )
    models = {"own": replace(music_model, window_s=1.2), "ready": ready_model("starter-sounds")}
    (feed := FileFeed(path, probe(path))).start()
    began, updates = time.monotonic(), list(listen(feed, lambda: models))
    assert time.monotonic() - began > 1.9
    assert updates[-1].predictions["own"].span_s == pytest.approx((0.8, 2))
    for heard in (heard for update in updates for heard in update.predictions.values()):
        np.testing.assert_allclose(
            heard.scores, offline(heard.model, path, heard.span_s), atol=1e-6
        )


def test_a_slow_consumer_skips_updates_and_never_lags(tmp_path, music_model):
    path = write_wav(tmp_path / "a.wav", hiss(3))
    (feed := FileFeed(path, probe(path))).start()
    ends_s = []
    for update in listen(feed, lambda: {"": music_model}):
        ends_s.append(update.predictions[""].span_s[1])
        time.sleep(0.7)
    assert len(ends_s) <= 5
    assert ends_s[-1] == 3


def test_the_ring_wraps_without_a_seam(speaker, monkeypatch):
    monkeypatch.setattr("tagstudio.audio.capture.KEPT_S", 1)
    speaker.room, speaker.pace = hiss(5), 20
    feed = Microphone(find_input("test"))
    feed.limit_s = 2.5
    feed.start()
    feed.join()
    assert feed.frames == 40_000
    np.testing.assert_array_equal(feed.read(25_000, 40_000)[0], speaker.room[25_000:40_000])


def test_a_label_outlasts_a_blip_follows_a_change_and_admits_doubt():
    smoother, clock = LabelSmoother(("a", "b", "c"), None), iter(np.arange(0, 99, 0.2))

    def hear(probabilities, count, novelty=0.5, level_db=-40):
        labels = []
        for _ in range(count):
            smoother.update(next(clock), np.array(probabilities), novelty, level_db)
            labels.append(smoother.label)
        return labels

    assert set(hear((0.9, 0.1, 0), 10) + hear((0, 1, 0), 2) + hear((0.9, 0.1, 0), 10)) == {"a"}
    assert hear((0, 0.9, 0.1), 8)[-1] == "b"
    assert hear((0.34, 0.33, 0.33), 15)[-1] == NOT_SURE
    assert smoother.doubt == UNDECIDED
    assert hear((1, 0, 0), 15, novelty=1.5)[-1] == NOT_SURE
    assert smoother.doubt == UNFAMILIAR
    assert hear((1, 0, 0), 5, level_db=-95)[-1] == QUIET


def test_the_ribbon_joins_equal_labels_and_leaves_no_gap():
    ribbon = Ribbon()
    for end_s, label in enumerate("aaabbba", 2):
        ribbon.extend(label, end_s - 2, end_s)
    assert [(s.start_s, s.end_s, s.label) for s in ribbon.between(1, 99)] == [
        (0, 2, "a"),
        (2, 5, "b"),
        (5, 6, "a"),
    ]


def test_an_hour_of_flicker_is_summarised_by_the_labels_that_held_longest():
    ribbon = Ribbon()
    for second in range(1, 3601):
        ribbon.extend("speech" if second % 3 == 0 else "ab"[second > 1200], second, second)
        if second % 500 == 0:
            ribbon.summary(100)
    assert [(s.start_s, s.end_s, s.label) for s in ribbon.summary(100)] == [
        (0, 1200, "a"),
        (1200, 3600, "b"),
    ]


def test_several_tags_are_named_at_once_or_none():
    smoother = LabelSmoother(("a", "b", "c"), np.full(3, 0.5))
    for step in range(10):
        smoother.update(step / 5, np.array([0.7, 0.1, 0.9]), 0, -40)
    assert smoother.named == ("c", "a")
    for step in range(10, 20):
        smoother.update(step / 5, np.full(3, 0.1), 0, -40)
    assert smoother.named == ()


def test_the_map_keeps_scenes_apart_and_puts_one_beside_what_it_resembles():
    labels = ["forest", "night", "cafe", "street", "music", "rain", "canteen"]
    places = np.stack([*lay_out(labels, {"canteen": "cafe"}).values()])
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(7)
    assert distances.min() > 0.2
    assert distances[6, 2] < distances[6, [0, 1]].min()


@pytest.mark.parametrize("ready", [list(READY_PLACES), []], ids=["beside", "alone"])
def test_one_more_scene_leaves_each_of_the_others_nearest_to_where_it_was(ready):
    resembles = {"station": "vehicle", "airport": "street", "mall": "cafe", "bus": "vehicle"}
    for count in range(2, 5):
        before, after = (
            lay_out([*ready, *[*resembles][:n]], resembles) for n in (count - 1, count)
        )
        for name, place in before.items():
            assert min(before, key=lambda n, p=place: np.linalg.norm(after[n] - p)) == name


def test_the_point_is_nearest_to_the_named_scene_whatever_the_runners_up():
    places = np.stack([*lay_out(list(READY_PLACES), {}).values()])
    for probabilities in np.random.default_rng(0).dirichlet(np.full(len(places), 0.2), 100):
        point = place_of_sound(probabilities, places, named := probabilities.argmax())
        assert np.linalg.norm(places - point, axis=1).argmin() == named


def test_a_taught_sound_hides_the_guess_at_it_but_not_what_was_going_on():
    sounds, shown = HeardSounds(), {}
    for at_s in range(5, 21):
        taught = ["clap"] * (at_s in (10, 11))
        guessed = ["can opening"] * (10 <= at_s <= 15 or at_s == 20) + ["speech"]
        sounds.update(taught, (at_s - 1.5, at_s), guessed, (at_s - 5, at_s))
        shown[at_s] = sounds.shown
    assert shown[10] == shown[11] == ["clap", "speech"]
    assert shown[12] == shown[15] == ["speech"]
    assert shown[20] == ["can opening", "speech"]


def test_sounds_that_are_shown_together_differ_in_colour():
    sounds, rng = HeardSounds(), np.random.default_rng(0)
    for _ in range(200):
        sounds.update((), (0, 0), [*map(str, rng.choice(30, 3, replace=False))], (0, 5))
        assert len({sounds.colours[name] for name in sounds.shown}) == 3


@pytest.mark.parametrize(
    ("room", "talk", "faulty"),
    [
        (hiss(3, 48_000, 0.001), hiss(5, 48_000, 0.05), []),
        (hiss(3, 48_000, 0.0002), hiss(5, 48_000, 0.002), ["Level"]),
        (hiss(3, 48_000, 0.02), hiss(5, 48_000, 0.02), ["Level"]),
        (hiss(3, 48_000, 0.001), hiss(5, 48_000, 0.5).clip(-1, 1), ["Clipping"]),
        (hiss(3, 48_000, 0.001), soxr.resample(hiss(5, 8000), 8000, 48_000), ["Bandwidth"]),
        (np.zeros(144_000), hiss(5, 48_000, 0.05), ["Background"]),
        (np.zeros(144_000), np.zeros(240_000), ["Level"]),
    ],
    ids=["good", "faint", "far", "clipped", "headset", "gated", "muted"],
)
def test_the_sound_check_names_each_fault_and_no_other(room, talk, faulty):
    findings = check_sound(np.float32(room)[None], np.float32(talk)[None], 48_000)
    assert [finding.topic for finding in findings if finding.advice] == faulty
    assert any("clap" in finding.advice for finding in findings) == ("Bandwidth" in faulty)


def test_one_take_each_trains_but_cannot_be_scored(scenes_table):
    dataset = read_dataset(scenes_table)
    takes = replace(dataset, examples=tuple({e.labels: e for e in dataset.examples}.values()))
    model = train(takes, TEACHING_PLAN).model
    heard = [model.labels[result.pooled.argmax()] for result in predict(model, takes.examples)]
    assert [{name} for name in heard] == [example.labels.present for example in takes.examples]
    with pytest.raises(DataError, match="at least 2 recordings"):
        cross_validate(takes, TEACHING_PLAN)


def test_real_scenes_are_known_again_at_another_level_and_strangers_are_not(real_data, tmp_path):
    paths = sorted((real_data / "scenes").iterdir())
    takes = (Example(p, p.stem, Labels(frozenset({p.stem}), complete=True)) for p in paths[::2])
    cut = []
    for take in takes:
        samples, rate_hz = soundfile.read(take.path, dtype="float32")
        cut.append(
            replace(
                take, path=write_wav(tmp_path / f"{take.name}.wav", samples[: 6 * rate_hz], rate_hz)
            )
        )
        write_wav(tmp_path / "rest" / f"{take.name}.wav", samples[6 * rate_hz :] / 4, rate_hz)
    model = train(Dataset("takes", tuple(cut)), TEACHING_PLAN).model
    rest = sorted((tmp_path / "rest").iterdir())
    assert [model.labels[r.pooled.argmax()] for r in predict(model, rest)] == [p.stem for p in rest]
    assert sum(result.unfamiliar for result in predict(model, paths[1::2])) >= 3


def test_the_command_prints_updates_and_explains_each_fault(speaker, tmp_path):
    speaker.pace = 4
    result = run("starter-scenes", "--seconds", 3, "--all")
    header, *rows = (line.split(",") for line in result.stdout.splitlines())
    assert header == ["start", "end", "label", "probability"]
    assert rows[-1][:3] == ["0.000", "3.000", "quiet"]
    assert "Privacy" in result.stderr
    assert not speaker.open_inputs
    wrong = run("starter-sounds", "--device", "usb")
    assert (wrong.exit_code, "0: Test microphone" in wrong.stderr) == (2, True)
    speaker.busy = True
    assert "Another program" in run("starter-sounds").stderr
    speaker.microphones = []
    result = run("starter-sounds")
    assert (result.exit_code, "There is no microphone" in result.stderr) == (1, True)


def test_a_recording_survives_a_killed_process(tmp_path):
    source = write_wav(tmp_path / "a.wav", hiss(20))
    script = (
        "import sys; from pathlib import Path; from tagstudio.audio import capture, decode, record;"
        "source, target = map(Path, sys.argv[1:]);"
        "feed = capture.FileFeed(source, decode.probe(source)); feed.start();"
        "record.record(feed, target, 0, lambda: 10**9)"
    )
    target = tmp_path / "kept.wav"
    with subprocess.Popen([sys.executable, "-c", script, source, target]) as process:
        while not (target.exists() and target.stat().st_size > 30_000):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    kept, _rate_hz = soundfile.read(target, dtype="float32")
    assert len(kept) > 8000
    np.testing.assert_allclose(kept, hiss(20)[: len(kept)], atol=1e-6)


@pytest.mark.xdist_group("one room, one sound at a time")
@pytest.mark.skipif(
    not os.environ.get("TAGSTUDIO_TEST_LOOPBACK"), reason="needs an input that hears the output"
)
def test_a_real_microphone_hears_a_song_and_scores_it_as_its_recording(real_data, tmp_path):
    model = ready_model("starter-sounds")
    sound = Playback(next((real_data / "songs").glob("*Vibe*.ogg")), 10, (0, 30))
    feed = Microphone(find_input())
    feed.limit_s = 6
    feed.start()
    heard = [update.predictions[""] for update in listen(feed, lambda: {"": model})]
    sound.stop()
    sound.join()
    assert heard[-1].label == "music"
    record(feed, tmp_path / "a.wav", 0, lambda: feed.frames)
    for each in heard[-3:]:
        np.testing.assert_allclose(
            each.scores, offline(model, tmp_path / "a.wav", each.span_s), atol=1e-3
        )
