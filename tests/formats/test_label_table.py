import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.errors import FileError
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.folders import find_recordings
from tagstudio.formats.matrices import read_matrix

CLEAN = (
    "file,labels,group,fold\naudio/a.wav,Flöte;R&B,x,1\naudio/b.wav,,y,2\naudio/c.wav,NA;007,y,2\n"
)
EXPECTED = [
    ("a.wav", {"Flöte", "R&B"}, "x", "1"),
    ("b.wav", set(), "y", "2"),
    ("c.wav", {"NA", "007"}, "y", "2"),
]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def read(folder, text, encoding="utf-8"):
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return read_dataset(folder / "labels.csv").examples


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r\n").replace("/", "\\"), "cp1252"),
        (
            "My songs\n\n" + CLEAN.replace("file,labels", " File , LABELS") + ",,,\nTotal,3\n",
            "utf-8",
        ),
        (
            CLEAN.replace("Flöte;R&B", '"Flöte;R&B"')
            .replace("NA;007", '"NA;007"')
            .replace(",", ";"),
            "utf-8",
        ),
        (CLEAN.replace(",1", ",1.0").replace(";R&B", ",x,1\naudio/a.wav,R&B"), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    touch(tmp_path, "audio/a.wav", "audio/b.wav", "audio/c.wav")
    examples = read(tmp_path, text, encoding)
    assert [(e.path.name, e.labels.present, e.group, e.fold) for e in examples] == EXPECTED
    assert all(e.labels.complete and e.path.is_file() for e in examples)


def test_case_and_spacing_do_not_make_a_new_label(tmp_path):
    examples = read(tmp_path, "file,labels\na.wav,Hip Hop\nb.wav, hip  hop ;HIPHOP\n")
    assert [e.labels.present for e in examples] == [{"Hip Hop"}] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name,size\na,1\n", "No header row names the columns “file” and “labels”"),
        ("file,labels\n", "no rows"),
        ("file,labels\na.wav,jazz,blues\n", "Line 2 has 3 cells"),
        ('file,labels\na.wav,"jazz\nb.wav,rock\n', "Line 2 has a stray or unclosed quote"),
        ("file,labels\n,jazz\n", "Line 2 names no file"),
        ("file,labels,fold\na.wav,x,1\na.wav,y,2\n", "two values of fold"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, text)


@given(st.text('ab.,;"\n\t\\/ \x00', max_size=40))
def test_any_text_gives_a_dataset_or_a_message(tmp_path, text):
    try:
        assert read(tmp_path, "file,labels\n" + text)
    except FileError as error:
        assert error.cause


def test_converted_files_are_found_but_never_guessed(tmp_path):
    touch(tmp_path, "x/a.flac", "x/b.flac", "x/b.mp3", "cat/1.wav", "dog/2.wav")
    examples = read(tmp_path, "file,labels\na.wav,p\nb.wav,p\ndog/1.wav,p\n")
    assert [e.path.is_file() for e in examples] == [True, False, False]


def test_class_folders_give_one_label_each(tmp_path):
    touch(
        tmp_path, "dog/1.WAV", "dog/deep/2.mp3", "cat/3.flac", "cat/._3.flac", "cat/x.txt", "4.wav"
    )
    found = {e.name: set(e.labels.present) for e in read_dataset(tmp_path).examples}
    assert found == {
        "4.wav": set(),
        "cat/3.flac": {"cat"},
        "dog/1.WAV": {"dog"},
        "dog/deep/2.mp3": {"dog"},
    }


def test_a_loop_of_links_is_walked_once(tmp_path):
    touch(tmp_path, "a/1.wav")
    try:
        (tmp_path / "a" / "back").symlink_to(tmp_path)
    except OSError:
        pytest.skip("this user may not make links")
    assert list(find_recordings([tmp_path])) == [tmp_path / "a" / "1.wav"]


def test_a_site_is_one_site_in_any_letter_case(tmp_path):
    touch(tmp_path, "a.wav", "b.wav", "c.wav")
    examples = read(tmp_path, "file,labels,site\na.wav,x,Pond\nb.wav,y,pond\nc.wav,y,Wood\n")
    assert [example.site for example in examples] == ["Pond", "Pond", "Wood"]


def test_matrices_are_used_as_they_are(tmp_path):
    matrix = np.arange(78.0).reshape(2, 39)
    np.save(tmp_path / "a.npy", matrix)
    np.savetxt(tmp_path / "a.delta", matrix)
    for name in ("a.npy", "a.delta"):
        np.testing.assert_array_equal(read_matrix(tmp_path / name), matrix)


@pytest.mark.parametrize("content", [np.array([[1], [np.nan]]), np.array([{}]), np.zeros((3, 0))])
def test_a_bad_matrix_is_refused(tmp_path, content):
    np.save(tmp_path / "a.npy", content)
    with pytest.raises(FileError):
        read_matrix(tmp_path / "a.npy")


def test_an_exported_library_without_its_labels_has_no_label_named_complete_or_boxed(tmp_path):
    touch(tmp_path, "a.wav", "b.wav")
    exported = "file,complete,audio_id,boxed{}\na.wav,yes,01ab,no{}\nb.wav,no,02cd,yes{}\n"
    with pytest.raises(FileError, match="“file” and “labels”"):
        read(tmp_path, exported.format("", "", ""))
    first, second = read(tmp_path, exported.format(",calm", ",1", ",0"))
    assert (first.labels.present, second.labels.present) == ({"calm"}, set())
    assert second.labels.complete
    assert (first.audio_id, first.details) == ("01ab", {})
