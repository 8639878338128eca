"""`tagstudio.train`"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tagstudio.api.inputs import PathLike, as_list, as_path
from tagstudio.api.models import Model, fitted_model, model_paths
from tagstudio.api.reporting import report, reporting
from tagstudio.dataset import Dataset
from tagstudio.errors import SettingError
from tagstudio.models.model import Model as FittedModel
from tagstudio.models.parameters import Value
from tagstudio.models.recipes import DEFAULT_RECIPE, find_recipe
from tagstudio.networks.install import find_network
from tagstudio.outputs import check_outputs, claim_output
from tagstudio.pipeline import adapt as adapting
from tagstudio.pipeline import train as training
from tagstudio.pipeline.evaluate import cross_validate, with_scores
from tagstudio.pipeline.tag_changes import measure_changes
from tagstudio.progress import Progress
from tagstudio.workflows.datasets import load_dataset

LARGEST_SEED = 2**31 - 1


def train(
    dataset: PathLike,
    recipe: str | None = None,
    *,
    with_: str | Sequence[str] = (),
    set: Mapping[str, Value] | None = None,
    seed: int = 0,
    collection: str | None = None,
    evaluate: bool = False,
    adapt: PathLike | Model | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: bool | Progress = True,
) -> Model:
    """Train a model. Rows of the fold `test` are left out.

    Args:
        dataset: A label table, a folder with one subfolder per class, a project, or a published
            set in its own layout.
        recipe: One that `tagstudio recipes` lists. The default is `auto`.
        with_: Pretrained networks whose outputs join the recipe's features.
        set: The settings that differ from the recipe's, such as `{"words": 500}`.
        seed: For every random choice.
        collection: Which collection, if `dataset` is a project with several.
        evaluate: Also cross-validate, and keep the measures in the model.
        adapt: Correct this model with the dataset's labels, instead of training a recipe.
            What changes is reported, with a score on held-out corrections.
        out: Also save the model here, as `Model.save` does.
        overwrite: Let `out` replace a file that is not a model.
        progress: Show a bar on long work.

    >>> model = tagstudio.train("scenes/labels.csv", recipe="bow-logistic", set={"words": 32})
    >>> model.recipe
    'bow-logistic'
    """
    if adapt and (recipe or with_ or set or evaluate):
        raise SettingError("--adapt takes no --recipe, --with, --set or --evaluate.")
    plan, data = make_plan(recipe, with_, set, seed), load_dataset(as_path(dataset), collection)
    if out:
        check_outputs([as_path(out)], [*model_paths(adapt), *dataset_paths(dataset, data)])
        claim_output(as_path(out), "model", overwrite=overwrite)  # a refusal comes before the work
    with reporting(progress) as reporter:
        share = reporter.part(0, 0.3 if evaluate else 1)
        if adapt:
            trained: training.Trained = _adapt(fitted_model(adapt), data, share)
        else:
            trained = training.train(data, plan, share)
        model = Model(trained.model)
        if out:
            model.save(out, overwrite=overwrite)
        if evaluate:
            scores = cross_validate(data, plan, reporter.part(0.3, 1)).evaluation
            model = Model(with_scores(trained.model, scores))
            if out:
                model.save(out, overwrite=overwrite)
        report(reporter, trained.failures, trained.notes)
    return model


def _adapt(model: FittedModel, data: Dataset, progress: Progress) -> training.Trained:
    """The corrected model, with notes on what has changed."""
    done = adapting.adapt(model, data, progress.part(0, 0.6))
    changes = measure_changes(model, done.model, data.examples, progress.part(0.6, 1, "Comparing"))
    return replace(done, notes=[*done.notes, *changes, done.held_out])


def make_plan(
    recipe: str | None,
    networks: str | Sequence[str],
    changes: Mapping[str, Value] | None,
    seed: int,
) -> training.Plan:
    if isinstance(recipe, Model):
        raise SettingError("A recipe is a name. Give a model as model= or adapt=.")
    if not isinstance(changes or {}, Mapping):
        raise SettingError('Give the settings as a dict, such as {"words": 500}.')
    chosen = find_recipe(recipe or DEFAULT_RECIPE)
    if not (hasattr(seed, "__index__") and 0 <= seed <= LARGEST_SEED):
        raise SettingError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
    settings = {name: chosen.parameter(name).parse(each) for name, each in (changes or {}).items()}
    names = dict.fromkeys(find_network(name).name for name in as_list(networks or ()))
    return training.Plan(chosen.name, settings, int(seed), tuple(names))


def dataset_paths(given: PathLike, dataset: Dataset) -> list[Path]:
    """Every file that is read for it."""
    return [as_path(given), Path(dataset.source), *(each.path for each in dataset.examples)]
