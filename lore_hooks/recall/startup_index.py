"""The start-up index: a line for each memory, so that an agent knows what it can ask for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lore_hooks import agents, recall
from lore_hooks.memories.pointers import Wording
from lore_hooks.project import Project
from lore_hooks.recall import budget, grouping
from lore_hooks.recall.grouping import Item
from lore_hooks.util import markup, text, times

# Codex cuts at about 10,000 characters; this leaves room for the hook's JSON.
MAX_BYTES = 9_500
MAX_TITLE = 80
MAX_SUMMARY = 200
# What is left of a summary when the full lines do not all fit.
SHORT_SUMMARY = 90
MAX_RECENT = 10

# No angle brackets: Gemini CLI and Qwen Code would escape them.
_OPENING = """\
Memories about this repository, kept by another coding agent ({sources}) and listed by lore.
They may be out of date, so check what matters against the code.
To pick up earlier work, call the lore tool lore_brief (in a shell: `lore brief`): it says where \
work stopped, what is next and which rules hold.
To read one memory, call memory_read with the name in square brackets (`lore show NAME`). \
lore_search_memories searches their text.
"""
_SAVING = """\
When the user corrects you, makes a decision, or tells you something that the code and its \
history do not show, save it with the lore tool memory_write: one fact for each memory, with the \
reason. Update a memory rather than add a second one. Do not save secrets or passing task state.
"""
_LEFT_OUT = "({} left out for space. The lore tool memory_list lists them all.)\n"


class _Group(NamedTuple):
    title: str
    weight: int
    items: list[Item]
    is_dated: bool = False


def index(project: Project, agent: str | None = None, *, writable: bool = False) -> str:
    """Return the index, without the memories that `agent` loads by itself.

    With `writable`, it also says what is worth saving.
    """
    stores = agents.find_stores(project)
    if agent in agents.CONNECTABLE:
        own = agents.CONNECTABLE[agent].source
        stores = [store for store in stores if not (store.source == own and store.in_prompt)]
    prefixes = tuple(store.prefix for store in stores)
    overview = recall.overview(project, sections=True)
    memories = [memory for memory in overview.memories if memory.id.startswith(prefixes)]
    saving = _SAVING if writable else ""
    if not memories:
        return saving

    found = grouping.group(project, memories, overview.muted_ids)
    rest = found.sections + found.work[MAX_RECENT:] + found.background + found.set_aside
    groups = [
        _Group("This branch", 4, found.on_branch, is_dated=True),
        _Group("Corrections", 4, found.corrections),
        _Group("Recent", 3, found.work[:MAX_RECENT], is_dated=True),
        _Group("The rest", 1, rest),
    ]
    sources = ", ".join(dict.fromkeys(memory.source_tool for memory in memories))
    opening = _OPENING.format(sources=sources) + saving
    return opening + _format_groups(
        [one for one in groups if one.items],
        grouping.handles(overview.memories),
        overview.wordings,
        MAX_BYTES - _size(opening),
    )


def _format_groups(
    groups: Sequence[_Group], handles: Mapping[str, str], wordings: Mapping[str, Wording], room: int
) -> str:
    """Return the groups in `room` bytes. Lines are shortened before any is left out."""
    forms = []
    wanted = []
    for group in groups:
        room -= _size(_heading(group) + _left_out(sum(item.size for item in group.items)))
        lines = [
            _lines(item, handles[item.memory.id], wordings.get(item.memory.id), group.is_dated)
            for item in group.items
        ]
        forms.append(lines)
        wanted.append(budget.Group(group.weight, [list(map(_size, own)) for own in lines]))
    pieces = []
    for group, lines, levels in zip(groups, forms, budget.choose_levels(wanted, room), strict=True):
        pieces.append(_heading(group))
        left = 0
        for item, own, level in zip(group.items, lines, levels, strict=True):
            if level == budget.LEFT_OUT:
                left += item.size
            else:
                pieces.append(own[level])
        pieces.append(_left_out(left))
    return "".join(pieces)


def _heading(group: _Group) -> str:
    return f"\n{group.title}:\n"


def _left_out(count: int) -> str:
    return _LEFT_OUT.format(text.count(count, "more memory", "more memories")) if count else ""


def _size(piece: str) -> int:
    """Return how many bytes the text takes inside a JSON string."""
    return len(piece.encode()) + piece.count('"') + piece.count("\\") + piece.count("\n")


def _lines(item: Item, handle: str, pointer: Wording | None, is_dated: bool) -> tuple[str, str]:
    """Return the item's short line and its full one."""
    memory = item.memory
    title = memory.name
    summary = memory.description
    if pointer:
        summary = pointer.summary or summary
        # A title that only spells the file's name would look like a second memory.
        if handle == memory.name and pointer.title.removesuffix(".md") not in ("", memory.stem):
            title = pointer.title
    start = "- "
    if item.series:
        pattern = text.clip(item.series.pattern, MAX_TITLE).replace("[", "?")
        start += f"{pattern}: {item.size} memories, the latest "
    full = short = start = start + markup.bracketed(handle)
    if title != handle:
        full = short = f"{start} {text.clip(title, MAX_TITLE)}"
    if summary:
        full += " — " + text.clip(summary, MAX_SUMMARY)
        # The short form drops the title, which mostly repeats the name.
        short = f"{start} — {text.clip(summary, SHORT_SUMMARY)}"
    date = f" ({times.day(memory.modified)})" if is_dated else ""
    return _line(short + date), _line(full + date)


def _line(words: str) -> str:
    return markup.escape_tags(text.one_line(words)) + "\n"
