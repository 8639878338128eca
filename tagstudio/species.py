"""The ways in which programs spell a species with both its names."""

import re
import unicodedata

# Genus and epithet end as Latin words do, which keeps out most remarks in brackets.
_SCIENTIFIC = r"(?P<scientific>[A-Z][a-z]+[saxnoermi][ _][a-z-]{2,}[sairemxonu])"
_COMMON = r"(?P<common>[^_():;]+)"
_FORMS = tuple(
    map(
        re.compile,
        (
            rf"{_COMMON} \({_SCIENTIFIC}\)",
            rf"{_SCIENTIFIC} \({_COMMON}\)",
            rf"{_SCIENTIFIC}(?:_|, | - ){_COMMON}",
            rf"{_COMMON}(?:_|, | - ){_SCIENTIFIC}",
        ),
    )
)
_BEFORE_KIND = re.compile(rf" \({_SCIENTIFIC}\)(?= (call|song|drum|alarm))")
_NOT_A_NAME = re.compile(
    r"\b(calls?|songs?|alarm|drum(s|ming)?|flight|buzz|social|(fe)?males?|juveniles?|adults?|chorus"
    r"|notes?|type|noise|unsure|maybe|piano|guitar|voice|solo|nova|opera|music|version)\b"
)


def species_names(text: str) -> tuple[str, str] | None:
    """The common and the scientific name in `Tawny Owl (Strix aluco)` or `Strix aluco_Tawny Owl`.

    `None` for other text, also where it names one kind of a species' sounds.
    """
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    return (found["common"], found["scientific"]) if found and is_species(text) else None


def common_name(label: str) -> str:
    """The label without its scientific name, for where there is little room."""
    return names[0] if (names := species_names(label)) else _BEFORE_KIND.sub("", label)


def is_species(text: str) -> bool:
    """Whether it could be a species' name alone. `Song Thrush` is, and `Robin song` is not."""
    return not _NOT_A_NAME.search(text.replace("_", " ")) and not _NOT_A_NAME.fullmatch(
        re.split(r"[\s_(]", text.rstrip(")"))[-1].lower()
    )


def name_key(name: str) -> str:
    """The same for `Collared-Dove` and `collared dove`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).casefold()))
