"""Memories as text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lore_hooks.agents import shared
from lore_hooks.cli.output import is_terminal, style
from lore_hooks.memories.memory import Memory, rfc3339
from lore_hooks.recall import Relevant
from lore_hooks.recall.hits import Hit
from lore_hooks.util import text


def _title(memory: Memory) -> str:
    title = style(text.one_line(memory.name), bold=True)
    if memory.memory_type:
        title += " " + style(f"[{text.one_line(memory.memory_type)}]", fg="cyan")
    return title


def _with_id(memory: Memory) -> str:
    """The title, with the id if the memory is not from the shared store."""
    if memory.id.startswith(shared.PREFIX):
        return _title(memory)
    return f"{_title(memory)} {style(text.one_line(memory.id), dim=True)}"


def _indented(block: str | None) -> list[str]:
    if not block:
        return []
    return [f"  {line}".rstrip() for line in style(block).split("\n")]


def _brief(memory: Memory) -> str:
    line = text.one_line(memory.description or "")
    if line and is_terminal():
        import shutil

        used = text.width(f"{memory.name} [{memory.memory_type}]  ")
        line = text.fit(line, max(shutil.get_terminal_size().columns - used, 20))
    return f"{_title(memory)}  {style(line)}".rstrip()


def listing(memories: Sequence[Memory], *, brief: bool) -> Iterator[str]:
    for position, (source, group) in enumerate(groupby(memories, lambda one: one.source_tool)):
        if position:
            yield ""
        yield style(f"Memories for {memories[0].project_path} (source: {source})")
        if brief:
            yield ""
            yield from map(_brief, group)
            continue
        for memory in group:
            yield ""
            yield _title(memory)
            yield from _indented(memory.description)
            yield from _indented(memory.content)


def whole(memory: Memory) -> Iterator[str]:
    yield _title(memory)
    yield from _indented(memory.description)
    facts = {
        "id": memory.id,
        "file": memory.file_path,
        "updated": rfc3339(memory.modified),
        "branch": memory.branch or "unknown",
    }
    for label, value in facts.items():
        yield style(f"  {label + ':':9}{text.one_line(value)}", dim=True)
    if memory.content:
        yield ""
        yield style(memory.content)


def hits(found: Sequence[Hit]) -> Iterator[str]:
    for position, hit in enumerate(found):
        if position:
            yield ""
        title = _with_id(hit.memory)
        if hit.is_by_meaning:
            title += " " + style("(by meaning)", fg="magenta")
        if hit.weak:
            title += " " + style("(weak match)", fg="yellow")
        yield title
        description = text.one_line(hit.memory.description or "")
        snippet = hit.snippet
        if snippet.text.strip("…") not in description:
            yield from _indented(description)
        line = "  "
        done = 0
        for start, end in snippet.highlights:
            line += style(snippet.text[done:start])
            line += style(snippet.text[start:end], fg="red", bold=True)
            done = end
        yield line + style(snippet.text[done:])


def reasons(found: Sequence[Relevant]) -> Iterator[str]:
    for position, one in enumerate(found):
        if position:
            yield ""
        yield _with_id(one.memory)
        yield from _indented(one.memory.description)
        yield style(f"  {text.one_line(one.reason)}", dim=True)
