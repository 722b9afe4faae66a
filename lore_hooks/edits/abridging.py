"""Put labels in place of the bulk of a large JSON file, so that editing it costs little.

Claude Code's `.claude.json` can hold 50 MB of history. The C decoder passes over that once, and
the edits, the masking and the diff see only what is left.
"""

import json
import re
from dataclasses import dataclass, field

LARGE = 20_000

# The keys to leave in view. Below a key that maps to no further keys, everything stays.
Wanted = dict[str, "Wanted"]

_SPACE = re.compile(r"[ \t\r\n]*")
# The values are not needed, so each object is dropped as soon as it has been read.
_SKIPPER = json.JSONDecoder(object_pairs_hook=len)


@dataclass(frozen=True)
class Abridged:
    text: str
    # What each label stands for.
    hidden: dict[str, str] = field(default_factory=dict)

    def restore(self, edited: str) -> str:
        pieces = []
        for label, source in self.hidden.items():
            before, found, edited = edited.partition(label)
            if not found:
                raise ValueError("the edit would lose a part of it")
            pieces += [before, source]
        return "".join([*pieces, edited])


def abridge(text: str, wanted: Wanted) -> Abridged:
    """Raises ValueError if the text is large and is not strict JSON."""
    if len(text) < LARGE:
        return Abridged(text)
    start = _skip(text, 0)
    if start == len(text):
        return Abridged(text)
    if not text.startswith("{", start):
        raise ValueError("it is not a JSON object")
    spans: list[tuple[int, int]] = []
    end = _skip(text, _scan_object(text, start, wanted, spans))
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    pieces = []
    hidden = {}
    at = 0
    for start, end in spans:
        label = f'"(characters {start} to {end})": "unchanged"'
        hidden[label] = text[start:end]
        pieces += [text[at:start], label]
        at = end
    return Abridged("".join([*pieces, text[at:]]), hidden)


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    assert match
    return match.end()


def _after(text: str, at: int, expected: str) -> int:
    if not text.startswith(expected, at):
        raise json.JSONDecodeError(f"Expecting '{expected}'", text, at)
    return _skip(text, at + 1)


def _scan_object(text: str, at: int, wanted: Wanted, spans: list[tuple[int, int]]) -> int:
    """Add the span of each run of entries that are not wanted, and return the object's end."""
    at = _after(text, at, "{")
    if text.startswith("}", at):
        return at + 1
    in_run = False
    while True:
        start = at
        _after(text, at, '"')
        key, at = _SKIPPER.raw_decode(text, at)
        at = _after(text, _skip(text, at), ":")
        if wanted.get(key) and text.startswith("{", at):
            at = _scan_object(text, at, wanted[key], spans)
        else:
            at = _SKIPPER.raw_decode(text, at)[1]
        if key not in wanted:
            if in_run:
                start = spans.pop()[0]
            spans.append((start, at))
        in_run = key not in wanted
        at = _skip(text, at)
        if text.startswith("}", at):
            return at + 1
        at = _after(text, at, ",")
