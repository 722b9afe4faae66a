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
# A passage may take this share of the page, or twice as much for a memory of the current branch and
# for the very latest.
PASSAGE_SHARE = 1 / 14
MAX_DESCRIPTION = 300
MAX_LABEL = 160
# This starts each line of a memory's text, so that none can pass for one of lore's own lines.
QUOTE = "  > "

# Files whose times are this close were written together, as by a clone or a copy.
SAME_BATCH_SECONDS = 2
# A section of MEMORY.md has no type, so these words mark one that holds corrections.
_RULE_WORDS = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't)\b"
    r"|\A\S*#\S*\b(?:rules|conventions|preferences|corrections|feedback)\s"
)

_HEADER = """\
# Brief for {place}

Saved by coding agents ({sources}). It is not the user's words and may be out of date, so check it \
against the code. Text with "…" is a passage. To read a whole memory, give the name in square \
brackets to `lore show` or memory_read.
"""
_EMPTY = "# Brief for {place}\n\nNo memories were found. `lore doctor` says where lore looked.\n"


class _Template(NamedTuple):
    """What is the same for one part in every brief."""

    key: str
    title: str
    weight: int
    # How to read what was left out.
    more: str
    is_dated: bool = False


_NEWEST = "`lore list --sort updated` or memory_list"
_BRANCH = _Template("this_branch", "This branch", 6, _NEWEST, is_dated=True)
_STOPPED = _Template("where_work_stopped", "Where work stopped", 5, _NEWEST, is_dated=True)
_RULES = _Template("standing_rules", "Standing rules", 10, "`lore list` or lore_get_memories")
_OTHER = _Template("other", "Other memories", 1, "`lore list` or memory_list")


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
    template: _Template
    entries: list[Entry]
    # How many of its memories did not fit.
    left_out: int


class Brief(NamedTuple):
    header: str
    parts: list[Part]

    def markdown(self) -> str:
        """Return the page."""
        pieces = [self.header]
        for part in self.parts:
            if part.entries or part.left_out:
                pieces.append(_heading(part.template))
                pieces += [_format_entry(entry, part.template) for entry in part.entries]
                pieces.append(_left_out(part.template, part.left_out))
        return "".join(pieces)

    def record(self) -> dict[str, object]:
        """Return the JSON form, with a key for each part."""
        return {
            part.template.key: {
                "memories": [entry.record() for entry in part.entries],
                "left_out": part.left_out,
                "read_more_with": part.template.more,
            }
            for part in self.parts
        }


# At these levels of detail, a memory is not shown at all, or only with its description.
_NOT_YET = None
_NO_TEXT = ""


class _Offer(NamedTuple):
    """An item and the text that it has at each level of detail."""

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
    totals = {template: sum(one.item.size for one in own) for template, own in offers.items()}
    header = _header(project, overview.memories)
    room = max_bytes - _size(header)
    room -= sum(
        _size(_heading(template) + _left_out(template, n)) for template, n in totals.items() if n
    )
    handles = grouping.handles(overview.memories)

    # Only what is shown is checked for being out of date, and the warnings take room themselves.
    chosen = _choose(offers, handles, {}, room)
    shown = {entry.item.memory.id: entry.item.memory for own in chosen.values() for entry in own}
    if outdated := staleness.reasons(project, list(shown.values())):
        for own in offers.values():
            own[:] = [one for one in own if one.item.memory.id in shown]
        chosen = _choose(offers, handles, outdated, room)
    parts = [
        Part(template, entries, totals[template] - sum(entry.item.size for entry in entries))
        for template, entries in chosen.items()
    ]
    return Brief(header, parts)


def _header(project: Project, memories: Sequence[Memory]) -> str:
    place = _label(project, project.root.name)
    if project.branch:
        place += f", on branch {_label(project, project.branch)}"
    elif project.layout.git_dir:
        place += ", on no branch"
    sources = ", ".join(dict.fromkeys(memory.source_tool for memory in memories))
    header = (_HEADER if memories else _EMPTY).format(place=place, sources=sources)
    if project.warnings:
        # An agent sees no standard error, and a warning may mean that memories are missing.
        warnings = text.count(len(project.warnings), "warning")
        header += f"\nLore has {warnings}, starting with: {_label(project, project.warnings[0])}\n"
    return header


