"""A model, as a script sees it."""

from pathlib import Path

from tagstudio.api.inputs import PathLike, as_path
from tagstudio.models import model
from tagstudio.models.catalogue import open_model
from tagstudio.models.model_file import save_model
from tagstudio.outputs import claim_output


class Model:
    """A trained or ready model. Get one from `train` or `load_model`."""

    def __init__(self, fitted: model.Model) -> None:
        self._fitted = fitted

    @property
    def labels(self) -> list[str]:
        """Every label that it can give."""
        return list(self._fitted.labels)

    @property
    def thresholds(self) -> dict[str, float]:
        """For each label, the probability from which it counts as present."""
        values = self._fitted.thresholds.astype(float).round(6).tolist()
        return dict(zip(self._fitted.labels, values, strict=True))

    @property
    def recipe(self) -> str:
        """Its recipe, with any networks, such as `auto+yamnet`."""
        return self._fitted.method

    @property
    def window(self) -> float:
        """The seconds that it hears at once. Zero for a model of ready features."""
        return self._fitted.window_s

    @property
    def recordings(self) -> int:
        """How many recordings it was trained on. Zero for a pretrained network."""
        return self._fitted.trained_on.recordings

    @property
    def measures(self) -> dict[str, float]:
        """Its cross-validated measures. Empty unless it was trained with `evaluate=True`."""
        return dict(self._fitted.scores)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a `.tsmodel` file.

        A file that is there is replaced only if it is a model that TagStudio wrote, or with
        `overwrite`.
        """
        with claim_output(as_path(path), "model", overwrite=overwrite).writing() as target:
            save_model(self._fitted, target)

    def __repr__(self) -> str:
        return f"<tagstudio.Model {self.recipe}, {len(self._fitted.labels)} labels>"


def load_model(model: PathLike | Model) -> Model:
    """Open a `.tsmodel` file, or a ready model by the name that `tagstudio models` lists.

    >>> "genre: Jazz" in tagstudio.load_model("starter-music").labels
    True
    """
    return model if isinstance(model, Model) else Model(open_model(as_path(model)))


def fitted_model(given: PathLike | Model) -> model.Model:
    return load_model(given)._fitted


def model_paths(given: PathLike | Model | None) -> list[Path]:
    """Its file, if it is given as one. No result may replace that."""
    return [] if given is None or isinstance(given, Model) else [as_path(given)]
