import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.browse.query import Vocabulary
from tagstudio.browse.text_index import TextIndex, folded

LABELS = (
    "genre: Jazz",
    "genre: Electronic",
    "genre: New Age",
    "genre: Pop/Rock",
    "genre: R&B",
    "mood: Gentle",
    "Robin song",
    "Robin call",
    "鳥",
)


def parse(query, texts=("miles davis", "dvorak")):
    return Vocabulary(LABELS).parse(query, lambda word: any(word in text for text in texts))


@pytest.mark.parametrize(
    ("query", "meaning"),
    [
        (
            "gentle JAZZ -electronic",
            [(True, "mood: Gentle"), (True, "genre: Jazz"), (False, "genre: Electronic")],
        ),
        (
            "-new age rock r&b",
            [(False, "genre: New Age"), (True, "genre: Pop/Rock"), (True, "genre: R&B")],
        ),
        (
            "genre: jazz elec jazzy 鳥",
            [
                (True, "genre: Jazz"),
                (True, "genre: Electronic"),
                (True, "genre: Jazz"),
                (True, "鳥"),
            ],
        ),
        ("robin", [(True, "Robin song", "Robin call")]),
        ('Dvořák -"miles davis" -', [(True,), (False,)]),
    ],
)
def test_words_find_their_labels_or_are_text(query, meaning):
    terms = parse(query)
    assert [(term.wanted, *term.labels) for term in terms] == meaning
    assert all(term.found for term in terms)


def test_an_unknown_word_is_named_with_a_suggestion():
    assert str(parse("jazz gentel")[1]) == "No tag or text matches “gentel”. Did you mean “gentle”?"
    assert not parse('"jazz"')[0].found


@given(st.text(max_size=40))
def test_no_word_of_any_query_is_lost(query):
    typed = "".join(c for c in query if c.isalnum())
    assert "".join(c for term in parse(query) for c in term.text if c.isalnum()) == typed


@given(st.lists(st.text("abÉ é", max_size=4), max_size=12), st.text("abe", min_size=1, max_size=2))
def test_the_index_searches_and_sorts_as_plain_python_does(texts, word):
    index = TextIndex(texts)
    assert index.contains(word).tolist() == [word in folded(text) for text in texts]
    assert [folded(texts[n]) for n in np.argsort(index.ranks) if texts[n]] == sorted(
        folded(t) for t in texts if t
    )
