"""Annotation files, label tables and deployment tables.

An input's first byte says how the rest is read: see `_READERS`.
"""

import io
import json
import math
import re
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import openpyxl

from tagstudio.formats.annotations.columns import AnnotationColumnsError
from tagstudio.formats.annotations.files import FORMATS, is_annotation_file, read_annotations
from tagstudio.formats.annotations.scores import table_scores
from tagstudio.formats.annotations.table_files import preview_table
from tagstudio.formats.annotations.titles import NAMES, ROLES
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.deployments import is_deployment_table, read_deployments
from tagstudio.formats.label_table import read_catalogue
from tests.fuzz.harness import (
    check_place,
    clear_errors,
    damaged_json,
    damaged_text,
    is_clear,
    stretched,
)
from tests.fuzz.table_seeds import TYPED, seeds

__all__ = ["MOST_BYTES", "WORDS", "check", "mutate", "seeds"]

MOST_BYTES = 4096
WORDS = (
    *sorted({cell for texts in TYPED.values() for cell in re.split("[\t,;\n]", "".join(texts))}),
    *(names[0] for names in NAMES.values()),
    *("Channel Mix", "Whole file", "audio_id", "Namespace", "Source", "Begin Path", "Selection"),
    *('"', "'", "\r", "\n", "\t", ",", ";", "|", "\\", "#", "=", "\ufeff", "\u2028", "\x1c", "\0"),
    *("9999-12-31", "0001-01-01T00:00+14:00", "99991231_2359", "00010101", "24:00", "999999:59"),
    *("\\ud800", "\\u0000", "&#0;", "[" * 30, "<!ENTITY", "../", "~/", "C:\\", "/", "x" * 300),
)


def mutate(data, rng, blindly):
    letter, text = data[:1] or b"a", data[1:].decode(errors="surrogateescape")
    if (choice := rng.random()) < 0.02:
        return rng.choice([b"a", b"c", b"l", b"d"]) + data[1:]
    if choice < 0.25:
        return letter + blindly(data[1:])
    if choice < 0.8 and text.startswith(("{", "[")):
        try:
            tree = damaged_json(json.loads(text), rng, (*WORDS, "\ud800", "\udc80"))
            return letter + json.dumps(tree).encode()
        except (ValueError, RecursionError):
            pass
    damaged = _damaged_column(text, rng) if choice < 0.45 else damaged_text(text, rng, WORDS)
    return letter + damaged.encode(errors="surrogateescape")


def _damaged_column(text, rng):
    """With a column dropped, repeated or added in every row."""
    separator = max("\t,;", key=text.count)
    rows = [line.split(separator) for line in text.split("\n")]
    at, copies = rng.randrange(len(rows[0])), rng.randrange(3)
    for row in rows:
        row[at : at + 1] = row[at : at + 1] * (2 * bool(copies))
    if copies == 1:
        rows[0][at] = rng.choice(WORDS)
    return "\n".join(map(separator.join, rows))


def check(data, folder):
    data = stretched(data)
    (path := folder / "dawn.csv").write_bytes(data[1:])
    with clear_errors(data, path):
        _READERS.get(data[:1], _annotations)(path, data)


def _annotations(path, data, choices=None):
    is_annotation_file(path)
    files = read_annotations(path, choices)
    assert files
    for file in files:
        assert file.seconds is None or 0 < file.seconds < math.inf
        assert file.rate_hz is None or file.rate_hz > 0
        _check_text(file.file, *file.problems)
        assert all(is_clear(cause, data) for cause in file.problems), file.problems
        for segment in file.segments:
            _check_segment(segment)
        assert all(score is None or 0 <= score <= 1 for score in table_scores(file.segments))
    _check_written(files[0], list(FORMATS.values())[len(data) % len(FORMATS)], path.parent)


def _check_segment(segment):
    assert 0 <= segment.start_s <= segment.end_s < math.inf
    band = [hz for hz in (segment.low_hz, segment.high_hz) if hz is not None]
    assert band == sorted(band)
    assert all(0 <= hz < math.inf for hz in band)
    assert segment.channel is None or 0 <= segment.channel < 1 << 63
    _check_text(segment.label, *segment.extra, *segment.extra.values())


def _check_text(*texts):
    """A project stores text as UTF-8, and a table that holds a null is not read."""
    assert b"\0" not in "".join(texts).encode()


def _check_written(file, kind, folder):
    file, path = replace(file, rate_hz=file.rate_hz or 48_000), folder / f"again{kind.suffix}"
    try:
        kind.write(path, [file])
        again = _read_again(path)
    except Exception as error:
        raise AssertionError(f"It cannot be written and read as {kind.title}") from error
    finally:
        path.unlink(missing_ok=True)
    assert not any(each.problems for each in again), (kind.title, again[0].problems)
    before = sorted((s.start_s, s.end_s) for s in file.segments)
    after = sorted((s.start_s, s.end_s) for each in again for s in each.segments)
    assert len(before) == len(after), kind.title
    for side in (0, 1):
        for old, new in zip(
            *(sorted(s[side] for s in each) for each in (before, after)), strict=True
        ):
            assert math.isclose(old, new, abs_tol=1 / file.rate_hz + 1e-8), kind.title


def _read_again(path):
    """A further column that looks like a file's name or a band is asked about."""
    try:
        return read_annotations(path)
    except AnnotationColumnsError as error:
        return read_annotations(path, dict.fromkeys(error.roles, "none"))


def _chosen_columns(path, data):
    """As when a person answers the question of which column is which."""
    preview = preview_table(path)
    open_roles = [role for role in ROLES if role not in preview.known]
    titles = [*preview.titles, "none"]
    choices = {role: titles[(len(data) + n) % len(titles)] for n, role in enumerate(open_roles)}
    _annotations(path, data, choices | {r: title for r, (title, _) in preview.known.items()})


def _workbook(path, data):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in _empty_workbook().items():
            archive.writestr(name, data[1:] if name.endswith("sheet1.xml") else content)
    _annotations(path, data)


@cache
def _empty_workbook():
    openpyxl.Workbook().save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _labels(path, data):
    with clear_errors(data, path):
        read_catalogue(path)
    for example in read_dataset(path).examples:
        labels = example.labels
        assert not labels.present & labels.absent
        assert all(name.strip() for name in labels.present | labels.absent)
        assert all(0 <= share <= 1 for share in labels.votes.values())
        _check_text(example.name, example.site, *labels.present, *example.details.values())
        check_place(example.started, example.position)


def _deployments(path, data):
    is_deployment_table(path)
    for reading in read_deployments(path):
        assert all(is_clear(cause, data) for cause in reading.problems), reading.problems
        for deployment in reading.deployments:
            assert deployment.site
            assert not (deployment.start and deployment.end) or deployment.start < deployment.end
            for moment in (deployment.start, deployment.end):
                check_place(moment, deployment.position)
            for stamped in (datetime(1970, 1, 1), datetime(2026, 3, 29, 2, 30, tzinfo=UTC)):
                deployment.covers(stamped, 60)


_READERS = {b"c": _chosen_columns, b"w": _workbook, b"l": _labels, b"d": _deployments}
"""Any other letter stands for an annotation file."""
