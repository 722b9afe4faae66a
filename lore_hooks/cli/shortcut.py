"""Understand the commonest reads without click, whose import would take a quarter of their time.

A command line with anything else in it, a mistake included, is left to click.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

_FILTERS = {
    "-p": "path",
    "--project": "path",
    "-f": "form",
    "--format": "form",
    "--type": "kind",
    "--source": "source",
}
# For each command, the parameter that an option sets.
OPTIONS = {
    "memories": _FILTERS | {"--brief": "brief"},
    "list": _FILTERS,
    "search": _FILTERS | {"--words": "words_only", "--limit": "limit"},
    "context": {"-p": "path", "--project": "path", "--for": "agent"},
}
_FLAGS = ("brief", "words_only")


def find(arguments: list[str]) -> Callable[[], None] | None:
    if not arguments or arguments[0] not in OPTIONS:
        return None
    command, *rest = arguments
    try:
        words, values = _parse(rest, OPTIONS[command])
    except (KeyError, ValueError):
        return None
    query = " ".join(words).strip()
    if command == "search" and query:
        from lore_hooks.cli import searching

        return partial(searching.show, query, **values)
    if command == "search" or words:
        return None
    if command == "context":
        from lore_hooks.cli import context_text

        return partial(context_text.show, **values)
    from lore_hooks.cli import listing

    values.setdefault("brief", command == "list")
    return partial(listing.show, **values)


def _parse(arguments: list[str], options: dict[str, str]) -> tuple[list[str], dict[str, Any]]:
    words = []
    values: dict[str, Any] = {}
    rest = iter(arguments)
    for word in rest:
        if not word.startswith("-"):
            words.append(word)
            continue
        name = options[word]
        if name in _FLAGS:
            values[name] = True
        else:
            values[name] = _checked(name, next(rest, ""))
    return words, values


def _checked(name: str, value: str) -> str | int:
    from lore_hooks import agents
    from lore_hooks.cli.output import FORMS

    choices = {"form": FORMS, "source": agents.SOURCES, "agent": list(agents.BY_NAME)}
    if not value or value not in choices.get(name, [value]):
        raise ValueError(value)
    if name != "limit":
        return value
    if int(value) < 1:
        raise ValueError(value)
    return int(value)
