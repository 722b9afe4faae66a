"""A hook's output, which cannot fail.

What both hooks show of a memory: its name and description, never its body.

Tell of a store that was emptied or lost many memories.
"""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.git.commands import GitError
from lore_hooks.history import database, losses
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.search.change import Change
from lore_hooks.state import shown
from lore_hooks.util import system, text
from lore_hooks.util.errors import LoreError, explain

DEFAULT_COLUMNS = 100
# Agents set these for their commands, and some run them in a pseudo-terminal.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "QWEN_CODE",
)


MAX_NAME = 40
# The most that a hook prints, with its heading.
MAX_LINES = 8
INDENT = 6


def is_at_terminal() -> bool:
    """Return whether the output goes to a person's terminal, and not to an agent or a pipe."""
    return os.isatty(2) and not any(map(os.environ.get, AGENT_VARIABLES))


def columns() -> int:
    if os.environ.get("COLUMNS", "").isdecimal():
        return int(os.environ["COLUMNS"]) or DEFAULT_COLUMNS
    try:
        return os.get_terminal_size(2).columns or DEFAULT_COLUMNS
    except OSError:
        return DEFAULT_COLUMNS


def print_lines(lines: Sequence[str]) -> None:
    if lines and sys.stderr:
        output = "".join(line + "\n" for line in lines)
        with suppress(OSError):
            system.write_error(output)


def print_error(error: Exception) -> None:
    print_lines([text.clip(text.one_line(masking.mask(f"lore: {explain(error)}")), 400)])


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
        return [text.clip_to_columns(line, columns) for line in lines]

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
        return f" ({text.clip_to_columns(ending, columns // 3)})"


def _wrapped(line: str, columns: int) -> list[str]:
    if text.width(line) <= columns:
        return [line]
    return text.wrap(line, columns, INDENT)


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
        print_error(error)
        return Change()
    except LoreError:
        return Change()


def warnings_suffix(project: Project) -> str:
    if not project.warnings:
        return ""
    return f" ({text.count(len(project.warnings), 'warning')}: see lore doctor)"


def deletion_alarm(project: Project) -> list[str]:
    """Return the alarm, if it is due. It stays due at a terminal until one has shown it."""
    try:
        deleted_at = os.stat(database.deletion_flag(project)).st_mtime_ns
    except OSError:
        return []
    at_terminal = is_at_terminal()
    if not at_terminal and not shown.claim_piped_alarm(project.layout, deleted_at):
        return []

    try:
        found = losses.take_unreported(project) if at_terminal else losses.for_alarm(project)
    except LoreError:
        return []
    said = []
    for loss in found:
        said += [f"lore: {text.one_line(loss.summary)}. To bring them back:", f"  {loss.command}"]
        if loss.possible_cause:
            said.append(f"  {loss.possible_cause}")
    return said
