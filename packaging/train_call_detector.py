"""Train the built-in call detector into `resources/`.

    python packaging/train_call_detector.py DATA

DATA is the folder of datasets that docs/results.md lists.
"""

import sys
from pathlib import Path

from call_detector.data import TRAINING_FOLDS
from call_detector.training import real_frames, synthetic_frames, train
from tagstudio.calls.classifier import RESOURCE
from tagstudio.parts import write_archive


def main(data: Path) -> None:
    real = [batch for fold in TRAINING_FOLDS for batch in real_frames(data, fold)]
    classifier = train([*real, *synthetic_frames(data)])
    with (Path(__file__).parents[1] / "resources" / RESOURCE).open("wb") as file:
        write_archive(file, classifier)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).absolute())
