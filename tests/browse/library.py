"""A library of four recordings to search, and the tags of five models."""

import numpy as np

from tagstudio.browse.conditions import Listing
from tagstudio.browse.scores import ScoreTable, Tagging
from tagstudio.browse.text_index import TextIndex

MODELS = {
    "starter": (
        "genre: Jazz; genre: Electronic; genre: New Age; genre: Pop/Rock; genre: R&B; genre: Rap; "
        "genre: Vocal; mood: Calm/Peaceful; mood: Gentle; mood: Happy; mood: Cheerful; "
        "instrument: Piano; instrument: Guitar; instrument: Strings; instrument: Drums; "
        "instrument: Harpsichord; instrument: Flute; voice: Singing; voice: Instrumental; "
        "voice: Female; voice: Male; voice: Choir; tempo: Slow; tempo: Fast; dynamics: Loud"
    ),
    "genres": "genre: Jazz; voice: Singing; voice: Instrumental",
    "musicnn": (
        "rock; hard rock; female vocalists; female vocalist; male vocalists; Mellow; instrumental; "
        "acoustic; guitar; Hip-Hop; rnb; 80s; jazz"
    ),
    "yamnet": (
        "Singing; Choir; Music; Violin, fiddle; Bowed string instrument; Drum kit; Bass drum; "
        "Drum and bass; Bass guitar; Electric guitar; Sad music; Music of Africa"
    ),
    "own": "Robin song; Robin call; no call; 鳥; viola da gamba; singer: woman",
}
COLUMNS = {
    "Title": ["Sonata in F sharp minor", "No Surprises", "Symphony no 5", "Harp 12:30"],
    "Artist": ["Voices of Music", "Miles Davis", "Dvořák", "Solo Women Singers"],
    "Year": ["1959", "1960-03-01", "c. 1969", ""],
    "Key": ["F♯ minor", "D♭ major", "A♭ minor", ""],
    "Date": ["2024-04-30", "2024-05-01", "2024-05-31", ""],
    "Time": ["23:10:00", "05:30:10", "12:00:00", ""],
    "Opus number": ["5", "15", "Op. 5 No. 2", ""],
    "Rating": ["3,5", "-1", "1,200", "good"],
    "Tempo": np.array([120, 120.3, 90, np.nan]),
    "Length": np.array([200, 215, 59, 600.0]),
}
CELLS = {t: TextIndex(c) if isinstance(c, list) else c for t, c in COLUMNS.items()}


def listing(verdicts=None):
    return Listing(np.arange(4), {t: lambda t=t: CELLS[t] for t in CELLS}, verdicts or {})


def tagging(name, scores=None, rows=range(4)):
    """Every threshold is 0.3, and every score that is not given is 0.1."""
    labels = tuple(MODELS[name].split("; "))
    table = ScoreTable(range(4), len(labels))
    matrix = np.array([(scores or {}).get(label, [0.1] * 4) for label in labels]).T
    table.update({row: matrix[row] for row in rows}, ())
    return Tagging(0, name, labels, np.full(len(labels), 0.3), table)
