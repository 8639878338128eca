"""The project to be frozen, with a row of every kind and a value for every key."""

from dataclasses import replace
from datetime import datetime

from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.music.sections import Section
from tagstudio.music.tempo_and_key import Estimate
from tagstudio.progress import SILENT, Progress
from tagstudio.project import (
    boxes,
    combined_tables,
    finds,
    keys,
    labels,
    recordings,
    results,
    saved_queries,
    scans,
    sections,
    tempo_and_key,
    vocabulary,
)
from tagstudio.project.moving import follow_move
from tagstudio.search.learn import NO, YES
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection
from tagstudio.survey.queues import ReviewChoice
from tagstudio.workflows import boxes as box_work
from tagstudio.workflows import experiments, matches, takes
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.catalogues import import_genres
from tagstudio.workflows.effort import SCOPES, cover
from tagstudio.workflows.find import SearchUpdate, find_like, search_collection
from tagstudio.workflows.ready import project_copy
from tagstudio.workflows.recording_calendar import measure_recordings
from tagstudio.workflows.scan_thresholds import ALL_LABELS, set_scan_threshold
from tagstudio.workflows.scanning import scan_collection
from tagstudio.workflows.tagging import tag_recordings
from tests.released.make_models import small


def fill_project(project):
    """From the audio beside it. Returns the model of a search that has learnt from answers."""
    follow_move(project)
    birds, known = _add(project, "birds")
    _import_tables(project, birds, known)
    model_id = _train_and_scan(project, birds, known)
    _edit_boxes(project, birds, known, model_id)
    search = _find_like(project, birds, known)
    _label_and_judge(project, known)
    _fill_music(project)
    _teach(project)
    _remember(project, birds.id, model_id)
    _leave_removed_rows(project, birds, known)
    return search


def _add(project, name):
    id_ = add_paths(project, [project.path.with_name(name) / "labels.csv"]).collection_id
    read_files(project, id_)
    return recordings.collection_by_id(project, id_), recordings.list_recordings(project, id_)


def _import_tables(project, birds, known):
    first, second = (recording.path.name for recording in known[:2])
    tables = {
        "deployments.csv": "site,recorder,folder,latitude,longitude,start,end,clock offset,"
        "time zone\nPond,R1,birds,51.5,-0.125,2026-04-30,2026-05-09,-90 s,UTC+1\n",
        "boxes.csv": "file,channel,start,end,low_hz,high_hz,label,Note\n"
        f"{first},1,0.5,0.9,2000,4000,triller,faint\n{first},1,2,3,,,rain,\n",
        "a colleague's boxes.csv": "file,channel,start,end,low_hz,high_hz,label\n"
        f"{first},1,0.5,0.9,2000,4000,triller\n",
        "results.csv": "File,Start (s),End (s),Scientific name,Common name,Confidence\n"
        f"{first},0,3,Troglodytes troglodytes,Eurasian Wren,0.9\n"
        f"{second},0,3,Turdus merula,Eurasian Blackbird,0.4\n"
        "gone.ogg,0,3,Turdus merula,Eurasian Blackbird,0.5\n",
        "reviewed.csv": "file,start,end,label,score,verdict,low_hz,high_hz\n"
        f"{second},1,2,warbler,0.8,confirmed,2500,4500\n",
    }
    for name, text in tables.items():
        (table := project.path.with_name("birds") / name).write_text(text)
        add_paths(project, [table], into=birds.id)
    for scope in SCOPES:
        rows = "".join(f"{name},0,1,{scope} owl,0.5\n" for name in (first, second))
        table.with_stem(scope).write_text(f"file,start,end,label,confidence\n{rows}")
        add_paths(project, [table.with_stem(scope)], into=birds.id)
        imported = combined_tables.list_combined(project, birds.id)[-1]
        cover(project, birds.id, [replace(imported, scope=scope)])
    typed = recordings.Place("Wood", datetime(2026, 5, 3, 5), (51.75, -0.25))
    recordings.set_places(project, {known[-1].id: typed})
    measure_recordings(project, birds.id, recordings.list_recordings(project, birds.id))
    for scan in scans.list_scans(project, birds.id):
        set_scan_threshold(project, scan, ALL_LABELS, 0.3)
        set_scan_threshold(project, scan, scans.detected_labels(project, scan.id)[0], 0.35)


def _train_and_scan(project, birds, known):
    plan = small("bow-logistic")
    model_id = experiments.train_collection(project, birds, plan).id
    evaluation_id = experiments.evaluate_collection(project, birds, plan, model_id).id
    model = results.read_model(project, model_id)
    tag_recordings(project, model_id, model, known)
    strange = results.read_predictions(project, model_id, len(model.labels), birds.id)[known[0].id]
    results.add_predictions(project, model_id, {known[0].id: strange}, [known[0].id])
    scan_collection(project, birds.id, model_id, options=keys.ScanOptions(overlap_s=1))
    results.set_thresholds(
        project, {model.labels[0]: 0.25}, models=model_id, evaluations=evaluation_id
    )
    return model_id


def _edit_boxes(project, birds, known, model_id):
    settings = FindSettings(0.6, 200, 7500, 0.03, 0.05, 512)
    box_work.set_find_settings(project, birds.id, settings, use_learned=False)
    box_work.find_in_recordings(project, birds.id, known[1:5], settings, default_detector())
    labelled, dismissed, *_ = boxes.boxes_of(project, known[1].id)
    boxes.set_box_labels(project, {labelled.id: "R&B"})
    drawn = Segment(3.5, 3.9, 500, 900, "low hooter", 0, {"Quality": "good"})
    boxes.change_boxes(project, [dismissed.id], [(known[1].id, drawn)])
    boxes.set_boxed(project, [recording.id for recording in known[2:5]], True)
    box_work.measure_boxes(project, birds.id)
    box_work.learn_from_boxes(project, birds.id)
    model, found = results.read_model(project, model_id), boxes.boxes_of(project, known[2].id)
    box_work.guess_species(project, model_id, model, known[2], found)


