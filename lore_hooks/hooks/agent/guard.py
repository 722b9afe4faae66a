"""Refuse a tool call that breaks a memory's rule, before it runs.

The answer is a refusal or nothing, so the agent's own permissions still decide about every call.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks import agents, masking
from lore_hooks.checks import breaches, in_force
from lore_hooks.checks.breaches import Finding
from lore_hooks.checks.in_force import MemoryRule
from lore_hooks.hooks.agent import calls, events, formatting, no_rules, sessions
from lore_hooks.hooks.agent.calls import Call
from lore_hooks.hooks.agent.formatting import Broken
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.rules import ADDS
from lore_hooks.memories.store import is_trash
from lore_hooks.project import Project, open_project
from lore_hooks.recall import refreshing
from lore_hooks.state import conversations, cues, enforced, marks, reminder_log, settings
from lore_hooks.util import files, spelling

_OWN_VARIABLES = ["HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]


class Breach(NamedTuple):
    """The first place where a call breaks one memory's rules."""

    project: Project
    finding: Finding
    memory: Memory | None

    @property
    def place(self) -> str:
        if self.finding.path:
            return f"a new line in {masking.mask(self.finding.path)}"
        return "the commit message" if self.finding.line else "the command"


def run(agent: str, folder: str, event: dict[str, Any]) -> None:
    """Print the refusal of the call in this event, if it is refused, and log it."""
    call = calls.parse(event, spelling.realpath(folder))
    found = []
    for project, rules in _projects_with_rules(agent, folder):
        found += _breaches(project, rules, call)
    found = _one_for_each_memory(found)
    if not found:
        return
    reason = formatting.compose_refusal([_describe(one) for one in found])
    # If the refusal cannot be recorded, the error lets the call through. Otherwise no repeat would.
    if not found[0].finding.enforced and not _is_first_refusal(agent, event, call, found):
        return
    # The write is unbuffered, because flushing to a closed pipe at exit would fail the hook.
    os.write(1, json.dumps(agents.dialect_of(agent).refusal(reason)).encode() + b"\n")
    _log(agent, events.tool_kind(event) or "", found)


def _projects_with_rules(agent: str, folder: str) -> list[tuple[Project, list[MemoryRule]]]:
    """Return the agent's projects that have rules, and remember the folders of the others."""
    by_root: dict[Path, tuple[Project, list[MemoryRule]]] = {}
    for one in events.project_folders(agent, folder):
        if no_rules.is_known(agent, one):
            continue
        read_at_ns = time.time_ns()
        project = open_project(one, outbound=True, in_hook=True)
        if project.root in by_root:
            continue
        if rules := in_force.load(project):
            by_root[project.root] = project, rules
        else:
            # The other project's rules still count if the cache cannot be written.
            with suppress(OSError):
                _remember_no_rules(agent, one, project, read_at_ns)
    return list(by_root.values())


def _breaches(project: Project, rules: Sequence[MemoryRule], call: Call) -> list[Breach]:
    findings = breaches.in_command(rules, call.command)
    for message in calls.commit_messages(call.command):
        findings += breaches.in_message(rules, message)
    if call.edits and any(one.rule.trigger == ADDS for one in rules):
        findings += breaches.in_files(project, rules, calls.changed_files(project, call.edits))
    memories = {one.id: one.memory for one in rules}
    return [Breach(project, one, memories[one.id]) for one in findings]


def _one_for_each_memory(found: Sequence[Breach]) -> list[Breach]:
    """Return each memory's first breach, with those of enforced rules ahead of the others."""
    by_memory: dict[tuple[str, str], Breach] = {}
    for one in sorted(found, key=lambda one: not one.finding.enforced):
        # Both projects may read the same file through a link.
        key = (one.memory.file_path, one.memory.key) if one.memory else ("", one.finding.id)
        by_memory.setdefault(key, one)
    return list(by_memory.values())


def _describe(one: Breach) -> Broken:
    finding = one.finding
    return Broken(
        finding.name, finding.description, one.memory, one.place, finding.evidence, finding.enforced
    )


def _is_first_refusal(
    agent: str, event: dict[str, Any], call: Call, found: Sequence[Breach]
) -> bool:
    """Return whether one of these memories has not yet refused this call in the conversation."""
    # Codex sends a patch in a shell line twice: with the line, and then on its own.
    keys = [
        json.dumps(
            [one.project.id, one.finding.id, call.edits if one.finding.path else call.command]
        )
        for one in found
    ]
    return conversations.claim_refusal(sessions.conversation_of(agent, event), keys)


def _log(agent: str, kind: str, found: Sequence[Breach]) -> None:
    """Log the refusal without the command or the line, either of which may hold a secret."""
    now = time.time()
    by_project: dict[str, list[reminder_log.Entry]] = {}
    for one in found:
        reason = f"{one.place} breaks its {'enforced rule' if one.finding.enforced else 'rule'}"
        about = one.finding.id, one.finding.name
        entry = reminder_log.Entry(now, *about, agent, kind, reason, reminder_log.REFUSAL)
        by_project.setdefault(one.project.id, []).append(entry)
    for project_id, entries in by_project.items():
        reminder_log.add(project_id, entries)


def _remember_no_rules(agent: str, folder: str, project: Project, read_at_ns: int) -> None:
    record = no_rules.make_record(folder, _rule_sources(project), read_at_ns)
    if not record:
        return
    path = Path(no_rules.path_for(agent, folder))
    files.make_folder(path.parent.parent, 0o700)
    files.replace(path, record, 0o600, durable=False)
    for other in path.parent.glob("*.json"):
        if time.time() - other.stat().st_mtime > no_rules.TTL_SECONDS:
            other.unlink()


def _rule_sources(project: Project) -> no_rules.Sources:
    """Return everything that could bring the project a rule."""
    survey = refreshing.survey_stores(project)
    paths = [store.folder for store in survey.stores]
    paths += [cues.path_for(project.id), enforced.path_for(project.id)]
    paths += [marks.mutes_path(project.id), settings.user_file()]
    if common_dir := project.layout.common_dir:
        paths += [settings.repository_file(common_dir), Path(common_dir, "worktrees")]
    # A new repository would make the folder part of another project.
    start = Path(project.layout.start)
    paths += [one / ".git" for one in (start, *start.parents) if not (one / ".git").exists()]
    # The files' own folders are added, because the walk follows no link.
    folders = {os.path.dirname(file.path) for file in survey.files}
    folders.update(one for store in survey.stores for one in _walk(store.folder))
    return no_rules.Sources(
        [*agents.ENV_VARIABLES, *_OWN_VARIABLES],
        sorted({*map(str, paths), *project.dependencies}),
        sorted(folders),
    )


def _walk(top: Path) -> Iterator[str]:
    """Yield a store's folders, including the empty ones."""
    for folder, names, _ in os.walk(top):
        names[:] = [name for name in names if not is_trash(name)]
        yield folder
