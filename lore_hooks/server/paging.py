"""Fit a tool's result into a number of bytes, because clients cut longer ones in the middle."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lore_hooks import agents, masking
from lore_hooks.memories.memory import HISTORY, Memory
from lore_hooks.project import Project
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

Json = dict[str, object]

MAX_WARNINGS = 5
MAX_FOLDERS = 3
_OMITTED_ADVICE = (
    "Where content is omitted, get it with memory_read. For more, pass next_offset as offset."
)
_MORE_ADVICE = (
    "For more, pass next_offset as offset. memory_list shows all the names in fewer calls."
)
_CUT_ADVICE = (
    "For the rest of this memory, call memory_read with content_next_offset as offset. "
    "For more memories, pass next_offset as offset here."
)


class Row(NamedTuple):
    """A memory in a list of results."""

    memory: Memory
    # Returns the keys that a search or a ranking adds. Only rows that may be shown call it.
    extras: Callable[[], Json] = dict

    def full_record(self) -> Json:
        return self.memory.record() | self.extras()


def page(
    project: Project,
    rows: Sequence[Row],
    total: int,
    offset: int,
    *,
    query: str | None = None,
    bodies: bool = True,
    best: int = 0,
    used: Sequence[str] | None = None,
    first: Json | None = None,
) -> str:
    """Return a JSON page with as many rows as fit, and then as many of their bodies as fit.

    `rows` start at `offset`. The bodies of the first `best` rows take priority over further rows.
    The keys of `first` open the page.
    """
    head = (first or {}) | _heading(project, total, offset, query, used)
    if bodies and sum(len(row.memory.content) for row in rows) < max_bytes(project):
        whole = head | {"memories": [row.full_record() for row in rows]}
        whole |= _next_offset(offset + len(rows), total)
        if json_size(whole) <= max_bytes(project):
            return text.to_json(whole)

    head["note"] = _OMITTED_ADVICE
    room = max_bytes(project) - json_size(head | {"memories": [], "next_offset": total})
    records: list[Json] = []

    def add_body(position: int) -> None:
        nonlocal room
        row = rows[position]
        if not bodies or "content" in records[position] or len(row.memory.content) >= room:
            return
        record = row.full_record()
        growth = json_size(record) - json_size(records[position])
        if growth <= room:
            records[position] = record
            room -= growth

    for position, row in enumerate(rows):
        record = _record_without_body(project, row)
        if bodies:
            record["content_omitted"] = True
        needed = json_size(record) + 1
        if records and needed > room:
            break
        records.append(record)
        room -= needed
        if position < best:
            add_body(position)
    for position in range(len(records)):
        add_body(position)
    more = _next_offset(offset + len(records), total)
    return text.to_json(head | {"memories": records} | more)


def page_of_whole_memories(project: Project, memories: Sequence[Memory], offset: int) -> str:
    """Return a JSON page with as many whole memories as fit, from `offset`.

    A memory that is too large for a page of its own is cut, so that paging always advances.
    """
    total = len(memories)
    head = _heading(project, total, offset)

    def result(records: list[Json], advice: str = "") -> Json:
        more = _next_offset(offset + len(records), total)
        if more:
            advice = advice or _MORE_ADVICE
        if advice:
            return head | {"note": advice, "memories": records} | more
        return head | {"memories": records}

    def fits(records: list[Json], advice: str = "") -> bool:
        return json_size(result(records, advice)) <= max_bytes(project)

    # Keep a running sum: measuring the whole page for each memory would take quadratic time.
    frame = head | {"note": _MORE_ADVICE, "memories": [], "next_offset": total}
    room = max_bytes(project) - json_size(frame)
    remaining = sorted(memories, key=_order)[offset:]
    records: list[Json] = []
    for memory in remaining:
        record = memory.record()
        room -= json_size(record) + 1
        if room < 0:
            break
        records.append(record)
    if records or not remaining:
        return text.to_json(result(records))

    # The first memory is too large even for a page of its own.
    memory = remaining[0]
    record = _clip_fields(project, memory.record())
    if fits([record]):
        return text.to_json(result([record]))
    if not fits([_with_partial_content(record, memory, memory.content[:1])], _CUT_ADVICE):
        # Long paths can fill a small page by themselves.
        record = _record_without_body(project, Row(memory))
        if fits([record | {"content": memory.content}]):
            return text.to_json(result([record | {"content": memory.content}]))
    part = longest_prefix(
        memory.content[: max_bytes(project)],
        lambda part: fits([_with_partial_content(record, memory, part)], _CUT_ADVICE),
    )
    return text.to_json(result([_with_partial_content(record, memory, part)], _CUT_ADVICE))


def page_of_content(project: Project, memory: Memory, extras: Json, offset: int) -> str:
    """Return a memory as JSON, with as much content as fits from the character `offset`."""
    length = len(memory.content)
    if offset and offset >= length:
        raise LoreError(f"offset {offset} is past the end: the content has {length} characters")
    record = with_warnings(project, memory.record() | extras | {"content": memory.content[offset:]})
    if json_size(record) <= max_bytes(project):
        return text.to_json(record)
    record = _clip_fields(project, record) | {"content_length": length, "next_offset": length}
    part = longest_prefix(
        memory.content[offset : offset + max_bytes(project)],
        lambda part: json_size(record | {"content": part}) <= max_bytes(project),
    )
    record |= {"content": part, "next_offset": offset + len(part)}
    if record["next_offset"] == length:
        del record["next_offset"]
    return text.to_json(record)


def with_warnings(project: Project, result: Json) -> Json:
    """Return the result with the project's first few warnings added, if it has any."""
    if not project.warnings:
        return result
    limit = max_bytes(project) // 20
    number = min(MAX_WARNINGS, len(project.warnings))
    shown = [_clip(one, limit) for one in project.warnings[:number]]
    left = len(project.warnings) - number
    if left:
        shown.append(f"and {left} more, which `lore doctor` lists")
    return result | {"warnings": shown}


