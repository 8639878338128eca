from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tagstudio.dataset import UNKNOWN, Example
from tagstudio.learners.site_prior import fit_site_prior
from tagstudio.predictors.site_prior import distances_km

HEARD = np.array([0.3, 0.3], np.float32)


def prior_of(sites, targets, positions=None, *, groups=None, single_label=False):
    examples = [Example(Path(), "", site=s, position=(positions or {}).get(s)) for s in sites]
    groups = np.arange(len(sites)) if groups is None else groups
    return fit_site_prior(
        examples, np.array(targets, np.int8), groups, weight=0.5, single_label=single_label
    )


def marsh_and_wood(**options):
    return prior_of(["marsh"] * 10 + ["wood"] * 10, [[1, 0]] * 10 + [[0, 1]] * 10, **options)


def test_a_share_of_the_sites_evidence_is_added_in_log_odds():
    prior = marsh_and_wood()
    marsh = (np.array([10, 0]) + prior.smoothing / 2) / (10 + prior.smoothing)
    np.testing.assert_allclose(prior.frequencies("marsh"), marsh)
    odds = 0.3 / 0.7 * np.sqrt(marsh / (1 - marsh))
    np.testing.assert_allclose(prior.adjust(HEARD, "marsh"), odds / (1 + odds), rtol=1e-5)


def test_classes_still_sum_to_one():
    adjusted = marsh_and_wood(single_label=True).adjust(np.array([0.5, 0.5]), "wood")
    assert adjusted.sum() == pytest.approx(1) and adjusted[1] > 0.6


@pytest.mark.parametrize("place", [("",), ("moor",), ("moor", (10.0, 10.0))])
def test_an_unknown_site_changes_nothing(place):
    np.testing.assert_allclose(marsh_and_wood().adjust(HEARD, *place), HEARD, rtol=1e-6)


def test_certainty_survives():
    adjusted = marsh_and_wood().adjust(np.array([0, 1], np.float32), "marsh")
    np.testing.assert_allclose(adjusted, [0, 1], atol=1e-6)


@pytest.mark.parametrize("sites", [["", ""], ["marsh", ""], ["marsh", "marsh"]])
def test_it_takes_two_sites(sites):
    assert prior_of(sites, [[1], [0]]) is None


def test_unknown_labels_are_not_counted():
    prior = prior_of(["a"] * 4 + ["b"] * 4, [[1, 1], [1, 0]] * 2 + [[0, UNKNOWN]] * 4)
    assert prior.frequencies("b")[1] == pytest.approx(0.5)
    assert prior.frequencies("b")[0] < 0.3


def test_sites_that_differ_only_by_their_groups_luck_are_hardly_trusted():
    groups = np.repeat(np.arange(60), 5)
    targets = (np.random.default_rng(0).random((60, 8)) < 0.3)[groups]
    prior = prior_of([str(group % 12) for group in groups], targets, groups=groups)
    heard = np.full(8, 0.3, np.float32)
    assert max(np.abs(prior.adjust(heard, site) - heard).max() for site in prior.sites) < 0.03


def test_neighbours_share_strength_even_across_the_date_line():
    positions = {f"east {n}": (-17 + n / 200, 179.999 * (-1) ** n) for n in range(4)}
    positions |= {f"west {n}": (-17 + n / 200, 170.0) for n in range(4)}
    sites = list(positions) * 3
    targets = [[1, 0] if site.startswith("east") else [0, 1] for site in sites]
    placed, unplaced = prior_of(sites, targets, positions), prior_of(sites, targets)
    assert placed.frequencies("east 0")[0] > unplaced.frequencies("east 0")[0] + 0.05
    assert placed.frequencies("new", (-17.0, -179.99))[0] > 0.8
    np.testing.assert_allclose(placed.adjust(HEARD, "new", (50.0, 0.0)), HEARD, rtol=1e-6)
    np.testing.assert_allclose(replace(placed, weight=0).adjust(HEARD, "east 0"), HEARD, rtol=1e-6)


def test_a_degree_of_latitude_is_111_km():
    assert distances_km(np.array([44.0, -122]), np.array([[45.0, -122]])) == pytest.approx(
        [111.2], abs=0.1
    )
