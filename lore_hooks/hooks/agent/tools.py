"""What a tool call touched. The agents name the same arguments differently."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lore_hooks.git.change import Edit
from lore_hooks.hooks.agent import events, patches, words

MAX_TEXT = 16 * 1024
MAX_PATCH = 256 * 1024
MAX_EDITS = 50


class Touch(NamedTuple):
    # As the agent spelled them.
    paths: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    command: str = ""
    # The notes that it asked lore for.
    names: Sequence[str] = ()


def touched(kind: str, arguments: Any, folder: str) -> Touch:
    if not isinstance(arguments, dict):
        return Touch()
    if kind == events.NOTE_READ:
        return Touch(names=[events.text(arguments, "name", "id")])
    command = _command(arguments)
    if patches.BEGIN in command:
        edits = patches.edits(command[:MAX_PATCH])[:MAX_EDITS]
        return Touch([edit.path for edit in edits], [_cut(edit) for edit in edits])
    if kind == events.SHELL:
        command = command[:MAX_TEXT]
        return Touch(words.files(command, folder), (), command, words.shown_notes(command))
    path = events.text(arguments, "file_path", "filePath", "path", "notebook_path")
    if not path:
        return Touch()
    if kind == events.READ:
        return Touch([path])
    return Touch([path], [_cut(_edit(path, arguments))])


def _command(arguments: dict[str, Any]) -> str:
    command = arguments.get("command")
    if isinstance(command, list):
        return " ".join(map(str, command))
    return events.text(arguments, "command", "patchText")


def _edit(path: str, arguments: dict[str, Any]) -> Edit:
    parts = [arguments]
    if isinstance(arguments.get("edits"), list):
        parts += [part for part in arguments["edits"] if isinstance(part, dict)]
    new = []
    old = []
    for part in parts:
        added = events.text(part, "new_string", "newString", "newText", "content", "new_source")
        new += added[:MAX_PATCH].splitlines()
        old += events.text(part, "old_string", "oldString", "oldText")[:MAX_PATCH].splitlines()
    # An edit repeats the lines around it, to say where it goes.
    kept = set(new) & set(old)
    added = "\n".join(line for line in new if line not in kept)
    removed = "\n".join(line for line in old if line not in kept)
    return Edit(path, added, removed)


def _cut(edit: Edit) -> Edit:
    added = edit.added[:MAX_TEXT]
    return Edit(edit.path, added, edit.removed[: MAX_TEXT - len(added)])
