"""The call detector that each collection has learned from its boxes."""

import io

from tagstudio.calls.classifier import PixelClassifier
from tagstudio.calls.detector import Detector
from tagstudio.calls.learned import LearnedDetector
from tagstudio.parts import read_archive, write_archive
from tagstudio.project.store import Project


def read_detector(project: Project, collection_id: int) -> Detector | None:
    rows = project.query("SELECT content FROM detectors WHERE collection_id = ?", collection_id)
    return LearnedDetector(read_archive(io.BytesIO(rows[0][0]))) if rows else None


def set_detector(project: Project, collection_id: int, classifier: PixelClassifier) -> None:
    write_archive(content := io.BytesIO(), classifier)
    with project.writing() as db:
        db.execute("REPLACE INTO detectors VALUES (?, ?)", (collection_id, content.getvalue()))
