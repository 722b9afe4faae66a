"""The start-up index: a line for each memory, so that an agent knows what it can ask for."""

from collections import Counter
from collections.abc import Sequence

from lore_hooks import agents, recall
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import HISTORY, INDEX, Memory
from lore_hooks.memories.pointers import Wording
from lore_hooks.project import Project
from lore_hooks.util import masking, text

# Codex cuts at about 10,000 characters; this leaves room for the hook's JSON.
MAX_BYTES = 9_500
MAX_TITLE = 80
MAX_HOOK = 200
# A memory whose pointer lies further down in MEMORY.md goes by its own description.
MAX_INDEX_LINES = 5_000

# No angle brackets: Gemini CLI and Qwen Code would escape them.
_OPENING = """\
Notes about this repository, kept by another coding agent ({sources}) and listed by lore.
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


def index(project: Project, agent: str | None = None, *, writable: bool = False) -> str:
    stores = agents.find_stores(project)
    if agent in agents.BY_NAME:
        own = agents.BY_NAME[agent].source
        stores = [store for store in stores if not (store.source == own and store.in_prompt)]
    prefixes = tuple(store.prefix for store in stores)
    everything = recall.memories(project, bodies=False)
    memories = [memory for memory in everything if memory.id.startswith(prefixes)]
    saving = _SAVING if writable else ""
    if not memories:
        return saving
    wording = {}
    for store in stores:
        lines = pointers.read_lines(pointers.index_path(store))[:MAX_INDEX_LINES]
        if project.masked:
            # Before the lines are taken apart, since a private key takes up several.
            lines = masking.mask("".join(lines)).split("\n")
        for key, words in pointers.wordings(lines).items():
            wording[store.prefix + key] = words
    names = ", ".join(dict.fromkeys(memory.source_tool for memory in memories))
    pieces = [_OPENING.format(sources=names), saving, "\n"]
    room = MAX_BYTES - _size("".join(pieces) + _CLOSING.format("99999 more memories"))
    handles = _handles(everything)
    for position, memory in enumerate(sorted(memories, key=_priority)):
        line = _line(memory, handles[memory.id], wording.get(memory.id))
        room -= _size(line)
        if room < 0:
            left = text.count(len(memories) - position, "more memory", "more memories")
            pieces.append(_CLOSING.format(left))
            break
        pieces.append(line)
    return "".join(pieces)


def _size(piece: str) -> int:
    """Its bytes inside a JSON string."""
    return len(piece.encode()) + piece.count('"') + piece.count("\\") + piece.count("\n")


def _priority(memory: Memory) -> tuple[bool, bool, float]:
    return memory.memory_type == HISTORY, memory.memory_type != "feedback", -memory.modified


def _handles(memories: Sequence[Memory]) -> dict[str, str]:
    """The stem where that names only one memory, and otherwise the id."""
    uses = Counter(name for memory in memories for name in {memory.stem, memory.name})
    return {memory.id: memory.stem if uses[memory.stem] == 1 else memory.id for memory in memories}


def _line(memory: Memory, handle: str, pointer: Wording | None) -> str:
    title = (pointer and pointer.title) or memory.name
    hook = (pointer and pointer.hook) or memory.description or ""
    if not hook and memory.memory_type == INDEX:
        hook = "facts kept in the index itself"
    title = "" if title.removesuffix(".md") == handle else " " + text.clip(title, MAX_TITLE)
    hook = hook and " — " + text.clip(hook, MAX_HOOK)
    return text.one_line(f"- [{handle}]{title}{hook}") + "\n"
