"""Parse a search such as `gentle jazz -electronic miles` into labels and free text."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tagstudio.browse.text_index import folded
from tagstudio.dataset import split_category

_TOKEN = re.compile(r'(-?)(?:"([^"]*)"?|(\S+))')
_WORD = re.compile(r"[^\W_]+")
_LONGEST_PHRASE = 6
_LEAST_STEM = 3


@dataclass(frozen=True)
class Term:
    text: str
    wanted: bool
    labels: tuple[str, ...] = ()
    """The labels that it names. Without any, it is looked for in the columns of text."""
    found: bool = True
    suggestion: str = ""

    def __str__(self) -> str:
        if not self.found:
            hint = f" Did you mean “{self.suggestion}”?" if self.suggestion else ""
            return f"No tag or text matches “{self.text}”.{hint}"
        more = f" and {len(self.labels) - 3} more" if self.labels[3:] else ""
        meaning = " or ".join(self.labels[:3]) + more if self.labels else "text in the columns"
        return f"{'' if self.wanted else 'not '}{self.text} → {meaning}"


class Vocabulary:
    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels
        self._whole, self._within = defaultdict(list), defaultdict(list)
        for label in labels:
            words = _words(split_category(label)[1])
            for key in {words, _words(label)}:
                self._whole[key].append(label)
            parts = range(len(words))
            for key in {words[a : b + 1] for a in parts for b in parts[a : a + _LONGEST_PHRASE]}:
                self._within[key].append(label)

    def parse(self, query: str, occurs: Callable[[str], bool]) -> list[Term]:
        """Quoted words are always text. `occurs` says whether folded text is in some column."""
        tokens = [token for token in _TOKEN.findall(query) if token[1] or token[2].strip("-")]
        terms = []
        while tokens:
            minus, quoted, plain = tokens[0]
            used, labels = (1, ()) if quoted else self._phrase(tokens)
            text = quoted or " ".join(token[2] for token in tokens[:used])
            term = Term(text, not minus, labels)
            if not (labels or occurs(folded(text))):
                term = self._nearest(text, not minus, stem=bool(plain))
            terms.append(term)
            del tokens[:used]
        return terms

    def _phrase(self, tokens: list[tuple[str, str, str]]) -> tuple[int, tuple[str, ...]]:
        """The longest run of tokens that is a label, or a part of some, and those labels."""
        for used in range(min(len(tokens), _LONGEST_PHRASE), 0, -1):
            if any(minus or quoted for minus, quoted, _plain in tokens[1:used]):
                continue
            key = _words(" ".join(token[2] for token in tokens[:used]))
            if key and (labels := self._whole.get(key) or self._within.get(key)):
                return used, tuple(labels)
        return 1, ()

    def _nearest(self, text: str, wanted: bool, *, stem: bool) -> Term:
        """The labels meant by a prefix (`elec`) or a longer form (`jazzy`), or a suggestion."""
        word, known = folded(text), [key[0] for key in self._within if len(key) == 1]
        akin = [
            other
            for other in known
            if (other.startswith(word) and len(word) >= _LEAST_STEM)
            or (word.startswith(other) and len(other) > max(_LEAST_STEM, len(word) - 3))
        ]
        if stem and akin:
            labels = dict.fromkeys(label for other in akin for label in self._within[other,])
            return Term(text, wanted, tuple(labels))
        close = difflib.get_close_matches(word, [k for k in known if k[0] == word[0]], 1, 0.7)
        return Term(text, wanted, found=False, suggestion=next(iter(close), ""))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(folded(text)))
