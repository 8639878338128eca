"""`tagstudio train`"""

from pathlib import Path

import click

from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    finish,
    overwrite_option,
    progress_bar,
    say,
)
from tagstudio.cli.options import plan_options, read_plan
from tagstudio.models.catalogue import open_model
from tagstudio.models.model_file import save_model
from tagstudio.outputs import check_outputs, claim_output
from tagstudio.pipeline import train as training
from tagstudio.pipeline.adapt import adapt
from tagstudio.pipeline.evaluate import cross_validate, with_scores
from tagstudio.workflows.datasets import load_dataset


@click.command()
@click.argument("dataset", type=INPUT)
@plan_options
@click.option("--collection", help="Which collection, if DATASET is a project with several.")
@click.option("--evaluate", is_flag=True, help="Also cross-validate, and store the scores.")
@click.option("--adapt", "base", type=INPUT, metavar="MODEL", help="Correct this model instead.")
@click.option("--out", required=True, type=OUTPUT, metavar="MODEL", help="The .tsmodel to write.")
@overwrite_option
def train(
    dataset: Path,
    recipe: str | None,
    networks: tuple[str, ...],
    changes: tuple[str, ...],
    seed: int,
    collection: str | None,
    evaluate: bool,
    base: Path | None,
    out: Path,
    overwrite: bool,
) -> None:
    """Train a model on a label table, class folders, a project or a published set."""
    if base and (recipe or networks or changes or evaluate):
        raise click.UsageError("--adapt takes no --recipe, --with, --set or --evaluate.")
    plan, data = read_plan(recipe, networks, changes, seed), load_dataset(dataset, collection)
    check_outputs(
        [out],
        [dataset, base or dataset, Path(data.source), *(example.path for example in data.examples)],
    )
    target = claim_output(out, "model", overwrite=overwrite)
    with progress_bar() as progress:
        share = progress.part(0, 0.3 if evaluate else 1)
        trained = (
            adapt(open_model(base), data, share) if base else training.train(data, plan, share)
        )
        model = trained.model
        with target.writing():
            save_model(model, out)
        if evaluate:
            model = with_scores(model, cross_validate(data, plan, progress.part(0.3, 1)).evaluation)
            with claim_output(out, "model", overwrite=overwrite).writing():
                save_model(model, out)
    for note in trained.notes:
        say(note)
    say(
        f"Wrote {out}: {model.method}, {len(model.labels)} labels, "
        f"{model.trained_on.recordings} recordings."
    )
    finish(trained.failures)
