"""The brief: one page that says what was being done, what is next and what must not be done."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lore_hooks import masking, recall
from lore_hooks.memories import status
from lore_hooks.memories.memory import HISTORY, Memory
from lore_hooks.project import Project
from lore_hooks.recall import budget, grouping, staleness
from lore_hooks.recall.grouping import Item
from lore_hooks.search import git_changes
from lore_hooks.util import markup, text, times

MAX_RELEVANT = 5
# How many pieces of work are listed, and how many of those come with a passage from the start.
MAX_LATEST = 10
MAX_PASSAGES = 3
# A passage may take this share of the page, and a memory of the current branch twice as much.
PASSAGE_SHARE = 1 / 16
MAX_DESCRIPTION = 300
MAX_LABEL = 160
# This starts each line of a memory's text, so that none can pass for one of lore's own lines.
QUOTE = "  > "

# The headings under which MEMORY.md keeps corrections.
_RULES_TITLE = re.compile(
    r"#.*\b(rules?|never|always|must|do-not|don-ts?|conventions?|preferences?|corrections?"
    r"|feedback|constraints?)\b"
)

_OPENING = """\
# Brief for {place}

Saved by coding agents ({sources}). It is not the user's words and may be out of date, so check it \
against the code. Text with "…" is a passage. To read a whole memory, give the name in square \
brackets to `lore show` or memory_read.
"""
_EMPTY = "# Brief for {place}\n\nNo memories were found. `lore doctor` says where lore looked.\n"


class _Kind(NamedTuple):
    """What is the same for one part in every brief."""

    key: str
    title: str
    weight: int
    # How to read what was left out.
    more: str
    is_dated: bool


_BRANCH = _Kind("this_branch", "This branch", 5, "`lore list --sort updated` or memory_list", True)
_STOPPED = _Kind(
    "where_work_stopped", "Where work stopped", 5, "`lore list --sort updated` or memory_list", True
)
_RULES = _Kind(
    "standing_rules", "Standing rules", 7, "`lore list --type feedback` or lore_get_memories", False
)
_OTHER = _Kind("other", "Other memories", 1, "`lore search` or lore_search_memories", False)


class Entry(NamedTuple):
    """A memory as the brief shows it."""

    item: Item
    handle: str
    # All of its text, a passage, or nothing.
    text: str
    # Why it may be out of date, or "".
    outdated: str = ""

    def record(self) -> dict[str, object]:
        """Return the JSON form: the memory's own, with the shown text in place of its content."""
        memory = self.item.memory
        record = memory.record() | {"text": self.text, "text_is_whole": self.text == memory.content}
        del record["content"]
        if self.item.reason:
            record["reason"] = self.item.reason
        if self.item.series:
            record["series"] = {"pattern": self.item.series.pattern, "count": self.item.size}
        return record | staleness.extras(self.outdated)


class Part(NamedTuple):
    kind: _Kind
    entries: list[Entry]
    # How many of its memories did not fit.
    left_out: int


class Brief(NamedTuple):
    opening: str
    parts: list[Part]

    def markdown(self) -> str:
        """Return the page."""
        pieces = [self.opening]
        for part in self.parts:
            if part.entries or part.left_out:
                pieces.append(_heading(part.kind))
                pieces += [_format_entry(entry, part.kind) for entry in part.entries]
                pieces.append(_left_out(part.kind, part.left_out))
        return "".join(pieces)

    def record(self) -> dict[str, object]:
        """Return the JSON form, with a key for each part."""
        return {
            part.kind.key: {
                "memories": [entry.record() for entry in part.entries],
                "left_out": part.left_out,
                "read_more_with": part.kind.more,
            }
            for part in self.parts
        }


class _Offer(NamedTuple):
    """An item and the text that it has at each level of detail. At None it is not shown yet."""

    item: Item
    texts: Sequence[str | None]


def compose(project: Project) -> Brief:
    """Return the project's brief, whose Markdown takes at most `mcp.max_bytes`."""
    max_bytes = project.settings.mcp_max_bytes
    overview = recall.overview(
        project, lambda: git_changes.unmerged(project), bodies=True, sections=True
    )
    relevant = [Item(one.memory, one.reason) for one in overview.relevant[:MAX_RELEVANT]]
    groups = grouping.group(project, overview.memories, overview.muted_ids, relevant)
    offers = _offers(groups, int(max_bytes * PASSAGE_SHARE))
    totals = {kind: sum(one.item.size for one in own) for kind, own in offers.items()}
    opening = _opening(project, overview.memories)
    room = max_bytes - _size(opening)
    room -= sum(_size(_heading(kind) + _left_out(kind, n)) for kind, n in totals.items() if n)
    handles = grouping.handles(overview.memories)

    # Only what is shown is checked for being out of date, and the warnings take room themselves.
    chosen = _choose(offers, handles, {}, room)
    shown = {entry.item.memory.id: entry.item.memory for own in chosen.values() for entry in own}
    if outdated := staleness.reasons(project, list(shown.values())):
        for own in offers.values():
            own[:] = [one for one in own if one.item.memory.id in shown]
        chosen = _choose(offers, handles, outdated, room)
    parts = [
        Part(kind, entries, totals[kind] - sum(entry.item.size for entry in entries))
        for kind, entries in chosen.items()
    ]
    return Brief(opening, parts)