def _find_like(project, birds, known):
    example = boxes.boxes_of(project, known[3].id)[0].segment
    examples = [(known[3].id, replace(example, label="warbler"))]
    find, sent = find_like(project, birds.id, examples, SILENT, channel=0), []
    search_collection(project, find, known[3].id, Progress(sent.append))
    update = [event for event in sent if isinstance(event, SearchUpdate)][-1]
    order = update.found.scores.argsort()
    finds.set_answers(project, find.id, update.found[order[-2:]], YES)
    finds.set_answers(project, find.id, update.found[order[:2]], NO)
    ranking = matches.rank(project, find, update, [each.id for each in known], "ask", 4)
    threshold = float(sorted(ranking.found.scores)[-6])
    matches.accept_matches(project, find, ranking, threshold, "warbler")
    return matches.taught_model(ranking, threshold, "warbler")


def _label_and_judge(project, known):
    id_ = known[0].id
    labels.give_labels(project, [id_], ["Grünfink"], PRESENT)
    labels.give_labels(project, [id_], ["鳥"], ABSENT)
    labels.give_labels(project, [id_], known[0].labels.present, UNKNOWN)
    labels.mark_complete(project, [known[1].id], False)
    verdicts = enumerate((PRESENT, ABSENT, UNKNOWN))
    scans.add_verdicts(project, [Detection(id_, n, n + 1, "triller", None, v) for n, v in verdicts])
    vocabulary.rename_labels(project, ["rain"], "drizzle")
    saved_queries.save_query(project, "Trills", "triller -warbler")


def _fill_music(project):
    music, (first, second, *_) = _add(project, "music")
    import_genres(project, music.id)
    details = {"composer": "Nobody", "album": "Studies", "year": "2026", "Shelf": "A 1"}
    recordings.set_details(project, {first.id: details})
    estimate = Estimate(96.5, "F♯ minor", -12.0, 193.0, "A major", True, True, True)
    for recording in (first, second):
        tempo_and_key.set_estimate(project, recording.id, estimate)
        found = Section(0, 2, "A"), Section(2, 5, "B")
        sections.set_found_sections(project, recording.id, found)
    tempo_and_key.correct(project, [first.id], tempo_bpm=120.0, key="G minor", pitch_hz=415.0)
    sections.set_own_sections(project, first.id, (Section(0, 1.5, "Intro"), Section(1.5, 5, "A")))


def _teach(project):
    paths = sorted(project.path.with_name("scenes").glob("*.ogg"))
    for subject in takes.Subject:
        for path, name in zip(paths, ("hall", "yard"), strict=False):
            takes.add_take(project, subject, path, name, f"take of {name}")
        read_files(project, takes.collection_of(project, subject).id)
    takes.teach(project, takes.collection_of(project, takes.Subject.SCENES), False, SILENT)
    takes.add_recording(project, paths[0])
    project_copy(project, "yamnet")


def _remember(project, collection_id, model_id):
    layout = keys.ColumnLayout(["Name", "column Shelf"], {"Name": True}, {"Name": 180})
    for key, value in (
        (keys.COLLECTION, collection_id),
        (keys.RECORDING, 2),
        (keys.EVALUATIONS, (1,)),
        (keys.DEFAULT_MODEL, model_id),
        (keys.MOST_PROBABLE_FIRST, True),
        (keys.SHOWN_COLUMNS, {"Peak Freq (Hz)": False}),
        (keys.SCENES_LEARNT, ("2", "hall", "hall.ogg")),
        (keys.SCENES_MET, ("yard", "hall")),
        (keys.DEMO_STAGES, {"music": 2}),
        (keys.BESIDE_READY_SCENES, False),
        (keys.model(collection_id), model_id),
        (keys.model_is_automatic(collection_id), True),
        (keys.declined_edition("starter-music"), "0123456789abcdef"),
        (keys.live_model("scene"), 2),
        (keys.live_model("sounds"), "starter-sounds"),
        (keys.hotkeys(collection_id), ("triller", "", "R&B")),
        (keys.own_columns(collection_id), ("Quality",)),
        (keys.column_layout(collection_id), layout),
        (keys.review(collection_id), ReviewChoice(2, "triller", "site")),
    ):
        project.remember(key, value)


def _leave_removed_rows(project, birds, known):
    """The steps of undo are not stored, but what they would bring back is, until it is opened."""
    project.remove("recordings", [known[5].id])
    project.remove("collections", [recordings.ensure_collection(project, "Gone", "Gone")])
    project.remove("models", [project_copy(project, "musicnn")])
    evaluation = results.read_evaluation(project, 1)
    project.remove(
        "evaluations", [results.add_evaluation(project, "Gone", evaluation, birds.id, None)]
    )
    boxes.change_boxes(project, [], [(known[0].id, Segment(1, 2, 300, 400, "undone"))])
    project.undo()
    vocabulary.rename_labels(project, ["drizzle"], "undone")
    project.undo()
    name = known[0].path.name
    for text in (
        "site,folder,latitude,longitude\nUndone,birds,1,2\n",
        f"file,start,end,label,confidence\n{name},0,1,undone,0.5\n{known[1].name},0,1,undone,0.5\n",
    ):
        (table := project.path.with_name("birds") / "undone.csv").write_text(text)
        add_paths(project, [table], into=birds.id)
        project.undo()
        table.unlink()
