"""`tagstudio recipes`"""

import click

from tagstudio.models.parameters import show
from tagstudio.models.recipes import RECIPES


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)), metavar="[RECIPE]...")
def recipes(names: tuple[str, ...]) -> None:
    """List the recipes and the settings that --set can change."""
    for recipe in (RECIPES[name] for name in names or RECIPES):
        click.echo(f"{recipe.name}: {recipe.title}{' (baseline)' if recipe.baseline else ''}")
        for parameter in recipe.parameters:
            click.echo(f"  {parameter.name}={show(parameter.default)} ({parameter.allowed})")
            click.echo(click.wrap_text(parameter.help, 96, " " * 6, " " * 6))
        click.echo()
