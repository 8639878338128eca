"""Train the built-in call detector into `resources/`.

    python packaging/train_call_detector.py DATA

DATA is the folder of datasets that docs/results.md lists.
"""

import sys
from pathlib import Path

from call_detector.data import TRAINING_FOLDS
from call_detector.training import real_lessons, synthetic_lessons, train
from tagstudio.calls.detector import RESOURCE
from tagstudio.parts import write_archive


def main(data: Path) -> None:
    real = [lesson for fold in TRAINING_FOLDS for lesson in real_lessons(data, fold)]
    detector = train([*real, *synthetic_lessons(data)])
    with (Path(__file__).parents[1] / "resources" / RESOURCE).open("wb") as file:
        write_archive(file, detector)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).absolute())
