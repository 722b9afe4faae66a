"""The prepare-commit-msg hook, which warns of broken rules and reminds of relevant memories."""

import os
import re
from collections.abc import Mapping, Sequence

from lore_hooks import recall
from lore_hooks.checks import in_force
from lore_hooks.checks.in_force import MemoryRule
from lore_hooks.git import refs
from lore_hooks.git.layout import find_layout
from lore_hooks.hooks.git import display, message, rules
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.recall import Relevant, refreshing, staleness
from lore_hooks.search import git_changes
from lore_hooks.search.change import MAX_ABOUT, Change
from lore_hooks.state import shown
from lore_hooks.util import files, text

COMMENT_COLUMNS = 100
# With `commit -v` the file can hold the diff of a whole repository.
MAX_BYTES = 16 * 1024

_TRAILER = re.compile(r"[A-Za-z][\w-]*: |\(cherry picked from ")


def run(
    message_file: str | None,
    *,
    can_add_comments: bool,
    has_message: bool,
    memories: str | None = None,
) -> None:
    """Show the broken rules and then the reminders, in the editor or on the terminal."""
    layout = find_layout(os.getcwd())
    if not layout.git_dir or refs.is_merging_or_rebasing(layout):
        return
    project = display.open_for_hook(layout, memories)
    if project.settings.commit_show == "off":
        recall.refresh(project)
        return
    written = message_file if has_message else None
    found, rules_in_force = _read_memories(project, written)
    display.print_lines(display.deletion_alarm(project))
    broken, gaps = rules.find_broken(project, rules_in_force, written)
    rules.report_gaps(gaps)
    listed = {one.id for one in broken[: rules.MAX_WARNINGS]}
    found = [one for one in found[: recall.reminder_count(found)] if one.memory.id not in listed]
    if not found and not broken:
        return
    wants_comments = can_add_comments and project.settings.commit_show == "comments"
    outdated = None
    if message_file and wants_comments:
        outdated = staleness.reasons(project, [one.memory for one in found])
        comments = rules.warning(broken, COMMENT_COLUMNS, "Broken rules (never committed):")
        if found:
            heading = "Memories about this change (never committed):"
            comments += _format_reminder(heading, found, outdated, COMMENT_COLUMNS)
        if message.add_reminder(message_file, comments):
            display.log_reminders(project, "commit", found)
            return
    display.print_lines(rules.warning(broken, display.columns(), "lore: this commit breaks a rule"))
    found = _not_shown_today(project, found)
    if found:
        if outdated is None:
            outdated = staleness.reasons(project, [one.memory for one in found])
        heading = f"lore: {text.count(len(found), 'memory', 'memories')} about this commit"
        heading += display.warnings_suffix(project)
        display.print_lines(_format_reminder(heading, found, outdated, display.columns()))
        display.log_reminders(project, "commit", found)


def read_message(path: str) -> str:
    """Return the commit message without git's comments, the diff and the trailers.

    The entry point has already removed lore's own lines from the file.
    """
    try:
        with open(os.open(path, files.READ_FLAGS), "rb") as file:
            lines = (file.read(MAX_BYTES) or b"").splitlines()
    except OSError:
        return ""
    place = message.safe_place(lines)
    kept = []
    for line in lines:
        if line.endswith(message.SCISSORS):
            break
        if message.COMMENT.match(line) or (place and line.startswith(place[1])):
            continue
        kept.append(line.decode(errors="ignore").rstrip())
    return _without_trailers("\n".join(kept).strip())[:MAX_ABOUT]


def _read_memories(
    project: Project, message_file: str | None
) -> tuple[list[Relevant], list[MemoryRule]]:
    """Return the memories about the staged change and the rules in force, from one refresh."""

    def read(view: View) -> tuple[list[Relevant], list[MemoryRule]]:
        found = recall.relevant_in_view(
            project, view, lambda: _staged_change(project, message_file), bodies=True
        )
        return found, in_force.in_view(project, view).rules

    return refreshing.read(project, read) or ([], in_force.in_view(project, None).rules)


def _staged_change(project: Project, message_file: str | None) -> Change:
    """Return the staged change, described by the commit message if there is one."""
    # `commit -a` and `commit PATH` stage into another file, which git names to its hooks.
    index_file = os.environ.get("GIT_INDEX_FILE")
    change = display.change_or_empty(lambda: git_changes.staged(project.layout, index_file))
    if message_file and change.paths:
        return change._replace(about=read_message(message_file))
    return change


def _format_reminder(
    heading: str, found: Sequence[Relevant], outdated: Mapping[str, str], columns: int
) -> list[str]:
    rows = [
        display.Row("  ", one.memory, one.evidence, outdated.get(one.memory.id)) for one in found
    ]
    return [
        text.clip_to_columns(heading, columns),
        *display.lay_out(rows, columns, display.MAX_LINES - 1),
    ]


def _not_shown_today(project: Project, found: Sequence[Relevant]) -> list[Relevant]:
    """Return the memories not yet shown on this branch today, and record them as shown."""
    branch = project.branch
    at_terminal = display.is_at_terminal()
    fresh = [
        one
        for one in found
        if not shown.was_reminded_today(project.layout, branch, one.memory, at_terminal=at_terminal)
    ]
    if fresh:
        memories = [one.memory for one in fresh]
        shown.record_reminders(project.layout, branch, memories, at_terminal=at_terminal)
    return fresh


def _without_trailers(words: str) -> str:
    """Return the message without its last paragraph, if that holds only trailers."""
    before, _, last = words.rpartition("\n\n")
    # The first paragraph is the subject, even if it reads `fix: this`.
    if not before:
        return words
    for line in last.split("\n"):
        if not _TRAILER.match(line) and not line.startswith((" ", "\t")):
            return words
    if not _TRAILER.match(last):
        return words
    return before.rstrip()
