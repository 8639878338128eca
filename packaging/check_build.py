"""Run every command and every workspace from a copy of the desktop build, without any Python.

python3 packaging/check_build.py [BUILD] [--networks FOLDER...] [--only PART...]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILT = HERE.parent / "dist" / ("TagStudio Audio.app" if sys.platform == "darwin" else "TagStudio")
PROGRAM = {"darwin": "Contents/MacOS/tagstudio", "win32": "tagstudio.exe"}.get(
    sys.platform, "tagstudio"
)
MOST_LINUX_MB = 450
NETWORK_FILES = {
    "musicnn": "msd-musicnn-1.onnx",
    "yamnet": "*yamnet*.tflite",
    "birdnet": "BirdNET*_Model_FP32.tflite",
}
BIRDS, MUSIC = "Synthetic birds", "Synthetic music"
BIRD_TABLE = f"{BIRDS}/labels.csv"
_KEPT_VARIABLES = (
    *("DISPLAY", "XAUTHORITY", "QT_QPA_PLATFORM", "OMP_NUM_THREADS"),
    *("LOCALAPPDATA", "SYSTEMROOT", "USERPROFILE", "WINDIR"),
)
_PATIENCE_S = 600


class Trial:
    """A copy of the build in a scratch folder, with synthetic audio and a home of its own."""

    def __init__(self, build: Path, scratch: Path, networks: dict[str, Path]) -> None:
        self.folder, self.networks = scratch, networks
        self.program = shutil.copytree(build, scratch / "Büro 2" / build.name, True) / PROGRAM
        shutil.copytree(HERE / "desktop" / "checks", scratch / "checks")
        (home := scratch / "home").mkdir()
        folders = ("PATH", "HOME", "TEMP", "TMPDIR", "TAGSTUDIO_HOME")
        self.variables = {
            "QT_QPA_PLATFORM": "offscreen",
            "LANG": "C.UTF-8",
            **dict.fromkeys(folders, str(home)),
            **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
        }
        self.commands_run: set[str] = set()
        self.offered = json.loads(self.script("material"))

    def run(self, *arguments: str | Path, gives: str = "") -> str:
        """Its output. It must succeed, without a traceback, and print or write `gives`."""
        print(" ", line := " ".join(map(str, arguments)), flush=True)
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=self.variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_S,
        )
        if done.returncode or "Traceback" in done.stderr:
            sys.exit(f"{done.stdout}{done.stderr}\n`{line}` failed, with status {done.returncode}.")
        self.commands_run.add(str(arguments[0]))
        text = done.stdout
        if gives and "--out" in arguments:
            text = self.read(arguments[arguments.index("--out") + 1])
        require(gives in text, f"`{line}` did not give {gives!r}.")
        return text

    def script(self, name: str, *arguments: str | Path) -> str:
        return self.run("--run-script", f"checks/{name}.py", *arguments)

    def read(self, name: str | Path) -> str:
        return (self.folder / name).read_text("utf-8", errors="replace")


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


def megabytes(folder: Path) -> float:
    """The lengths of all files, in 10^6 bytes. A link adds nothing to the file that it names."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sum(path.stat().st_size for path in files) / 1e6


def check_contents(trial: Trial) -> None:
    sources = shutil.copytree(HERE.parent / "tagstudio", trial.folder / "sources")
    print(trial.script("contents", sources), end="")


def check_commands(trial: Trial) -> None:
    for check in (_check_audio, _check_models, _check_annotations, _check_project):
        check(trial)
    trial.run("--version", gives="TagStudio")
    unchecked = set(trial.offered["commands"]) - trial.commands_run
    require(not unchecked, f"These commands have no check: {sorted(unchecked)}.")


def _check_audio(trial: Trial) -> None:
    files = trial.offered["audio"]
    described = json.loads(trial.run("info", *files, "--json"))
    seconds = [round(each["seconds"]) for each in described]
    require(seconds == [3] * len(files), f"Not every format lasts 3 s: {described}")
    tagged = trial.run("predict", "starter-sounds", "formats", "--top", "1")  # in worker processes
    require(all(Path(file).name in tagged for file in files), f"Not all were tagged:\n{tagged}")
    piece = f"{MUSIC}/synthetic-music-001.wav"
    trial.run("info", piece, "--json", "--music", gives="tempo_bpm")
    for starter in ("music", "birds"):
        trial.run("predict", f"starter-{starter}", piece, gives=Path(piece).name)
    trial.run("listen", "starter-scenes", "--file", piece, "--seconds", "2", gives="\n0")


