"""Replay each labelled commit as a conversation, and score all that the agent was shown."""

import uuid
from collections.abc import Iterator

from commits import Commit
from scoring import Figures, score

from lore_hooks.hooks.agent import events, reminders
from lore_hooks.search.change import Edit
from lore_hooks.state.conversations import Conversation
from lore_hooks.state.reminder_log import TEXT


def _events(commit: Commit) -> Iterator[tuple[str, dict]]:
    """Yield the label's prompt, and then a read and an edit of each file."""
    yield events.PROMPT, {"prompt": commit.label["prompt"]}
    edits = {edit.path: edit for edit in commit.change.edits}
    for path in commit.change.paths:
        edit = edits.get(path, Edit(path, ""))
        yield events.READ, {"tool_input": {"file_path": path}}
        arguments = {"file_path": path, "new_string": edit.added, "old_string": edit.removed}
        yield events.EDIT, {"tool_input": arguments}


def _forms(commit: Commit) -> dict[str, str]:
    """Return the fullest form in which the agent is shown each memory, by file name."""
    conversation = Conversation("replay", str(uuid.uuid4()))
    forms = {}
    for kind, event in _events(commit):
        project = commit.project()
        found = reminders.choose([project], project.layout.start, conversation, kind, event)
        forms |= {commit.file_name(one.relevant.memory): one.form for one in found}
    return forms


def measure(commits: list[Commit]) -> tuple[Figures, Figures]:
    """Return the figures for the memories shown in full, and for those shown in either form."""
    shown = [(commit.label, _forms(commit)) for commit in commits]
    in_full = [(label, [name for name in forms if forms[name] == TEXT]) for label, forms in shown]
    return score(in_full), score(shown)
