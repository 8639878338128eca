import numpy as np
import pytest

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.errors import FileError
from tagstudio.formats.datasets import read_dataset
from tests.formats.test_table_layouts import save

SHARES = {"a.wav": (0.4, 0.5, 0), "b.wav": (1, 0.05, 0), "c.wav": (0, 0.75, 1)}
NAMES = ("calm", "mood: Sad", "piano")


def wide(cell, title="{}"):
    rows = ((name, *map(cell, shares), 120.5) for name, shares in SHARES.items())
    return [("file", *map(title.format, NAMES), "tempo"), *rows]


LAYOUTS = {
    "fractions": wide(float),
    "decimal commas": wide(lambda share: f"{share:.2f}".replace(".", ",")),
    "percentages": wide(lambda share: f"{share * 100:g}\u00a0%" if share else ""),
    "percent in the title": wide(lambda share: round(share * 100), "{} (%)"),
    "ratios": wide(lambda share: f"{share * 20:g}/20"),
    "declared": wide(float, "Votes: {}"),
    "lists": [
        ("file", "labels"),
        ("a.wav", "calm=0.4; mood: Sad = 50%"),
        ("b.wav", "calm;mood: Sad=0,05;piano=0"),
        ("c.wav", "mood: Sad=0.25;piano=1"),
        ("c.wav", "mood: Sad=0.75"),
    ],
}


def read(tmp_path, rows, how=(",", "utf-8")):
    return read_dataset(save(tmp_path / f"a.{'xlsx' if how == 'xlsx' else 'csv'}", rows, how))


@pytest.mark.parametrize("how", ["xlsx", (",", "utf-8"), (";", "utf-8-sig")])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_way_of_writing_shares_reads_the_same(tmp_path, layout, how):
    said = {e.name: e.labels for e in read(tmp_path, LAYOUTS[layout], how).examples}
    assert {name: tuple(map(each.share, NAMES)) for name, each in said.items()} == SHARES
    assert list(map(said["a.wav"].verdict, NAMES)) == [ABSENT, PRESENT, ABSENT]
    assert said["b.wav"].present == {"calm"}


def test_a_share_can_be_unknown(tmp_path):
    labels = read(tmp_path, [*wide(float), ("d.wav", "NA", 0.3, 0, "")]).examples[-1].labels
    assert list(map(labels.verdict, NAMES)) == [UNKNOWN, ABSENT, ABSENT]
    assert labels.votes == {"mood: Sad": 0.3}


@pytest.mark.parametrize(
    "rows",
    [
        [*wide(float), ("d.wav", 1.4, 0, 0, "")],
        [*wide(float), ("d.wav", "most", 0, 0, "")],
        [*LAYOUTS["lists"][:4], ("d.wav", "calm=140%")],
    ],
)
def test_a_share_that_cannot_be_is_named_with_its_line(tmp_path, rows):
    with pytest.raises(FileError, match=r"Line 5 has “.*share of the votes"):
        read(tmp_path, rows)


@pytest.mark.parametrize("decimals", [2, 3, 4, 15])
def test_rounded_votes_of_panels_of_any_size_are_votes(tmp_path, decimals):
    rng = np.random.default_rng(0)
    listeners = rng.integers(3, 150, (30, 1))
    shares = (rng.binomial(listeners, 0.4, (30, 6)) / listeners).round(decimals)
    rows = [("file", *"abcdef"), *((f"{n}.wav", *row) for n, row in enumerate(shares.tolist()))]
    found = [list(map(e.labels.share, "abcdef")) for e in read(tmp_path, rows).examples]
    assert np.array(found) == pytest.approx(shares)


@pytest.mark.parametrize("decimals", [3, 4, 8])
def test_a_models_scores_are_refused_unless_they_are_declared(tmp_path, decimals):
    scores = np.random.default_rng(0).random((30, 6)).round(decimals).tolist()
    rows = [(f"{n}.wav", *row) for n, row in enumerate(scores)]
    with pytest.raises(FileError, match=r"a model's scores.*“votes: a”"):
        read(tmp_path, [("file", *"abcdef"), *rows])
    declared = read(tmp_path, [("file", *(f"votes: {name}" for name in "abcdef")), *rows])
    assert declared.examples[0].labels.votes["a"] == pytest.approx(scores[0][0])


@pytest.mark.parametrize(
    ("rows", "details"),
    [
        ([("labels", "calm"), ("owl", 0.4), ("", 0)], {"calm": "0.4"}),
        ([("owl", "Confidence"), (1, 0.4), (0, 0), (0, 0.3)], {"Confidence": "0.4"}),
        ([("owl", "wind"), (1, 0.4), (0, 0.9), (0, 1.3)], {"wind": "0.4"}),
        ([("owl", "wind"), (1, 0.4817263), (0, 0), (0, 0.1928371)], {"wind": "0.4817263"}),
    ],
)
def test_other_numbers_stay_columns_of_the_library(tmp_path, rows, details):
    named = [(f"{n}.wav" if n else "file", *row) for n, row in enumerate(rows)]
    first = read(tmp_path, named).examples[0]
    assert (first.labels.present, first.labels.votes, first.details) == ({"owl"}, {}, details)


def test_labels_with_an_equals_sign_stay_labels(tmp_path):
    names = ["tempo=120", "take=1", "meter=3/4", "a=b"]
    (example,) = read(tmp_path, [("file", "labels"), ("a.wav", ";".join(names))]).examples
    assert example.labels.present == set(names)
