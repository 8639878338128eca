"""`tagstudio listen`"""

import sys
from contextlib import suppress
from pathlib import Path

import click

from tagstudio.audio.capture import Feed, FileFeed, Microphone
from tagstudio.audio.decode import probe
from tagstudio.audio.devices import find_input
from tagstudio.cli.console import INPUT, say
from tagstudio.formats.tables import write_rows
from tagstudio.models.catalogue import open_model
from tagstudio.models.model import Model
from tagstudio.pipeline import listen as listening


@click.command()
@click.argument("model_path", type=INPUT, metavar="MODEL")
@click.option("--device", metavar="D", help="A microphone's number, or a part of its name.")
@click.option(
    "--file", "path", type=INPUT, metavar="F", help="Hear this, at its own pace, instead."
)
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="Instead of until Ctrl+C.")
@click.option("--raw", is_flag=True, help="Each window's own top label, without smoothing.")
@click.option("--all", "every", is_flag=True, help="A row for each label that holds at once.")
def listen(
    model_path: Path,
    device: str | None,
    path: Path | None,
    seconds: float | None,
    raw: bool,
    every: bool,
) -> None:
    """Name what a microphone hears: start,end,label,probability. Nothing is stored."""
    if device and path:
        raise click.UsageError("Give only one of --device and --file.")
    if raw and every:
        raise click.UsageError("Give only one of --raw and --all.")
    model = open_model(model_path)
    listening.warm_up(model)
    feed: Feed = FileFeed(path, probe(path)) if path else Microphone(find_input(device or ""))
    feed.limit_s = seconds
    say(f"Listening to {feed.name}.")
    write_rows(sys.stdout, [("start", "end", "label", "probability")])
    feed.start()
    try:
        with suppress(KeyboardInterrupt):
            _print_updates(feed, model, raw=raw, every=every)
    finally:
        feed.stop()
        feed.join()
    if feed.overflows:
        say(f"Input was lost {feed.overflows} times, as the computer was too busy.")


def _print_updates(feed: Feed, model: Model, *, raw: bool, every: bool) -> None:
    warned = not isinstance(feed, Microphone)
    for update in listening.listen(feed, lambda: {"": model}):
        prediction = update.predictions[""]
        heard = {prediction.label: prediction.probability}
        if raw:
            heard = {model.labels[prediction.scores.argmax()]: prediction.scores.max()}
        elif every and prediction.named:
            heard = {
                name: prediction.smoothed[model.labels.index(name)] for name in prediction.named
            }
        span = [f"{at_s:.3f}" for at_s in prediction.span_s]
        write_rows(sys.stdout, [(*span, label, f"{value:.6g}") for label, value in heard.items()])
        sys.stdout.flush()
        if update.only_zeros and not warned:
            warned = True
            say(listening.ONLY_ZEROS)
