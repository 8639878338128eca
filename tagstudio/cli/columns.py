"""`--columns`, for the commands that read annotation tables."""

import re

import click

from tagstudio.errors import SettingError
from tagstudio.formats.annotations.columns import Choices, check_roles
from tagstudio.formats.annotations.titles import ROLES

_NEXT_PAIR = re.compile(r",(?=\s*\w+\s*=)")  # so that a title may have a comma


def _parse(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> Choices:
    choices = {}
    for pair in (pair for text in texts for pair in _NEXT_PAIR.split(text)):
        role, _, title = (part.strip() for part in pair.partition("="))
        if not title:
            raise click.BadParameter(f"“{pair}” is not ROLE=TITLE, such as label=Species.")
        if role.casefold() in choices:
            raise click.BadParameter(f"“{role}” is given twice.")
        choices[role.casefold()] = title
    try:
        check_roles(choices)
    except SettingError as error:
        raise click.BadParameter(str(error)) from error
    return choices


columns_option = click.option(
    "--columns",
    multiple=True,
    callback=_parse,
    metavar="ROLE=TITLE,...",
    help="What a table's columns mean, such as file=Datei,start=Von:ms,low_hz=Unten:kHz,"
    f"label=none. The roles are {', '.join(ROLES)}.",
)
