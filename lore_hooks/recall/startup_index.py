"""The start-up index: a line for each memory, so that an agent knows what it can ask for."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks import agents, masking, recall
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import HISTORY, INDEX, Memory
from lore_hooks.memories.pointers import Wording
from lore_hooks.project import Project
from lore_hooks.util import markup, text

# Codex cuts at about 10,000 characters; this leaves room for the hook's JSON.
MAX_BYTES = 9_500
MAX_TITLE = 80
MAX_SUMMARY = 200
# What is left of a summary when the full lines do not all fit.
SHORT_SUMMARY = 60
# A memory whose pointer lies further down in MEMORY.md goes by its own description.
MAX_INDEX_LINES = 5_000

# No angle brackets: Gemini CLI and Qwen Code would escape them.
_OPENING = """\
Memories about this repository, kept by another coding agent ({sources}) and listed by lore.
They may be out of date, so check what matters against the code.
To read one, call the lore tool memory_read with the name in square brackets (in a shell: \
`lore show NAME`). lore_search_memories searches their text.
"""
_SAVING = """\
When the user corrects you, makes a decision, or tells you something that the code and its \
history do not show, save it with the lore tool memory_write: one fact for each memory, with the \
reason. Update a memory rather than add a second one. Do not save secrets or passing task state.
"""
_CLOSING = "\n{} left out for space. The lore tool memory_list lists them all.\n"


class _Forms(NamedTuple):
    """One memory's line, at three lengths."""

    full: str
    short: str
    bare: str


def index(project: Project, agent: str | None = None, *, writable: bool = False) -> str:
    stores = agents.find_stores(project)
    if agent in agents.BY_NAME:
        own = agents.BY_NAME[agent].source
        stores = [store for store in stores if not (store.source == own and store.in_prompt)]
    prefixes = tuple(store.prefix for store in stores)
    everything = recall.memories(project, bodies=False)
    memories = [memory for memory in everything if memory.id.startswith(prefixes)]
    saving = ""
    if writable:
        saving = _SAVING
    if not memories:
        return saving
    wording: dict[str, Wording] = {}
    for store in stores:
        for name, lines in pointers.index_files(store).items():
            lines = lines[:MAX_INDEX_LINES]
            if project.masked:
                # Mask the whole text at once, because a private key spans several lines.
                lines = masking.mask("".join(lines)).split("\n")
            for key, words in pointers.wordings(lines, pointers.folder_of(name)).items():
                wording.setdefault(store.prefix + pointers.key_in_store(store, name, key), words)
    names = ", ".join(dict.fromkeys(memory.source_tool for memory in memories))
    pieces = [_OPENING.format(sources=names), saving, "\n"]
    room = MAX_BYTES - _size("".join(pieces) + _CLOSING.format("99999 more memories"))
    short_names = _short_names(everything)
    forms = []
    for memory in sorted(memories, key=_priority):
        forms.append(_forms(memory, short_names[memory.id], wording.get(memory.id)))
    shown = _fit(forms, room)
    pieces += shown
    if len(shown) < len(memories):
        left = text.count(len(memories) - len(shown), "more memory", "more memories")
        pieces.append(_CLOSING.format(left))
    return "".join(pieces)


def _fit(forms: Sequence[_Forms], room: int) -> list[str]:
    """Shorten lines, then cut them to names, then leave some out. Each step starts at the end."""
    lines = [one.full for one in forms]
    excess = sum(map(_size, lines)) - room
    short_lines = [one.short for one in forms]
    bare_lines = [one.bare for one in forms]
    for shorter in (short_lines, bare_lines):
        for position in reversed(range(len(lines))):
            if excess <= 0:
                return lines
            excess -= _size(lines[position]) - _size(shorter[position])
            lines[position] = shorter[position]
    while lines and excess > 0:
        excess -= _size(lines.pop())
    return lines


def _size(piece: str) -> int:
    """Its bytes inside a JSON string."""
    return len(piece.encode()) + piece.count('"') + piece.count("\\") + piece.count("\n")


def _priority(memory: Memory) -> tuple[bool, bool, float]:
    """Feedback comes first and histories last. Within each group, the newest is first."""
    return memory.memory_type == HISTORY, memory.memory_type != "feedback", -memory.modified


def _short_names(memories: Sequence[Memory]) -> dict[str, str]:
    """The stem where that names only one memory, and otherwise the id, which names a link too."""
    uses: Counter[str] = Counter()
    for memory in memories:
        uses[memory.stem] += 1
        if memory.name != memory.stem:
            uses[memory.name] += 1
    short_names = {}
    for memory in memories:
        if uses[memory.stem] == 1 and not memory.linked_from:
            short_names[memory.id] = memory.stem
        else:
            short_names[memory.id] = memory.id
    return short_names


def _forms(memory: Memory, short_name: str, pointer: Wording | None) -> _Forms:
    title = memory.name
    summary = memory.description
    if pointer:
        title = pointer.title or title
        summary = pointer.summary or summary
    if not summary and memory.memory_type == INDEX:
        summary = "facts kept in the index itself"
    bare = f"- {markup.bracketed(short_name)}"
    full = bare
    short = bare
    if title.removesuffix(".md") != short_name:
        full += " " + text.clip(title, MAX_TITLE)
        short += " " + text.clip(title, SHORT_SUMMARY)
    if summary:
        full += " — " + text.clip(summary, MAX_SUMMARY)
        # The title goes first, because it mostly repeats the name.
        short = bare + " — " + text.clip(summary, SHORT_SUMMARY)
    return _Forms(_line(full), _line(short), _line(bare))


def _line(words: str) -> str:
    return markup.escape_tags(text.one_line(words)) + "\n"
