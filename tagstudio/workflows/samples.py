"""Sample recordings that a user can download."""

import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from tagstudio.downloads import Download, fetch
from tagstudio.errors import FileError
from tagstudio.files import data_folder, move_into_place
from tagstudio.pipeline.train import Plan
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Collection, collection_by_id
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths

SCENE_PLAN = Plan("auto", {"window_s": 4.0, "pooling": "mean"})
"""Short windows, so that Live soon notices a change of scene"""

_EXAMPLES = {
    "Hungarian_Dance_number_5_-_Allegro_in_F_sharp_minor_(string_orchestra)": (
        "8e93ff0182a93168b15346c497b164cb49d2a97bf1e987a1149ea579e914532e"
    ),
    "Karissa_Hobbs_-_Lets_Go_Fishin": (
        "85901bde0bc5f2cad28acb83487ccf99bd6908d7359f1a449fd799d8bebb3319"
    ),
    "Kevin_MacLeod_-_P_I_Tchaikovsky_Dance_of_the_Sugar_Plum_Fairy": (
        "f062221a56a227cdb7c067cf2e6ac0e250a50012f7693ca0c8e31f05f83e49b1"
    ),
    "Kevin_MacLeod_-_Vibe_Ace": "73d6443ef90a7c022f164e5aa90e56c2291585930b39b1656d0765abbc1f1779",
    "admiralbob77_-_Choice_-_Drum-bass": (
        "57b4d95473b92a8441c1d3ab20f836a3e0cbf501bf3afe1ce7a5d0d98d7d4576"
    ),
}


@dataclass(frozen=True)
class Sample:
    title: str
    summary: str
    credit: str
    terms: str
    downloads: tuple[Download, ...]
    plan: Plan | None = None
    """How to train a model on it after the download"""

    @property
    def folder(self) -> Path:
        return data_folder() / "samples" / self.title

    @property
    def size_bytes(self) -> int:
        return sum(download.size_bytes for download in self.downloads)


SAMPLES = {
    "dcase2013": Sample(
        "DCASE 2013 scenes",
        "100 recordings of ten places in London, such as a bus, an office and a park. TagStudio "
        "trains a scene model on them, which Live can use.",
        "By Giannoulis, Stowell, Benetos, Rossignol, Lagrange and Plumbley.",
        "Creative Commons; see its page at the Internet Archive.",
        (
            Download(
                "https://archive.org/download/dcase2013_scene_classification/scenes_stereo.zip",
                "md5:abdefde136d84de33b0f20a0f13a6b97",
                361_748_263,
            ),
        ),
        SCENE_PLAN,
    ),
    "songs": Sample(
        "Example songs",
        "Five pieces from librosa's examples: classical, jazz, folk, and drum and bass.",
        "By the US Army Strings, Karissa Hobbs, Kevin MacLeod and admiralbob77.",
        "Public domain or Creative Commons, some non-commercial; see librosa's documentation.",
        tuple(
            Download(f"https://librosa.org/data/audio/{name}.hq.ogg", f"sha256:{digits}", 2_000_000)
            for name, digits in _EXAMPLES.items()
        ),
    ),
}


def get_sample(sample: Sample, progress: Progress = SILENT) -> Path:
    """Download a sample unless it is there, and return its folder, which is always complete."""
    if sample.folder.is_dir():
        return sample.folder
    try:
        sample.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=sample.folder.parent) as scratch:
            folder, count = Path(scratch, "files"), len(sample.downloads)
            for index, download in enumerate(sample.downloads):
                share = progress.part(index / count, (index + 1) / count)
                path = fetch(download, folder, share.part(0, 0.95))
                if path.suffix == ".zip":
                    _unzip_flat(path, share.part(0.95, 1, "Unpacking"))
            move_into_place(folder, sample.folder)
    except OSError as error:
        raise FileError(sample.folder, error) from error
    return sample.folder


def add_sample(project: Project, sample: Sample, progress: Progress = SILENT) -> Collection:
    """Download a labelled sample if need be, and import it as a collection."""
    added = add_paths(project, [get_sample(sample, progress)], progress=progress.muted())
    if added.failures:
        raise added.failures[0]
    return collection_by_id(project, added.collection_id)


def _unzip_flat(path: Path, progress: Progress) -> None:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        for member in progress.track(members, len(members)):
            target = path.with_name(Path(member.filename).name)
            with archive.open(member) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)
    path.unlink()
