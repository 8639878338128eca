import pytest

from tagstudio.dataset import Spellings
from tagstudio.formats.annotations.scores import table_scores
from tagstudio.segments import Segment

OWL = ("Tawny Owl (Strix aluco)", "Strix aluco_Tawny Owl", "Strix aluco, Tawny Owl")


def scores(title, *cells):
    return table_scores([Segment(0, 1, extra={title: cell}) for cell in cells])


@pytest.mark.parametrize(
    "title",
    ["Score", "confidence", "det_prob", "TopScore", "Probability", "MATCH RATIO", "Konfidenz", "p"],
)
def test_a_score_is_known_whatever_the_program_calls_it(title):
    assert scores(title, "0.11", "", "1") == [0.11, None, 1]


@pytest.mark.parametrize(
    ("title", "cells", "expected"),
    [
        ("Confidence", ["1", "2", "3"], [None] * 3),
        ("Confidence", ["1.0", "2.5"], [None] * 2),
        ("Confidence", ["1", "1"], [None] * 2),
        ("Confidence", ["high"], [None]),
        ("Avg Entropy (bits)", ["0.4"], [None]),
        ("Confidence", ["1.0000"], [1]),
        ("Score", ["85", "7"], [0.85, 0.07]),
        ("Score (%)", ["5"], [0.05]),
        ("logit", ["0.0", "-2.2"], [0.5, pytest.approx(0.09975, abs=1e-4)]),
    ],
)
def test_a_persons_rating_is_no_score_and_other_scales_become_probabilities(title, cells, expected):
    assert scores(title, *cells) == expected


@pytest.mark.parametrize("first", OWL)
def test_a_species_is_one_label_however_it_is_spelt(first):
    spell = Spellings([first])
    assert {spell(each) for each in (*OWL, "tawny owl", "Strix_aluco")} == {first}
    assert spell("Strix aluco_Waldkauz") == first


def test_a_plain_name_learns_its_scientific_one_and_keeps_it():
    spell = Spellings(["Tawny Owl"])
    assert spell("Tawny Owl", "Strix aluco") == "Tawny Owl"
    assert Spellings(["Tawny Owl"], spell.pairs)("Strix aluco") == "Tawny Owl"


@pytest.mark.parametrize(
    "labels",
    [
        ("Robin", "Robin (Alarm call)", "Wren (Alarm call)"),
        ("Strix aluco_Tawny Owl male", "Strix aluco_Tawny Owl female", "Tawny Owl"),
        ("Parus major_song", "Parus major_call"),
        ("Piano", "Piano (Left hand)", "Jazz", "Jazz (Bossa nova)"),
        ("Robin (Erithacus rubecula)", "Robin (Turdus migratorius)"),
        ("C", "C#", "C+"),
    ],
)
def test_other_labels_stay_apart(labels):
    assert tuple(map(Spellings(), labels)) == labels
