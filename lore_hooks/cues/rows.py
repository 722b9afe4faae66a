"""Extract rows of cues from free text, and validate their items.

A model usually wrote the text, so the rows may be surrounded by anything, and no item is trusted.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from lore_hooks import masking
from lore_hooks.memories import rules
from lore_hooks.state.cues import SCOPES, Cues
from lore_hooks.util import embedded_json, text

MAX_COUNT = {"paths": 4, "words": 8, "tasks": 3}
MAX_LENGTH = {"paths": 200, "words": 80, "tasks": 200}
# Nearly every change holds these somewhere in its lines.
_COMMON_WORDS = frozenset(["the", "and", "for", "not", "this", "that", "with", "from", "return"])

MAX_BYTES = 32 * 1024 * 1024
FIELDS = ("scope", "paths", "words", "tasks", "rules")

_WRAPPER = re.compile(r'\{\s*"\w+"\s*:\s*\[\s*\{')


class Row(NamedTuple):
    """A JSON object, and the number of the line on which it starts."""

    line: int
    values: dict[str, Any]


def find_rows(content: str, warn: Callable[[str], None]) -> Iterator[Row]:
    """Yield the JSON objects in the text that look like rows of cues. Warn about broken ones."""
    for line, values, source in embedded_json.find(content, ["name", *FIELDS], warn):
        if values:
            yield Row(line, values)
        elif not _WRAPPER.match(source):
            warn(f"line {line}: skipped, because it is not valid JSON or is too long")


def parse_cues(values: Mapping[str, Any], digest: str, warn: Callable[[str], None]) -> Cues:
    """Return a row's cues for the text with this digest, and warn about each item left out.

    Imports and the MCP tools all validate here. Raise ValueError if the whole row is unusable.
    """
    if all(values.get(field) is None for field in FIELDS):
        raise ValueError("it has no scope, paths, words, tasks or rules")
    scope = str(values.get("scope") or "specific").strip().lower()
    if scope not in SCOPES:
        raise ValueError(f"its scope is not one of {', '.join(SCOPES)}")
    return Cues(
        scope,
        clean_items("paths", values.get("paths"), warn),
        clean_items("words", values.get("words"), warn),
        clean_items("tasks", values.get("tasks"), warn),
        digest,
        [rule.record() for rule in rules.parse(values.get("rules"), warn)],
    )


def clean_items(field: str, value: object, warn: Callable[[str], None]) -> list[str]:
    """Return the usable items of a row's `paths`, `words` or `tasks`, and warn about the rest.

    Raise ValueError if the value is not a list, a string or None.
    """
    if value is None:
        return []
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, list):
        raise ValueError(f"{field} must be a list of strings")
    kept: list[str] = []
    for item in value:
        if isinstance(item, str) and field == "paths":
            item = _normalize_glob(item)
        fault = _rejection_reason(field, item)
        if fault:
            warn(f"dropped from {field}: {fault}")
        elif item not in kept:
            if len(kept) == MAX_COUNT[field]:
                warn(f"only the first {MAX_COUNT[field]} {field} are kept")
                break
            kept.append(item)
    return kept


def _normalize_glob(glob: str) -> str:
    """Return the glob relative to the repository's root, with forward slashes."""
    return glob.strip().replace("\\", "/").removeprefix("./").removeprefix("/") or glob


def _rejection_reason(field: str, item: object) -> str | None:
    """Return why an item cannot be stored as a cue, or None if it can.

    The reason quotes the item only once that is known to be short, printable and no secret.
    """
    if not isinstance(item, str):
        return "an item that is not a string"
    if len(item) > MAX_LENGTH[field]:
        return f"an item of over {MAX_LENGTH[field]} characters"
    if "\n" in item or "\t" in item or text.encodable(text.printable(item)) != item:
        return "an item with a control character"
    if "lore masked" in item.lower() or masking.find_secrets(item):
        return "an item that holds a secret, or the mask of one"
    if not item.strip():
        return "an empty item"
    if field == "paths" and ".." in item.split("/"):
        return f'"{item}" leads out of the repository'
    if field == "paths" and _is_wide_glob(item):
        return f'"{item}" would match nearly every file'
    if field == "words" and _is_common_word(item):
        return f'"{item}" would match nearly every change'
    return None


def _is_wide_glob(glob: str) -> bool:
    """Return whether the glob would match nearly every file."""
    # `{a,b}` matches as much as its least specific alternative does.
    widest = re.sub(
        r"\{([^{}]*)\}", lambda match: min(match[1].split(","), key=_count_alphanumeric), glob
    )
    # `*.[ch]` names a kind of file, but `[a-z]*` names nothing.
    widest = re.sub(r"\.\[\w{1,3}\]", ".x", widest)
    letters = _count_alphanumeric(re.sub(r"\[[^\[\]]*\]", "", widest))
    if widest.startswith("*") and widest.endswith("*"):
        return letters < 2
    return letters == 0


def _count_alphanumeric(glob: str) -> int:
    return sum(character.isalnum() for character in glob)


def _is_common_word(word: str) -> bool:
    """Return whether the word would match nearly every change."""
    word = word.strip().lower()
    if not word.isascii():
        # A sign such as an em dash can be just what a rule is about.
        return len(word) == 1 and word.isalpha()
    if len(word) == 2:
        return not any(character.isdigit() for character in word)
    return len(word) == 1 or word in _COMMON_WORDS