def longest_prefix(content: str, fits: Callable[[str], bool]) -> str:
    """Return the longest prefix of `content` that fits, which is at least one character."""
    low = 1
    high = len(content)
    while low < high:
        middle = (low + high + 1) // 2
        if fits(content[:middle]):
            low = middle
        else:
            high = middle - 1
    return content[:low]


def max_bytes(project: Project) -> int:
    """Return the most bytes that one result may have."""
    return project.settings.mcp_max_bytes


def json_size(value: object) -> int:
    """Return the value's size in bytes as JSON."""
    return len(text.to_json(value).encode())


def _heading(
    project: Project,
    total: int,
    offset: int,
    query: str | None = None,
    used: Sequence[str] | None = None,
) -> Json:
    """Return the keys that come before a page's memories."""
    if offset and offset >= total:
        raise LoreError(f"offset {offset} is past the end: there are {total}. Start again at 0.")
    head: Json = {"project_path": project.layout.root, "total": total}
    if query is not None:
        if project.masked:
            query = masking.mask(query)
        head["query"] = _clip(query, max_bytes(project) // 10)
    if not total:
        head["looked_in"] = _looked_in(project)
    if used is not None:
        head["used"] = used
    return with_warnings(project, head)


def _looked_in(project: Project) -> list[str]:
    """Return the first few folders that were searched, to explain an empty result."""
    folders = [str(store.folder) for store in agents.find_stores(project)[:MAX_FOLDERS]]
    if project.masked:
        folders = [masking.mask(folder) for folder in folders]
    return [_clip(folder, max_bytes(project) // 10) for folder in folders]


def _next_offset(end: int, total: int) -> Json:
    return {"next_offset": end} if end < total else {}


def _record_without_body(project: Project, row: Row) -> Json:
    record = row.memory.record()
    keys = ("id", "name", "memory_type", "description", "branch")
    return _clip_fields(project, {key: record[key] for key in keys} | row.extras())


def _with_partial_content(record: Json, memory: Memory, part: str) -> Json:
    return record | {
        "content": part,
        "content_length": len(memory.content),
        "content_next_offset": len(part),
    }


def _order(memory: Memory) -> tuple[bool, bool]:
    """Return a sort key that puts corrections first and histories last.

    The order ignores age, because an edit would then shift the pages.
    """
    return memory.memory_type != "feedback", memory.memory_type == HISTORY


def _clip_fields(project: Project, record: Json) -> Json:
    """Return the record with its text fields clipped, so that none can take the whole page."""
    limit = max_bytes(project) // 10
    clipped = dict(record)
    for key in ("name", "description", "memory_type", "branch", "snippet", "reason"):
        value = record.get(key)
        if isinstance(value, str):
            clipped[key] = _clip(value, limit)
    return clipped


def _clip(value: str, limit: int) -> str:
    """Return the text clipped to `limit` bytes of JSON."""
    length = min(len(value), limit)
    while json_size(text.clip(value, length)) > limit and length > 1:
        length = length * 3 // 4
    return text.clip(value, length)
