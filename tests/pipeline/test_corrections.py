from dataclasses import replace

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from tagstudio.cli.main import cli
from tagstudio.dataset import ABSENT, PRESENT, Example, Labels
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import load_model, model_from_bytes, model_to_bytes, save_model
from tagstudio.pipeline import adapt as adapting
from tagstudio.pipeline.adapt import adapt
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, train
from tagstudio.project import labels, recordings
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.datasets import project_dataset
from tests.pipeline.field import dataset


@pytest.fixture
def saying(music_table):
    examples = read_dataset(music_table).examples

    def make(name, said):
        labels = {n: Labels(frozenset(label.split())) for n, label in said.items()}
        return dataset((replace(examples[n], labels=each) for n, each in labels.items()), name)

    return make


def test_a_colleagues_corrections_stay_though_their_data_has_the_same_name(
    music_model, saying, tmp_path
):
    theirs = adapt(music_model, saying("My recordings", {0: "theirs", 1: "theirs"})).model
    theirs = model_from_bytes(model_to_bytes(theirs), tmp_path)
    mine = adapt(theirs, saying("My recordings", {1: "", 2: "mine"})).model
    assert mine.labels == (*music_model.labels, "theirs", "mine")
    again = adapt(mine, saying("My recordings", {2: "other"})).model
    assert again.labels == (*music_model.labels, "theirs", "other")


def test_what_was_taken_back_is_gone_though_the_data_was_renamed(music_model, saying, monkeypatch):
    monkeypatch.setattr(adapting, "_MOST_ANCHORS", 0)
    first = adapt(music_model, saying("Before", {0: "kept", 1: "mistake"})).model
    second = adapt(first, saying("After", {0: "kept", 1: ""})).model
    assert second.labels == (*music_model.labels, "kept")
    assert second.trained_on.name == f"{music_model.trained_on.name}, corrected on After"


def judged_pieces(tmp_path, count, group_of):
    """Ready features. `bright` goes by their level, but the model learnt it the wrong way round."""
    rng, examples = np.random.default_rng(0), []
    for n in range(20 + count):
        np.save(path := tmp_path / f"{n}.npy", rng.normal(4 * (n % 2), 1, (30, 3)))
        labels = Labels().with_verdict("bright", (n + (n < 20)) % 2)
        examples.append(Example(path, path.name, labels, group_of(n) if n >= 20 else ""))
    plan = Plan("bow-logistic", {"words": 4})
    return train(dataset(examples[:20]), plan).model, examples[:20], examples[20:]


def test_held_out_corrections_are_scored_before_and_after(tmp_path, in_process):
    model, _, examples = judged_pieces(tmp_path, 20, str)
    text = adapt(model, dataset(examples)).held_out
    assert "found 0 of 10 confirmed tags before, and 10 after" in text
    assert "mean AUC was 0.00, and is 1.00" in text
    assert (
        "cannot show tags that are wrongly added" in adapt(model, dataset(examples[1::2])).held_out
    )


def test_no_correction_is_scored_by_a_model_that_has_seen_its_group(tmp_path, in_process):
    model, _, examples = judged_pieces(tmp_path, 12, lambda n: str(n % 3))
    own = [replace(e, labels=Labels(frozenset({f"by {e.group}"}))) for e in examples]
    assert "found 0 of 12 confirmed tags before, and 0 after" in adapt(model, dataset(own)).held_out


def test_too_few_corrections_get_no_score_and_the_reason(tmp_path, in_process):
    model, taught, examples = judged_pieces(tmp_path, 10, lambda n: str(n % 2))
    assert adapt(model, dataset(examples[:5])).held_out.endswith("you have judged 5.")
    assert adapt(model, dataset(examples)).held_out.endswith("yours are from 2.")
    once = adapt(model, dataset(taught + examples[:3])).model
    assert adapt(once, dataset(taught + examples[:3])).held_out.endswith("on 20 of your 23.")
    assert adapt(model, dataset(taught)).held_out.endswith("was trained on 20 of your 20.")


