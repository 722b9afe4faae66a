"""The start-up index: a line for each memory, so that an agent knows what it can ask for."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks import agents, masking, recall
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import HISTORY, INDEX, Memory
from lore_hooks.memories.pointers import Wording
from lore_hooks.memories.store import Store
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
    """Return the index, without the memories that `agent` loads by itself.

    With `writable`, it also says what is worth saving.
    """
    stores = agents.find_stores(project)
    if agent in agents.CONNECTABLE:
        own = agents.CONNECTABLE[agent].source
        stores = [store for store in stores if not (store.source == own and store.in_prompt)]
    prefixes = tuple(store.prefix for store in stores)
    everything = recall.memories(project, bodies=False)
    memories = [memory for memory in everything if memory.id.startswith(prefixes)]
    saving = _SAVING if writable else ""
    if not memories:
        return saving
    sources = ", ".join(dict.fromkeys(memory.source_tool for memory in memories))
    pieces = [_OPENING.format(sources=sources), saving, "\n"]
    room = MAX_BYTES - _size("".join(pieces) + _CLOSING.format("99999 more memories"))
    handles = _handles(everything)
    wordings = _pointer_wordings(project, stores)
    ordered = sorted(memories, key=_priority)
    shown = _fit([_forms(one, handles[one.id], wordings.get(one.id)) for one in ordered], room)
    pieces += shown
    if len(shown) < len(memories):
        left = text.count(len(memories) - len(shown), "more memory", "more memories")
        pieces.append(_CLOSING.format(left))
    return "".join(pieces)


def _pointer_wordings(project: Project, stores: Sequence[Store]) -> dict[str, Wording]:
    """Return what the stores' own indexes say of each memory, by its id."""
    wordings: dict[str, Wording] = {}
    for store in stores:
        for name, lines in pointers.index_files(store).items():
            lines = lines[:MAX_INDEX_LINES]
            if project.masked:
                # Mask the whole text at once, because a private key spans several lines.
                lines = masking.mask("".join(lines)).split("\n")
            for key, words in pointers.wordings(lines, pointers.folder_of(name)).items():
                wordings.setdefault(store.prefix + pointers.key_in_store(store, name, key), words)
    return wordings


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
    """Return how many bytes the text takes inside a JSON string."""
    return len(piece.encode()) + piece.count('"') + piece.count("\\") + piece.count("\n")


def _priority(memory: Memory) -> tuple[bool, bool, float]:
    """Return a sort key that puts corrections first, histories last, and newer before older."""
    return memory.memory_type == HISTORY, memory.memory_type != "feedback", -memory.modified


def _handles(memories: Sequence[Memory]) -> dict[str, str]:
    """Return what an agent should ask for each memory by: its name, as everywhere else.

    The id stands in for a name that would not open it, and for that of a linked memory.
    """
    uses = Counter(name for memory in memories for name in {memory.stem, memory.name})
    handles = {}
    for memory in memories:
        is_whole = len(memory.name) <= MAX_TITLE and masking.MASK_OPENING not in memory.name
        opens_it = is_whole and memory.name.isprintable() and uses[memory.name] == 1
        handles[memory.id] = memory.name if opens_it and not memory.linked_from else memory.id
    return handles


def _forms(memory: Memory, handle: str, pointer: Wording | None) -> _Forms:
    title = memory.name
    summary = memory.description
    if pointer:
        summary = pointer.summary or summary
        # A title that only spells the file's name would look like a second memory.
        if handle == memory.name and pointer.title.removesuffix(".md") not in ("", memory.stem):
            title = pointer.title
    if not summary and memory.memory_type == INDEX:
        summary = "facts kept in the index itself"
    full = short = bare = f"- {markup.bracketed(handle)}"
    if title != handle:
        full += " " + text.clip(title, MAX_TITLE)
        short += " " + text.clip(title, SHORT_SUMMARY)
    if summary:
        full += " — " + text.clip(summary, MAX_SUMMARY)
        # The short form drops the title, which mostly repeats the name.
        short = bare + " — " + text.clip(summary, SHORT_SUMMARY)
    return _Forms(_line(full), _line(short), _line(bare))


def _line(words: str) -> str:
    return markup.escape_tags(text.one_line(words)) + "\n"
