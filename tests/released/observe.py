"""What the frozen files give, as JSON. `make` records it, and the tests compare it."""

import dataclasses
import inspect
import json
import tarfile
from pathlib import Path

import numpy as np

from tagstudio.dataset import Example
from tagstudio.evaluation.measures import measures
from tagstudio.models.model_file import load_model
from tagstudio.project import (
    boxes,
    combined_tables,
    deployments,
    detectors,
    finds,
    keys,
    levels,
    recordings,
    results,
    saved_queries,
    sections,
    sources,
)
from tagstudio.project.moving import follow_move
from tagstudio.project.store import Project
from tagstudio.workflows.project_tables import TABLES, table_rows
from tagstudio.workflows.tagging import predict_one

HERE = Path(__file__).parent
ARCHIVE, PROJECT = "files.tar.xz", "project.tagstudio"

_KEY_ARGUMENTS = {"collection_id": 1, "model_id": 1, "starter": "starter-music", "slot": "scene"}


def unpack(frozen, folder):
    with tarfile.open(frozen / ARCHIVE) as archive:
        for member in archive:
            (path := folder / member.name).parent.mkdir(exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return folder


def every_key():
    """Those that depend on a collection or a model, for the first one."""
    for value in vars(keys).values():
        if isinstance(value, keys.Key):
            yield value
        elif inspect.isfunction(value) and value.__module__ == keys.__name__:
            yield value(*(_KEY_ARGUMENTS[name] for name in inspect.signature(value).parameters))


def observe_model(folder, name):
    return _predictions(load_model(folder / f"{name}.tsmodel"), folder, name)


def _predictions(model, folder, name):
    path = min(folder.glob("birds/*.ogg")) if model.front_end else folder / f"{name}.npy"
    pooled = predict_one(model, Example(path, path.name, site="Pond")).pooled
    return dict(zip(model.labels, pooled.tolist(), strict=True))


def observe_project(folder):
    with Project(folder / PROJECT) as project:
        follow_move(project)
        collections = recordings.list_collections(project)
        seen = {
            "keys": {key.name: project.recall(key) for key in every_key()},
            "saved queries": saved_queries.saved_queries(project),
            "collections": {each.name: _collection(project, each.id) for each in collections},
            "models": {
                each.name: _model(project, each.id) for each in results.list_models(project)
            },
            "evaluations": {
                each.name: _evaluation(project, each.id)
                for each in results.list_evaluations(project)
            },
            "exports": {name: _export(project, name, collections) for name in TABLES},
        }
    text = json.dumps(seen, default=_plain).replace(json.dumps(str(folder))[1:-1], "")
    return json.loads(text.replace("\\\\", "/"))


def _collection(project, id_):
    known = recordings.list_recordings(project, id_)
    return {
        "sources": sources.list_sources(project, id_),
        "deployments": deployments.list_deployments(project, id_),
        "recorders' starts": deployments.stamped_starts(project, id_),
        "combined tables": combined_tables.list_combined(project, id_),
        "levels": levels.read_levels(project, id_),
        "has a detector": detectors.read_detector(project, id_) is not None,
        "fingerprints": boxes.fingerprints_in(project, id_)[1].sum(),
        "outlines": [sum(map(np.sum, boxes.outlines_of(project, r.id).values())) for r in known],
        "guesses": [boxes.guesses_of(project, 1, r.id) for r in known],
        "sections": [sections.read_sections(project, r.id) for r in known],
        "tempo and key": [r.music for r in known],
        "finds": [_find(project, each.id) for each in finds.list_finds(project, id_)],
    }


def _find(project, id_):
    find, (found, answers) = finds.read_find(project, id_), finds.read_answers(project, id_)
    return find.label, find.channel, find.examples, answers, find.search.rescore(found).scores


def _model(project, id_):
    model = results.read_model(project, id_)
    return {
        "thresholds": model.thresholds,
        "stored scores": dict(results.read_predictions(project, id_, len(model.labels), 1)),
        "predictions": _predictions(model, project.path.parent, ""),
    }


def _evaluation(project, id_):
    evaluation = results.read_evaluation(project, id_)
    return {
        "micro_auc": measures(evaluation)["micro_auc"],
        "thresholds": results.evaluation_thresholds(project, id_, evaluation.labels),
    }


def _export(project, name, collections):
    titles, *rows = table_rows(
        project, name, collections, folder=project.path.parent, positions=True
    )
    return dict(zip(titles, zip(*rows, strict=True), strict=True))


def _plain(value):
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return sorted(value) if isinstance(value, frozenset) else str(value)
