import numpy as np
import pytest
from scipy.spatial import Delaunay

from tagstudio.browse.layout import inside_polygon, lay_out
from tagstudio.browse.music import PITCH_CLASSES, TempoAndKey, chromagram, tempo_and_key
from tagstudio.browse.ranking import most_informative
from tests.support import sine, write_wav


@pytest.mark.parametrize(
    ("tempo_bpm", "notes", "key"),
    [(97, (57, 60, 64, 69), "A minor"), (132, (62, 66, 69, 74), "D major")],
)
def test_tempo_key_and_chroma_of_a_synthetic_chord(tmp_path, tempo_bpm, notes, key):
    chord = sum(sine(440 * 2 ** ((note - 69) / 12), 20, level=0.2) for note in notes)
    beats = np.exp(-12 * (np.arange(len(chord)) / 16000 % (60 / tempo_bpm)))
    path = write_wav(tmp_path / "a.wav", chord * beats)
    found = tempo_and_key(path)
    assert (found.tempo_bpm, found.key) == (pytest.approx(tempo_bpm, abs=1), key)
    strongest = np.argsort(-chromagram(path, 10, 500).mean(axis=0))[:3]
    assert {PITCH_CLASSES[n] for n in strongest} == {PITCH_CLASSES[note % 12] for note in notes}
    assert tempo_and_key(write_wav(tmp_path / "silent.wav", np.zeros(99_000))) == TempoAndKey()


@pytest.mark.parametrize("count", [4, 120])
def test_the_map_keeps_like_with_like(count):
    rng, kinds = np.random.default_rng(0), np.arange(count) % 2
    places = lay_out((0.6 * np.eye(5)[kinds] + 0.1 * rng.random((count, 5))).astype(np.float32))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(count)
    assert count == 4 or (kinds[distances.argmin(axis=1)] == kinds).all()
    assert abs(places[kinds == 0].mean(axis=0) - places[kinds == 1].mean(axis=0)).max() > 0.5
    assert np.isfinite(lay_out(np.ones((count, 1), np.float32))).all()


def test_the_lasso_agrees_with_a_triangulation():
    places, corners = (
        np.random.default_rng(0).random((500, 2)),
        np.array([(0.1, 0.1), (0.9, 0.1), (0.6, 0.8), (0.1, 0.1)]),
    )
    assert (
        inside_polygon(places, corners) == (Delaunay(corners[:3]).find_simplex(places) >= 0)
    ).all()


def test_the_queue_prefers_doubt_and_variety_and_skips_what_is_judged():
    profiles = np.array(
        [[0.5, 0.5, 0], [0.5, 0.49, 0], [0, 0.4, 0.6], [0.99, 0, 0], [0.5, 0.5, 0.5]]
    )
    assert most_informative(profiles, np.array([[1], [1], [1], [1], [0]]), 9)[:3] == [0, 2, 1]
    assert 4 not in most_informative(profiles, np.array([[1], [1], [1], [1], [0]]), 9)
