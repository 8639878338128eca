import csv
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.dataset import UNKNOWN
from tagstudio.errors import ColumnsError, FileError
from tagstudio.formats.annotations.files import is_annotation_file, read_annotations
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file

ODD = ("NA", "007", "R&B", "<b>", "鳥")
EXPECTED = {"a.wav": set(ODD[:3]), "b.wav": set(ODD[3:]), "c.wav": set()}
LAYOUTS = {
    "lists": [("File", "Labels"), *((name, ";".join(labels)) for name, labels in EXPECTED.items())],
    "pairs": [
        ("", "FILE", "label"),
        *((1, name, label) for name, labels in EXPECTED.items() for label in labels or [""]),
    ],
    "marks": [
        ("Clip", *ODD, "Year"),
        *((name, *(int(x in labels) for x in ODD), 1999) for name, labels in EXPECTED.items()),
        ("Total", 1, 1, 1, 1, 1, ""),
    ],
    "truths": [
        ("filename", *ODD),
        *((name, *(x in labels for x in ODD)) for name, labels in EXPECTED.items()),
    ],
    "crosses": [
        ("file", *ODD, "Notes"),
        *((name, *("X" * (x in labels) for x in ODD), "fine") for name, labels in EXPECTED.items()),
    ],
}


def save(path, rows, how):
    if how == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        book.save(path)
    else:
        separator, encoding = how
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
    return path


@pytest.mark.parametrize("how", ["xlsx", (",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_labels_however_it_is_saved(tmp_path, layout, how):
    path = save(
        tmp_path / ("a.xlsx" if how == "xlsx" else "a.csv"),
        [("My survey",), (), *LAYOUTS[layout]],
        how,
    )
    examples = read_dataset(path).examples
    assert {example.name: example.labels.present for example in examples} == EXPECTED
    assert all(example.labels.complete for example in examples)
    assert examples[0].line == 4


def test_marks_can_be_unknown_and_a_stray_one_is_not_guessed(tmp_path):
    rows = [("file", "owl", "wren"), *((f"{n}.wav", n % 2, 0) for n in range(20))]
    example = read_dataset(save(tmp_path / "a.xlsx", [*rows, ("x.wav", "NA", 1)], "xlsx")).examples[
        -1
    ]
    assert (example.labels.verdict("owl"), example.labels.present) == (UNKNOWN, {"wren"})
    with pytest.raises(FileError, match="Line 22 has “2” under “owl”"):
        read_dataset(save(tmp_path / "a.xlsx", [*rows, ("x.wav", 2, 1)], "xlsx"))
    with pytest.raises(FileError, match="Line 4 has “#N/A!”"):
        read_dataset(save(tmp_path / "a.xlsx", [*rows[:3], ("x.wav", "#N/A!", 1)], "xlsx"))
    with pytest.raises(ColumnsError, match="Datei, Art"):
        read_dataset(save(tmp_path / "a.xlsx", [("Datei", "Art"), ("a.wav", "Amsel")], "xlsx"))


def test_an_unmatched_row_has_its_line_and_its_cause(tmp_path):
    for name in ("x/a.flac", "y/a.flac", "b.flac"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "t.csv").write_text("file,labels\na.wav,1\nb.wav,2\n\nc.wav,3\n")
    first, second, third = (
        example.problem for example in read_dataset(tmp_path / "t.csv").examples
    )
    assert first.replace("\\", "/") == "Line 2: “a.wav” could be x/a.flac or y/a.flac."
    assert (second, third) == ("", "Line 5: “c.wav” was not found.")


def test_a_raven_table_saved_from_excel(tmp_path):
    header = (
        "Selection",
        "Begin Time (s)",
        "End Time (s)",
        "Low Freq (Hz)",
        "High Freq (Hz)",
        "Species",
    )
    path = save(tmp_path / "dawn.xlsx", [header, (1, 0.5, 1.25, 2000, 4000.5, "007")], "xlsx")
    assert is_annotation_file(path)
    (segment,) = read_annotations(path)[0].segments
    assert (segment.start_s, segment.end_s, segment.high_hz, segment.label) == (
        0.5,
        1.25,
        4000.5,
        "007",
    )


@pytest.mark.parametrize(("text", "marked"), [("plain", False), ("Grünfink", True)])
def test_an_export_has_excels_mark_only_where_it_needs_one(tmp_path, text, marked):
    with spreadsheet_file(tmp_path / "a.csv") as file:
        write_rows(file, [(text, "=1+1")])
    assert (
        tmp_path / "a.csv"
    ).read_bytes() == b"\xef\xbb\xbf" * marked + f"{text},'=1+1\n".encode()


@given(st.integers(0, 8), st.integers(0, 2000), st.binary(max_size=4))
def test_a_damaged_workbook_gives_a_dataset_or_a_message(tmp_path, member, at, junk):
    with (
        zipfile.ZipFile(save(tmp_path / "a.xlsx", LAYOUTS["marks"], "xlsx")) as good,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as bad,
    ):
        for number, name in enumerate(good.namelist()):
            data = good.read(name)
            bad.writestr(name, data[:at] + junk + data[at + 3 :] if number == member else data)
    try:
        assert read_dataset(tmp_path / "b.xlsx").examples
    except FileError as error:
        assert error.cause


@given(
    st.lists(
        st.lists(
            st.sampled_from(["", "file", "a.wav", "1", "0", "x", "labels", "Total", '"', "NA"]),
            max_size=4,
        ),
        max_size=6,
    )
)
def test_any_grid_of_cells_gives_a_dataset_or_a_message(tmp_path, rows):
    (tmp_path / "a.csv").write_text("\n".join(",".join(row) for row in rows))
    try:
        assert read_dataset(tmp_path / "a.csv").examples
    except FileError as error:
        assert error.cause
