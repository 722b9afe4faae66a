"""Define what all finders of secrets share, and tell random text from words and placeholders."""

import re
from functools import cache
from typing import NamedTuple

# A shortened line ends in this, and can hold the first part of a secret.
ELLIPSIS = "…"

# Such as "token", "HTTP2", "readFile", "OAuth", "2026", "k8s" and "xxxx".
_WORD = (
    r"(?:[a-z]{1,15}|[A-Z]{1,12})\d{0,3}"
    r"|(?:[a-z]{2,15}|[A-Z]{1,5}(?=[A-Z][a-z]{3}))?(?:[A-Z][a-z]{2,15}){1,8}\d{0,3}"
    r"|\d{1,8}|[a-z]{1,4}\d\d?[a-z]{1,5}|[xX]+"
)
_EXAMPLE_WORD = (
    r"(?i:(?:my|your|db)?[_-]?(?:pass(?:word|wd)?|secret|token|postgres)|[\w-]{0,14}x{8,})"
)
_VARIABLE = r"\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$env:\w+|[$#]?\{.*\}|\$[{(].*|\{\{.*"
_BRACKETED = r"<.*>|\[.*\]|[<\[][A-Za-z_-]*|\[lore masked:.*"
_BLANKED_OUT = r"[*.xX…]+"
_PERCENT_FIELD = r"%s|%\(\w+\)s|%[A-Z_]+%"
_PLACEHOLDER = f"{_EXAMPLE_WORD}|{_VARIABLE}|{_BRACKETED}|{_BLANKED_OUT}|{_PERCENT_FIELD}"


class Secret(NamedTuple):
    """The position of a secret in a text, and the kind that its mask names."""

    start: int
    end: int
    kind: str


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Return the pattern, compiled only once. The cache in `re` is limited and may drop it."""
    return re.compile(pattern, re.ASCII)


def looks_like_words(value: str) -> bool:
    """Return whether the value reads as prose, a name or a path, which random text rarely does."""
    word = compiled(_WORD)
    return all(word.fullmatch(piece) for piece in compiled("[A-Za-z0-9]+").findall(value))


def is_placeholder(value: str) -> bool:
    """Return whether the value stands in for a secret, as `$TOKEN`, `<key>` and `xxxx` do."""
    return compiled(_PLACEHOLDER).fullmatch(value) is not None
