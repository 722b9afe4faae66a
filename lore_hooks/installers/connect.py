"""Connect agents to lore or disconnect them, and report how far each is connected.

`plan` works out the changes to an agent's files without writing, and `apply` makes them.
"""

import difflib
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lore_hooks import agents, masking
from lore_hooks.agents.agent import (
    GUARD,
    INDEX,
    REMINDERS,
    JsonHook,
    JsonServer,
    Part,
    Setup,
    Snippet,
    TomlServer,
)
from lore_hooks.installers import agent_entries, jsonc, programs, toml_server, transaction
from lore_hooks.installers.agent_entries import Commands, EntryEdit, server_entry
from lore_hooks.installers.jsonc import Abridged
from lore_hooks.state import footprint
from lore_hooks.state.footprint import EmptyParts
from lore_hooks.state.settings import Settings
from lore_hooks.util import files, system
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError, explain

# difflib's work can grow much faster than its input.
_MAX_DIFF_LINES = 300

# These words are in the status of an agent that is connected but gets no reminders.
NO_REMINDERS = "without reminders"
# And these in the status of one that has no guard.
NO_GUARD = "without the guard"


@dataclass(frozen=True)
class Choices:
    """The options with which an agent is connected."""

    allow_write: bool
    reminders: bool
    guard: bool


@dataclass
class FilePlan:
    """The planned edits to one of an agent's files."""

    path: Path
    old: bytes | None
    document: Document
    abridged: Abridged
    # The abridged text after the edits.
    new: str
    # What the edits put in, and what they take out.
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    before: EmptyParts = field(default_factory=EmptyParts)
    disconnects: bool = False

    def changed_lines(self) -> list[str]:
        """Return the diff's lines, masked and without context: these files hold API keys."""
        old = masking.mask(self.abridged.text).splitlines()
        new = masking.mask(self.new).splitlines()
        return _diff(old, new)

    def change(self) -> transaction.FileUpdate:
        """Return the update that writes the edited file in its own encoding, or deletes it."""
        with _reporting_edit_errors(self.path):
            text = self.abridged.restore(self.new)
        if not text and self.before.blank is not None:
            return transaction.FileUpdate(self.path, self.old, self.before.blank)
        # An emptied file that is a symbolic link or a mount stays, so it has to stay valid.
        if not text and self.path.suffix.startswith(".json"):
            text = "{}\n"
        new = self.document.with_text(text)
        return transaction.FileUpdate(self.path, self.old, new, delete=not self.new)


def setups(settings: Settings) -> dict[str, Setup]:
    """Return the set-up of each agent whose files lore edits, by the agent's name."""
    found = {}
    for agent in agents.ALL:
        if not agent.setup:
            continue
        setup = agent.setup(settings)
        if isinstance(setup, Setup):
            found[agent.name] = setup
    return found


def commands_for(agent: str, *, allow_write: bool, reminders: bool, guard: bool) -> Commands:
    """Return the commands that this agent should run, with absolute paths to lore."""
    lore = programs.script_path("lore")
    flags = ["--allow-write"] if allow_write else []
    server = [lore, "mcp", "serve", *flags]
    context = [lore, "context", "--for", agent, *flags]
    hook = [programs.script_path("lore-agent-hook"), "--for", agent]
    left_out = [what for what, is_on in ((REMINDERS, reminders), (GUARD, guard)) if not is_on]
    if not system.IS_WINDOWS:
        return Commands(server, context, hook, left_out)
    known = agents.CONNECTABLE[agent]
    return Commands(server, context, hook, left_out, known.windows_shell, known.is_told_its_shell)


def plan(setup: Setup, wanted: Commands | None) -> list[FilePlan]:
    """Return a plan for each file that connecting changes, or disconnecting if `wanted` is None."""
    recorded = footprint.read().edited
    edits = []
    for part in setup.parts:
        edits.append(edit_for(part, recorded.get(part.path, EmptyParts()).containers))
    plans = _read_files(edits)
    for path, file in plans.items():
        file.before = recorded.get(path, EmptyParts())
        file.disconnects = not wanted
        if wanted:
            file.before = _state_to_restore(file, [edit for edit in edits if edit.path == path])
    for edit in edits:
        file = plans[edit.path]
        new = _apply_edit(edit, file.new, wanted)
        if new == file.new:
            continue
        file.new = new
        listed = file.added if wanted and edit.what not in wanted.left_out else file.removed
        if edit.what not in listed:
            listed.append(edit.what)
    return [file for file in plans.values() if file.added or file.removed]


def apply(plans: list[FilePlan]) -> None:
    """Write all the planned files or none, and record what disconnecting must restore."""
    new_folders = footprint.missing_folders(file.path.parent for file in plans)
    transaction.apply([file.change() for file in plans])
    connected = {file.path: file.before for file in plans if file.new and not file.disconnects}
    if connected:
        footprint.add(new_folders, connected)
    left = [file.path for file in plans if file.path not in connected]
    if left:
        footprint.forget_files(left)


def status(agent: str, setup: Setup) -> str:
    """Return a line that says how far the agent is connected, and what to run to finish."""
    try:
        return _status(agent, setup)
    except (LoreError, OSError) as error:
        return f"unknown: {explain(error)}"


def is_installed(agent: str, setup: Setup) -> bool:
    """Return whether the agent's program or its folder is on this machine."""
    return bool(shutil.which(agent)) or os.path.isdir(setup.folder)


