"""The settings of a recipe. The Train form and `--set` are both generated from these."""

import math
from dataclasses import dataclass

from tagstudio.errors import SettingError

Value = bool | int | float | str | None
Settings = dict[str, Value]

AUTOMATIC = "auto"
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """The default's type is the parameter's. A default of `None` is a number chosen for you."""

    name: str
    title: str
    default: Value
    help: str
    low: float = 0
    high: float = math.inf
    choices: tuple[str, ...] = ()
    sweep: tuple[float, ...] = ()
    """Values worth comparing, offered by the sweep."""

    def parse(self, given: Value) -> Value:
        """The checked value, from itself or from its text."""
        text = str(given).strip().lower()
        if self.default is None and (given is None or text in ("", AUTOMATIC)):
            return None
        value = self._convert(text)
        if value is None:
            raise SettingError(f"{self.name} must be {self.allowed}, not {str(given)!r}.")
        return value

    @property
    def allowed(self) -> str:
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if isinstance(self.default, bool):
            return "true or false"
        number = "a whole number" if isinstance(self.default, int) else "a number"
        bounds = f"{number} from {self.low:.10g} to {self.high:.10g}"
        return f"{AUTOMATIC} or {bounds}" if self.default is None else bounds

    def _convert(self, text: str) -> Value:
        if self.choices:
            return text if text in self.choices else None
        if isinstance(self.default, bool):
            return _TRUTH.get(text)
        try:
            number = int(text) if isinstance(self.default, int) else float(text)
        except ValueError:
            return None
        return number if self.low <= number <= self.high else None


def show(value: Value) -> str:
    """A value as `--set` would take it."""
    if value is None:
        return AUTOMATIC
    return f"{value:.10g}" if isinstance(value, float) else str(value).lower()
