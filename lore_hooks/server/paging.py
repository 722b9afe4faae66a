"""Fit a result into a number of bytes, because clients cut longer ones in the middle."""

from collections.abc import Callable, Sequence

from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.util import masking, text
from lore_hooks.util.errors import LoreError

Json = dict[str, object]
# A memory, and a function for the keys that a search or a ranking adds to it.
Row = tuple[Memory, Callable[[], Json]]

MAX_WARNINGS = 5
_ADVICE = "Where content is omitted, get it with memory_read. For more, pass next_offset as offset."


def size(value: object) -> int:
    return len(text.to_json(value).encode())


def _clip(value: str, limit: int) -> str:
    """Clip to a number of bytes of JSON."""
    length = min(len(value), limit)
    while size(text.clip(value, length)) > limit and length > 1:
        length = length * 3 // 4
    return text.clip(value, length)


def budget(project: Project) -> int:
    return int(project.settings["mcp.max_bytes"])


def with_warnings(project: Project, result: Json) -> Json:
    if not project.warnings:
        return result
    limit = budget(project) // 20
    number = min(MAX_WARNINGS, len(project.warnings))
    shown = [_clip(one, limit) for one in project.warnings[:number]]
    if left := len(project.warnings) - number:
        shown.append(f"and {left} more, which `lore doctor` lists")
    return result | {"warnings": shown}


def _brief(project: Project, record: Json) -> Json:
    """One overlong name or description must not take the whole page."""
    limit = budget(project) // 10
    long = ("name", "description", "memory_type", "branch", "snippet", "reason")
    return {
        key: _clip(value, limit) if key in long and isinstance(value, str) else value
        for key, value in record.items()
    }


def _compact(project: Project, row: Row) -> Json:
    record = row[0].record()
    keys = ("id", "name", "memory_type", "description", "branch")
    return _brief(project, {key: record[key] for key in keys} | row[1]())


def page(
    project: Project,
    rows: Sequence[Row],
    total: int,
    offset: int,
    *,
    query: str | None = None,
    bodies: bool = True,
    best: int = 0,
) -> str:
    """As many of `rows`, which start at `offset`, as fit, and then as many bodies.

    The bodies of the first `best` rows come before any further row.
    """
    if offset and offset >= total:
        raise LoreError(f"offset {offset} is past the end: there are {total}. Start again at 0.")
    head: Json = {"project_path": project.layout.root, "total": total}
    if query is not None:
        if project.masked:
            query = masking.mask(query)
        head["query"] = _clip(query, budget(project) // 10)
    head = with_warnings(project, head)
    more: Json = {"next_offset": offset + len(rows)} if offset + len(rows) < total else {}
    if bodies and sum(len(memory.content) for memory, _ in rows) < budget(project):
        whole = head | {"memories": [one.record() | extras() for one, extras in rows]} | more
        if size(whole) <= budget(project):
            return text.to_json(whole)

    head["note"] = _ADVICE
    room = budget(project) - size(head | {"memories": [], "next_offset": total})
    records: list[Json] = []

    def add_body(position: int) -> None:
        nonlocal room
        memory, extras = rows[position]
        if bodies and "content" not in records[position] and len(memory.content) < room:
            record = memory.record() | extras()
            if (growth := size(record) - size(records[position])) <= room:
                records[position], room = record, room - growth

    for position, row in enumerate(rows):
        record = _compact(project, row) | ({"content_omitted": True} if bodies else {})
        needed = size(record) + 1
        if records and needed > room:
            break
        records.append(record)
        room -= needed
        if position < best:
            add_body(position)
    for position in range(len(records)):
        add_body(position)
    more = {"next_offset": offset + len(records)} if offset + len(records) < total else {}
    return text.to_json(head | {"memories": records} | more)


def longest(content: str, fits: Callable[[str], bool]) -> str:
    """The longest start of `content` that fits."""
    low, high = 1, len(content)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if fits(content[:middle]) else (low, middle - 1)
    return content[:low]


def one(project: Project, memory: Memory, extras: Json, offset: int) -> str:
    """A memory with as much of its content, from the character `offset`, as fits."""
    length = len(memory.content)
    if offset and offset >= length:
        raise LoreError(f"offset {offset} is past the end: the content has {length} characters")
    record = with_warnings(project, memory.record() | extras | {"content": memory.content[offset:]})
    if size(record) <= budget(project):
        return text.to_json(record)
    record = _brief(project, record) | {"content_length": length, "next_offset": length}
    part = longest(
        memory.content[offset : offset + budget(project)],
        lambda part: size(record | {"content": part}) <= budget(project),
    )
    record |= {"content": part, "next_offset": offset + len(part)}
    if record["next_offset"] == length:
        del record["next_offset"]
    return text.to_json(record)
