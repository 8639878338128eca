"""The options that choose a recipe and its settings."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from tagstudio.models.parameters import Settings
from tagstudio.models.recipes import DEFAULT_RECIPE, RECIPES
from tagstudio.networks.install import NETWORKS


def plan_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--seed", default=0, help="For every random choice."),
        click.option(
            "--set",
            callback=lambda _context, _option, texts: parse_settings(texts),
            metavar="KEY=VALUE",
            multiple=True,
            help="Change a setting; `tagstudio recipes` lists them. May be repeated.",
        ),
        click.option(
            "--with",
            "with_",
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


def parse_settings(texts: Iterable[str]) -> Settings:
    settings: Settings = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.UsageError(f"A setting is KEY=VALUE, not {text!r}.")
        settings[name.strip()] = value
    return settings
