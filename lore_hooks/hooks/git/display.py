"""The output that the git hooks share: rows of memories, errors and the deletion alarm.

A hook shows a memory's name and description, never its body.
"""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.git.commands import GitError
from lore_hooks.git.layout import Layout
from lore_hooks.history import database, losses
from lore_hooks.memories.memory import Memory
from lore_hooks.project import HOOK_LIMITS, Project, find_memory_folder
from lore_hooks.recall import Relevant, staleness
from lore_hooks.search.change import Change
from lore_hooks.state import reminder_log, shown
from lore_hooks.state.reminder_log import LINE, Entry
from lore_hooks.util import system, text
from lore_hooks.util.errors import LoreError, explain

DEFAULT_COLUMNS = 100
# Agents set these for their commands, and some run them in a pseudo-terminal.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "QWEN_CODE",
)

MAX_NAME = 40
# The most lines that a hook prints, including its heading.
MAX_LINES = 8
INDENT = 6


class Row(NamedTuple):
    """One memory in a hook's list. `lead` is the indentation and label before its name."""

    lead: str
    memory: Memory
    evidence: str
    # Why the memory may be out of date, if it may.
    outdated: str | None = None

    def lines(self, columns: int, max_lines: int = MAX_LINES) -> list[str]:
        """Return the wrapped row. If it is too long, drop the evidence before any description."""
        start = self._start(columns)
        lines = _wrapped(start + self._ending(columns), columns)
        if len(lines) > max_lines:
            lines = _wrapped(start, columns)
        if len(lines) > max_lines:
            last = f"{lines[max_lines - 1]} {lines[max_lines].lstrip()}"
            lines[max_lines - 1 :] = [last]
        return [text.clip_to_columns(line, columns) for line in lines]

    def lines_needed(self, columns: int) -> int:
        """Return the lines to reserve: a long description gets two, even if fewer rows fit."""
        return 2 if text.width(self._start(columns)) > columns else 1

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


def is_at_terminal() -> bool:
    """Return whether the output goes to a person's terminal, and not to an agent or a pipe."""
    return os.isatty(2) and not any(map(os.environ.get, AGENT_VARIABLES))


def columns() -> int:
    """Return the width of the terminal that standard error goes to."""
    if os.environ.get("COLUMNS", "").isdecimal():
        return int(os.environ["COLUMNS"]) or DEFAULT_COLUMNS
    try:
        return os.get_terminal_size(2).columns or DEFAULT_COLUMNS
    except OSError:
        return DEFAULT_COLUMNS


def print_lines(lines: Sequence[str]) -> None:
    """Print the lines to standard error, ignoring a failure to write."""
    if lines and sys.stderr:
        output = "".join(line + "\n" for line in lines)
        with suppress(OSError):
            system.write_error(output)


def print_error(error: Exception, lead: str = "") -> None:
    """Print the error as one short line, with secrets masked."""
    print_lines([text.clip(text.one_line(masking.mask(f"lore: {lead}{explain(error)}")), 400)])


def lay_out(rows: Sequence[Row], columns: int, room: int) -> list[str]:
    """Return the rows' lines. Each row gets one, and longer rows share the rest of `room`.

    Why a memory may be out of date takes a line first. With none to spare, the row is only marked.
    """
    outdated = [position for position, row in enumerate(rows) if row.outdated]
    explained = outdated[: max(room - len(rows), 0)]
    room -= len(explained)
    needed = [len(row.lines(columns)) for row in rows]
    given = [1] * len(rows)
    for turn in range(2, MAX_LINES):
        for position in range(len(rows)):
            if needed[position] >= turn and sum(given) < room:
                given[position] = turn
    lines = []
    for position, (row, max_lines) in enumerate(zip(rows, given, strict=True)):
        if position in explained:
            reason = f"{' ' * INDENT}{staleness.LABEL}{row.outdated}"
            lines += [*row.lines(columns, max_lines), text.clip_to_columns(reason, columns)]
        elif row.outdated:
            lines += row._replace(lead=f"{row.lead}(may be out of date) ").lines(columns, max_lines)
        else:
            lines += row.lines(columns, max_lines)
    return lines


def open_for_hook(layout: Layout, memories: str | None) -> Project:
    """Return the project, with the folder that `--memories` names. A bad one is only reported."""
    folder = None
    if memories is not None:
        try:
            folder = find_memory_folder(layout, memories, is_alone=False)
        except LoreError as error:
            print_error(error)
    return Project(layout, outbound=True, limits=HOOK_LIMITS, memory_folder=folder)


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
    """Return the count of warnings to append to a heading, or "" if there are none."""
    if not project.warnings:
        return ""
    return f" ({text.count(len(project.warnings), 'warning')}: see lore doctor)"


def log_reminders(project: Project, after: str, found: Sequence[Relevant]) -> None:
    """Add the memories that a git hook has shown to the list of `lore reminders`."""
    now = time.time()
    entries = [
        Entry(now, one.memory.id, one.memory.name, reminder_log.GIT, after, one.reason, LINE)
        for one in found
    ]
    # The reminder has been shown, so a locked or read-only log is not worth an error.
    with suppress(OSError, LoreError):
        if entries:
            reminder_log.add(project.id, entries)


def deletion_alarm(project: Project) -> list[str]:
    """Return the lines that report a store that was emptied or lost many memories, if any.

    The alarm is shown once to a pipe or an agent, and stays due until a terminal has shown it.
    """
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
    lines = []
    for loss in found:
        lines += [f"lore: {text.one_line(loss.summary)}. To bring them back:", f"  {loss.command}"]
        if loss.possible_cause:
            lines.append(f"  {loss.possible_cause}")
    return lines


def _wrapped(line: str, columns: int) -> list[str]:
    if text.width(line) <= columns:
        return [line]
    return text.wrap(line, columns, INDENT)