def current_choices(setup: Setup) -> Choices:
    """Return the options that the agent was connected with, even to another copy of lore."""
    plans = plan(setup, None)
    present = [what for file in plans for what in file.removed]
    flag = "--allow-write"
    allow_write = any(file.abridged.text.count(flag) > file.new.count(flag) for file in plans)
    # A server that was added by hand says nothing about the hooks.
    is_new = INDEX not in present
    return Choices(allow_write, REMINDERS in present or is_new, GUARD in present or is_new)


def snippet_text(snippet: Snippet, wanted: Commands) -> str:
    """Return the JSON that the user pastes into an agent whose files lore does not edit."""
    entry = server_entry(snippet.entry, wanted)
    return json.dumps({snippet.table: {"lore": entry}}, indent=2)


def edit_for(part: Part, kept: jsonc.Containers | None = None) -> EntryEdit:
    """Return the edit for one part of an agent's set-up."""
    if isinstance(part, JsonServer):
        return agent_entries.server_edit(part, kept or {})
    if isinstance(part, JsonHook):
        return agent_entries.hook_edit(part, kept or {})
    if isinstance(part, TomlServer):
        return toml_server.server_edit(part)
    return agent_entries.plugin_edit(part)


def _status(agent: str, setup: Setup) -> str:
    edits = [edit_for(part) for part in setup.parts]
    texts = {path: file.new for path, file in _read_files(edits).items()}

    def pending(wanted: Commands | None) -> list[EntryEdit]:
        """Return the edits that would change their file."""
        return [
            edit
            for edit in edits
            if _apply_edit(edit, texts[edit.path], wanted) != texts[edit.path]
        ]

    present = pending(None)
    if not present:
        return "installed, not connected" if is_installed(agent, setup) else "not installed"
    reminders = any(edit.what == REMINDERS for edit in present)
    guard = any(edit.what == GUARD for edit in present)
    lacks = [words for words, has in ((NO_REMINDERS, reminders), (NO_GUARD, guard)) if not has]
    for state, flag in (("connected", ""), ("connected, may write", " --allow-write")):
        wanted = commands_for(agent, allow_write=bool(flag), reminders=reminders, guard=guard)
        outdated = pending(wanted)
        if not all(edit.works(texts[edit.path], wanted) for edit in outdated):
            continue
        if lacks:
            remedy = f"run `lore connect {agent}{flag}` to add {'it' if reminders else 'them'}"
            return f"{state}, {' and '.join(lacks)} ({remedy})"
        if outdated:
            return f"{state} (run `lore connect {agent}{flag}` to update the set-up)"
        return state
    return f"partly connected, or to another copy of lore: run `lore connect {agent}`"


def _read_files(edits: list[EntryEdit]) -> dict[Path, FilePlan]:
    """Return a plan, with no edit made yet, for each file that the edits are for."""
    plans = {}
    for path in dict.fromkeys(edit.path for edit in edits):
        old = files.read_if_present(path, files.ANY_SIZE)
        with _reporting_edit_errors(path):
            document = Document.from_config(old or b"")
            abridged = _abridge_for(document.text, [edit for edit in edits if edit.path == path])
        plans[path] = FilePlan(path, old, document, abridged, abridged.text)
    return plans


def _abridge_for(text: str, edits: list[EntryEdit]) -> Abridged:
    """Return a file's text without the bulk that these edits do not look at."""
    wanted: jsonc.KeyTree = {}
    for edit in edits:
        table = wanted
        for key in edit.json_keys:
            table = table.setdefault(key, {})
    if not wanted:
        return Abridged(text)
    try:
        return jsonc.abridge(text, wanted)
    except ValueError:
        if all(edit.allows_comments for edit in edits):
            return Abridged(text)  # Only strict JSON can be abridged.
        raise


def _state_to_restore(file: FilePlan, edits: list[EntryEdit]) -> EmptyParts:
    """Return the blank file or empty containers that disconnecting must leave in place."""
    if not file.new.strip():
        return EmptyParts(blank=file.old)
    found = EmptyParts(blank=file.before.blank)
    for edit in edits:
        if edit.json_keys:
            with _reporting_edit_errors(file.path):
                empty = jsonc.empty_containers(file.new, edit.json_keys, file.before.containers)
            found.containers.update(empty)
    return found


def _apply_edit(edit: EntryEdit, text: str, wanted: Commands | None) -> str:
    """Return the text with the edit's entry added if it is wanted, and removed otherwise."""
    with _reporting_edit_errors(edit.path):
        if wanted and edit.what not in wanted.left_out:
            return edit.add(text, wanted)
        return edit.remove(text)


@contextmanager
def _reporting_edit_errors(path: Path) -> Iterator[None]:
    """Turn a failure to parse or edit this file into a LoreError that names it."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise LoreError(f"{path} cannot be edited, so no file was: {error}") from None


def _diff(old: list[str], new: list[str]) -> list[str]:
    """Return the removed and added lines, each with a leading `-` or `+`."""
    if len(old) + len(new) <= _MAX_DIFF_LINES:
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [line for line in lines if not line.startswith("@@")]
    while old and new and old[-1] == new[-1]:
        old.pop()
        new.pop()
    same = 0
    while same < min(len(old), len(new)) and old[same] == new[same]:
        same += 1
    removed = ["-" + line for line in _only_in(old[same:], new[same:])]
    added = ["+" + line for line in _only_in(new[same:], old[same:])]
    return removed + added


def _only_in(lines: list[str], others: list[str]) -> Iterator[str]:
    """Yield the lines that `others` lacks, counting repeated lines separately."""
    unmatched = Counter(others)
    for line in lines:
        if unmatched[line]:
            unmatched[line] -= 1
        else:
            yield line
