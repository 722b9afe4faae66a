"""What both hooks show of a memory: its name and description, never its body."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lore_hooks.git.change import Change
from lore_hooks.git.commands import GitError
from lore_hooks.hooks import output
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.util import text, wrapping
from lore_hooks.util.errors import LoreError

MAX_NAME = 40
# The most that a hook prints, with its heading.
MAX_LINES = 8
INDENT = 6


class Row(NamedTuple):
    lead: str
    memory: Memory
    evidence: str

    def lines(self, columns: int, most: int = MAX_LINES) -> list[str]:
        """The description is the point, so the evidence goes before any of that does."""
        start = self._start(columns)
        lines = _wrapped(start + self._ending(columns), columns)
        if len(lines) > most:
            lines = _wrapped(start, columns)
        if len(lines) > most:
            last = f"{lines[most - 1]} {lines[most].lstrip()}"
            lines[most - 1 :] = [last]
        return [text.fit(line, columns) for line in lines]

    def lines_needed(self, columns: int) -> int:
        """It is better to list fewer memories than to give a long description only one line."""
        if text.width(self._start(columns)) > columns:
            return 2
        return 1

    def _start(self, columns: int) -> str:
        start = self.lead + text.clip(text.one_line(self.memory.name), MAX_NAME)
        if self.memory.linked_from:
            start += f" (from {text.one_line(self.memory.linked_from)})"
        if self.memory.description:
            start += ": " + text.one_line(self.memory.description[: columns * MAX_LINES])
        return start

    def _ending(self, columns: int) -> str:
        ending = text.one_line(self.evidence)
        if len(ending) > columns // 3:
            ending = ending.rpartition("/")[2]
        if not ending:
            return ""
        return f" ({text.fit(ending, columns // 3)})"


def _wrapped(line: str, columns: int) -> list[str]:
    if text.width(line) <= columns:
        return [line]
    return wrapping.wrap(line, columns, INDENT)


def lay_out(rows: Sequence[Row], columns: int, room: int) -> list[str]:
    """Each row has a line, and those that need more take the rest of the room in turns."""
    needed = [len(row.lines(columns)) for row in rows]
    given = [1] * len(rows)
    for turn in range(2, MAX_LINES):
        for position in range(len(rows)):
            if needed[position] >= turn and sum(given) < room:
                given[position] = turn
    lines = []
    for row, most in zip(rows, given, strict=True):
        lines += row.lines(columns, most)
    return lines


def change_or_empty(read: Callable[[], Change]) -> Change:
    """Return the change, or an empty one. Only a failure of git is reported.

    A repository with no default branch or merge base would otherwise warn on every switch.
    """
    try:
        return read()
    except GitError as error:
        output.complain(error)
        return Change()
    except LoreError:
        return Change()


def warnings_note(project: Project) -> str:
    if not project.warnings:
        return ""
    return f" ({text.count(len(project.warnings), 'warning')}: see lore doctor)"
