"""Freezes the format that is about to be released: python -m tests.released.make

Once it is released, its files are never made again. Every later release must open them, and give
what `expected.json` records. They are packed together because the models share large filter banks.
"""

import io
import json
import sqlite3
import tarfile
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from tagstudio.models import catalogue
from tagstudio.models.model_file import save_model
from tagstudio.project.schema import FORMAT_VERSION
from tagstudio.project.store import Project
from tagstudio.synthetic.sounds import RATE_HZ
from tagstudio.workflows.demo_audio import KINDS
from tests.released.make_models import make_models
from tests.released.make_project import fill_project
from tests.released.observe import ARCHIVE, HERE, PROJECT, observe_model, observe_project, unpack
from tests.released.stand_ins import small_starter, use_small_networks

NEUTRAL_FOLDER = "/example"
_RATE_HZ = 16_000


def write_audio(folder):
    """Synthetic clips as small Ogg files, with a label table for each kind."""
    for kind, count in (("birds", 10), ("scenes", 2), ("music", 2)):
        (folder / kind).mkdir(parents=True)
        rows = ["file,labels,group,fold,votes: calm" if kind == "music" else "file,labels"]
        for index in range(count):
            clip = KINDS[kind][1](np.random.default_rng(index), index)
            samples = soxr.resample(clip.samples / np.abs(clip.samples).max(), RATE_HZ, _RATE_HZ)
            name = f"R1_202605{1 + index // 4:02}_0{index % 4 + 4}0000.ogg"
            name = name if kind == "birds" else f"synthetic-{kind}-{index}.ogg"
            with soundfile.SoundFile(folder / kind / name, "w", _RATE_HZ, 1) as file:
                if kind == "music":
                    file.title, file.artist, file.genre = f"Study {index}", "Synthetic", "Drone"
                file.write(samples / 2)
            extra = f",piece {index},{index},0.4" if kind == "music" else ""
            rows.append(f"{name},{';'.join(clip.labels)}{extra}")
        if kind == "music":
            (folder / kind / "damaged.ogg").write_text("This is no audio.")
            rows.append("damaged.ogg,,,,")
        (folder / kind / "labels.csv").write_text("\n".join(rows) + "\n")


def hide_folder(project, folder):
    """Rewrite the project as if it had been made in `NEUTRAL_FOLDER`."""

    def hidden(value):
        if isinstance(value, str):
            return value.replace(str(folder), NEUTRAL_FOLDER)
        if not (isinstance(value, bytes) and value.startswith(b"PK\3\4")):
            return value
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(value)) as old, zipfile.ZipFile(packed, "w") as new:
            for member in old.infolist():
                content = old.read(member)
                is_text = member.filename.endswith(".json")
                new.writestr(member, hidden(content.decode()) if is_text else content)
        return packed.getvalue() if bytes(folder) in value else value

    with closing(sqlite3.connect(project, isolation_level=None)) as db:
        db.create_function("hidden", 1, hidden)
        for table, column in db.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND NOT c.pk"
        ).fetchall():
            db.execute(f'UPDATE {table} SET "{column}" = hidden("{column}")')
        db.execute("VACUUM")


def pack(folder, target):
    kept = (".tagstudio", ".tsmodel", ".ogg", ".npy", ".csv")
    paths = [path for path in (*folder.glob("*"), *folder.glob("*/*")) if path.suffix in kept]
    with tarfile.open(target, "w:xz", preset=8) as archive:
        for path in sorted(path for path in paths if path.parent.suffix != ".backups"):
            content = path.read_bytes()
            for private in (folder.parent.name, str(HERE.parent.parent)):
                assert private.encode() not in content, f"{path.name} names {private}."
            member = tarfile.TarInfo(path.relative_to(folder).as_posix())
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def main():
    (target := HERE / f"format-{FORMAT_VERSION}").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        scratch, starter = Path(name).resolve(), small_starter()
        patch.setenv("TAGSTUDIO_HOME", str(scratch / "home"))
        patch.setattr(catalogue, "load_model", lambda _path: starter)
        use_small_networks(patch)
        write_audio(folder := scratch / "example")
        with Project(folder / PROJECT) as project:
            models = {"search": fill_project(project)}
        hide_folder(folder / PROJECT, folder)
        for name, model in (models := models | make_models(folder)).items():
            save_model(model, folder / f"{name}.tsmodel")
        pack(folder, target / ARCHIVE)

        (copy := scratch / "copy").mkdir()
        unpack(target, copy)
        expected = {
            "models": {name: observe_model(copy, name) for name in models},
            "project": observe_project(copy),
        }
    text = json.dumps(expected, indent=1, ensure_ascii=False)
    (target / "expected.json").write_text(f"{text}\n", "utf-8")
    print(f"{target.name} holds {sum(p.stat().st_size for p in target.iterdir()) / 1e6:.2f} MB.")


if __name__ == "__main__":
    main()
