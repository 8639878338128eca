"""Every command and its Python twin, as whole processes, on an input and on ten times that.

python -m benchmarks.commands [ROW...] [--no-python]

A `ROW` is a row's name or its beginning, such as `predict` or `predict-m4a`. Unix only, with the
extra `pretrained`. The inputs are those of `benchmarks.odd_inputs`. The cache is empty, except in
the rows named `warm`, which find what the row that they come after has left in it.
Processor time includes the workers', and memory is that of the largest process. "Cores" is the
large input's processor time over its wall time, and "Python" the twin's over the command's on it.
"""

import compileall
import os
import re
import shlex
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness import INPUTS, Cost, cost_of_python, print_table, run_python

_SIZES = {"small": 1, "large": 10}
_PROJECT = "open_project('p.tagstudio')."
_CALL = re.compile(r"(?<![.\w])(\w+)\(")


class Row(NamedTuple):
    command: str
    python: str = ""
    after: str = ""
    """The row whose result or cache this one needs"""


def _predict(model: str, audio: str, after: str = "") -> Row:
    return Row(f"predict {model} in/{audio}", f"predict('{model}', 'in/{audio}')", after)


def _train(table: str, recipe: str, after: str = "") -> Row:
    path, out = f"in/{table}/labels.csv", f"{table}-{recipe}.tsmodel"
    command = f"train {path} --recipe {recipe} --out {out}"
    return Row(command, f"train('{path}', '{recipe}', out='{out}')", after)


def _export(project: str, table: str, after: str = "") -> Row:
    python = f"open_project('{project}', read_only=True).table('{table}')"
    return Row(f"export {project} {table} --out {table}.csv", python, after)


_CLASSES = "in/classes/labels.csv"
ROWS = {
    "help": Row("--help"),
    "recipes": Row("recipes"),
    "models": Row("models"),
    "models-install": Row("models install yamnet --from in/yamnet.tflite"),
    "info-clips": Row("info in/clips --json"),
    "info-music": Row("info in/song.m4a --music"),
    "predict-clips": _predict("starter-sounds", "clips"),
    "predict-clips-warm": _predict("starter-sounds", "clips", "predict-clips"),
    "predict-96k": _predict("starter-music", "studio.wav"),
    "predict-flac": _predict("starter-music", "song.flac"),
    "predict-m4a": _predict("starter-music", "song.m4a"),
    "predict-ogg": _predict("starter-music", "song.ogg"),
    "predict-ogg-warm": _predict("starter-music", "song.ogg", "predict-ogg"),
    "predict-windows": Row(
        "predict starter-sounds in/song.flac --window 1 --all",
        "predict('starter-sounds', 'in/song.flac', window=1, all=True)",
    ),
    "predict-merge": Row(
        "predict starter-birds in/cards --merge", "predict('starter-birds', 'in/cards', merge=True)"
    ),
    "predict-yamnet": _predict("yamnet", "song.m4a", "models-install"),
    "embed": Row(
        "embed starter-sounds in/clips/0/0/0 --out v.npz",
        "embed('starter-sounds', 'in/clips/0/0/0')",
    ),
    "train-tags": _train("tags", "auto"),
    "train-tags-warm": _train("tags", "auto", "train-tags"),
    "predict-own-warm": _predict("tags-auto.tsmodel", "clips", "train-tags"),
    "train-words": _train("classes", "bow-logistic"),
    "train-yamnet": Row(
        f"train {_CLASSES} --with yamnet --out yamnet.tsmodel",
        f"train('{_CLASSES}', with_='yamnet')",
        "models-install",
    ),
    "train-adapt": Row(
        f"train {_CLASSES} --adapt starter-sounds --out adapted.tsmodel",
        f"train('{_CLASSES}', adapt='starter-sounds')",
    ),
    "evaluate": Row(
        f"evaluate {_CLASSES} --report e.html", f"evaluate('{_CLASSES}', report='e.html')"
    ),
    "evaluate-model": Row(
        "evaluate in/others/labels.csv --model classes-bow-logistic.tsmodel",
        "evaluate('in/others/labels.csv', model='classes-bow-logistic.tsmodel')",
        "train-words",
    ),
    "compare-warm": Row(
        f"compare {_CLASSES} auto bow-logistic",
        f"compare(evaluate('{_CLASSES}'), evaluate('{_CLASSES}', 'bow-logistic'))",
        "evaluate",
    ),
    "segment-cards": Row("segment in/cards --out tables", "segment('in/cards')"),
    "segment-clips": Row("segment in/clips/0/0/0 --out clips", "segment('in/clips/0/0/0')"),
    "find": Row("find in/calls.csv in/cards", "find('in/calls.csv', 'in/cards')"),
    "find-top": Row(
        "find in/calls.csv in/song.m4a --top 10 --save calls.tsmodel",
        "find('in/calls.csv', 'in/song.m4a', top=10, save='calls.tsmodel')",
    ),
    "segment-detector": Row(
        "segment in/song.flac --detector calls.tsmodel --out found",
        "segment('in/song.flac', detector='calls.tsmodel')",
        "find-top",
    ),
    "listen": Row("listen starter-scenes --file in/song.flac --seconds 1"),
    "convert": Row("convert in/boxes.txt boxes.txt --to raven"),
    "add-clips": Row(
        "add clips.tagstudio in/tags/labels.csv",
        "open_project('clips.tagstudio').add('in/tags/labels.csv')",
    ),
    "add-cards": Row("add p.tagstudio in/cards", f"{_PROJECT}add('in/cards')"),
    "scan": Row("scan p.tagstudio starter-birds", f"{_PROJECT}scan('starter-birds')", "add-cards"),
    "export-library": _export("clips.tagstudio", "library", "add-clips"),
    "export-boxes": _export("in/boxes/boxes.tagstudio", "boxes"),
    **{
        f"export-{table}": _export("in/detections/boxes.tagstudio", table)
        for table in ("detections", "species", "survey", "history")
    },
    "export-calendar": _export("p.tagstudio", "calendar", "add-cards"),
    "report": Row("report p.tagstudio --out r.html", f"{_PROJECT}report('r.html')", "scan"),
    "check": Row("check in/boxes/boxes.tagstudio"),
}


