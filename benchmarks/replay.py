"""Replay each labelled commit as a conversation, and score all that the agent was shown."""

import uuid
from collections.abc import Iterator

from commits import Commit
from scoring import Figures, score

from lore_hooks.hooks.agent import events, reminders
from lore_hooks.search.change import Edit
from lore_hooks.state.conversations import Conversation


def _events(commit: Commit) -> Iterator[tuple[str, dict]]:
    """Yield the commit message as a prompt, and then a read and an edit of each file."""
    yield events.PROMPT, {"prompt": commit.message}
    edits = {edit.path: edit for edit in commit.change.edits}
    for path in commit.change.paths:
        edit = edits.get(path, Edit(path, ""))
        yield events.READ, {"tool_input": {"file_path": path}}
        arguments = {"file_path": path, "new_string": edit.added, "old_string": edit.removed}
        yield events.EDIT, {"tool_input": arguments}


def _shown(commit: Commit) -> list[str]:
    """Return the file names of the memories that the agent is shown during the conversation."""
    conversation = Conversation("replay", str(uuid.uuid4()))
    names = []
    for kind, event in _events(commit):
        project = commit.project()
        found = reminders.choose([project], project.layout.start, conversation, kind, event)
        names += [commit.file_name(one.relevant.memory) for one in found]
    return names


def measure(commits: list[Commit]) -> Figures:
    return score((commit.label, _shown(commit)) for commit in commits)
