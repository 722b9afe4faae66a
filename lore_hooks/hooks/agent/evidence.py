"""What a tool call touched. The agents name the same arguments differently."""

import os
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
    # Whether the model has seen, or written, the text of those files.
    has_seen_them: bool = True
    # The notes that it asked lore for.
    names: Sequence[str] = ()


def touched(kind: str, arguments: Any, folder: str) -> Touch:
    if not isinstance(arguments, dict):
        return Touch()
    if kind == events.NOTE_READ:
        return Touch(names=[events.text(arguments, "name", "id")])
    command = _command(arguments)
    edits = _patched(command[:MAX_PATCH], folder)
    if edits:
        return Touch([edit.path for edit in edits], edits)
    if kind == events.SHELL:
        return _of_command(command[:MAX_TEXT], folder)
    path = events.text(arguments, "file_path", "filePath", "path", "notebook_path")
    if not path:
        return Touch()
    if kind == events.READ:
        return Touch([path])
    return Touch([path], [_cut(_edit(path, arguments))])


def _patched(command: str, folder: str) -> list[Edit]:
    before, _, patch = command.partition(patches.BEGIN)
    folder = words.folder_after(before, folder)
    edits = patches.edits(patch)[:MAX_EDITS]
    return [_cut(edit)._replace(path=os.path.join(folder, edit.path)) for edit in edits]


def _of_command(command: str, folder: str) -> Touch:
    return Touch(
        paths=words.files(command, folder),
        command=command,
        has_seen_them=words.prints_files(command),
        names=words.shown_notes(command),
    )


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
