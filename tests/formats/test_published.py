import pytest

from tagstudio.dataset import Labels, vocabulary
from tagstudio.errors import FileError
from tagstudio.formats.datasets import read_dataset, read_labelled

NIPS4B_LABELS = "NIPS4B_LABELS/nips4b_birdchallenge_train_labels.csv"
CAL500 = {
    "vocab.txt": "Genre-Pop\nEmotion-Calming_/_Soothing\n",
    "songNames.txt": "dr._who-one\nband-two\n",
    "hardAnnotations.txt": "1,1\n0,0\n",
    "delta/dr._who-one.delta": "",
    "delta/band-two.npy": "",
}
MLSP = {
    "essential_data/rec_id2filename.txt": "rec_id,filename\n0,PC1_20090513_050000_0010\n"
    "1,PC1_20090513_050000_0020\n2,PC18_20100804_070020_0040\n",
    "essential_data/CVfolds_2.txt": "rec_id,fold\n0,0\n1,0\n2,1\n",
    "essential_data/species_list.txt": "class_id,code,species\n0,AAAA,First\n1,BBBB,Second\n",
    "essential_data/rec_labels_test_hidden.txt": "rec_id,[labels]\n0,0,1\n1\n2,?\n",
    "essential_data/src_wavs/PC1_20090513_050000_0010.flac": "",
}
NIPS4B = {
    NIPS4B_LABELS: ",,,,,\n,,,class name >,Aaa_call,Bbb_song\n"
    "Filename,card_species,Empty,class number > ,1,2\n"
    "nips4b_birds_trainfile001.wav,2,,\xad,1,1\nnips4b_birds_trainfile002.wav,0,1,\xad,,\n"
    ",TOTAL,1,\xad,1,1\n",
    "NIPS4B_WAV/train/nips4b_birds_trainfile001.wav": "",
    "NIPS4B_WAV/train/nips4b_birds_trainfile002.flac": "",
}


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def complete(*names):
    return Labels(frozenset(names), complete=True)


@pytest.mark.parametrize("opened", [".", "vocab.txt", "hardAnnotations.txt"])
def test_cal500(tmp_path, opened):
    one, two = read_dataset(lay_out(tmp_path, CAL500) / opened).examples
    assert (one.labels, two.labels) == (
        complete("Genre-Pop", "Emotion-Calming_/_Soothing"),
        complete(),
    )
    assert (one.path.name, two.path.name) == ("dr._who-one.delta", "band-two.npy")


@pytest.mark.parametrize("opened", [".", "meta/esc50.csv"])
def test_esc50(tmp_path, opened):
    table = "filename,fold,target,category,esc10,src_file,take\n2-77-A-0.wav,2,0,dog,True,77,A\n"
    lay_out(tmp_path, {"meta/esc50.csv": table, "audio/2-77-A-0.ogg": ""})
    (dog,) = read_dataset(tmp_path / opened).examples
    assert (dog.labels, dog.group, dog.fold) == (complete("dog"), "77", "2")
    assert dog.path.is_file()


def test_dcase2013_is_labelled_by_its_file_names(tmp_path):
    lay_out(tmp_path, {"scenes_stereo/bus01.wav": "", "scenes_stereo/tubestation10.wav": ""})
    found = [example.labels for example in read_dataset(tmp_path).examples]
    assert found == [complete("bus"), complete("tubestation")]
    assert read_labelled(lay_out(tmp_path, {"scenes_stereo/song01.wav": ""})) is None


@pytest.mark.parametrize(
    ("name", "text", "group"),
    [
        ("meta.txt", "audio/a.wav\tcafe/restaurant\tb020\n", "b020"),
        ("meta.txt", "Scene list\n\naudio/a.wav;cafe/restaurant;b020\n# end\n", "b020"),
        (
            "meta.csv",
            "filename\tscene_label\tidentifier\naudio/a.wav\tcafe/restaurant\tx-1\n",
            "x-1",
        ),
        (
            "meta.csv",
            "TAU\nIdentifier;Filename;Scene Label\nx-1;audio/a.wav;cafe/restaurant\n",
            "x-1",
        ),
        ("evaluation_setup/fold1_train.txt", "audio/a.wav\tcafe/restaurant\n", ""),
        ("evaluation_setup/f.csv", "filename\tscene_label\naudio/a.wav\tcafe/restaurant\n", ""),
    ],
)
def test_tut_and_tau_lists(tmp_path, name, text, group):
    lay_out(tmp_path, {name: text, "audio/a.wav": ""})
    (cafe,) = read_dataset(tmp_path / name if "/" in name else tmp_path).examples
    assert (cafe.path, cafe.labels) == (tmp_path / "audio/a.wav", complete("cafe/restaurant"))
    assert cafe.group == group


