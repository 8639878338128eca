"""The model cards: what each ready model is, where it comes from, and its limits."""

from tagstudio.models.model import Card

_NON_COMMERCIAL = "For non-commercial use only."
_MIXED_FROM = (
    "ambience from open-source relaxation apps (mixed or unstated terms), ESC-50 (Piczak 2015, "
    "CC BY-NC 3.0), the 4Q and Magnatune songs, birds of NIPS4B and scikit-maad (no terms stated, "
    "and BSD), freely licensed voices and town sounds from Debian's packages, and synthetic "
    "backgrounds, rooms and microphones, with Google's YAMNet (Apache 2.0) as a teacher."
)

CARDS = {
    "starter-music": Card(
        "music",
        "16 genres, 25 moods, 9 instruments, kinds of voice, and slow, fast, quiet and loud.",
        "Genres and moods come from AllMusic's tags of the 4Q songs (Panda, Malheiro and Paiva "
        "2018) and the genres of Emotify's Magnatune songs (Aljanaki, Wiering and Veltkamp 2016). "
        "It also heard freely licensed music from Debian's game packages, and synthetic "
        "performances of scores from music21's corpus; their genres are model-labelled unless the "
        "files state them. All instrument, voice, tempo and dynamics labels are model-labelled, by "
        "Pons and Serra's MTT_musicnn, MTT_vgg and MSD_vgg, and by Google's YAMNet.",
        _NON_COMMERCIAL,
        "It knows about 1,200 Western songs and pieces, and most of the classical ones are "
        "baroque. It hears the instruments that stand out, not all that play: a lute is a Guitar, "
        "and a recorder a Flute. Cello, Harpsichord, Flute, Choir and Opera had few examples. "
        "Female and Male describe how a voice sounds. Quiet and Loud are the music's character, "
        "whatever the file's level. Moods are one publisher's words. Vocal is the genre of "
        "standards and crooners, not the presence of singing.",
        {"genre: Vocal": "Vocal pop (genre)"},
    ),
    "starter-scenes": Card(
        "sounds",
        "Nine kinds of place, a quiet room, speech, applause and music.",
        f"Trained on mixtures of {_MIXED_FROM} The labels are model-labelled, from the files' "
        "names and sources: nobody listened.",
        _NON_COMMERCIAL,
        "It gives any place the nearest of its labels: cafe is any crowd indoors, a park is "
        "forest, and vehicle is the inside of a bus, tram or train. It learnt each place from 8 to "
        "25 recordings, and buses only from synthetic ones. It is often wrong on city recordings "
        "from a small loudspeaker, and may take a still park for a quiet room.",
    ),
    "starter-sounds": Card(
        "sounds",
        "50 everyday sounds, speech, music, traffic, crowds and quiet.",
        f"Trained on mixtures of {_MIXED_FROM} All but ESC-50's own clips are model-labelled.",
        _NON_COMMERCIAL,
        "It names the sounds in five seconds, not the place, and only from its list. A background "
        "alone may have no name. Of two sounds at once, it seldom names both. Quiet is an "
        "empty room under about -45 dB of full scale.",
    ),
    "starter-birds": Card(
        "birds",
        "Calls and songs of 51 birds, 9 insects and a frog of western Europe.",
        "Trained on the NIPS4B 2013 bird challenge.",
        _NON_COMMERCIAL,
        "Most species have under twenty examples, from one kind of recorder. A species that it "
        "does not know can be mistaken for one that it does, so its thresholds are high. Do not "
        "use it outside western Europe.",
    ),
    "musicnn": Card(
        "music",
        "50 Last.fm tags: genres, moods, decades and voices.",
        "By Pons and Serra, trained on the Million Song Dataset, and issued by Alonso-Jiménez and "
        "others at the Music Technology Group.",
        "CC BY-NC-SA 4.0",
        "Western popular music. It has no tag for classical music.",
    ),
    "yamnet": Card(
        "sounds",
        "521 kinds of sound, from speech and instruments to engines and weather.",
        "By Google, trained on AudioSet.",
        "Apache 2.0",
        "It names sounds, not places or species, and its scores are not calibrated.",
    ),
    "birdnet": Card(
        "birds",
        "About 6,500 species worldwide, mostly birds.",
        "BirdNET 2.4, by Kahl, Wood, Eibl and Klinck (Cornell Lab of Ornithology and Chemnitz "
        "University of Technology).",
        "CC BY-NC-SA 4.0",
        "Its scores are not probabilities, and differ in meaning between species. Without a "
        "species list or a place it also names birds of other continents.",
    ),
}
