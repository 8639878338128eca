"""The options that choose a recipe and its settings."""

from collections.abc import Callable
from typing import Any

import click

from tagstudio.models.recipes import DEFAULT_RECIPE, RECIPES, find_recipe
from tagstudio.networks.install import NETWORKS
from tagstudio.pipeline.train import Plan


def plan_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option(
            "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="For every random choice."
        ),
        click.option(
            "--set",
            "changes",
            metavar="KEY=VALUE",
            multiple=True,
            help="Change a setting; `tagstudio recipes` lists them. May be repeated.",
        ),
        click.option(
            "--with",
            "networks",
            type=click.Choice(list(NETWORKS)),
            multiple=True,
            help="Add a pretrained network's output to the features. May be repeated.",
        ),
        click.option(
            "--recipe", type=click.Choice(list(RECIPES)), help=f"[default: {DEFAULT_RECIPE}]"
        ),
    ):
        command = option(command)
    return command


def read_plan(
    recipe: str | None, networks: tuple[str, ...], changes: tuple[str, ...], seed: int
) -> Plan:
    chosen = find_recipe(recipe or DEFAULT_RECIPE)
    settings = {}
    for change in changes:
        name, equals, value = change.partition("=")
        if not equals:
            raise click.UsageError(f"--set takes KEY=VALUE, not {change!r}.")
        settings[name.strip()] = chosen.parameter(name.strip()).parse(value)
    return Plan(chosen.name, settings, seed, tuple(dict.fromkeys(networks)))
