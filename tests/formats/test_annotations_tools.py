"""Tables as other tools write them."""

import json

import pytest

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.columns import AnnotationColumnsError
from tagstudio.formats.annotations.files import FORMATS, is_annotation_file, read_annotations
from tagstudio.formats.annotations.table_files import preview_table
from tagstudio.segments import Segment

WARBLER = '"","sound.files","channel","selec","start","end","bottom.freq","top.freq","sel.comment"'
BOXES = "audio_file,annotation_file,annotation,start_time,end_time,low_f,high_f"
CLIPS = "file,start_time,end_time,wren,owl"
BATDETECT = "id,det_prob,start_time,end_time,high_freq,low_freq,class,class_prob"
BATS = "INDIR,FOLDER,IN FILE,CHANNEL,OFFSET,DURATION,AUTO ID*,MATCH RATIO,Fmax,Fmin,MANUAL ID"
CLUSTERS = "FOLDER,IN FILE*,OFFSET,DURATION,Fmin,Fmax,TOP1MATCH*,TOP1DIST,TOP2DIST,MANUAL ID"
CHIRPITY = (
    "File,Detection start,Detection end,Common name,Latin name,Confidence,Label,File offset,"
    "Start (s)"
)
CHIRPITY_RAVEN = (
    "Selection|View|Channel|Begin Time (s)|End Time (s)|Low Freq (Hz)|High Freq (Hz)|Common Name|"
    "Confidence|Begin Path|File Offset (s)"
)
SAMPLES = {
    "warbleR": [WARBLER, '"1","a.wav",2,1,0.5,0.9,2.2,8.6,NA', '"2","b.wav",1,1,1,2,NA,NA,"faint"'],
    "boxes": [BOXES, "x/a.wav,x/a.txt,fin whale,1.0,2.5,15.0,30.0"],
    "clips": [CLIPS, "a.wav,0.0,3.0,0.9,0.01", "a.wav,3.0,6.0,0.25,1.0", "b.wav,0.0,3.0,0,1e-05"],
    "batdetect2": [BATDETECT, "0,0.7,0.1,0.11,60000,42000,Myotis nattereri,0.6"],
    "bats": [
        BATS,
        r"D:\bats,pond,a.wav,0,0,5.5,PIPPIP,1,61.25,44.5,",
        r'D:\bats,pond,b.wav,1,2,3,PIPPIP,0.5,61,44,"PIPPYG,NYCNOC"',
        r"D:\bats,,c.wav,0,0,5,Noise,,,,",
    ],
    "clusters": [CLUSTERS, "wood,a.wav,12.5,0.75,2100,5200,cluster03,0.5,1.1,"],
    "Chirpity": [
        CHIRPITY,
        "/x/a.wav,2024-05-01 23:59:58.500,2024-05-02 00:00:01.500,Redwing,Turdus iliacus,0.9,"
        "Nocmig,00:01:1.5,61.5",
        "/x/a.wav,2024-05-02 00:01:00,2024-05-02 00:01:07,Tawny Owl,Strix aluco,confirmed,,"
        "00:02:03,123",
    ],
}


@pytest.fixture
def write(tmp_path):
    def write(*lines, name="dawn.csv"):
        """`|` stands for a tab."""
        path = tmp_path / name
        path.write_text("".join(f"{line}\n" for line in lines).replace("|", "\t"), "utf-8")
        return path

    return write


def facts(path, columns=None):
    return [
        (file.file, s.start_s, s.end_s, s.low_hz, s.high_hz, s.label, s.extra.get("Confidence"))
        for file in read_annotations(path, columns)
        for s in file.segments
    ]


def test_warbler_gives_each_recording_its_bands_in_hz(write):
    path = write(*SAMPLES["warbleR"])
    assert facts(path) == [
        ("a.wav", 0.5, 0.9, 2200, 8600, "", None),
        ("b.wav", 1, 2, None, None, "", None),
    ]
    assert read_annotations(path)[0].segments[0].channel == 1


