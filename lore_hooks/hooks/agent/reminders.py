"""Answer one event of a conversation with the memories that bear on it."""

import json
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from lore_hooks import agents, recall
from lore_hooks.hooks.agent import cue_requests, events, evidence, formatting, sessions
from lore_hooks.hooks.agent.evidence import ToolCall
from lore_hooks.memories import memory
from lore_hooks.project import Project, open_project
from lore_hooks.recall import Relevant, staleness
from lore_hooks.search.change import Change, Edit
from lore_hooks.state import conversations, reminder_log
from lore_hooks.state.conversations import Conversation
from lore_hooks.state.reminder_log import LINE, TEXT, Entry
from lore_hooks.util import spelling


class Reminder(NamedTuple):
    """A memory to show, with the project that it belongs to."""

    project: Project
    relevant: Relevant
    form: str = TEXT


def run(agent: str, folder: str, kind: str, event: dict[str, Any]) -> None:
    """Print the reminder for this event, if there is one, and log it."""
    if kind == events.PROMPT:
        conversations.delete_expired()
    projects = [one for one in _projects(agent, folder) if one.settings.agents_remind]
    if not projects:
        return
    conversation = sessions.conversation_of(agent, event)
    chosen = choose(projects, spelling.realpath(folder), conversation, kind, event)
    request = cue_requests.for_event(agent, folder, kind, event)
    if chosen:
        reminder = _compose(chosen)
        _answer(agent, event, f"{reminder}\n{request}" if request else reminder)
        _log(agent, kind, chosen)
    elif request:
        _answer(agent, event, request)


def choose(
    projects: Sequence[Project],
    folder: str,
    conversation: Conversation,
    kind: str,
    event: dict[str, Any],
) -> list[Reminder]:
    """Return the memories to show, which from now on count as shown.

    The event's relative paths start at `folder`.
    """
    by_file: dict[tuple[str, str], Reminder] = {}
    opened = []
    for project in projects:
        if kind == events.PROMPT:
            found = _for_prompt(project, folder, conversation, events.first_text(event, "prompt"))
        else:
            call = evidence.parse_tool_call(kind, event, folder)
            found = _for_tool(project, folder, conversation, call)
            opened += _opened_keys(project, folder, call)
        for one in found:
            # Both projects may read the same file through a link.
            by_file.setdefault((one.memory.file_path, one.memory.key), Reminder(project, one))
    if not by_file and not opened:
        return []
    ranked = list(by_file.values())
    if len(projects) > 1:
        ranked.sort(key=lambda one: (not one.relevant.is_exact, -one.relevant.score))
    by_key = {_key(one.project, one.relevant.memory.id): one for one in ranked}
    likely = [key for key, one in by_key.items() if one.relevant.is_likely]
    possible = [key for key, one in by_key.items() if not one.relevant.is_likely]
    texts, lines = conversations.claim_reminders(conversation, likely, possible, opened)
    return [by_key[key] for key in texts] + [by_key[key]._replace(form=LINE) for key in lines]


def _projects(agent: str, folder: str) -> list[Project]:
    """Return the project that the agent was started in, and the one that it is in now."""
    folders = events.project_folders(agent, folder)
    projects = [open_project(one, outbound=True, in_hook=True) for one in folders]
    # Of two worktrees of one repository, the current one is kept.
    return list({project.root: project for project in projects}.values())


def _key(project: Project, memory_id: str) -> str:
    """Return a memory's key in the conversation's record, which may span several projects."""
    return f"{project.id} {memory_id}"


def _for_prompt(
    project: Project, folder: str, conversation: Conversation, prompt: str
) -> list[Relevant]:
    """Return the memories about a prompt, and save its terms for the tool calls that follow."""
    user_text = evidence.user_text(prompt)
    if not user_text:
        return []
    paths = _checkout_paths(project, folder, evidence.paths_in_prose(user_text, folder))
    found = recall.in_conversation(project, Change(paths, about=user_text), is_prompt=True)
    terms = evidence.prompt_terms(user_text)
    # After a mere "yes", the task is still the one before.
    if found is not None and len(terms) > 1:
        conversations.save_prompt_terms(conversation, terms)
    return found or []


def _for_tool(
    project: Project, folder: str, conversation: Conversation, call: ToolCall
) -> list[Relevant]:
    """Return the memories about a tool call, given the terms of the last prompt."""
    paths = _checkout_paths(project, folder, call.paths)
    edits = []
    for edit in call.edits:
        edits += [
            edit._replace(path=path) for path in _checkout_paths(project, folder, [edit.path])
        ]
    if call.command:
        edits.append(Edit("", call.command))
    if not paths and not edits:
        return []
    about = " ".join(conversations.prompt_terms(conversation))
    change = Change(paths, edits, about=about, is_command=bool(call.command), error=call.error)
    return recall.in_conversation(project, change) or []


def _checkout_paths(project: Project, folder: str, paths: Sequence[str]) -> list[str]:
    """Return the paths that are inside the repository, as git names them."""
    found = [project.path_in_checkout(path) for path in evidence.full_paths(folder, paths)]
    return [path for path in dict.fromkeys(found) if path]


def _opened_keys(project: Project, folder: str, call: ToolCall) -> list[str]:
    """Return the keys of the memories that the agent has just read or written by itself."""
    seen = [path for path in call.paths if call.has_seen_files and path.endswith(".md")]
    paths = {os.path.realpath(path) for path in evidence.full_paths(folder, seen)}
    if not paths and not call.names:
        return []
    memories = recall.memories(project, bodies=False, sections=True)
    file_names = {os.path.basename(path) for path in [*paths, *call.paths]}
    alike = [one for one in memories if os.path.basename(one.file_path) in file_names]
    found = [one for one in alike if os.path.realpath(one.file_path) in paths]
    for name in call.names:
        named = memory.matching(memories, name)
        if len(named) == 1:
            found += named
    return [_key(project, one.id) for one in found]


def _compose(chosen: Sequence[Reminder]) -> str:
    texts = [one for one in chosen if one.form == TEXT]
    return formatting.compose(
        [one.relevant for one in texts],
        [one.relevant.memory for one in chosen if one.form == LINE],
        chosen[0].project.branch,
        _outdated(texts),
    )


def _outdated(chosen: Sequence[Reminder]) -> dict[memory.Memory, str]:
    """Return why memories may be out of date. An id is not enough, with two projects."""
    found = {}
    for project in {one.project for one in chosen}:
        own = {one.memory.id: one.memory for owner, one, _ in chosen if owner is project}
        for memory_id, reason in staleness.reasons(project, list(own.values())).items():
            found[own[memory_id]] = reason
    return found


def _answer(agent: str, event: dict[str, Any], reminder: str) -> None:
    """Print the reminder as the JSON that this agent expects."""
    answer = agents.dialect_of(agent).answer(event["hook_event_name"], reminder)
    # The write is unbuffered, because flushing to a closed pipe at exit would fail the hook.
    os.write(1, json.dumps(answer).encode() + b"\n")


def _log(agent: str, kind: str, chosen: Sequence[Reminder]) -> None:
    now = time.time()
    by_project: dict[str, list[Entry]] = {}
    for project, one, form in chosen:
        entry = Entry(now, one.memory.id, one.memory.name, agent, kind, one.reason, form)
        by_project.setdefault(project.id, []).append(entry)
    for project_id, entries in by_project.items():
        reminder_log.add(project_id, entries)
