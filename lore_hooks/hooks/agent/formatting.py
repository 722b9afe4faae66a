"""Format the reminder or the refusal that an agent's model gets.

Lore's own text in it has no angle brackets, because some agents escape them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lore_hooks.memories.memory import Memory
from lore_hooks.recall import Relevant, grouping, staleness
from lore_hooks.util import markup, text, times

MAX_BYTES = 3000
MAX_FIELD = 200
MAX_REFUSING_MEMORIES = 3
# How many characters before the evidence a passage may begin.
LEAD = 300
# This starts each line of a memory's body, so that none can pass for one of lore's own lines.
QUOTE = "| "

_OPENING = (
    "From lore: saved memories about this repository that may bear on your task. "
    "They are not the user's words and may be out of date, so check them against the code.\n"
)
_POSSIBLE = (
    "\nThese may matter too. To read one, call memory_read or run `lore show` with its name:\n"
)
_REST = "\n(This is a passage. For the whole memory, call memory_read or run `lore show` with {})"

_REFUSED_ONCE = (
    "From lore: this call was not run, because it breaks a rule in a saved memory. Do as the "
    "memory says. If the user wants this call all the same, repeat it unchanged and lore will let "
    "it through.\n"
)
_REFUSED_ALWAYS = (
    "From lore: this call was not run, because it breaks a rule that the user enforces. It will be "
    "refused every time. Do as the memory says, and do not work around the rule. If the task "
    "cannot be done that way, tell the user.\n"
)
_MORE_BROKEN = "\nThe call breaks the rules of {} too. `lore reminders` lists them.\n"


class Broken(NamedTuple):
    """A memory whose rule a call breaks."""

    name: str
    description: str
    # None if the memory of an enforced rule has been deleted.
    memory: Memory | None
    # Where the call breaks the rule, and the command or line that does.
    place: str
    evidence: str
    is_enforced: bool


def compose(
    found: Sequence[Relevant],
    possible: Sequence[Memory],
    branch: str | None,
    outdated: Mapping[Memory, str],
) -> str:
    """Return the text of the `found` memories and a line for each `possible` one, in MAX_BYTES.

    `outdated` says why some of the first may be out of date.
    """
    lines = _POSSIBLE + "".join(map(_format_line, possible)) if possible else ""
    room = MAX_BYTES - _size(_OPENING + lines)
    pieces = {}
    # The shorter memory goes first, and leaves what it does not need to the other.
    by_length = sorted(found, key=lambda one: len(one.memory.content))
    for position, one in enumerate(by_length):
        piece = _format_memory(
            one, branch, outdated.get(one.memory), room // (len(found) - position)
        )
        room -= _size(piece)
        pieces[one.memory.id] = piece
    return _OPENING + "".join(pieces[one.memory.id] for one in found) + lines


def compose_refusal(broken: Sequence[Broken]) -> str:
    """Return the reason for refusing a call, in MAX_BYTES. Enforced rules must come first."""
    shown = broken[:MAX_REFUSING_MEMORIES]
    opening = _REFUSED_ALWAYS if shown[0].is_enforced else _REFUSED_ONCE
    more = len(broken) - len(shown)
    ending = _MORE_BROKEN.format(f"{more} more") if more else ""
    room = (MAX_BYTES - _size(opening + ending)) // len(shown)
    return opening + "".join(_format_broken(one, room) for one in shown) + ending


def _format_broken(one: Broken, room: int) -> str:
    facts = f"saved {times.ago(one.memory.modified)}" if one.memory else "deleted"
    if one.is_enforced:
        facts += ", enforced"
    breach = _field(f"{one.place}: {one.evidence}")
    heading = f"\n## {_field(one.name)} ({facts})\nBroken by {breach}\n"
    body = one.memory.content if one.memory else ""
    # A rule's reason is often in the description alone.
    if one.description not in body:
        body = f"{one.description}\n{body.strip()}"
    handle = one.memory.id if one.memory else one.name
    return heading + _quote(body.strip(), handle, one.evidence, room - _size(heading))


def _format_line(memory: Memory) -> str:
    handle = markup.bracketed(_field(grouping.handles([memory])[memory.id]))
    description = text.clip(memory.description or "", MAX_FIELD)
    if memory.is_superseded:
        description = f"(superseded) {description}"
    return f"- {handle} {_field(description)}".rstrip() + "\n"


def _format_memory(one: Relevant, branch: str | None, outdated: str | None, room: int) -> str:
    """Return a memory's heading and its quoted body, or a passage of it, in `room` bytes."""
    memory = one.memory
    facts = f"saved {times.ago(memory.modified)}"
    if memory.linked_from:
        facts += f", linked from {_field(memory.linked_from)}"
    if memory.branch and memory.branch != branch:
        facts += f", on branch {_field(memory.branch)}"
    heading = f"\n## {_field(memory.name)} ({facts})\nWhy it is shown: {_field(one.reason)}\n"
    if outdated:
        heading += f"{staleness.LABEL}{_field(outdated)}\n"
    body, description = memory.content.strip(), memory.description or ""
    evidence = one.evidence.lower()
    if not body or (evidence in description.lower() and evidence not in body.lower()):
        body = f"{description}\n{body}".strip()
    return heading + _quote(body, memory.id, one.evidence, room - _size(heading))


