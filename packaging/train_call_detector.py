"""Train the built-in call detector, with TAGSTUDIO_TEST_DATA set:

    PYTHONPATH=. python packaging/train_call_detector.py

The lessons live in `benchmarks/`, where cross-validation trains on the same ones.
"""

from pathlib import Path

from benchmarks.call_data import TRAINING_FOLDS
from benchmarks.call_training import real_lessons, synthetic_lessons, train
from benchmarks.harness import data_folder
from tagstudio.calls.detector import RESOURCE
from tagstudio.parts import write_archive


def main() -> None:
    data = data_folder()
    real = [lesson for fold in TRAINING_FOLDS for lesson in real_lessons(data, fold)]
    detector = train([*real, *synthetic_lessons(data)])
    with (Path(__file__).parents[1] / "resources" / RESOURCE).open("wb") as file:
        write_archive(file, detector)


if __name__ == "__main__":
    main()
