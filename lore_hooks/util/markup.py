"""Escape what an agent's model could take for the markup of its prompt.

`html.escape` would also rewrite `List<int>` and `a < b`, which memories are full of.
"""

import re

_LESS_THAN = "&lt;"
_CLOSING_BRACKET = "&#93;"

# White space, invisible characters, and what `text.printable` puts in place of a control.
_GAP = "[\\s\xad\u200b-\u200f\u2060-\u2064\ufeff\ufffd]*"
# Agents' wrappers have many names, so every closing tag counts, but not `sort </tmp/list`.
_CLOSING_TAG = rf"{_GAP}/(?![\w.-]+/\w)"
# Other opening tags cannot be told from type arguments and placeholders.
_OPENING_TAG = rf"{_GAP}(?:system[-_]reminder|hook_context|task-notification)"
# A chat template's token, such as `<|im_end|>`.
_TOKEN = r"\|\w"
_TAG = rf"(?i)<(?={_CLOSING_TAG}|{_OPENING_TAG}|{_TOKEN})"


def escape_tags(text: str) -> str:
    """Return the text with `&lt;` for each `<` that could close or imitate an agent's wrapper."""
    if "<" not in text:
        return text  # Compiling the pattern is the slow part.
    return re.sub(_TAG, _LESS_THAN, text)


def bracketed(name: str) -> str:
    """Return the name in square brackets, which no bracket of its own can close."""
    escaped = re.sub(r"(\[[^\[\]]*\])|\]", lambda match: match[1] or _CLOSING_BRACKET, name)
    return f"[{escaped}]"


def unescape(name: str) -> str:
    """Return a name as it was before `escape_tags` and `bracketed` escaped it."""
    return name.replace(_LESS_THAN, "<").replace(_CLOSING_BRACKET, "]")