def test_warbler_saved_with_row_names_and_no_title_for_them(write):
    path = write(
        '"sound.files"|"start"|"end"|"species"', '"1"|"a.wav"|1|2|NA', '"2"|"a.wav"|3|4|"x"'
    )
    assert facts(path) == [
        ("a.wav", 1, 2, None, None, "", None),
        ("a.wav", 3, 4, None, None, "x", None),
    ]


def test_warbler_bands_that_were_typed_in_hz_are_asked_about(write):
    path = write("sound.files,start,end,bottom.freq,top.freq", "a.wav,1,2,2200,8600")
    with pytest.raises(AnnotationColumnsError, match="too high to be in kHz"):
        read_annotations(path)
    assert facts(path, {"low_hz": "bottom.freq:Hz", "high_hz": "top.freq:Hz"})[0][3:5] == (
        2200,
        8600,
    )


def test_opensoundscape_boxes_are_in_hz_however_low(write):
    assert facts(write(*SAMPLES["boxes"])) == [("x/a.wav", 1, 2.5, 15, 30, "fin whale", None)]
    assert facts(write(BOXES, ",x/a.txt,wren,1.0,2.5,,"))[0][0] == "dawn"


def test_opensoundscape_raven_tables_keep_their_recording(write):
    path = write("audio_file|annotation|Begin Time (s)|End Time (s)", "a.wav|x|1|2", "b.wav|y|1|2")
    assert [fact[:3] for fact in facts(path)] == [("a.wav", 1, 2), ("b.wav", 1, 2)]


def test_a_column_for_each_class_gives_a_detection_for_each_score(write):
    path = write(*SAMPLES["clips"])
    assert [(*fact[1:3], *fact[5:]) for fact in facts(path)] == [
        (0, 3, "wren", "0.90"),
        (3, 6, "wren", "0.25"),
        (3, 6, "owl", "1.00"),
    ]
    assert read_annotations(path)[1] == Annotated("b.wav", ())


def test_logits_become_probabilities(write):
    path = write(CLIPS, "a.wav,0,3,0.0,-9000.5", "a.wav,3,6,-4.0,2.0")
    assert [fact[5:] for fact in facts(path)] == [("wren", "0.50"), ("owl", "0.880797")]


@pytest.mark.parametrize("marks", ["1,0", "1.0,0.0", "True,False"])
def test_clips_marked_with_ones_and_zeros_have_no_score(write, marks):
    assert facts(write(CLIPS, f"a.wav,0,3,{marks}")) == [("a.wav", 0, 3, None, None, "wren", None)]


def test_clips_with_lists_of_classes(write):
    path = write("file,start_time,end_time,labels", "a.wav,0,3,\"['wren', 'owl']\"", "b.wav,0,3,[]")
    assert is_annotation_file(path)
    assert [[s.label for s in file.segments] for file in read_annotations(path)] == [
        ["wren", "owl"],
        [],
    ]


def test_a_clip_that_was_not_scored_is_not_taken_for_silence(write):
    (file,) = read_annotations(write(CLIPS, "a.wav,0,3,0.5,0.0", "b.wav,,,,"))
    assert "Line 3: the clip has no scores" in file.problems[0]


def test_a_column_for_each_of_the_worlds_birds(write):
    names = [f"Genus species_Common name of the bird number {n}x" for n in range(6000)]
    path = write(",".join(["file,start_time,end_time", *names]), "a.wav,0,3," + "0," * 5999 + "0.5")
    assert is_annotation_file(path)
    assert [fact[5] for fact in facts(path)] == names[-1:]


@pytest.mark.parametrize("title", ["score", "peak_freq_hz", "snr"])
def test_a_measure_is_not_taken_for_a_class(write, title):
    (file,) = read_annotations(write(f"file,start_time,end_time,{title}", "a.wav,0,3,0.5"))
    assert file.segments == (Segment(0, 3, extra={title: "0.5"}),)