def test_adapting_from_a_script_reports_what_predict_then_shows(tmp_path, in_process):
    model, _, examples = judged_pieces(tmp_path, 10, str)
    rows = (f"{e.name},{';'.join(e.labels.present)}" for e in examples)
    (table := tmp_path / "labels.csv").write_text("\n".join(["file,labels", *rows]))
    save_model(model, base := tmp_path / "base.tsmodel")
    said = CliRunner().invoke(cli, f"train '{table}' --adapt '{base}' --out '{base}2'").stderr
    assert "Tags changed on 10 of 10 recordings" in said
    assert "“bright” gained 5 and lost 5, from 5 to 5" in said
    assert "Held out, on the 10 recordings" in said
    results = predict(adapted := load_model(tmp_path / "base.tsmodel2"), examples)
    assert [r.pooled[0] >= adapted.thresholds[0] for r in results] == [False, True] * 5


def tags_of(model, examples):
    tagged = model.decide(np.array([result.pooled for result in predict(model, examples)]))
    return dict(zip(model.labels, tagged.T, strict=True))


@pytest.mark.parametrize("verdict", [ABSENT, PRESENT])
def test_a_table_says_nothing_of_labels_that_it_never_had(tmp_path, in_process, verdict):
    model, _, examples = judged_pieces(tmp_path, 30, str)
    rows = (f"{e.name},{'calm' * (n % 3 == 0)}" for n, e in enumerate(examples))
    (table := tmp_path / "labels.csv").write_text("\n".join(["file,labels", *rows]))
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [table])
        labels.give_labels(project, [1], ["bright"], verdict)
        labels.give_labels(project, [2], ["mine"], PRESENT)
        data = project_dataset(project, recordings.list_collections(project)[0])
    names, targets = adapting._targets(model, data.examples)
    judged = dict(zip(names, (targets >= 0).sum(axis=0), strict=True))
    assert judged == {"bright": 1, "calm": 30, "mine": 1}
    before, after = (tags_of(m, data.examples) for m in (model, adapt(model, data).model))
    assert (after["bright"][0], after["mine"][1]) == (verdict, True)
    assert (before["bright"] != after["bright"]).sum() <= 3


@pytest.mark.parametrize("pooling", ["mean", "max"])
def test_a_long_varied_piece_ends_on_the_side_of_its_verdict(
    music_model, music_table, tmp_path, pooling
):
    music_model = replace(music_model, pooling=pooling)
    short, window_s = read_dataset(music_table).examples, music_model.window_s
    label, had = max(tags_of(music_model, short).items(), key=lambda item: item[1].sum())
    parts = [soundfile.read(e.path) for e, has in zip(short, had, strict=True) if has]
    rate_hz = parts[0][1]
    samples = np.hstack([np.resize(part, round(window_s * rate_hz)) for part, _ in parts])
    soundfile.write(path := tmp_path / "suite.wav", samples, rate_hz)
    piece = Example(path, path.name, Labels(absent=frozenset({label})))
    others = [replace(example, labels=Labels()) for example in short]
    assert tags_of(music_model, [piece])[label]
    assert not tags_of(adapt(music_model, dataset([piece, *others])).model, [piece])[label]


def test_a_novel_recording_becomes_familiar_but_keeps_its_other_scores(tmp_path, in_process):
    model, _, _ = judged_pieces(tmp_path, 0, str)
    model = replace(model, familiar=replace(model.familiar, limit=1e-3))
    np.save(path := tmp_path / "odd.npy", np.random.default_rng(1).normal(1, 3, (30, 3)))
    odd = Example(path, path.name, Labels(frozenset({"mine"})))
    corrected = model_from_bytes(model_to_bytes(adapt(model, dataset([odd])).model), tmp_path)
    (before,), (after,) = (predict(each, [odd]) for each in (model, corrected))
    assert (before.unfamiliar, after.unfamiliar) == (True, False)
    assert after.pooled[0] == before.pooled[0]
    assert after.pooled[1] > 0.5


def test_confirming_classical_on_piano_pieces_leaves_other_music_alone(real_data):
    base, label = ready_model("starter-music"), "genre: Classical"
    songs = read_dataset(real_data / "magnatune").examples
    piano = [replace(e, labels=Labels(frozenset({label}))) for e in songs if e.group == "Ivan Ilic"]
    others = [replace(e, labels=Labels()) for e in songs if label not in e.labels.present][::6]
    model = adapt(base, dataset(piano[:5] + others)).model

    def tagged(each, examples):
        scores = np.array([result.pooled for result in predict(each, examples)])
        return each.decide(scores)[:, each.labels.index(label)].sum()

    assert tagged(model, piano[:5]) == 5
    assert tagged(model, others) <= tagged(base, others) + 1
