"""Pages of whole memories, for `lore_get_memories`."""

from collections.abc import Sequence

from lore_hooks.memories.memory import HISTORY, Memory
from lore_hooks.project import Project
from lore_hooks.server import paging
from lore_hooks.server.paging import Json
from lore_hooks.util import text

_MORE = "For more, pass next_offset as offset. memory_list shows all the names in fewer calls."
_CUT = (
    "For the rest of this memory, call memory_read with content_next_offset as offset. "
    "For more memories, pass next_offset as offset here."
)


def page(project: Project, memories: Sequence[Memory], offset: int) -> str:
    """As many memories as fit, from `offset`. There is always at least one, so paging ends."""
    total = len(memories)
    head = paging.heading(project, total, offset)

    def result(records: list[Json], note: str = "") -> Json:
        more = paging.next_offset(offset + len(records), total)
        if more:
            note = note or _MORE
        if note:
            return head | {"note": note, "memories": records} | more
        return head | {"memories": records}

    def fits(records: list[Json], note: str = "") -> bool:
        return paging.size(result(records, note)) <= paging.budget(project)

    # A running sum, because measuring the whole page for each memory would take quadratic time.
    frame = head | {"note": _MORE, "memories": [], "next_offset": total}
    room = paging.budget(project) - paging.size(frame)
    remaining = sorted(memories, key=_order)[offset:]
    records: list[Json] = []
    for memory in remaining:
        record = memory.record()
        room -= paging.size(record) + 1
        if room < 0:
            break
        records.append(record)
    if records or not remaining:
        return text.to_json(result(records))

    # The first memory is too large even for a page of its own.
    memory = remaining[0]
    record = paging.clip_fields(project, memory.record())
    if fits([record]):
        return text.to_json(result([record]))
    if not fits([_start(record, memory, memory.content[:1])], _CUT):
        # Long paths can fill a small page by themselves.
        record = paging.record_without_body(project, paging.Row(memory))
        if fits([record | {"content": memory.content}]):
            return text.to_json(result([record | {"content": memory.content}]))
    part = paging.longest_prefix(
        memory.content[: paging.budget(project)],
        lambda part: fits([_start(record, memory, part)], _CUT),
    )
    return text.to_json(result([_start(record, memory, part)], _CUT))


def _order(memory: Memory) -> tuple[bool, bool]:
    """Corrections first and histories last. Not by age: an edit would then shift the pages."""
    return memory.memory_type != "feedback", memory.memory_type == HISTORY


def _start(record: Json, memory: Memory, part: str) -> Json:
    return record | {
        "content": part,
        "content_length": len(memory.content),
        "content_next_offset": len(part),
    }