@pytest.mark.parametrize(
    "lines",
    [
        ["file,wren,owl", "a.wav,0.75,0.01"],
        [CLIPS, "a.wav,,,0.75,0.01"],
        ["file,species,Confidence", "a.wav,wren,0.75"],
        ["IN FILE,AUTO ID,MATCH RATIO", "a.wav,wren,0.75"],
    ],
)
def test_a_result_for_a_whole_file(write, lines):
    (file,) = read_annotations(write(*lines))
    (found,) = file.segments
    assert (file.file, found.start_s, found.end_s, found.label) == ("a.wav", 0, 0, "wren")
    assert (found.extra["Confidence"], found.extra["Whole file"]) == ("0.75", "yes")


def bat_json(**changes):
    call = {"start_time": 0.1, "end_time": 0.11, "low_freq": 42000, "high_freq": 60000}
    call |= {"class": "Myotis nattereri", "class_prob": 0.6, "det_prob": 0.7}
    return {"annotated": False, "annotation": [call], "duration": 2, "id": "a.wav"} | changes


@pytest.mark.parametrize(
    ("factor", "box"), [(1, (0.1, 0.11, 42000, 60000)), (10, (1, 1.1, 4200, 6000))]
)
def test_batdetect2_boxes_lie_on_the_files_own_sound(write, factor, box):
    table = write(*SAMPLES["batdetect2"], name="a.wav.csv")
    twin = write(json.dumps(bat_json(time_exp=factor)), name="a.wav.json")
    assert is_annotation_file(twin)
    assert facts(table) == facts(twin) == [("a.wav", *box, "Myotis nattereri", "0.60")]
    assert read_annotations(twin)[0].seconds == 2 * factor


def test_batdetect2_training_data_has_no_scores(write):
    data = [bat_json(annotated=True), bat_json(id="b.wav", annotation=[])]
    assert read_annotations(write(json.dumps(data), name="train.json")) == [
        Annotated("a.wav", (Segment(0.1, 0.11, 42000, 60000, "Myotis nattereri"),), 2),
        Annotated("b.wav", (), 2),
    ]


def test_a_call_of_batdetect2_without_a_class_score_is_still_a_detection(write):
    data = bat_json()
    data["annotation"][0]["class_prob"] = None
    assert facts(write(json.dumps(data), name="a.json"))[0][6] == "0.70"


def test_one_bad_call_of_batdetect2_leaves_the_rest(write):
    data = bat_json()
    data["annotation"].append(data["annotation"][0] | {"start_time": -1})
    (file,) = read_annotations(write(json.dumps(data), name="a.json"))
    assert (len(file.segments), len(file.problems)) == (1, 1)
    assert "Call 2 of a.wav" in file.problems[0]


def test_kaleidoscope_prefers_a_persons_names_and_finds_nothing_in_noise(write):
    path = write(*SAMPLES["bats"])
    assert facts(path) == [
        (r"D:\bats\pond\a.wav", 0, 5.5, 44500, 61250, "PIPPIP", "1.00"),
        (r"D:\bats\pond\b.wav", 2, 5, 44000, 61000, "PIPPYG", None),
        (r"D:\bats\pond\b.wav", 2, 5, 44000, 61000, "NYCNOC", None),
    ]
    _, corrected, noise = read_annotations(path)
    assert (corrected.segments[0].channel, corrected.segments[0].extra) == (
        1,
        {"AUTO ID*": "PIPPIP"},
    )
    assert noise == Annotated(r"D:\bats\c.wav", ())


@pytest.mark.parametrize(("counts", "score"), [("8,6", "0.75"), (",", "0.00")])
def test_an_automatic_name_without_a_match_ratio_is_still_a_detection(write, counts, score):
    assert facts(write("IN FILE,AUTO ID,PULSES,MATCHING", f"a.wav,PIPPIP,{counts}"))[0][6] == score


