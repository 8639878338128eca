"""A recipe is data: a kind of features, a learner, and their parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from tagstudio.errors import SettingError
from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.models.model import Stream
from tagstudio.models.parameters import Parameter, Settings, Value

COMMON_PARAMETERS = (
    Parameter(
        "window_s",
        "Analysis window (s)",
        None,
        "Longer audio is scanned in windows of this length. By default, the length of a typical "
        "training recording.",
        low=0.05,
        high=600,
    ),
    Parameter(
        "pooling",
        "Pooling of windows",
        "auto",
        "How a recording's windows become one score: max for events such as calls, mean for "
        "music and scenes. auto takes max for multi-label clips of 10 s or less.",
        choices=("auto", "mean", "max"),
    ),
    Parameter(
        "learn_from",
        "Learn from",
        "both",
        "recordings: labels of whole recordings, such as species lists. passages: labelled boxes "
        "and the verdicts of a review.",
        choices=("both", "recordings", "passages"),
    ),
    Parameter(
        "least_examples",
        "Least examples of a label",
        1,
        "Labels that fewer recordings have are left out.",
        low=1,
        high=100_000,
    ),
    Parameter(
        "site_weight",
        "Weight of the site",
        0.7,
        "Where the training recordings have sites, labels that are common at a recording's site "
        "become more probable. 0 turns this off. 1 supposes that the sound says nothing of the "
        "site, and so counts some evidence twice.",
        high=1,
        sweep=(0, 0.3, 0.5, 0.7, 1),
    ),
)


@dataclass(frozen=True)
class Features:
    """A kind of features: how to build its front end and fit its encoder."""

    front_end: Callable[..., FrontEnd]
    """`(rate_hz, **front_end_parameters)`, for the rate that audio is analysed at"""
    fit_encoder: Callable[..., Encoder]
    """`(windows, front_end, *, seed, progress, **parameters)`. `windows` is a sequence of frame
    matrices that loads each on demand, on any thread. `front_end` is `None` for ready features."""
    parameters: tuple[Parameter, ...] = ()
    longest_window_s: float = 30.0
    front_end_parameters: tuple[Parameter, ...] = ()
    usual_rate_hz: int = 32_000
    """Audio is analysed at no more than this, unless it has sounds that need more."""
    steady_only: bool = False
    """Whether it ignores brief sounds, which then do not affect the choice of rate or windows"""


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    summary: str
    features: Features
    learner: str
    """`module:callable`, which takes `seed` and the learner's parameters and returns a `Learner`.
    It is a name so that listing recipes does not import scikit-learn."""
    learner_parameters: tuple[Parameter, ...] = ()
    baseline: bool = False
    """Kept for comparison rather than for use."""
    pretrains: bool = False
    """Whether the learner has a use for unlabelled recordings."""
    least_recordings: int = 2
    """The fewest recordings that must have some label, and the fewest that must lack it"""
    streams: Callable[[Sequence[str]], tuple[Stream, ...]] | None = None
    """Gives further streams, from the networks asked for, if the learner weighs those itself"""
    example_parameters: tuple[Parameter, ...] = ()
    """Those that decide which examples the learner is given"""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        features = (*self.features.front_end_parameters, *self.features.parameters)
        return (*features, *self.learner_parameters, *self.example_parameters, *COMMON_PARAMETERS)

    def parameter(self, name: str) -> Parameter:
        known = {parameter.name: parameter for parameter in self.parameters}
        if name not in known:
            raise SettingError(f"{self.name} has no setting {name!r}. It has: {', '.join(known)}.")
        return known[name]

    def settings(self, changes: Mapping[str, Value]) -> Settings:
        """Every parameter's value: its default, unless `changes` has a valid other."""
        changed = {name: self.parameter(name).parse(value) for name, value in changes.items()}
        return {parameter.name: parameter.default for parameter in self.parameters} | changed

    def new_learner(self, settings: Settings, seed: int) -> Any:
        return resolve_name(self.learner)(seed=seed, **pick(settings, self.learner_parameters))


def pick(settings: Settings, parameters: tuple[Parameter, ...]) -> Settings:
    return {parameter.name: settings[parameter.name] for parameter in parameters}
