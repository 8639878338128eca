"""Searches, run on a library of four recordings. An input is the search, in UTF-8."""

import numpy as np

from tagstudio.browse.matching import best_window, find, reasons
from tagstudio.browse.phrases import NEGATIONS
from tagstudio.browse.query import parse
from tagstudio.browse.synonyms import synonyms
from tagstudio.browse.vocabulary import Vocabulary
from tests.browse.library import COLUMNS, MODELS, listing, tagging
from tests.fuzz.harness import clear_errors, damaged_text

MOST_BYTES = 600
_SEARCHES = (
    "calm piano or harp, nothing electronic, year<1970",
    "(slow piano or fast guitar) -drums score>0.2",
    'key:"F# minor" tempo:90..130 length>3:20 artist!=Dvořák',
    "piano>80% | genre:jazz, anything but rap",
    "female voice before 1970, 120-130 bpm, 1960s, in a minor key",
    "date:2024-04..2024-05-02 time:22:00..06:00 opus number:5 rating>=3,5",
    "“No Surprises” drumless non-vocal piano/guitar fast-paced",
    'Robin song, no call, 鳥, singer:woman year:1960-69 title="" key:Bb major',
    "piano, flute or guitar pianno female voi",
)
WORDS = (
    *(label for labels in MODELS.values() for label in labels.split("; ")),
    *(f"{title}{sign}" for title in (*COLUMNS, "score") for sign in (":", ">", "<=", "!=", "=")),
    *sorted(NEGATIONS),
    *sorted({word for search in _SEARCHES for word in search.split()}),
    *'()",|-!…≥/%&+:ßİǆ½\u0301\u200b\0\\[*',
    *("..", "or", "but", "min"),
)
_VERDICTS = {("Robin song", True): [0], ("genre: Jazz", False): [1], ("mine", True): [2]}
_ROWS, _OWN = listing(_VERDICTS), {label for label, _present in _VERDICTS}
_VOCABULARIES = (
    Vocabulary([tagging("starter", rows=range(3)), tagging("musicnn"), tagging("own")], _OWN),
    Vocabulary([tagging("yamnet")]),
    Vocabulary([], _OWN),
)
synonyms()


def seeds(_folder):
    return [search.encode() for search in _SEARCHES]


def mutate(data, rng, blindly):
    text = data.decode(errors="replace")
    if rng.random() < 0.3:
        return blindly(data)
    if rng.random() < 0.3:
        text = text[rng.randrange(len(text) + 1) :] + " " + rng.choice(WORDS)
    return damaged_text(text, rng, WORDS).encode()


def check(data, _folder):
    vocabulary = _VOCABULARIES[max(0, len(data) % 4 - 1)]
    with clear_errors(data):
        query = parse(data.decode(errors="replace"), vocabulary, _ROWS)
        found = find(query, _ROWS)
        assert set(found.ranked(_ROWS.ids)) >= set(np.flatnonzero(found.matches))
        if found.scores is not None:
            assert not ((found.scores < 0) | (found.scores > 1)).any()
        assert all(line.strip() for line in (*query.lines, *query.warnings))
        assert all(reasons(query.terms, _ROWS, 0))
        if heard := {each: each.scores.matrix for each in vocabulary.taggings}:
            assert 0 <= best_window(query.terms, heard) < len(_ROWS.ids)
