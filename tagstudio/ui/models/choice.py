"""A list of the project's models, and of the ready ones that it does not hold yet."""

from collections.abc import Sequence

from tagstudio.models.cards import CARDS
from tagstudio.models.catalogue import is_available
from tagstudio.project.results import ModelEntry


def model_choices(entries: Sequence[ModelEntry]) -> list[tuple[str, object]]:
    """For a combo box. The data is a model's id, or a ready model's name."""
    held = {entry.origin for entry in entries}
    ready = [name for name in CARDS if name not in held and is_available(name)]
    return [*((entry.name, entry.id) for entry in entries), *((name, name) for name in ready)]
