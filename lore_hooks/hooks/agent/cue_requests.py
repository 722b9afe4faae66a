"""Ask an agent to record the cues of a memory that it has just saved or changed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lore_hooks import agents, recall
from lore_hooks.cues import coverage, prompt
from lore_hooks.hooks.agent import events, evidence, sessions
from lore_hooks.memories.memory import Memory, masked_id
from lore_hooks.project import Project, open_project
from lore_hooks.state import conversations, marks
from lore_hooks.util import dirs, markup, text
from lore_hooks.util.errors import LoreError

# One patch can change many memories. The doctor reports those that are left without cues.
MAX_MEMORIES = 5
MAX_ID_LENGTH = 300

_REQUEST = """\
From lore: you have just saved {what}. So that lore can give a reminder at the right moment in \
later conversations, call the lore tool lore_set_cues {how}. Then go on with your task. If you do \
not have that tool, skip this.
{guidance} If the memory forbids a specific command or text, give rules too.
"""


def for_event(agent: str, folder: str, kind: str, event: dict[str, Any]) -> str:
    """Return the request for cues that this event calls for, or else an empty string.

    A conversation is asked about each memory once.
    """
    arguments = event.get("tool_input")
    if not isinstance(arguments, dict):
        return ""
    name = events.first_text(arguments, "name") if kind == events.MEMORY_WRITE else ""
    paths = _edited_markdown(kind, event, folder)
    if not name and not paths:
        return ""
    # The tool knows only the project that the agent was started in. It is opened without masking,
    # because cues and mutes are stored by the real id.
    project = open_project(events.start_folder(agent) or folder, in_hook=True)
    if not (project.settings.agents_remind and project.settings.agents_ask_for_cues):
        return ""
    saved = _named(project, name) if name else _in_files(project, paths)
    ids = {f"{project.id} {one.id}": one.id for one in _lacking_cues(project, saved)}
    if not ids:
        return ""
    conversation = sessions.conversation_of(agent, event)
    claimed = conversations.claim_cue_requests(conversation, list(ids), MAX_MEMORIES)
    return _compose([ids[key] for key in claimed]) if claimed else ""


def _edited_markdown(kind: str, event: dict[str, Any], folder: str) -> list[str]:
    """Return the full paths of the Markdown files that a tool call wrote."""
    # Codex sends its patches through the shell too.
    if kind not in (events.EDIT, events.SHELL):
        return []
    paths = [edit.path for edit in evidence.parse_tool_call(kind, event, folder).edits]
    return [path for path in evidence.full_paths(folder, paths) if path.lower().endswith(".md")]


def _named(project: Project, name: str) -> list[Memory]:
    """Return the memory that `memory_write` saved, or none if the call deleted it or failed."""
    with suppress(LoreError):
        return [coverage.find_saved(project, name)]
    return []


def _in_files(project: Project, paths: Sequence[str]) -> list[Memory]:
    """Return the memories that these files hold."""
    # Most Markdown files are in no store, and those should not cost a refresh.
    stores = [os.path.realpath(store.folder) for store in agents.find_stores(project)]
    parents = {os.path.realpath(os.path.dirname(path)) for path in paths}
    if not any(dirs.is_inside(parent, store) for parent in parents for store in stores):
        return []
    files = {os.path.realpath(path) for path in paths}
    names = {os.path.basename(path) for path in paths}
    return [
        one
        for one in recall.memories(project, bodies=False)
        if os.path.basename(one.file_path) in names and os.path.realpath(one.file_path) in files
    ]


def _lacking_cues(project: Project, memories: Sequence[Memory]) -> list[Memory]:
    """Return those of the memories that can be reminders, and have no current cues."""
    if not memories:
        return []
    muted = marks.muted_ids(project.id)
    return [
        entry.memory
        for entry in coverage.pair_with_cues(project, memories)
        if entry.status != coverage.CURRENT and entry.memory.id not in muted
    ]


def _compose(ids: Sequence[str]) -> str:
    names = ", ".join(_quoted(one) for one in ids)
    what = "a memory"
    how = f"now, with the name {names}"
    if len(ids) > 1:
        what = f"{len(ids)} memories"
        how = f"now, once for each of the names {names}"
    return _REQUEST.format(what=what, how=how, guidance=prompt.APPROACH)


def _quoted(memory_id: str) -> str:
    """Return the id masked and in quotes, so that a file's name cannot pass for lore's words."""
    name = text.clip(text.one_line(text.encodable(masked_id(memory_id))), MAX_ID_LENGTH)
    return text.to_json(markup.escape_tags(name))