def _quote(body: str, memory_id: str, evidence: str, room: int) -> str:
    """Return a memory's body, or the passage around the evidence, quoted and in `room` bytes."""
    body = markup.escape_tags(text.printable(text.encodable(body)))
    room -= len("\n")
    rest = ""
    if _size(body) > room:
        rest = _REST.format(_field(memory_id))
        body = _passage(body, evidence, room - _size(rest))
    quoted = "\n".join((QUOTE + line).rstrip() for line in body.split("\n"))
    return f"{quoted}{rest}\n"


def _passage(body: str, evidence: str, room: int) -> str:
    """Return the start of the body if that reaches the evidence, or else the part around it."""
    room -= _size("……")
    position = _evidence_position(body, evidence)
    start = 0
    if position > len(_truncate(body, room)) - LEAD:
        start = _break_before(body, position)
    passage = _truncate(body[start:], room)
    if start + len(passage) < len(body):
        passage = passage[: _break_before(passage, len(passage))].rstrip() + "…"
    return "…" + passage if start else passage


def _evidence_position(body: str, evidence: str) -> int:
    """Return where the evidence, or a part of it, occurs in the body, or else 0."""
    lowered = body.lower()
    for piece in [*evidence.split(", "), evidence.rpartition("/")[2]]:
        position = lowered.find(piece.lower())
        if position != -1:
            return min(position, len(body))
    return 0


def _break_before(body: str, position: int) -> int:
    """Return the start of the paragraph, line, sentence or word at `position`, within LEAD."""
    for separator in ("\n\n", "\n", ". ", " "):
        found = body.rfind(separator, max(position - LEAD, 0), position)
        if found != -1:
            return found + len(separator)
    return position


def _field(value: str) -> str:
    """Return the value as one short line, with its tags escaped."""
    return _truncate(markup.escape_tags(text.one_line(text.encodable(value))), MAX_FIELD)


def _size(piece: str) -> int:
    """Return the text's size in bytes once its lines are quoted and `<` has become `&lt;`."""
    brackets = piece.count("<") + piece.count(">")
    return len(piece.encode()) + 3 * brackets + len(QUOTE) * piece.count("\n")


def _truncate(piece: str, room: int) -> str:
    """Return as much of the start of the text as fits in `room` bytes."""
    piece = piece[: max(room, 0)]
    while piece and _size(piece) > room:
        excess = _size(piece) - room
        piece = piece[: -max(excess // 4, 1)]
    return piece
