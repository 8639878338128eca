"""`tagstudio models`"""

from pathlib import Path

import click

from tagstudio.cli.console import INPUT, reporting, say
from tagstudio.models.cards import CARDS
from tagstudio.models.catalogue import is_available, size_bytes
from tagstudio.networks import install as installing
from tagstudio.networks.install import NETWORKS

_NETWORK = click.Choice(list(NETWORKS))


@click.group(invoke_without_command=True)
@click.pass_context
def models(context: click.Context) -> None:
    """List the ready models, or install a pretrained network."""
    if context.invoked_subcommand is None:
        click.echo("\n\n".join(map(_describe, CARDS)))


@models.command()
@click.argument("name", type=_NETWORK, metavar="NAME")
@click.option("--from", "source", type=INPUT, metavar="FILE", help="Instead of downloading.")
def install(name: str, source: Path | None) -> None:
    """Download musicnn, yamnet or birdnet, or take it from a file."""
    network = NETWORKS[name]
    if network.installed and not source:
        say(f"{name} is installed already, in {network.folder}.")
        return
    say(_describe(name))
    with reporting() as progress:
        installing.install(network, source, progress)
    say(f"Installed {name} in {network.folder}.")


@models.command()
@click.argument("name", type=_NETWORK, metavar="NAME")
def remove(name: str) -> None:
    """Delete an installed network. Models that use it wait until it is installed again."""
    installing.uninstall(NETWORKS[name])


def _describe(name: str) -> str:
    card = CARDS[name]
    state = (
        "built in"
        if name not in NETWORKS
        else "installed"
        if is_available(name)
        else "not installed"
    )
    lines = (card.summary, card.credit, f"Terms: {card.terms}", f"Limits: {card.limits}")
    wrapped = (click.wrap_text(line, 96, "  ", "  ") for line in lines)
    return "\n".join([f"{name} ({state}, {size_bytes(name) / 1e6:.1f} MB)", *wrapped])