def _check_models(trial: Trial) -> None:
    trial.run("recipes", gives="bow-logistic")
    trial.run("models", gives="starter-birds")
    for recipe, settings in trial.offered["recipes"].items():
        trial.run("train", BIRD_TABLE, "--recipe", recipe, *settings, "--out", f"{recipe}.tsmodel")
    trial.run("train", "ready.xlsx", "--out", "ready.tsmodel")
    trial.run("train", BIRD_TABLE, "--adapt", "starter-birds", "--out", "adapted.tsmodel")
    trial.run("predict", "auto.tsmodel", BIRDS, "--merge", "--out", "tags.csv", gives=".wav")
    trial.run("embed", "auto.tsmodel", BIRDS, "--out", "vectors.npz", gives="vectors.npy")
    files = "--scores", "scores.csv", "--table", "measures.tex", "--report", "evaluation.html"
    measures = json.loads(trial.run("evaluate", BIRD_TABLE, *files, "--json"))["measures"]
    require(measures["macro_auc"] > 0.75, f"The default recipe learnt little: {measures}")
    require("<svg" in trial.read("evaluation.html"), "The evaluation's report has no chart.")
    trial.run("compare", BIRD_TABLE, "cba,words=8", "gmm,words=8", "--json", gives="difference")


def _check_annotations(trial: Trial) -> None:
    trial.run("segment", BIRDS, "--out", "boxes")
    table = max((trial.folder / "boxes").rglob("*.txt"), key=lambda path: path.stat().st_size)
    rows = len(trial.read(table).splitlines())
    require(rows > 1, "No call was found.")
    for name, suffix in trial.offered["annotations"].items():
        trial.run("convert", table, there := f"as-{name}{suffix}", "--to", name)
        trial.run("convert", there, back := f"from-{name}.csv", "--to", "csv")
        require(len(trial.read(back).splitlines()) == rows, f"Boxes were lost in {name}.")
    trial.run("find", table, BIRDS, "--top", "3", "--save", "search.tsmodel", gives=".wav")


def _check_project(trial: Trial) -> None:
    project = "survey.tagstudio"
    trial.run("add", project, BIRDS, "deployments.csv")
    trial.run("add", project, "boxes", "--by-name")
    trial.run("scan", project, "auto.tsmodel")
    for table in trial.offered["tables"]:
        rows = trial.run("export", project, table).splitlines()
        require(len(rows) > 1, f"The table {table} is empty.")
    trial.run("report", project, "--out", "survey.html", gives="<svg")
    trial.run("check", project, "--recover", "recovered.tagstudio")


def check_networks(trial: Trial) -> None:
    clip = min((trial.folder / BIRDS).glob("*.wav"))
    for name, file in trial.networks.items():
        trial.run("models", "install", name, "--from", file)
        trial.run("predict", name, clip, gives=clip.name)
    for name in list(trial.networks)[:1]:
        settings = "--recipe", "embeddings", "--set", f"network={name}"
        trial.run("train", BIRD_TABLE, *settings, "--out", "embeddings.tsmodel")
    for name in trial.networks:
        trial.run("models", "remove", name)
    for name in sorted(NETWORK_FILES.keys() - trial.networks.keys()):
        print(f"  NOT RUN: {name}, as no folder of --networks holds {NETWORK_FILES[name]}")


def check_window(trial: Trial) -> None:
    print(trial.script("window"), end="")


PARTS = {
    "contents": check_contents,
    "commands": check_commands,
    "networks": check_networks,
    "window": check_window,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", nargs="?", type=Path, default=BUILT)
    parser.add_argument(
        "--networks", nargs="+", type=Path, default=[], help="folders with the networks' files"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    require((options.build / PROGRAM).is_file(), f"There is no build in {options.build}.")
    networks = {
        name: file.resolve()
        for name, pattern in NETWORK_FILES.items()
        for folder in options.networks
        for file in folder.rglob(pattern)
    }
    print(f"The build takes {(size := megabytes(options.build)):.1f} MB.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        trial = Trial(options.build.resolve(), Path(scratch), networks)
        for part in options.only:
            print(part.title())
            PARTS[part](trial)
    require(sys.platform != "linux" or size < MOST_LINUX_MB, f"It is over {MOST_LINUX_MB} MB.")
    print("The build works.")


if __name__ == "__main__":
    main()
