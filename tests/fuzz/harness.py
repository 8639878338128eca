"""What the fuzzing targets share: what counts as a clear error, and ways to damage text and JSON.

A target is a module with
- `seeds(folder)`, which yields sound inputs;
- `mutate(data, rng, blindly)`, which damages one, where `blindly` changes a few of any bytes;
- `check(data, folder)`, which raises unless the input gives a sound result or a clear error;
- `WORDS`, for libFuzzer's dictionary, and `MOST_BYTES` of an input.
"""

import re
import warnings
from contextlib import contextmanager
from datetime import UTC, timedelta

from tagstudio.errors import FileError, TagStudioError

TARGETS = ("tables", "recorders", "queries", "models")

NUMBERS = (
    *("0", "-0", "-1", "1", "0.5", "1,5", "1e3", "1e-320", "1e18", "1e308", "-1e308", "1e999"),
    *("nan", "inf", "-inf", "²", "٣", "1_0", "65536", "4294967296", "9" * 20, "9" * 400),
)

_PYTHONS_WORDS = re.compile(
    r"invalid literal|could not convert|object (has no|is not)|NoneType|(index|list) out of range"
    r"|unsupported operand|not supported between|values to unpack|codec can't|Traceback|<class "
    r"|positional argument|keyword argument|unhashable|broadcast|cannot reshape|division by zero"
    r"|cannot convert|Invalid isoformat|recursion depth|must be in \d|Exceeds the limit|Errno"
    r"|must be (str|int|real)|indices must|zip\(\)|too large to|field limit|expected after"
)


@contextmanager
def strictly():
    """numpy's warnings of overflow and NaN would be printed at the user, so they are faults."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", RuntimeWarning)
        yield


@contextmanager
def clear_errors(data, path=None):
    """Pass over an error that is in the product's own words, and names `path` if there is one."""
    try:
        yield
    except TagStudioError as error:
        if isinstance(error.__cause__, MemoryError):  # without a cap, it would have been granted
            raise AssertionError("Too much memory") from error.__cause__
        cause = error.cause if isinstance(error, FileError) else str(error)
        if not (is_clear(cause, data) and (path is None or path.name in str(error))):
            raise AssertionError(f"An unclear error: {error}") from error


def is_clear(cause, data):
    """Whether it has none of Python's own words, other than those that it quotes from the input."""
    raw = _PYTHONS_WORDS.search(cause)
    return bool(cause.strip()) and not (raw and raw[0].encode() not in data)


def check_place(started, position):
    """A recording can last a month, and a deployment can set its clock by a hundred years."""
    if started:
        for shift in (timedelta(days=-37_000), timedelta(days=37_000)):
            (started + shift).replace(tzinfo=started.tzinfo or UTC).astimezone(UTC)
    if position:
        assert abs(position[0]) <= 90
        assert abs(position[1]) <= 180


def stretched(data):
    """What stands between `~<` and `>~` is repeated, to show work that grows too fast."""

    def repeated(found):
        is_cell = re.search(b"[\t,;|\n]", found[1])
        return found[1] * min(50_000 // len(found[1]), 2000 if is_cell else 50_000)

    return re.sub(b"~<([^~]+)>~", repeated, data, count=1)


def damaged_text(text, rng, words):
    """With a word, a number or a line replaced, added, repeated or dropped."""
    pattern = rng.choice([r"(\n)", r"([\t,;\n\"<>]|: )", r"([\t,;\n\"<>]|: )", r"(\d+)", r"(\s)"])
    pieces = re.split(pattern, text)
    at = rng.randrange(len(pieces))
    word = rng.choice(rng.choice([words, NUMBERS, pieces]))
    old = pieces[at]
    if rng.random() < 0.01:
        word = f"~<{rng.choice([word, old[-1:], ''.join(pieces[at : at + 2])])}>~"
    pieces[at] = rng.choice([word, word, word, "", old + word, word + old, old + word * 40])
    return "".join(pieces)


def damaged_json(tree, rng, words):
    """With one value replaced, repeated, renamed or dropped. `tree` is changed in place."""
    places = list(_places(root := [tree]))
    parent, key = rng.choice(places)
    old, (other, other_key) = parent[key], rng.choice(places)
    choices = [None, True, "", [], {}, [old], rng.choice(words), rng.choice(NUMBERS)]
    choices += [float(rng.choice(["nan", "inf", "-1", "1e308", "1e-320", "0.5"])), 10**400]
    choices += [rng.choice([-1, 0, 1, 2, 3, 1000, 1 << 16, 1 << 20, 1 << 63])]
    if isinstance(old, int | float) and abs(old) < 1e30:
        choices += 2 * [old + 1, old - 1, -old, old * 2, old // 2, old * 1000, old / 1000, 0]
    if isinstance(old, list):
        choices += 2 * [old[:1], old[1:], old[::-1], _copy(old) + _copy(old)]
    if parent is not root and rng.random() < 0.15:
        del parent[key]
        if isinstance(parent, dict) and rng.random() < 0.4:
            parent[rng.choice(words)] = old
    else:
        parent[key] = rng.choice([*choices, _copy(other[other_key])])
    return root[0]


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


def _copy(node):
    if isinstance(node, dict):
        return {key: _copy(item) for key, item in node.items()}
    return [_copy(item) for item in node] if isinstance(node, list) else node
