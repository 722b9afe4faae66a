"""Answer one event of a conversation with the notes that bear on it."""

import json
import os
import time
from collections.abc import Sequence
from typing import Any

from lore_hooks import agents, recall
from lore_hooks.agents.agent import COMMON_DIALECT
from lore_hooks.git.change import Change, Edit
from lore_hooks.hooks.agent import conversation_start, events, notices, prompts, tools, words
from lore_hooks.hooks.agent.tools import Touch
from lore_hooks.memories import memory
from lore_hooks.project import Project, open_project
from lore_hooks.recall import Relevant
from lore_hooks.state import conversations, reminder_log
from lore_hooks.state.conversations import Conversation
from lore_hooks.state.reminder_log import Showing


def run(agent: str, folder: str, kind: str, event: dict[str, Any]) -> None:
    if kind == events.PROMPT:
        conversations.sweep()
    project = open_project(folder, outbound=True, in_hook=True)
    if not project.settings["agents.remind"]:
        return
    found = choose(project, conversation_start.of(agent, event), kind, event)
    if found:
        _answer(agent, event, notices.compose(found, project.branch))
        _log(project, agent, kind, found)


def choose(
    project: Project, conversation: Conversation, kind: str, event: dict[str, Any]
) -> list[Relevant]:
    """Return the memories to show, which from now on count as shown."""
    opened = []
    if kind == events.PROMPT:
        found = _for_prompt(project, conversation, events.text(event, "prompt"))
    else:
        touch = tools.touched(kind, event.get("tool_input"), project.layout.start)
        found = _for_tool(project, conversation, touch)
        opened = _opened(project, touch)
    if not found and not opened:
        return []
    by_key = {_key(project, one.memory.id): one for one in found}
    given = conversations.claim(conversation, list(by_key), notices.MAX_NOTES, opened)
    return [by_key[key] for key in given]


def _key(project: Project, memory_id: str) -> str:
    """One conversation may visit several repositories."""
    return f"{project.id} {memory_id}"


def _for_prompt(project: Project, conversation: Conversation, prompt: str) -> list[Relevant]:
    said = prompts.said(prompt)
    if not said:
        return []
    paths = _inside(project, words.paths_in_prose(said, project.layout.start))
    found = recall.in_conversation(project, Change(paths, about=said), is_prompt=True)
    terms = prompts.terms_of(said)
    # After a mere "yes", the task is still the one before.
    if found is not None and len(terms) > 1:
        conversations.keep_terms(conversation, terms)
    return found or []


def _for_tool(project: Project, conversation: Conversation, touch: Touch) -> list[Relevant]:
    paths = _inside(project, touch.paths)
    edits = []
    for edit in touch.edits:
        edits += [edit._replace(path=path) for path in _inside(project, [edit.path])]
    if touch.command:
        edits.append(Edit("", touch.command))
    if not paths and not edits:
        return []
    about = " ".join(conversations.terms(conversation))
    change = Change(paths, edits, about=about, is_command=bool(touch.command))
    return recall.in_conversation(project, change) or []


def _inside(project: Project, paths: Sequence[str]) -> list[str]:
    """Those that are in the repository, as git names them."""
    found = [project.path_in_checkout(_full(project, path)) for path in paths if "\0" not in path]
    return [path for path in dict.fromkeys(found) if path]


def _full(project: Project, path: str) -> str:
    return os.path.normpath(os.path.join(project.layout.start, os.path.expanduser(path)))


def _opened(project: Project, touch: Touch) -> list[str]:
    """The notes that the agent has just read or written by itself."""
    seen = [path for path in touch.paths if touch.has_seen_them and path.endswith(".md")]
    paths = {os.path.realpath(_full(project, path)) for path in seen}
    if not paths and not touch.names:
        return []
    memories = recall.memories(project, bodies=False)
    file_names = {os.path.basename(path) for path in [*paths, *touch.paths]}
    alike = [one for one in memories if os.path.basename(one.file_path) in file_names]
    found = [one for one in alike if os.path.realpath(one.file_path) in paths]
    for name in touch.names:
        named = memory.matching(memories, name)
        if len(named) == 1:
            found += named
    return [_key(project, one.id) for one in found]


def _answer(agent: str, event: dict[str, Any], notice: str) -> None:
    dialect = COMMON_DIALECT
    if agent in agents.BY_NAME:
        dialect = agents.BY_NAME[agent].dialect
    answer = dialect.answer(event["hook_event_name"], notice)
    # Unbuffered: with a closed pipe, a flush at exit would make the hook fail.
    os.write(1, json.dumps(answer).encode() + b"\n")


def _log(project: Project, agent: str, kind: str, found: Sequence[Relevant]) -> None:
    now = time.time()
    showings = [
        Showing(now, one.memory.id, one.memory.name, agent, kind, one.reason) for one in found
    ]
    reminder_log.add(project.id, showings)
