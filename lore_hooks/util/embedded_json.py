"""Find the JSON objects in a model's answer, whatever prose, fences or colours surround them."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

# Each attempt reads at most one object's length, which keeps the search linear.
MAX_LENGTH = 32_000
MAX_OBJECTS = 50_000

_OPENING = re.compile(r"""\{\s*["'“]""")
_ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")


class Found(NamedTuple):
    """What looks like a JSON object, and the number of the line on which it starts."""

    line: int
    # None if it is not valid JSON, or is too long.
    values: dict[str, Any] | None
    # The text from its opening brace on.
    source: str


def find(content: str, keys: Collection[str], warn: Callable[[str], None]) -> Iterator[Found]:
    """Yield the objects that have one of the keys, and the broken ones."""
    content = _ANSI_ESCAPE.sub("", content)
    # The decoder is not strict, so that a control character costs one value and not its object.
    decoder = json.JSONDecoder(strict=False)
    line = 1
    start = 0
    position = 0
    for _ in range(MAX_OBJECTS):
        opening = _OPENING.search(content, position)
        if not opening:
            return
        line += content.count("\n", start, opening.start())
        start = opening.start()
        position = start + 1
        piece = content[start : start + MAX_LENGTH]
        try:
            values, length = decoder.raw_decode(piece)
        except (ValueError, RecursionError):
            yield Found(line, None, piece)
            continue
        # Any other object may have wanted ones inside it, as in {"cues": [...]}.
        if any(key in values for key in keys):
            position = start + length
            yield Found(line, values, piece)
    if _OPENING.search(content, position):
        warn(f"only the first {MAX_OBJECTS:,} rows were read")
