"""Writes the files of a format that is about to be released: python -m tests.released.make FOLDER

They are never made again. Every later release must open them and give the same predictions.
"""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import soundfile
from tagstudio.workflows.adapt import adapt
from tagstudio.workflows.predict import predict
from tagstudio.workflows.train import Plan, train

from tagstudio.dataset import ABSENT, PRESENT, Labels
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import save_model
from tagstudio.models.recipes import RECIPES
from tagstudio.progress import SILENT
from tagstudio.project import boxes, labels, recordings, results, scans
from tagstudio.project.moving import follow_move
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection
from tagstudio.workflows import experiments
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.demo_audio import write_collection
from tagstudio.workflows.surveys import scan_collection
from tagstudio.workflows.tagging import tag_recordings

SMALL = {
    "words": 8,
    "dictionary_frames": 2000,
    "layer_1": 8,
    "layer_2": 6,
    "layer_3": 4,
    "iterations": 20,
    "updates": 100,
}


def small(name):
    known = {parameter.name for parameter in RECIPES[name].parameters}
    return Plan(name, {key: value for key, value in SMALL.items() if key in known})


def main(target):
    # A neutral place, as the project stores paths.
    (scratch := Path(tempfile.gettempdir(), "example")).mkdir()
    os.environ["TAGSTUDIO_HOME"] = str(scratch / "home")
    table = write_collection(scratch, "birds", 10)
    dataset = read_dataset(table)
    at_sites = (replace(e, site="ab"[n % 2]) for n, e in enumerate(dataset.examples))
    dataset = replace(dataset, examples=tuple(at_sites))
    models = {name: train(dataset, small(name)).model for name in RECIPES if name != "embeddings"}
    models["adapted"] = adapt(
        models["bow-logistic"],
        replace(
            dataset, examples=(replace(dataset.examples[0], labels=Labels(frozenset({"new"}))),)
        ),
    ).model
    target.mkdir(parents=True)
    soundfile.write(sound := target / "synthetic.flac", *soundfile.read(dataset.examples[1].path))
    expected = {}
    for name, model in models.items():
        save_model(model, target / f"{name}.tsmodel")
        expected[name] = dict(
            zip(model.labels, next(predict(model, [sound])).pooled.tolist(), strict=True)
        )
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")

    with Project(scratch / "project.tagstudio") as project:
        follow_move(project)
        add_paths(project, [table])
        add_paths(project, [shutil.copy(sound, scratch)], into=1)
        read_files(project, 1)
        (collection,), known = (
            recordings.list_collections(project),
            recordings.list_recordings(project, 1),
        )
        model_id = experiments.train_collection(
            project, collection, small("bow-logistic"), SILENT
        ).id
        experiments.evaluate_collection(
            project, collection, small("bow-logistic"), model_id, SILENT
        )
        model = results.read_model(project, model_id)
        tag_recordings(project, model_id, model, known)
        scan_collection(project, 1, model_id)
        results.set_thresholds(project, {model.labels[0]: 0.25}, models=model_id)
        labels.give_labels(project, [11], ["Grünfink"], PRESENT)
        labels.give_labels(project, [11], ["鳥"], ABSENT)
        recordings.set_details(project, {11: {"composer": "Nobody", "Habitat": "Wood"}})
        boxes.change_boxes(project, [], [(11, Segment(0.5, 1, 2000, 4000, "R&B"))])
        scans.judge(project, [Detection(11, 0, 1, model.labels[0], None, ABSENT)])
        project.remember("model 1", model_id)
    shutil.copy(project.path, target)
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