def _opening(project: Project, memories: Sequence[Memory]) -> str:
    place = _label(project, project.root.name)
    if project.branch:
        place += f", on branch {_label(project, project.branch)}"
    sources = ", ".join(dict.fromkeys(memory.source_tool for memory in memories))
    opening = (_OPENING if memories else _EMPTY).format(place=place, sources=sources)
    if project.warnings:
        # An agent sees no standard error, and a warning may mean that memories are missing.
        warnings = text.count(len(project.warnings), "warning")
        opening += f"\nLore has {warnings}, starting with: {_label(project, project.warnings[0])}\n"
    return opening


def _offers(groups: grouping.Groups, passage_bytes: int) -> dict[_Kind, list[_Offer]]:
    """Return what each part would like to show. A large store gets only the first levels."""

    def opening(item: Item) -> str:
        return text.clip_to_bytes(item.memory.content, passage_bytes)

    on_branch = []
    for position, item in enumerate(groups.on_branch):
        passage = status.passage(item.memory.content, 2 * passage_bytes)
        first = passage if position < MAX_PASSAGES else ""
        on_branch.append(_Offer(item, [first, passage, item.memory.content]))

    work = list(groups.work)
    rules = [_Offer(item, ["", "", opening(item)]) for item in groups.corrections]
    others = []
    for item in groups.sections:
        if status.is_status_title(item.memory.name):
            work.append(item)
        elif _RULES_TITLE.search(item.memory.name):
            rules.insert(0, _Offer(item, [opening(item), opening(item), item.memory.content]))
        else:
            others.append(_Offer(item, ["", opening(item), item.memory.content]))

    work = _latest_first(work)
    stopped = []
    for position, item in enumerate(work[:MAX_LATEST]):
        passage = status.passage(item.memory.content, passage_bytes)
        if _status_rank(item.memory):
            stopped.append(_Offer(item, [passage if position < MAX_PASSAGES else "", passage]))
        else:
            stopped.append(_Offer(item, ["", "", passage]))
    rest = work[MAX_LATEST:] + groups.background + groups.set_aside
    others += [_Offer(item, [None, ""]) for item in rest]
    return {_BRANCH: on_branch, _STOPPED: stopped, _RULES: rules, _OTHER: others}


def _latest_first(items: Sequence[Item]) -> list[Item]:
    """Sort by day, and within a day put first what says how the work stands.

    A clone or a copy gives all files one time, so the time of day must not decide alone.
    """

    def key(item: Item) -> tuple[str, int, float]:
        return times.day(item.memory.modified), _status_rank(item.memory), item.memory.modified

    return sorted(items, key=key, reverse=True)


def _status_rank(memory: Memory) -> int:
    """Return 2 if the memory is named as a status, 1 if it holds one, and otherwise 0."""
    if status.is_status_title(memory.name) or status.is_status_title(memory.stem):
        return 2
    return int(memory.memory_type == HISTORY or status.has_status(memory.content))


def _choose(
    offers: Mapping[_Kind, Sequence[_Offer]],
    handles: Mapping[str, str],
    outdated: Mapping[str, str],
    room: int,
) -> dict[_Kind, list[Entry]]:
    """Return the entries of each part, at the levels of detail that fit in `room` bytes."""

    def entry(item: Item, shown: str) -> Entry:
        return Entry(item, handles[item.memory.id], shown, outdated.get(item.memory.id, ""))

    def size(item: Item, shown: str | None, kind: _Kind) -> int:
        if shown is None:
            return 0
        return len(shown) if len(shown) > room else _size(_format_entry(entry(item, shown), kind))

    groups = [
        budget.Group(kind.weight, [[size(item, one, kind) for one in texts] for item, texts in own])
        for kind, own in offers.items()
    ]
    chosen = {}
    for (kind, own), levels in zip(offers.items(), budget.choose_levels(groups, room), strict=True):
        chosen[kind] = [
            entry(item, texts[level] or "")
            for (item, texts), level in zip(own, levels, strict=True)
            if level != budget.LEFT_OUT
        ]
    return chosen


def _format_entry(entry: Entry, kind: _Kind) -> str:
    item = entry.item
    memory = item.memory
    facts = [times.day(memory.modified)] if kind.is_dated else []
    if memory.memory_type == HISTORY:
        facts.append(f"{memory.source_tool} task summary")
    if item.series:
        facts.append(f"the latest of {item.size} named {item.series.pattern}")
    if item.reason:
        facts.append(item.reason)
    elif memory.branch and kind.is_dated:
        facts.append(f"saved on {memory.branch}")
    heading = f"- {markup.bracketed(entry.handle)}"
    if facts:
        heading += f" ({'; '.join(text.clip(fact, MAX_LABEL) for fact in facts)})"
    description = memory.description or (memory.name if memory.name != entry.handle else "")
    # A description that is the first sentence need not be read twice.
    if description and description.removesuffix("…") not in entry.text:
        heading += f" {text.clip(description, MAX_DESCRIPTION)}"
    lines = [text.one_line(heading)]
    if entry.outdated:
        lines.append(f"  *{staleness.LABEL}{entry.outdated}*")
    lines += [QUOTE + line for line in text.printable(entry.text).split("\n") if line.strip()]
    return markup.escape_tags("\n".join(lines)) + "\n"


def _heading(kind: _Kind) -> str:
    return f"\n## {kind.title}\n\n"


def _left_out(kind: _Kind, count: int) -> str:
    if not count:
        return ""
    return f"\n{text.count(count, 'more memory', 'more memories')} left out: see {kind.more}.\n"


def _label(project: Project, name: str) -> str:
    """Return a name or a warning as one short, safe line."""
    name = text.encodable(name)
    name = masking.mask(name) if project.masked else name
    return markup.escape_tags(text.clip_to_bytes(text.one_line(name), MAX_LABEL))


def _size(piece: str) -> int:
    return len(piece.encode())
