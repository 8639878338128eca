"""Joins the taught sounds and a model's into the one list that is shown."""

from collections.abc import Sequence

COLOURS = 6

_Span = tuple[float, float]
_ECHO_S = 1.0
"""By how long a smoothed score outlasts the window that held the sound"""


class HeardSounds:
    """A taught sound leads, and hides what the model began to name at the same moment.

    What the model was naming already, such as speech, stays.
    """

    def __init__(self) -> None:
        self.shown: list[str] = []
        self.hidden: dict[str, float] = {}
        """The model's guesses at a taught sound, each with when that was last heard"""
        self.colours: dict[str, int] = {}
        """Numbers under `COLOURS`, which differ among the sounds that are shown together"""
        self._since_s: dict[str, float] = {}
        self._longest_unused = list(range(COLOURS))

    def update(
        self, taught: Sequence[str], taught_s: _Span, guessed: Sequence[str], guessed_s: _Span
    ) -> None:
        """The names that each of the two gives now, and the window that it heard."""
        self._since_s = {name: self._since_s.get(name, guessed_s[1]) for name in guessed}
        self.hidden = {
            name: at_s for name, at_s in self.hidden.items() if guessed_s[0] < at_s + _ECHO_S
        }
        for name in guessed if taught else ():
            if name in self.hidden or self._since_s[name] >= taught_s[0]:
                self.hidden[name] = taught_s[1]
        before = self.shown
        self.shown = list(dict.fromkeys([*taught, *(n for n in guessed if n not in self.hidden)]))
        self._colour(sorted(self.shown, key=lambda name: name not in before))

    def fall_silent(self) -> None:
        self.shown, self.hidden, self._since_s = [], {}, {}

    def _colour(self, names: Sequence[str]) -> None:
        taken: set[int] = set()
        for name in names:
            if name not in self.colours or self.colours[name] in taken:
                self.colours[name] = self._longest_unused[0]
            taken.add(number := self.colours[name])
            self._longest_unused.remove(number)
            self._longest_unused.append(number)
