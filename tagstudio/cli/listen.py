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
def listen(
    model_path: Path, device: str | None, path: Path | None, seconds: float | None, raw: bool
) -> None:
    """Name what a microphone hears: start,end,label,probability. Nothing is stored."""
    if device and path:
        raise click.UsageError("Give only one of --device and --file.")
    model = open_model(model_path)
    listening.warm_up(model)
    feed: Feed = FileFeed(path, probe(path)) if path else Microphone(find_input(device or ""))
    feed.limit_s = seconds
    say(f"Listening to {feed.name}.")
    write_rows(sys.stdout, [("start", "end", "label", "probability")])
    feed.start()
    try:
        with suppress(KeyboardInterrupt):
            _print_updates(feed, model, raw=raw)
    finally:
        feed.stop()
        feed.join()
    if feed.overflows:
        say(f"Input was lost {feed.overflows} times, as the computer was too busy.")


def _print_updates(feed: Feed, model: Model, *, raw: bool) -> None:
    warned = not isinstance(feed, Microphone)
    for update in listening.listen(feed, lambda: {"": model}):
        prediction = update.predictions[""]
        label, probability = prediction.label, prediction.probability
        if raw:
            label, probability = model.labels[prediction.scores.argmax()], prediction.scores.max()
        write_rows(
            sys.stdout, [(*(f"{s:.3f}" for s in prediction.span_s), label, f"{probability:.6g}")]
        )
        sys.stdout.flush()
        if update.only_zeros and not warned:
            warned = True
            say(listening.ONLY_ZEROS)