def test_a_label_table_with_a_scene_column_keeps_its_folds(tmp_path):
    lay_out(tmp_path, {"mine.csv": "filename\tscene_label\tfold\na.wav\tpark\ttest\n"})
    assert read_dataset(tmp_path / "mine.csv").examples[0].fold == "test"


@pytest.mark.parametrize("opened", [".", "essential_data", "essential_data/CVfolds_2.txt"])
def test_mlsp(tmp_path, opened):
    examples = read_dataset(lay_out(tmp_path, MLSP) / opened).examples
    assert [(e.labels, e.site, e.group, e.fold) for e in examples] == [
        (complete("AAAA", "BBBB"), "PC1", "PC1_20090513_050000", "train"),
        (complete(), "PC1", "PC1_20090513_050000", "train"),
        (Labels(), "PC18", "PC18_20100804_070020", "test"),
    ]
    assert examples[0].path.is_file()


@pytest.mark.parametrize("opened", [".", "NIPS4B_LABELS", NIPS4B_LABELS])
def test_nips4b(tmp_path, opened):
    examples = read_dataset(lay_out(tmp_path, NIPS4B) / opened).examples
    assert [e.labels for e in examples] == [complete("Aaa_call", "Bbb_song"), complete()]
    assert all(example.path.is_file() for example in examples)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (CAL500 | {"hardAnnotations.txt": "1,1\n"}, "1 rows, but there are 2 song names"),
        (CAL500 | {"hardAnnotations.txt": "1,1\n0,2\n"}, "Line 2 is not 2 zeros and ones"),
        (MLSP | {"essential_data/CVfolds_2.txt": "rec_id,fold\n0,5\n"}, "has the fold “5”"),
        ({"meta.txt": "a.wav\tbus\nb.wav\n"}, "Line 2 has no scene"),
        (
            MLSP | {"essential_data/rec_labels_test_hidden.txt": "rec_id,[labels]\n0,7\n"},
            "Line 2 has “7”, which species_list.txt does not list",
        ),
        (
            NIPS4B | {NIPS4B_LABELS: NIPS4B[NIPS4B_LABELS].replace("1,1", "1,x")},
            "Line 4 has the mark",
        ),
    ],
)
def test_a_damaged_set_is_explained(tmp_path, files, message):
    with pytest.raises(FileError, match=message):
        read_dataset(lay_out(tmp_path, files))


@pytest.mark.parametrize(
    ("published", "table", "fields"),
    [
        ("mlsp2013/essential_data", "mlsp2013", ["site", "group", "fold"]),
        ("mlsp2013/essential_data/bag_labels.txt", "mlsp2013", ["labels"]),
        ("nips4b/published", "nips4b", ["labels", "path"]),
        ("esc50/meta/esc50.csv", "esc50", ["labels", "path", "group", "fold"]),
    ],
)
def test_real_sets_agree_with_their_label_tables(real_data, published, table, fields):
    def facts(name):
        examples = read_dataset(real_data / name).examples
        return {e.path.stem: [getattr(e, field) for field in fields] for e in examples}

    assert facts(published) == facts(table)


@pytest.mark.parametrize(
    ("name", "labelled", "labels"),
    [
        ("cal500/hardAnnotations.txt", 502, 174),
        ("mlsp2013/essential_data", 322, 19),
        ("formats/scene-lists/dcase2013-reference.txt", 30, 10),
        ("formats/scene-lists/tut2017-meta.txt", 47, 15),
        ("formats/scene-lists/tau2020-meta.csv", 58, 10),
    ],
)
def test_real_counts(real_data, name, labelled, labels):
    found = [example.labels for example in read_dataset(real_data / name).examples]
    assert (sum(map(bool, found)), len(vocabulary(found))) == (labelled, labels)