def test_a_distance_from_a_cluster_is_not_a_probability(write):
    assert facts(write(*SAMPLES["clusters"])) == [
        ("wood/a.wav", 12.5, 13.25, 2100, 5200, "cluster03", "0.75")
    ]


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("scientific_name,common_name,confidence", "Strix aluco,Tawny Owl,0.9000"),
        ("TOP1MATCH,TOP1DIST", "Tawny Owl,0.9"),
    ],
)
def test_birdnets_tables_for_kaleidoscope(write, titles, cells):
    path = write(f"INDIR,FOLDER,IN FILE,OFFSET,DURATION,{titles}", f"/x,pond,a.wav,3.0,3.0,{cells}")
    assert facts(path) == [("/x/pond/a.wav", 3, 6, None, None, "Tawny Owl", "0.90")]


def test_chirpity_gives_times_within_the_file_and_no_score_to_manual_records(write):
    path = write(*SAMPLES["Chirpity"])
    assert facts(path) == [
        ("/x/a.wav", 61.5, 64.5, None, None, "Redwing", "0.90"),
        ("/x/a.wav", 123, 130, None, None, "Tawny Owl", None),
    ]
    extra = read_annotations(path)[0].segments[0].extra
    assert (extra["Scientific name"], extra["Label"]) == ("Turdus iliacus", "Nocmig")


@pytest.mark.parametrize(
    "clock",
    [
        "2024-10-27 01:59:58.000,2024-10-27 01:00:01.000",
        "2024-03-31 00:59:58.000,2024-03-31 02:00:01.000",
        "01/05/2024 23:59:58,02/05/2024 00:00:01",
        "59:58.0,00:01.0",
    ],
)
def test_chirpitys_length_survives_a_change_of_the_clocks_or_a_spreadsheet(write, clock):
    assert facts(write(CHIRPITY, f"a.wav,{clock},Redwing,,0.9,,,6"))[0][1:3] == (6, 9)


def test_chirpitys_raven_table_and_audacity_labels(write):
    row = "{}|Spectrogram 1|1|{}|{}|0|15000|Redwing|{}|/x/a.wav|{}"
    raven = write(CHIRPITY_RAVEN, row.format(1, 0, 3, 0.875, 0), row.format(2, 3, 6, 2, 3))
    labels = write("0|3|Redwing 87.5%", "3|6|Redwing 200%", name="a.txt")
    for path in (raven, labels):
        assert [fact[5:] for fact in facts(path)] == [("Redwing", "0.875"), ("Redwing", None)]
    assert facts(write("0|3|volume 50%"))[0][5:] == ("volume 50%", None)


@pytest.mark.parametrize("tool", SAMPLES)
def test_a_header_alone_is_a_recording_with_nothing_found(write, tool):
    path = write(SAMPLES[tool][0])
    assert is_annotation_file(path)
    assert read_annotations(path) == [Annotated("dawn", ())]


@pytest.mark.parametrize("tool", SAMPLES)
def test_choosing_the_columns_that_the_preview_offers_changes_nothing(write, tool):
    path = write(*SAMPLES[tool])
    known = preview_table(path).known
    columns = {role: f"{title}:{unit}".rstrip(":") for role, (title, unit) in known.items()}
    assert facts(path, columns) == facts(path)


@pytest.mark.parametrize("to", ["csv", "raven"])
@pytest.mark.parametrize("tool", SAMPLES)
def test_an_export_of_another_tools_table_reads_back(write, tmp_path, tool, to):
    path = write(*SAMPLES[tool])
    files = [Annotated(file.file, file.segments, 200) for file in read_annotations(path)]
    out = tmp_path / "dawn.txt"
    FORMATS[to].write(out, files)
    before, after = ([(*f[:3], f[5], f[6] or None) for f in facts(each)] for each in (path, out))
    assert after == before
