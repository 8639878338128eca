"""TagStudio: look, predict, correct, train and evaluate, on music and field recordings.

>>> import tagstudio
>>> table = tagstudio.predict("starter-music", "song.mp3", top=3)  # doctest: +SKIP

Importing it loads nothing else. Each name is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tagstudio.version import __version__ as __version__

if TYPE_CHECKING:
    from tagstudio.api.calls import segment as segment
    from tagstudio.api.comparison import Comparison as Comparison
    from tagstudio.api.comparison import compare as compare
    from tagstudio.api.evaluation import Evaluation as Evaluation
    from tagstudio.api.evaluation import evaluate as evaluate
    from tagstudio.api.inference import embed as embed
    from tagstudio.api.inference import predict as predict
    from tagstudio.api.models import Model as Model
    from tagstudio.api.models import load_model as load_model
    from tagstudio.api.projects import Project as Project
    from tagstudio.api.projects import open_project as open_project
    from tagstudio.api.searches import find as find
    from tagstudio.api.training import train as train
    from tagstudio.errors import DataError as DataError
    from tagstudio.errors import FileError as FileError
    from tagstudio.errors import NotInstalledError as NotInstalledError
    from tagstudio.errors import SettingError as SettingError
    from tagstudio.errors import TagStudioError as TagStudioError
    from tagstudio.errors import TagStudioWarning as TagStudioWarning

_HOMES = {
    "api.calls": ("segment",),
    "api.comparison": ("Comparison", "compare"),
    "api.evaluation": ("Evaluation", "evaluate"),
    "api.inference": ("embed", "predict"),
    "api.models": ("Model", "load_model"),
    "api.projects": ("Project", "open_project"),
    "api.searches": ("find",),
    "api.training": ("train",),
    "errors": (
        *("DataError", "FileError", "NotInstalledError", "SettingError"),
        *("TagStudioError", "TagStudioWarning"),
    ),
}

if not TYPE_CHECKING:  # a type checker should still report a misspelt name
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"tagstudio.{module}"), name)
        raise AttributeError(f"module 'tagstudio' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
