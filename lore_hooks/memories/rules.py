"""Define `Rule`, the part of a memory that can be checked by matching text, and validate rules."""

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.memories.frontmatter import MAX_LINES
from lore_hooks.util import text

COMMAND = "command"
MESSAGE = "message"
ADDS = "adds"
TRIGGERS = (COMMAND, MESSAGE, ADDS)

MAX_RULES = 8
MAX_ITEMS = 8
MAX_LENGTH = 200
# Stands in for the rules of a frontmatter that has no end, so that they get a warning.
UNCLOSED = "unclosed frontmatter"
_OPTIONS = ("in", "unless", "unless_file")
_KEYS = (*TRIGGERS, *_OPTIONS)
_MAX_KEY_SHOWN = 40
_IN_CURLY_QUOTES = re.compile("[\u201c\u201e].*[\u201c\u201d]|\u2018.*\u2019")


class Rule(NamedTuple):
    """One thing that a memory forbids. Its texts are literal, with `*` as the only wildcard."""

    # One of TRIGGERS.
    trigger: str
    patterns: tuple[str, ...]
    # The globs under `in`. One that starts with `!` excludes files.
    files: tuple[str, ...] = ()
    # These exempt the line or command that has them, and the file that has them.
    unless: tuple[str, ...] = ()
    unless_file: tuple[str, ...] = ()

    def record(self) -> dict[str, list[str]]:
        """Return the rule as it is written in frontmatter and in JSON."""
        values = zip((self.trigger, *_OPTIONS), self[1:], strict=True)
        return {key: list(items) for key, items in values if items}


def parse(value: object, warn: Callable[[str], None]) -> list[Rule]:
    """Return the valid rules in a list of them, and warn about the rest.

    A rule is dropped whole, because without a bad `in` or `unless` it would match too much.
    """
    if not value:
        return []
    if isinstance(value, dict):
        value = [value]
    if not isinstance(value, list | tuple):
        warn("the rules were ignored, because they are not a list such as `- command: git push`")
        return []
    if len(value) > MAX_RULES:
        warn(f"only the first {MAX_RULES} rules count")
    found = []
    for number, one in enumerate(value[:MAX_RULES], start=1):
        try:
            found.append(_parse_rule(one))
        except ValueError as error:
            warn(f"rule {number} was ignored, because {error}")
    return list(dict.fromkeys(found))


def _parse_rule(fields: object) -> Rule:
    if fields == UNCLOSED:
        raise ValueError(f"the frontmatter is not closed by `---` within {MAX_LINES} lines")
    if not isinstance(fields, dict):
        raise ValueError(
            'it is not valid YAML like `- command: "git push"`. Put quotes around each text'
        )
    fields = {key: value for key, value in fields.items() if value not in (None, [])}
    for key in fields:
        if key not in _KEYS:
            shown = text.clip(text.one_line(masking.mask(str(key))), _MAX_KEY_SHOWN)
            raise ValueError(f"its key `{shown}` is not one of {', '.join(_KEYS)}")
    triggers = [key for key in TRIGGERS if key in fields]
    if len(triggers) != 1:
        raise ValueError(f"it needs exactly one of {', '.join(TRIGGERS)}")
    (trigger,) = triggers
    if trigger != ADDS and fields.keys() & {"in", "unless_file"}:
        raise ValueError("`in` and `unless_file` go only with `adds`")
    rule = Rule(trigger, *(_items(key, fields.get(key, [])) for key in (trigger, *_OPTIONS)))
    for pattern in (*rule.patterns, *rule.unless, *rule.unless_file):
        if _matches_nearly_everything(pattern):
            raise ValueError(f'"{pattern}" would match nearly everything')
    if trigger == COMMAND:
        for pattern in rule.patterns:
            _check_command(pattern)
    return rule


def _items(key: str, value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError(f"`{key}` is not text or a list of texts. Put quotes around each")
    if len(items) > MAX_ITEMS or any(len(item) > MAX_LENGTH for item in items):
        raise ValueError(f"`{key}` has over {MAX_ITEMS} texts, or one over {MAX_LENGTH} characters")
    for item in items:
        if not item.strip() or "\n" in item or text.encodable(text.printable(item)) != item:
            raise ValueError(f"`{key}` has a text that is empty, or holds a control character")
        if "lore masked" in item.lower() or masking.find_secrets(item):
            raise ValueError(f"`{key}` holds a secret, or the mask of one")
        # YAML keeps the curly quotes that an editor typed, so the rule would never match.
        # A text with no word in it is about the quotes themselves.
        if _IN_CURLY_QUOTES.fullmatch(item) and any(map(str.isalnum, item)):
            raise ValueError(f"`{key}` has a text in curly quotes. Use straight ones")
    return tuple(dict.fromkeys(items))


def _matches_nearly_everything(pattern: str) -> bool:
    literal = pattern.replace("*", "").strip()
    # A single sign, such as an em dash, can be just what a rule is about.
    return len(literal) < 2 and literal.isascii()


def _check_command(pattern: str) -> None:
    lexer = shlex.shlex(pattern, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        words = list(lexer)
    except ValueError:
        raise ValueError(f'"{pattern}" has a quote that is not closed') from None
    is_compound = any(word and not word.strip(lexer.punctuation_chars) for word in words)
    if is_compound or all("=" in word or word.startswith("-") for word in words):
        raise ValueError(f'"{pattern}" is not one program with its arguments')
