"""The `tagstudio` command. Subcommands import what they need when they run, and never Qt."""

import atexit
import gc
import glob
import io
import os
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from tagstudio.cli.remedies import remedy
from tagstudio.errors import SettingError, TagStudioError
from tagstudio.version import __version__

_COMMANDS = (
    "info",
    "train",
    "evaluate",
    "compare",
    "predict",
    "embed",
    "segment",
    "find",
    "convert",
    "listen",
    "models",
    "recipes",
    "add",
    "scan",
    "export",
    "report",
    "check",
)


class _Commands(click.Group):
    """Anything that is not a subcommand is for the window."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "open":
            return open_window
        return resolve_name(f"tagstudio.cli.{cmd_name}:{cmd_name}")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*_COMMANDS, "open", "-h", "--help", "--version")
        return super().parse_args(ctx, args if named else ["open", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            if ctx.invoked_subcommand in ("predict", "segment", "find"):
                click.echo(
                    "\nWith --out, the same command and --resume goes on from here.", err=True
                )
            elif ctx.invoked_subcommand in ("embed", "train", "evaluate", "compare", "scan"):
                click.echo("\nThe same command goes on from here.", err=True)
            raise
        except SettingError as error:
            raise click.UsageError(str(error)) from error
        except TagStudioError as error:
            raise click.ClickException(f"{error}{remedy(error)}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="TagStudio")
def cli() -> None:
    """Tag music and field recordings.

    \b
    tagstudio [PATH...]   opens the window on audio, folders, a dataset or a project
    tagstudio --demo      opens it on synthetic recordings and models trained on them
    """


@click.command("open")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--demo", is_flag=True, help="Open synthetic recordings and train on them.")
def open_window(paths: tuple[Path, ...], demo: bool) -> None:
    """Open the window on audio, folders, a dataset, a model or a project."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise TagStudioError("There is no display. `tagstudio --help` lists what works without.")
    gc.disable()  # imports make no garbage, and the window collects its own
    from tagstudio.ui.application import run

    sys.exit(run(list(paths), demo=demo))


def expanded(arguments: list[str]) -> list[str]:
    """With `~`, `*` and `?` filled in, which the shells of Windows leave to the program.

    Click's own expansion would also change `$`, `%` and brackets, which are common in names.
    """
    result = []
    for argument in arguments:
        if argument == "~" or argument.startswith(("~/", f"~{os.sep}")):
            argument = str(Path.home()) + argument[1:]
        pattern = argument.replace("[", "[[]")
        wild = "*" in argument or "?" in argument
        result += (wild and sorted(glob.glob(pattern, recursive=True))) or [argument]  # noqa: PTH207
    return result


def main() -> None:
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):  # piped output is UTF-8 on Windows too
            stream.reconfigure(encoding="utf-8", errors=errors)
    # After each matrix product, OpenBLAS's idle threads would spin on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")  # 2 to this power, in cycles
    if sys.argv[1:2] and sys.argv[1] in _COMMANDS:
        # Searching what is imported for garbage would take a tenth of a short command's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    arguments = expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    cli(arguments, prog_name="tagstudio")
