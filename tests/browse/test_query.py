"""How searches are understood, and which rows they find."""

import tomllib
from importlib.resources import files
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagstudio.browse.matching import best_window, find, reasons
from tagstudio.browse.query import parse
from tagstudio.browse.synonyms import synonyms, words_of
from tagstudio.browse.text_index import TextIndex, folded
from tagstudio.browse.vocabulary import Vocabulary
from tagstudio.errors import SettingError
from tests.browse.library import MODELS, listing, tagging


def understood(query, *models):
    return parse(query, Vocabulary([tagging(name) for name in models or ["starter"]]), listing())


def meanings(query, *models):
    return [line.split(" → ")[1] for line in understood(query, *models).lines if " → " in line]


def answer(query, taggings, verdicts=None):
    rows, own = listing(verdicts), {label for label, _ in verdicts or {}}
    return find(parse(query, Vocabulary(taggings, own), rows), rows)


FEMALE = "female vocalists or female vocalist"


@pytest.mark.parametrize(
    ("model", "queries", "meaning"),
    [
        (
            "musicnn",
            "female voice; female voices; woman singing; Women Singers; female voi",
            FEMALE,
        ),
        ("musicnn", "voice female; female; songs with female vocals", FEMALE),
        ("musicnn", "male voice; man singing; male", "male vocalists"),
        ("musicnn", "voice; singing", "the opposite of instrumental"),
        ("musicnn", "calm; peaceful music", "Mellow"),
        ("musicnn", "rap; hip hop; hiphop", "Hip-Hop"),
        ("musicnn", "R&B; rhythm and blues", "rnb"),
        ("musicnn", "eighties", "80s"),
        ("starter", "female voice; woman singing; voice: female; female voi", "voice: Female"),
        ("starter", "soprano; lead female vocals", "voice: Female (the nearest tag)"),
        ("starter", "choral music; choirs; choir singing", "voice: Choir"),
        (
            "starter",
            "violin; fiddles; solo cello; viola da gamba",
            "instrument: Strings (the nearest tag)",
        ),
        ("starter", "solo piano; grand piano; keyboard", "instrument: Piano (the nearest tag)"),
        ("starter", "pianos; pianoforte; piano pieces; instrument:piano", "instrument: Piano"),
        ("starter", "calm; relaxing; calm peaceful; mood:serene", "mood: Calm/Peaceful"),
        ("starter", "vocal; vocals; singers", "voice: Singing"),
        ("starter", "genre:vocal", "genre: Vocal"),
        ("starter", "happy", "mood: Happy"),
        ("starter", "merry", "mood: Happy or mood: Cheerful"),
        ("starter", "slow; slow tempo; adagio; tempo: slow; tempo:slow", "tempo: Slow"),
        ("starter", "up-tempo; fast-paced; very quick", "tempo: Fast"),
        ("starter", "new age; genre: new age; New-Age", "genre: New Age"),
        ("starter", "rock; pop/rock; genre:rock", "genre: Pop/Rock"),
        ("starter", "elec", "genre: Electronic"),
        ("yamnet", "violin; fiddle; violins", "Violin, fiddle"),
        ("yamnet", "strings", "Bowed string instrument"),
        ("yamnet", "drums", "Drum kit"),
        ("yamnet", "sad; melancholy", "Sad music"),
        ("yamnet", "drum and bass", "Drum and bass"),
        ("yamnet", "african music; music of africa", "Music of Africa"),
        ("yamnet", "instrumental", "the opposite of Singing"),
        ("own", "robin; robins", "Robin song or Robin call"),
        ("own", "robin calls; call robin", "Robin call"),
        ("own", "no call", "no call"),
        ("own", "鳥", "鳥"),
        ("own", "viols; gamba", "viola da gamba"),
        ("own", "female voice", "singer: woman"),
    ],
)
def test_everyday_words_find_their_tag_and_no_part_of_them_is_text(model, queries, meaning):
    queries = queries.split("; ")
    assert {q: meanings(q, model) for q in queries} == {q: [meaning] for q in queries}


