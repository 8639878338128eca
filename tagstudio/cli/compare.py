"""`tagstudio compare`"""

import json
from pathlib import Path
from typing import Any

import click

from tagstudio.api import comparison, evaluation
from tagstudio.api.models import fitted_model
from tagstudio.api.training import make_plan
from tagstudio.cli.console import INPUT, OUTPUT, overwrite_option, reporting
from tagstudio.cli.evaluate import save_tables, table_options
from tagstudio.cli.options import parse_settings
from tagstudio.models.cards import CARDS
from tagstudio.models.model_file import MODEL_SUFFIX
from tagstudio.outputs import check_outputs


@click.command()
@click.argument("dataset", type=INPUT)
@click.argument("methods", nargs=2, metavar="FIRST SECOND")
@click.option("--names", nargs=2, metavar="NAME NAME", help="What to call the two.")
@click.option("--seed", default=0, help="For every random choice.")
@click.option("--collection", help="Which collection, if DATASET is a project with several.")
@table_options
@click.option("--report", type=OUTPUT, metavar="HTML", help="Write a self-contained report.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@overwrite_option
def compare(
    dataset: Path,
    methods: tuple[str, str],
    names: tuple[str, str] | None,
    table: Path | None,
    label_table: Path | None,
    report: Path | None,
    as_json: bool,
    overwrite: bool,
    **options: Any,
) -> None:
    """Test whether two recipes or models differ, on the same held-out recordings.

    Each is a model, or RECIPE[+NETWORK]...[,KEY=VALUE]..., such as bow-logistic,words=64.
    """
    check_outputs([table, label_table, report], [dataset, *map(Path, methods)])
    chosen = [_method(text) for text in methods]
    with reporting() as progress:
        first, second = (
            evaluation.evaluate(dataset, progress=progress.part(at, at + 0.5), **method, **options)
            for at, method in zip((0, 0.5), chosen, strict=True)
        )
        result = comparison.compare(first, second, names=names)
        progress.advance(1)
        click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)
        save_tables(result, table, label_table, overwrite)
        if report:
            result.save_report(report, overwrite=overwrite)


def _method(text: str) -> dict[str, Any]:
    """The arguments of `evaluate`, checked, so that a slip in the second wastes no work."""
    if text in CARDS or text.lower().endswith(MODEL_SUFFIX) or Path(text).is_file():
        fitted_model(text)
        return {"model": text}
    name, *changes = text.split(",")
    (recipe, *networks), settings = name.split("+"), parse_settings(changes)
    make_plan(recipe, networks, settings, 0)
    return {"recipe": recipe, "with_": networks, "set": settings}
