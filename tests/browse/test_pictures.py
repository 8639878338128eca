import numpy as np
import pytest
from scipy.spatial import Delaunay

from tagstudio.browse.layout import inside_polygon, lay_out
from tagstudio.browse.ranking import most_informative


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
