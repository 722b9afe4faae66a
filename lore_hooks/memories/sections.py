"""Split the facts that `MEMORY.md` holds itself into sections.

Some stores have no other file. Search, the brief and the reminders treat each section as a memory,
with an id such as `claude-code:MEMORY#auth`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.memories import parser, pointers

# Any further sections are joined to the last one, since each takes time to index.
MAX_SECTIONS = 200
MAX_ANCHOR_LENGTH = 60
# The anchor of the facts above the first heading, or under a heading without letters.
DEFAULT_ANCHOR = "top"

_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]+|$)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_FENCE = re.compile(r"\s*(?:```|~~~)")


class Section(NamedTuple):
    """The facts under one heading, without the pointers among them."""

    # The heading as lower-case words with hyphens. It is unique within the file.
    anchor: str
    content: str


def split(content: str) -> list[Section]:
    """Return the sections of an index that hold facts, in the file's order."""
    lines = content.split("\n")
    facts = pointers.own_facts(lines)
    prose = pointers.without_pointers(lines)
    found = []
    uses: Counter[str] = Counter()
    for heading, numbers in _by_heading(prose):
        if facts.keys().isdisjoint(numbers):
            continue
        body = parser.trim(re.sub(r"\n{3,}", "\n\n", "\n".join(prose[at] for at in numbers)))
        anchor = _anchor(heading)
        uses[anchor] += 1
        # No heading gives an anchor with two hyphens in a row.
        found.append(Section(anchor if uses[anchor] == 1 else f"{anchor}--{uses[anchor]}", body))
    if len(found) > MAX_SECTIONS:
        rest = found[MAX_SECTIONS - 1 :]
        joined = "\n\n".join(f"## {one.anchor}\n{one.content}" for one in rest)
        found[MAX_SECTIONS - 1 :] = [Section(rest[0].anchor, joined)]
    return found


def _by_heading(lines: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Yield each heading with the numbers of the lines below it. The first heading is empty."""
    heading = ""
    numbers: list[int] = []
    in_code = False
    for at, line in enumerate(lines):
        if _FENCE.match(line):
            in_code = not in_code
        above = lines[at - 1] if numbers else ""
        if in_code:
            numbers.append(at)
        elif match := _HEADING.match(line):
            yield heading, numbers
            heading, numbers = line[match.end() :], []
        elif _UNDERLINE.fullmatch(line.strip()) and above[:1].isalpha():
            yield heading, numbers[:-1]
            heading, numbers = above, []
        else:
            numbers.append(at)
    yield heading, numbers


def _anchor(heading: str) -> str:
    # Masked first, because a secret in lower case could no longer be recognised.
    plain = masking.replace_masks(masking.mask(heading), "masked")
    words = "-".join(re.findall(r"[^\W_]+", plain.lower()))
    return words[:MAX_ANCHOR_LENGTH].rstrip("-") or DEFAULT_ANCHOR
