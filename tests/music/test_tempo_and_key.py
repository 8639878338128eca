import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner

from tagstudio.cli.main import cli
from tagstudio.errors import SettingError
from tagstudio.music.analysis import estimate_tempo_and_key, frames_of
from tagstudio.music.keys import KEYS, key_in_title, parse_key, pitch_class_names, transposed
from tagstudio.music.tempo_and_key import Corrections, Estimate, TempoAndKey
from tests.music.cadences import cadence, clicks, frames
from tests.support import hiss, sine, write_wav


def estimate(samples, title=""):
    return estimate_tempo_and_key(frames(samples), title)


def babble(seconds=15):
    """Synthetic syllables of uneven length, whose pitch glides, between short pauses."""
    rng, syllables = np.random.default_rng(0), []
    for _ in range(5 * seconds):
        count = rng.integers(1500, 5000)
        phase = 2 * np.pi * np.linspace(*rng.uniform(100, 170, 2), count).cumsum() / 16000
        voice = sum(np.sin(n * phase) / n for n in range(1, 15)) * np.hanning(count)
        syllables += [0.1 * voice, np.zeros(rng.integers(200, 3000))]
    return np.concatenate(syllables)[: seconds * 16000] + hiss(seconds, level=1e-3)


def test_every_key_is_found_whatever_the_tuning_and_timbre():
    for number, key in enumerate(KEYS):
        a4_hz, partials = (429, 440, 451)[number % 3], ((1,), (1, 0.5, 0.3, 0.2))[number % 2]
        found = estimate(cadence(key, seconds=10, a4_hz=a4_hz, partials=partials))
        assert (found.key, TempoAndKey(found).a4_hz) == (key, pytest.approx(a4_hz, abs=0.5))


def test_a_piece_is_in_the_key_of_its_opening_and_close():
    home, away = cadence("C major", seconds=16), cadence("G major", seconds=44)
    assert estimate(np.concatenate([home, away, home])).key == "C major"


@pytest.mark.parametrize("tempo_bpm", [66, 97.5, 121, 150])
def test_a_click_has_a_tempo_with_its_half_or_double_as_runner_up_and_no_key(tempo_bpm):
    found = estimate(clicks(tempo_bpm))
    assert (found.tempo_bpm, found.key) == (pytest.approx(tempo_bpm, abs=0.3), "")
    assert abs(np.log2(found.other_tempo_bpm / tempo_bpm)) == pytest.approx(1, abs=0.01)
    assert not found.tempo_in_doubt


def test_two_tempi_and_two_keys_are_both_named_and_doubted():
    found = estimate(np.concatenate([cadence("C major", 90, 20), cadence("E major", 128, 20)]))
    assert {round(found.tempo_bpm), round(found.other_tempo_bpm)} == {90, 128}
    assert found.tempo_in_doubt
    assert estimate(cadence("C major") + cadence("F♯ major")).key_in_doubt


@pytest.mark.parametrize(
    "make",
    [lambda: np.zeros(99_000), lambda: hiss(12), lambda: sine(440, 9), babble, lambda: np.ones(1)],
    ids=["silence", "noise", "tone", "babble", "one sample"],
)
def test_what_is_not_music_has_neither(make):
    found = estimate(make())
    assert (found.tempo_bpm, found.key, TempoAndKey(found).analysed) == (0, "", True)


@pytest.mark.parametrize(("a4_hz", "sounds"), [(392, "C"), (415, "C♯"), (421, "C♯"), (466, "E♭")])
def test_a_reference_pitch_gives_the_written_key(a4_hz, sounds):
    found = estimate(cadence("D minor", a4_hz=a4_hz))
    assert TempoAndKey(found).key == f"{sounds} minor"
    told = TempoAndKey(found, Corrections(pitch_hz={421: 415}.get(a4_hz, a4_hz)))
    assert (told.key, told.a4_hz) == ("D minor", pytest.approx(a4_hz, abs=0.5))


def test_only_a_title_that_names_a_related_key_a_semitone_up_implies_baroque_pitch():
    heard = frames(cadence("D minor", a4_hz=415))
    found = estimate_tempo_and_key(heard, "Trio Sonata in d minor: Allegro")
    assert (TempoAndKey(found).key, round(TempoAndKey(found).a4_hz)) == ("D minor", 415)
    assert TempoAndKey(found, Corrections(pitch_hz=440)).key == "C♯ minor"
    assert TempoAndKey(estimate_tempo_and_key(heard, "Suite in F major")).key == "D minor"
    for title in ("Prelude in C sharp minor", "Sonata in E major", "Suite in C minor", "Sad minor"):
        assert TempoAndKey(estimate_tempo_and_key(heard, title)).key == "C♯ minor"


def test_keys_are_spelt_as_musicians_do():
    assert [parse_key(text) for text in ("Ab min", "c#", "Bbm", "bm", "f sharp major", "H")] == [
        *("G♯ minor", "D♭ major", "B♭ minor", "B minor", "F♯ major", None)
    ]
    assert key_in_title("Sonata_IV_in_B-flat_major.mp3") == "B♭ major"
    assert " ".join(pitch_class_names("E major")) == "C C♯ D D♯ E F F♯ G G♯ A A♯ B"
    assert " ".join(pitch_class_names("D minor")) == "C C♯ D E♭ E F F♯ G A♭ A B♭ B"
    assert transposed("B major", 2) == "D♭ major"
    released = [TempoAndKey(Estimate(90.0, key)) for key in ("A♭ minor", "C♯ major")]
    assert [(each.key, each.analysed) for each in released] == [
        ("G♯ minor", False),
        ("D♭ major", False),
    ]


@pytest.mark.parametrize(
    "values", [{"tempo_bpm": 2}, {"tempo_bpm": np.nan}, {"key": "H dur"}, {"pitch_hz": 0}]
)
def test_an_impossible_correction_is_refused(values):
    with pytest.raises(SettingError):
        Corrections(**values).check()


def test_info_gives_tempo_key_pitch_and_sections(tmp_path):
    write_wav(tmp_path / "a.wav", cadence("G minor", 104, a4_hz=415))
    write_wav(tmp_path / "b.wav", np.zeros(99_000))
    (tmp_path / "c.wav").write_text("no audio")
    result = CliRunner().invoke(cli, ["info", "--json", "--music", str(tmp_path)])
    assert (result.exit_code, "c.wav" in result.stderr) == (1, True)
    music, silence = json.loads(result.stdout)
    assert (music["key"], music["key_at_415"]) == ("F♯ minor", "G minor")
    assert (round(music["tempo_bpm"]), music["sections"][-1]["end"]) == (104, 12)
    assert [silence[name] for name in ("tempo_bpm", "key", "a4_hz")] == [None] * 3
    result = CliRunner().invoke(cli, ["info", "--pitch", "415", str(tmp_path / "a.wav")])
    assert result.stdout.endswith("104 bpm, G minor at A = 415 Hz\n")


def test_most_real_clips_get_peoples_tempo_and_key(real_data):
    with (real_data / "tempo-key" / "truth.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["key"]][::3]
    found = [estimate_tempo_and_key(frames_of(real_data / "tempo-key" / r["file"])) for r in rows]
    pairs = list(zip(found, rows, strict=True))
    assert np.mean([abs(e.tempo_bpm / float(r["tempo_bpm"]) - 1) < 0.04 for e, r in pairs]) > 0.5
    assert np.mean([e.key == parse_key(r["key"]) for e, r in pairs]) > 0.45