def test_a_word_that_narrows_a_tag_counts_if_it_is_a_tag_too():
    assert meanings("acoustic guitar", "musicnn") == ["acoustic", "guitar"]


def test_rejecting_one_of_several_labels_leaves_the_others():
    known = [tagging("starter", {"mood: Happy": [0.9] * 4, "mood: Cheerful": [0.5, 0.1, 0, 0]})]
    found = answer("merry", known, {("mood: Happy", False): [0, 1]})
    assert found.scores[:3].tolist() == pytest.approx([0.5, 0.1, 0.9])
    assert found.matches.tolist() == [True, False, True, True]


def test_female_voice_finds_singers_and_not_voices_of_music():
    found = answer(
        "female voice", [tagging("musicnn", {"female vocalists": [0.01, 0.2, 0.9, 0.5]})]
    )
    assert found.ranked(np.arange(4)).tolist() == [2, 3, 1, 0]
    assert found.matches.tolist() == [False, False, True, True]


@pytest.mark.parametrize("query", ["female voice", "woman singing", "hurdy gurdy", "violin"])
def test_a_phrase_that_no_model_knows_stays_whole_and_can_be_taught(query):
    parsed = understood(query, "genres")
    assert parsed.warnings == (f"No tag or text matches “{query}”.",)
    assert parsed.teachable == query


def test_a_stand_in_or_mere_text_can_be_taught_but_a_tag_needs_no_teaching():
    assert [understood(q).teachable for q in ("calm viola", "harp", "calm piano", "15")] == [
        "viola",
        "harp",
        "",
        "",
    ]


def test_a_misspelling_gets_a_suggestion():
    assert understood("jazz gentel").warnings == (
        "No tag or text matches “gentel”. Did you mean “gentle”?",
    )
    assert understood('"jazz"').warnings == ("No text matches “jazz”.",)


@pytest.mark.parametrize(
    ("queries", "reading"),
    [
        (
            "jazz -electronic; jazz, nothing electronic; jazz but not electronic; "
            "non-electronic jazz; jazz without anything too electronic; jazz NOT electronic",
            "jazz; not electronic",
        ),
        ("anything but rap; no rap; !rap; not not not rap", "not rap"),
        ("calm piano or guitar; calm (piano | guitar); calm piano/guitar", "calm; piano or guitar"),
        ("piano, flute or guitar; piano, flute, or guitar", "piano or flute or guitar"),
        ("calm, flute or guitar", "calm; flute or guitar"),
        (
            "no drums or guitar; -(drums or guitar); without drums or guitar",
            "not (drums or guitar)",
        ),
        ("neither drums nor guitar; no drums, no guitar", "not drums; not guitar"),
        ("drumless", "not drum"),
        ("-drums or guitar", "not drums or guitar"),
        (
            "slow piano or fast guitar; (slow piano) or (fast guitar",
            "(slow and piano) or (fast and guitar)",
        ),
        ("piano or; piano no; or piano; piano )", "piano"),
    ],
)
def test_or_and_not_are_read_as_people_write_them(queries, reading):
    for query in queries.split("; "):
        said = {line.split(" → ")[0] for line in understood(query).lines if " → " in line}
        assert said == set(reading.split("; ")), query


