"""Find the JSON rows in what a model or a person wrote, whatever stands around them."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

# Each attempt reads at most one row's length, which keeps the search linear.
MAX_ROW_LENGTH = 32_000
MAX_OBJECTS = 50_000
MAX_BYTES = 32 * 1024 * 1024
FIELDS = ("scope", "paths", "words", "tasks")

_OPENING = re.compile(r"""\{\s*["'“]""")
_WRAPPER = re.compile(r'\{\s*"\w+"\s*:\s*\[\s*\{')
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")


class Row(NamedTuple):
    line: int
    values: dict[str, Any]


def find(content: str, warn: Callable[[str], None]) -> Iterator[Row]:
    content = _COLOUR.sub("", content)
    # Not strict, so that a control character costs one cue and not its whole row.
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
        piece = content[start : start + MAX_ROW_LENGTH]
        try:
            values, length = decoder.raw_decode(piece)
        except (ValueError, RecursionError):
            if not _WRAPPER.match(piece):
                warn(f"line {line}: skipped, because it is not valid JSON or is too long")
            continue
        # Any other object may have rows inside it, as in {"cues": [...]}.
        if "name" in values or any(field in values for field in FIELDS):
            position = start + length
            yield Row(line, values)
    if _OPENING.search(content, position):
        warn(f"only the first {MAX_OBJECTS:,} rows were read")
