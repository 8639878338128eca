"""Cut a search into words, quotations, conditions and punctuation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tagstudio.browse.text_index import folded

_PLAIN = str.maketrans({**dict.fromkeys("“”„«»", '"'), "≥": ">=", "≤": "<=", "≠": "!=", "…": ".."})
_PIECE = r'(?:[^\s"(),|]|,(?=\d))+'
_VALUE = rf"{_PIECE}(?:\s+\.\.\s*{_PIECE})?"
_TOKEN = re.compile(
    rf"""(?P<mark>[(),|]|[-!](?=[^\s=]))
    | (?: "(?P<quoted>[^"]*)"? | (?P<word>(?:[^\s"(),|<>=:!]|!(?!=))+) )
      (?: \s* (?P<sign>:?[<>]=?|!=|==?|:) \s*
          (?: "(?P<phrase>[^"]*)"? | (?P<value>{_VALUE}) )?
      )?
    | (?P<stray>[<>=:!]\S*)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Token:
    text: str
    """A word, a quotation without its quotes, a mark of punctuation, or a condition's name"""
    kind: str
    """word, quoted or mark"""
    typed: str
    sign: str = ""
    """A condition's `:`, `=`, `!=`, `<`, `<=`, `>` or `>=`"""
    value: str | None = None
    """What follows the sign, if anything does"""

    @property
    def plain(self) -> str:
        """Folded, if it is a bare word or a mark, and otherwise empty."""
        return "" if self.sign or self.kind == "quoted" else folded(self.text)


def tokens_of(query: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(query.translate(_PLAIN)):
        kind = next(name for name in ("mark", "quoted", "word", "stray") if found[name] is not None)
        sign = (found["sign"] or "").replace("==", "=")
        value = found["value"] if found["phrase"] is None else found["phrase"]
        if found[kind].strip() or sign:
            yield Token(
                found[kind],
                "word" if kind == "stray" else kind,
                found[0].strip(),
                sign.removeprefix(":") or sign,
                value,
            )
