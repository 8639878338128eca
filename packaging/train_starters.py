"""Train the starter models into `resources/`, and store their held-out scores in them.

    python packaging/train_starters.py DATA WORK [music] [scenes] [sounds] [birds]

DATA is the folder of datasets that docs/results.md lists. WORK receives Debian's packages and each
finished step, so empty it after changing one. It needs Debian 12, PyTorch and the network yamnet,
and for `music` also musicnn, Debian's fluidsynth, and `pip install music21`.
"""

import sys
from importlib import import_module
from pathlib import Path

from tagstudio.models.model_file import MODEL_SUFFIX, save_model

RESOURCES = Path(__file__).resolve().parent.parent / "resources"


def main(data: Path, work: Path, subjects: list[str]) -> None:
    for subject in subjects:
        model = import_module(f"starters.{subject}").build(data, work)
        save_model(model, path := RESOURCES / f"starter-{subject}{MODEL_SUFFIX}")
        scores = ", ".join(f"{name} {value:.3f}" for name, value in model.scores.items())
        print(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB; {scores}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folders = (Path(name).absolute() for name in sys.argv[1:3])
    main(next(folders), next(folders), sys.argv[3:] or ["music", "scenes", "sounds", "birds"])