def inputs(size: str) -> Path:
    if not (folder := INPUTS / f"commands-{size}").joinpath("done").exists():
        run_python("-m", "benchmarks.odd_inputs", folder, str(_SIZES[size]))
    return folder


class Bench:
    """A working folder and a home for one size and one face, in which each row runs once."""

    def __init__(self, folder: Path, size: str, *, python: bool) -> None:
        self._folder, self._python, self._costs = folder, python, dict[str, Cost]()
        folder.mkdir()
        (folder / "in").symlink_to(inputs(size))

    def cost(self, name: str) -> Cost:
        if name not in self._costs:
            if (row := ROWS[name]).after:
                self.cost(row.after)
            os.environ["TAGSTUDIO_HOME"] = str(self._folder / "home")
            if not name.endswith("warm"):
                shutil.rmtree(self._folder / "home/cache", ignore_errors=True)
            arguments = ["-m", "tagstudio", *shlex.split(row.command)]
            if self._python and row.python:
                arguments = ["-c", "import tagstudio; " + _CALL.sub(r"tagstudio.\1(", row.python)]
            with chdir(self._folder):
                self._costs[name] = cost_of_python(*arguments, log=Path("log"))
        return self._costs[name]


def cells(name: str, small: Bench, large: Bench, twin: Bench | None) -> list[str]:
    one, ten = small.cost(name), large.cost(name)
    row = [name, *(f"{c.wall_s:.2f} / {c.cpu_s:.2f} s, {c.megabytes:.0f} MB" for c in (one, ten))]
    row += [f"{ten.cpu_s / one.cpu_s:.1f}x", f"{ten.cpu_s / ten.wall_s:.1f}", ""]
    if twin and ROWS[name].python:
        ratios = (ours / theirs for ours, theirs in zip(twin.cost(name), ten, strict=True))
        row[-1] = "{:.2f}x / {:.2f}x, {:.1f}x".format(*ratios)
    return row


def main(arguments: list[str]) -> None:
    wanted = tuple(each for each in arguments if each != "--no-python") or ("",)
    if not (names := [name for name in ROWS if name.startswith(wanted)]):
        sys.exit(f"The rows are: {', '.join(ROWS)}.")
    os.environ["PYTHONPATH"] = str(root := Path(__file__).parents[1])
    compileall.compile_dir(root / "tagstudio", quiet=1)  # as installing does
    with TemporaryDirectory() as scratch:
        small, large = (Bench(Path(scratch, size), size, python=False) for size in _SIZES)
        twin = Bench(Path(scratch, "python"), "large", python=True)
        print_table(
            ["Wall / processor time, memory", "Small", "Large", "Growth", "Cores", "Python"],
            (cells(n, small, large, None if "--no-python" in arguments else twin) for n in names),
        )


if __name__ == "__main__":
    main(sys.argv[1:])
