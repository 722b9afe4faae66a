"""The reminder at commit time."""

import os
from collections.abc import Sequence

from lore_hooks import recall
from lore_hooks.git import compare, refs
from lore_hooks.git.change import Change
from lore_hooks.git.layout import find_layout
from lore_hooks.hooks import output
from lore_hooks.hooks.git import alarm, display, message, purpose
from lore_hooks.project import Project, open_project
from lore_hooks.recall import Relevant
from lore_hooks.state import shown
from lore_hooks.util import text

COMMENT_COLUMNS = 100


def run(message_file: str | None, *, can_add_comments: bool, has_message: bool) -> None:
    """Show the memories about the staged change, as comments in the editor or on the terminal."""
    layout = find_layout(os.getcwd())
    if not layout.git_dir or refs.is_replaying(layout):
        return
    project, found = _find(message_file if has_message else None)
    if project.settings["commit.show"] != "off":
        output.say(alarm.lines(project))
    if not found:
        return
    comments = _lines("Notes about this change (never committed):", found, COMMENT_COLUMNS)
    wants_comments = can_add_comments and project.settings["commit.show"] == "comments"
    if message_file and wants_comments and message.add_reminder(message_file, comments):
        return
    found = _not_shown_today(project, found)
    if found:
        heading = f"lore: {text.count(len(found), 'note')} about this commit"
        output.say(_lines(heading + display.warnings_note(project), found, output.columns()))


def _staged(project: Project, message_file: str | None) -> Change:
    # `commit -a` and `commit PATH` stage into another file, which git names to its hooks.
    index_file = os.environ.get("GIT_INDEX_FILE")
    change = display.change_or_empty(lambda: compare.staged(project.layout, index_file))
    if message_file and change.paths:
        return change._replace(about=purpose.read(message_file))
    return change


def _find(message_file: str | None) -> tuple[Project, list[Relevant]]:
    project = open_project(outbound=True, in_hook=True)
    if project.settings["commit.show"] == "off":
        recall.refresh(project)
        return project, []
    found = recall.relevant(project, lambda: _staged(project, message_file), bodies=False)
    return project, found[: recall.reminder_count(found)]


def _lines(heading: str, found: Sequence[Relevant], columns: int) -> list[str]:
    every = [display.Row("  ", one.memory, one.evidence) for one in found]
    return [text.fit(heading, columns), *display.lay_out(every, columns, display.MAX_LINES - 1)]


def _not_shown_today(project: Project, found: Sequence[Relevant]) -> list[Relevant]:
    branch = project.branch
    at_terminal = output.is_at_terminal()
    fresh = [
        one
        for one in found
        if not shown.was_reminded_today(project.layout, branch, one.memory, at_terminal=at_terminal)
    ]
    if fresh:
        memories = [one.memory for one in fresh]
        shown.record_reminders(project.layout, branch, memories, at_terminal=at_terminal)
    return fresh
