"""What people who work with music, wildlife and sound scenes call the things in the window."""

SYNONYMS = (
    "preferences settings options configure",
    "appearance theme dark light night",
    "quit exit close",
    "remove delete erase discard clear forget drop rid",
    "export save write download",
    "open load import add",
    "new create make",
    "rename name",
    "change edit correct fix set adjust",
    "find search filter look detect",
    "scan classify identify recognise recognize predict",
    "shortcuts keys keyboard hotkeys bindings",
    "folder directory card",
    "collection dataset library",
    "label tag annotate species class genre mood keyword",
    "species bird bat frog animal taxon",
    "box annotation selection region",
    "call vocalisation vocalization syllable event",
    "recording audio file song track piece tune clip wav mp3",
    "section segment verse chorus form structure",
    "site location place station",
    "scene room environment ambience",
    "model classifier network recogniser recognizer",
    "recipe algorithm method",
    "threshold cutoff confidence",
    "spectrogram sonogram",
    "play pause stop hear",
    "loop repeat",
    "start rewind beginning",
    "back backwards rewind",
    "forward skip ahead",
    "like similar similarity resemble alike",
    "tempo bpm",
    "halve half",
    "train fit learn teach",
    "evaluate evaluation test validate score",
    "review validate verify check vet audit",
    "measures metrics scores accuracy",
    "curves roc auc",
    "mistakes errors wrong",
    "confusion matrix",
    "figure picture image plot chart graph screenshot png pdf svg",
    "table csv spreadsheet excel list results",
    "listen microphone mic input device",
    "present fullscreen projector presentation",
    "pane panel dock sidebar",
    "hide close collapse",
    "enlarge bigger larger grow wider",
    "shrink smaller narrower",
    "merge join combine",
    "split cut divide",
    "cluster group",
    "colour color",
    "catalogue catalog metadata",
    "about version licence license",
    "demo example tutorial tour",
    "ready pretrained download",
    "missing relink locate",
    "confirm accept yes",
    "undo revert",
    "zoom magnify",
)
"""Each word of a line may stand for any other."""

SUBJECTS = {
    "About TagStudio": "manual documentation",
    "Calendar": "effort dates coverage gaps battery",
    "Columns…": "fields",
    "Contrast": "brightness gain levels",
    "Denoise": "noise reduction background",
    "Detected": "species list detections results",
    "Export Annotations…": "Raven selection table Audacity Sonic Visualiser JAMS boxes",
    "Export Playlist…": "m3u",
    "Export Table…": "results library labels",
    "Frequency scale": "mel log linear axis",
    "Import Deployment Table…": "gps coordinates time zone utc",
    "Latitude and longitude": "gps coordinates position",
    "Library": "next previous recording list",
    "Listen or Stop": "microphone off",
    "Mistakes": "false positive negative alarm missed",
    "More Like This": "recordings recommend find sound",
    "Preferences…": "dark light volume output speaker headphones text font size bigger smaller",
    "Ready Models…": "BirdNET YAMNet",
    "Reference pitch": "tuning baroque concert diapason 415 440",
    "Remove from Library": "recording",
    "Review": "validate verify detections false positive",
    "Shortcuts": "manual documentation guide",
    "Speed": "playback rate slow slower down fast faster up time expansion",
    "Start time": "clock date zone utc",
    "Summary": "occupancy richness activity presence diversity",
    "Tempo and Key": "chroma tonality major minor fast song",
    "Window size in samples": "fft resolution spectrogram",
}
"""By title, what an entry is wanted for but does not say."""

FILLERS = frozenset(
    {"a", "all", "an", "and", "as", "by", "can", "do", "for", "from", "go", "how", "i", "in", "is"}
    | {"it", "me", "my", "of", "on", "show", "tab", "the", "this", "to", "with"}
    | {"get", "that", "turn", "what", "where", "which"}
)
"""Need not be found"""

RISKY_VERBS = frozenset(
    {"remove", "delete", "discard", "clear", "reset", "quit", "hide", "use", "accept", "rest"}
    | {"halve", "double", "give", "confirm", "reject"}
)
"""A title that begins with one takes something away, or changes data without asking."""