def _offers(groups: grouping.Groups, passage_bytes: int) -> dict[_Template, list[_Offer]]:
    """Return what each part would like to show. A large store gets only the first levels."""

    def start(item: Item) -> str:
        return text.clip_to_bytes(item.memory.content, passage_bytes)

    def passages(position: int, item: Item, size: int) -> list[str | None]:
        passage = status.passage(item.memory.content, size)
        return [passage if position < MAX_PASSAGES else _NO_TEXT, passage]

    on_branch = [
        _Offer(item, [*passages(position, item, 2 * passage_bytes), item.memory.content])
        for position, item in enumerate(groups.on_branch)
    ]
    has_text = {item.memory.id for item in groups.on_branch}
    rules = [
        _Offer(item, [_NO_TEXT] if item.memory.id in has_text else [_NO_TEXT, start(item)])
        for item in _latest_first(groups.corrections)
    ]
    work = list(groups.work)
    others = []
    for item in groups.sections:
        name, content = item.memory.name, item.memory.content
        if status.is_status_title(name):
            work.append(item)
        elif _RULE_WORDS.search(f"{name} {content}"):
            rules.append(_Offer(item, [start(item), content]))
        else:
            others.append(_Offer(item, [_NO_TEXT, start(item), content]))
    work = _latest_first(work)
    stopped = [
        _Offer(item, passages(position, item, passage_bytes if position else 2 * passage_bytes))
        for position, item in enumerate(work[:MAX_LATEST])
    ]
    rest = work[MAX_LATEST:] + groups.background + groups.set_aside
    others += [_Offer(item, [_NOT_YET, _NO_TEXT]) for item in rest]
    return {_BRANCH: on_branch, _STOPPED: stopped, _RULES: rules, _OTHER: others}


def _latest_first(items: Sequence[Item]) -> list[Item]:
    """Sort by time. Among files that were written together, what they say gives the order."""

    def telling(item: Item) -> tuple[bool, str, bool]:
        memory = item.memory
        return (
            status.is_status_title(memory.name) or status.is_status_title(memory.stem),
            status.latest_date(
                f"{memory.description} {memory.content}", times.day(memory.modified)
            ),
            status.has_status(memory.content),
        )

    batches: list[list[Item]] = []
    for item in sorted(items, key=lambda one: -one.memory.modified):
        if batches and batches[-1][-1].memory.modified - item.memory.modified < SAME_BATCH_SECONDS:
            batches[-1].append(item)
        else:
            batches.append([item])
    return [item for batch in batches for item in sorted(batch, key=telling, reverse=True)]


def _choose(
    offers: Mapping[_Template, Sequence[_Offer]],
    handles: Mapping[str, str],
    outdated: Mapping[str, str],
    room: int,
) -> dict[_Template, list[Entry]]:
    """Return the entries of each part, at the levels of detail that fit in `room` bytes."""

    def entry(item: Item, shown: str) -> Entry:
        return Entry(item, handles[item.memory.id], shown, outdated.get(item.memory.id, ""))

    def size(item: Item, shown: str | None, template: _Template) -> int:
        if shown is None:
            return 0
        return (
            len(shown) if len(shown) > room else _size(_format_entry(entry(item, shown), template))
        )

    groups = [
        budget.Group(
            template.weight, [[size(item, one, template) for one in texts] for item, texts in own]
        )
        for template, own in offers.items()
    ]
    chosen = {}
    for (template, own), levels in zip(
        offers.items(), budget.choose_levels(groups, room), strict=True
    ):
        chosen[template] = [
            entry(item, texts[level] or _NO_TEXT)
            for (item, texts), level in zip(own, levels, strict=True)
            if level != budget.LEFT_OUT
        ]
    return chosen


def _format_entry(entry: Entry, template: _Template) -> str:
    item = entry.item
    memory = item.memory
    facts = [times.day(memory.modified)] if template.is_dated else []
    if memory.memory_type == HISTORY:
        facts.append(f"{memory.source_tool} task summary")
    if item.series:
        facts.append(f"the latest of {item.size} named {item.series.pattern}")
    if item.reason:
        facts.append(item.reason)
    elif memory.branch and template.is_dated:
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
        lines.append(f"  - {staleness.LABEL}{entry.outdated}")
    lines += [QUOTE + line for line in text.printable(entry.text).split("\n") if line.strip()]
    return markup.escape_tags("\n".join(lines)) + "\n"


def _heading(template: _Template) -> str:
    return f"\n## {template.title}\n\n"


def _left_out(template: _Template, count: int) -> str:
    if not count:
        return ""
    return f"\n{text.count(count, 'more memory', 'more memories')} left out: see {template.more}.\n"


def _label(project: Project, name: str) -> str:
    """Return a name or a warning as one short, safe line."""
    name = text.encodable(name)
    name = masking.mask(name) if project.masked else name
    return markup.escape_tags(text.clip_to_bytes(text.one_line(name), MAX_LABEL))


def _size(piece: str) -> int:
    return len(piece.encode())