@pytest.mark.parametrize(
    ("queries", "rows"),
    [
        ("tempo>120; tempo > 120; tempo:>120; BPM>120.1; faster than 120 bpm", [1]),
        ("tempo>=120; tempo:120; tempo≥120; 120 bpm; tempo:100..; tempo:110-130", [0, 1]),
        ("tempo<120; tempo:..100; tempo:80 .. 100; length<1:00; length<1min", [2]),
        (
            "year:1960..1969; year:1960s; year:1960-69; after 1959; the 1960s",
            [1, 2],
        ),
        ("key:minor; key=MIN; minor key; in a minor key", [0, 2]),
        ('key:"F# minor"; key:F♯m; key:Gb minor; key:“g flat minor”; key:f#; F# minor', [0]),
        ("key:C#; key:c sharp major; key:Db; in D-flat major", [1]),
        ('key:"G# minor"; key:Abm', [2]),
        ("key!=minor; -key:minor; not key:minor", [1, 3]),
        ('key:""; length>5:00; year="" ; harp; 12:30', [3]),
        ("date:2024-05; date>2024-04-30; date:2024-5-1..2024-05-31; date>2024-04", [1, 2]),
        ("time:22:00..5:30; time<6:00 or time>=23:00", [0, 1]),
        ('opus_number:5; "opus number":5; opus number<10', [0, 2]),
        ("rating:3..4; rating=3,5; artist:voices", [0]),
        ('rating<0; artist:miles; artist="miles davis"; no surprises; davis miles', [1]),
        ('rating>1000; dvorak; symphony no 5; songs by Dvořák -"miles davis" -', [2]),
        ("piano>0.5; piano>50%; instrument:piano>=0.6; piano:0.6..1", [0, 3]),
        ("female voice>0.5; woman singing > .5; piano<0.15", [1]),
        ("piano>0.5 key:minor; piano>0.5, year<1960", [0]),
        ("piano score>0.5", [0, 3]),
        ("piano>0.8 or artist:miles", [1, 3]),
    ],
)
def test_conditions_and_text_list_only_the_rows_that_pass(queries, rows):
    scores = {"instrument: Piano": [0.625, 0.1, 0.4, 0.9], "voice: Female": [0.1, 0.7, 0.1, 0.1]}
    queries, known = queries.split("; "), [tagging("starter", scores)]
    listed = {q: np.flatnonzero(answer(q, known).listed).tolist() for q in queries}
    assert listed == dict.fromkeys(queries, rows)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("tempo>quick", "Tempo needs a number.*not “quick”"),
        ("tempo>", "Give a value after tempo>"),
        ("tmpo>3", "no column or tag “tmpo”. Did you mean “Tempo”"),
        ("zzz:3", "The columns are Title, Artist"),
        ("year:1969..1960", "runs backwards. Write 1960..1969"),
        ("date:2024-06..2024-05", "runs backwards"),
        ("key:H#", "“H#” is not a key"),
        ("key>C", "Keys have no order"),
        ("artist>3", "Artist holds no numbers"),
        ("piano>80", "between 0 and 1"),
        ("score>0.5", "needs a tag"),
        ("(" * 50, "too many brackets"),
        ("jazz " * 200, "at most 500"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_condition_names_its_cause(query, cause):
    with pytest.raises(SettingError, match=cause):
        understood(query)


def test_a_search_says_what_it_left_out_and_what_it_could_not_know():
    assert understood("voices of music").lines[1:] == (
        "Left out: of, music",
        "To find “voices of music” as text, put it in quotes.",
    )
    assert "Tempo is empty for 1 of 4" in understood("tempo>1").warnings[0]


def test_the_score_is_a_product_and_a_match_needs_every_tag():
    piano, drums = np.array([0.9, 0.35, 0.25, 0.9]), np.array([0.2, 0.25, 0.01, 0.4])
    known = [tagging("starter", {"instrument: Piano": piano, "instrument: Drums": drums})]
    found = answer("piano, no drums", known)
    np.testing.assert_allclose(found.scores, piano * (1 - drums), rtol=1e-6)
    assert found.matches.tolist() == [True, True, False, False]
    assert found.ranked(np.arange(4)).tolist() == [0, 1, 3, 2]
    np.testing.assert_allclose(answer("piano or drums", known).scores, piano, rtol=1e-6)


def test_a_persons_word_beats_the_model_and_an_untagged_row_matches_nothing():
    known = [tagging("starter", {"instrument: Piano": [1, 0.1, 0.9, 0.9]}, rows=range(3))]
    said = {("piano", True): [1], ("instrument: Piano", False): [2]}
    assert answer("piano", known, said).ranked(np.arange(4)).tolist() == [1, 0, 2, 3]
    assert answer("no piano", known, said).matches.tolist() == [False, False, True, False]
    assert answer("mine", known, {("mine", True): [2]}).listed.tolist() == [0, 0, 1, 0]
    terms = parse("piano", Vocabulary(known, [label for label, _ in said]), listing()).terms
    assert [reasons(terms, listing(said), row) for row in range(4)] == [
        ["piano: 1.00, over its threshold"],
        ["piano: confirmed"],
        ["piano: rejected"],
        ["piano: not tagged yet"],
    ]


def test_each_word_goes_to_the_model_that_knows_it_best():
    assert meanings("jazz violin 80s", "starter", "musicnn", "yamnet") == [
        "genre: Jazz",
        "Violin, fiddle (yamnet)",
        "80s (musicnn)",
    ]


def test_another_model_speaks_for_rows_that_the_first_has_not_tagged():
    first = tagging("starter", {"genre: Jazz": [0.5] * 4}, rows=[0, 1])
    found = answer("jazz", [first, tagging("musicnn", {"jazz": [0.25] * 4})])
    assert found.scores.tolist() == [0.5, 0.5, 0.25, 0.25]


def test_the_best_window_is_where_all_the_tags_hold_together():
    known = tagging("genres")
    heard = np.array([[0.9, 0.9, 0.1], [0.7, 0.1, 0.1], [0.2, 0.0, 0.1]])
    terms = parse("jazz, no singing, year>1900", Vocabulary([known]), listing()).terms
    assert best_window(terms, {known: heard}) == 1


PIECES = [
    *[
        "piano",
        "female",
        "voice",
        "tempo",
        "key",
        "year",
        "date",
        "time",
        "rating",
        "genre",
        "score",
        "or",
        "no",
        "not",
        "but",
        "of",
        "bpm",
    ],
    *[
        "(",
        ")",
        '"',
        ",",
        "-",
        "!",
        ":",
        "=",
        "<",
        ">",
        "..",
        ".",
        "%",
        "/",
        "|",
        "#",
        "0",
        "120",
        "1960s",
        "5:30",
        "2024-05",
        "minor",
        "F",
        "non-",
        "²",
        "٣",
        "ß",
        "鳥",
    ],
    *" " * 12,
]
EVERY_MODEL = Vocabulary([tagging(name) for name in MODELS], ["mine"])


@settings(max_examples=600, derandomize=True)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join))
def test_any_input_gives_an_answer_or_a_clear_error(query):
    try:
        found = find(parse(query, EVERY_MODEL, listing()), listing())
    except SettingError as error:
        assert len(str(error).split()) > 3
    else:
        assert not (found.matches & ~found.listed).any()
        assert found.scores is None or not ((found.scores < 0) | (found.scores > 1)).any()


@given(st.lists(st.sampled_from(["piano", "calm", "davis", "zzz", "of", "music", "female"])))
def test_no_word_is_lost(words):
    parsed = understood(" ".join(words))
    assert all(word in " ".join(parsed.lines + parsed.warnings) for word in words)


def test_each_line_of_the_table_is_one_meaning_of_its_own():
    text = (files("tagstudio.resources") / "synonyms.toml").read_text("utf-8")
    lines = tomllib.loads(text)["same"]
    keys = [{synonyms().key(words_of(phrase)) for phrase in line.split(",")} for line in lines]
    assert all(len(each) == 1 for each in keys)
    assert len(set().union(*keys)) == len(lines)


@given(st.lists(st.text("abÉ é", max_size=4), max_size=12), st.text("abe", min_size=1, max_size=2))
def test_the_index_searches_and_sorts_as_plain_python_does(texts, word):
    with patch("tagstudio.browse.text_index._RUN", 5):
        index = TextIndex(texts)
    assert index.contains(word).tolist() == [word in folded(text) for text in texts]
    assert [folded(texts[n]) for n in np.argsort(index.ranks) if texts[n]] == sorted(
        folded(t) for t in texts if t
    )
