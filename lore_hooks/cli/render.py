"""Format memories, search results and diffs as styled lines for `output` to print."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from lore_hooks.agents import shared
from lore_hooks.cli.output import columns, hyperlink, is_terminal, style
from lore_hooks.memories.memory import Memory, rfc3339
from lore_hooks.recall import Relevant, staleness
from lore_hooks.recall.hits import Hit
from lore_hooks.util import text, times

# A narrower terminal has no room for the type of each memory.
COLUMNS_FOR_TYPES = 100
MAX_TYPE_WIDTH = 10
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def memory_list(memories: Sequence[Memory], *, brief: bool) -> Iterator[str]:
    """Yield the lines of `lore list` or `lore memories`.

    Consecutive memories of the same project and source share a heading.
    """
    sections = groupby(memories, lambda one: (one.project_path, one.source_tool))
    for position, ((root, source), group) in enumerate(sections):
        if position:
            yield ""
        yield style(f"Memories for {root} (source: {source})")
        if brief:
            yield ""
            yield from _brief_lines(list(group))
            continue
        for memory in group:
            yield ""
            yield _title(memory)
            yield from _indented(memory.description)
            if memory.content and is_terminal():
                yield ""
            yield from _body(memory, indent=2)


def left_out_list(branch: str, entries: Sequence[tuple[str, Memory]]) -> Iterator[str]:
    """Yield the lines of `lore list --more`: the memories under each of the summary's labels."""
    yield style(f"Left out of the summary of {text.one_line(branch)}")
    for label, group in groupby(entries, lambda entry: entry[0]):
        yield ""
        yield style(f"{text.one_line(label)}:", dim=True)
        yield from _brief_lines([memory for _, memory in group])


def memory_details(memory: Memory, outdated: str | None = None) -> Iterator[str]:
    """Yield the lines of `lore show`: the title, description, metadata and text."""
    yield _title(memory)
    yield from _indented(memory.description)
    facts = {
        "id": memory.id,
        "file": memory.file_path,
        "updated": rfc3339(memory.modified),
        "branch": memory.branch or "unknown",
    }
    if is_terminal():
        facts["updated"] += f" ({times.ago(memory.modified)})"
    for label, value in facts.items():
        shown = style(text.one_line(value), dim=True)
        if label == "file":
            shown = hyperlink(shown, memory.file_path)
        yield style(f"  {label + ':':9}", dim=True) + shown
    yield from _outdated_lines(outdated)
    if memory.content:
        yield ""
        yield from _body(memory, indent=0)


def search_results(found: Sequence[Hit], *, with_projects: bool = False) -> Iterator[str]:
    """Yield the lines of `lore search`, with the matching words highlighted."""
    if found and is_terminal() and all(hit.weak for hit in found):
        yield "Nothing clearly matches. The closest:"
        yield ""
    for position, hit in enumerate(found):
        if position:
            yield ""
        title = _title_with_id(hit.memory)
        if hit.is_by_meaning:
            title += " " + style("(by meaning)", fg="magenta")
        if hit.weak:
            title += " " + style("(weak match)", fg="yellow")
        yield title
        if with_projects:
            yield style(f"  in {text.one_line(hit.memory.project_path)}", fg="green")
        description = text.one_line(hit.memory.description or "")
        snippet = hit.snippet
        if snippet.text.strip("…") not in description:
            yield from _indented(description)
            if is_terminal() and description and snippet.text == hit.memory.name:
                continue
        elif is_terminal():
            snippet = snippet._replace(text=description)
        line = "  "
        done = 0
        for start, end in snippet.highlights:
            line += style(snippet.text[done:start], dim=True)
            line += style(snippet.text[start:end], fg="red", bold=True)
            done = end
        yield line + style(snippet.text[done:], dim=True)


def relevant_memories(found: Sequence[Relevant], outdated: Mapping[str, str]) -> Iterator[str]:
    """Yield the lines of `lore relevant`: each memory and the reason that it was chosen."""
    for position, match in enumerate(found):
        if position:
            yield ""
        yield _title_with_id(match.memory)
        yield from _indented(match.memory.description)
        yield style(f"  {text.one_line(match.reason)}", dim=True)
        yield from _outdated_lines(outdated.get(match.memory.id))


def diff_line(line: str) -> str:
    """Return a line of a unified diff, coloured by its first character."""
    colour = _DIFF_COLOURS.get(line[:1])
    return style(line, fg=colour) if colour else style(line)


def _title(memory: Memory) -> str:
    """Return the memory's name, type and origin as one line."""
    title = hyperlink(style(text.one_line(memory.name), bold=True), memory.file_path)
    if memory.memory_type:
        title += " " + style(f"[{text.one_line(memory.memory_type)}]", fg="cyan")
    if origin := _origin(memory):
        title += " " + style(origin, fg="magenta")
    return title


def _title_with_id(memory: Memory) -> str:
    """Return the title, followed by the id unless the memory is in the shared store."""
    if memory.id.startswith(shared.PREFIX):
        return _title(memory)
    return f"{_title(memory)} {style(text.one_line(memory.id), dim=True)}"


def _origin(memory: Memory) -> str:
    """Return "from LABEL" for a linked memory, and an empty string for any other."""
    source, _, label = memory.id.partition(":")[0].partition("@")
    if source != "linked" or not label:
        return ""
    return f"from {text.one_line(label)}"


def _outdated_lines(reason: str | None) -> list[str]:
    return [style(f"  {staleness.LABEL}{reason}", fg="yellow")] if reason else []


def _indented(block: str | None) -> list[str]:
    if not block:
        return []
    return [f"  {line}".rstrip() for line in style(block).split("\n")]


def _body(memory: Memory, indent: int) -> Iterable[str]:
    """Return the memory's text: rendered as Markdown on a terminal, and as written for a pipe."""
    if is_terminal():
        from lore_hooks.cli import markdown  # It loads rich, which is slow to import.

        return markdown.render_lines(memory.content, indent)
    return _indented(memory.content) if indent else [style(memory.content)]


def _brief_lines(memories: Sequence[Memory]) -> Iterator[str]:
    if is_terminal():
        yield from _table_rows(memories)
        return
    for memory in memories:
        yield f"{_title(memory)}  {style(text.one_line(memory.description or ''))}".rstrip()


def _table_rows(memories: Sequence[Memory]) -> Iterator[str]:
    """Yield one aligned row for each memory, fitted to the terminal's width."""
    room = columns()
    name_width = min(max(text.width(one.name) for one in memories), room * 2 // 5)
    type_width = min(max(text.width(one.memory_type or "") for one in memories), MAX_TYPE_WIDTH)
    if room < COLUMNS_FOR_TYPES:
        type_width = 0
    for memory in memories:
        cells = [hyperlink(style(_cell(memory.name, name_width), bold=True), memory.file_path)]
        used = name_width + 2
        if type_width:
            cells.append(style(_cell(memory.memory_type or "", type_width), fg="cyan"))
            used += type_width + 2
        age = times.short_age(memory.modified).rjust(4)
        cells.append(style(age, dim=True))
        used += len(age) + 2
        origin = text.clip_to_columns(_origin(memory), room // 4)
        if origin:
            cells.append(style(origin, fg="magenta"))
            used += text.width(origin) + 2
        cells.append(
            style(
                text.clip_to_columns(text.one_line(memory.description or memory.name), room - used)
            )
        )
        yield "  ".join(cells).rstrip()


def _cell(value: str, width: int) -> str:
    """Return the value on one line, truncated or padded to exactly `width` columns."""
    value = text.clip_to_columns(text.one_line(value), width)
    return value + " " * (width - text.width(value))
