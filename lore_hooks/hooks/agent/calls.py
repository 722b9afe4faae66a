"""Work out what a tool call is about to do: its command, its commit messages and its edits.

`evidence` keeps only a sample of a call, which would let a breach in a large one pass. Nothing in a
command is run or expanded.
"""

import os
import re
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from lore_hooks.checks import shell, versions
from lore_hooks.checks.versions import Versions
from lore_hooks.hooks.agent import events, evidence
from lore_hooks.project import Project
from lore_hooks.util import files

# The options of `git commit` that add to the message. A short one may follow other flags.
_MESSAGE_OPTION = re.compile(r"(?s)(?:-[aeinopqsv]*m|--(?:message|trailer)(?:=|\Z))(.*)")


class Replacement(NamedTuple):
    # None stands for the whole file.
    old: str | None
    new: str


class FileEdit(NamedTuple):
    """What a call does to one file."""

    # A full path.
    path: str
    replacements: Sequence[Replacement]
    # True for a patch's changed lines, which are whole but need not be next to each other.
    is_scattered: bool = False


class Call(NamedTuple):
    """What a tool call does, without arguments such as a description, which a repeat may change."""

    command: str = ""
    edits: Sequence[FileEdit] = ()


def parse(event: dict[str, Any], folder: str) -> Call:
    """Return the call in an event, whose relative paths start at `folder`."""
    arguments = event.get("tool_input")
    if not isinstance(arguments, dict):
        return Call()
    command = events.first_text(arguments, "command", "patchText", "input")
    if isinstance(arguments.get("command"), list):
        command = shlex.join(map(str, arguments["command"]))
    before, _, patch = command.partition(evidence.PATCH_BEGIN)
    if events.tool_kind(event) == events.SHELL:
        # Codex sends its patches through the shell too.
        edits = _patch_edits(patch, evidence.folder_after_cd(before, folder))
        return Call(command.strip(), edits if "apply_patch" in before else [])
    path = events.first_text(arguments, *evidence.PATH_KEYS)
    if not path:
        return Call(edits=_patch_edits(patch, folder))
    full = evidence.full_path(folder, path)
    return Call(edits=[FileEdit(full, _replacements(arguments))] if full else [])


def commit_messages(line: str) -> list[str]:
    """Return the message that each `git commit` in a shell line is given by its options."""
    messages = []
    for command in shell.commands(line):
        if not shell.matches("git commit", command):
            continue
        words = iter(command.arguments)
        options = filter(None, map(_MESSAGE_OPTION.match, words))
        paragraphs = [option[1] or next(words, "") for option in options]
        # The escape is a line break in `$'…'` and for printf.
        messages.append("\n\n".join(paragraphs).replace("\\n", "\n"))
    return messages


def changed_files(project: Project, edits: Sequence[FileEdit]) -> list[Versions]:
    """Return the lines before and after the edits, for the files in the project."""
    found = []
    for edit in edits:
        full = os.path.realpath(edit.path)
        path = project.path_in_checkout(full)
        if not path:
            continue
        try:
            data = files.read_if_present(full, versions.MAX_FILE_BYTES) or b""
        except OSError:
            continue  # Nothing tells what would be new in this file.
        found.append(_versions(path, versions.lines_of(data), edit))
    return found


def _replacements(arguments: dict[str, Any]) -> list[Replacement]:
    if whole := events.first_text(arguments, *evidence.WHOLE_TEXT_KEYS):
        return [Replacement(None, whole)]
    found = []
    for part in evidence.edit_parts(arguments):
        old = events.first_text(part, *evidence.OLD_TEXT_KEYS)
        new = events.first_text(part, *evidence.NEW_TEXT_KEYS)
        if old or new:
            found.append(Replacement(old, new))
    return found


def _patch_edits(patch: str, folder: str) -> list[FileEdit]:
    headings = (evidence.PATCH_ADD, evidence.PATCH_DELETE)
    lines = patch.splitlines()
    whole = {line.partition(": ")[2].strip() for line in lines if line.startswith(headings)}
    found = []
    for edit in evidence.parse_patch(patch):
        path = evidence.full_path(folder, edit.path)
        if not path:
            continue
        if edit.path in whole:
            found.append(FileEdit(path, [Replacement(None, edit.added)]))
        else:
            found.append(FileEdit(path, [Replacement(edit.removed, edit.added)], is_scattered=True))
    return found


def _versions(path: str, on_disk: list[str], edit: FileEdit) -> Versions:
    """Return the whole file before and after the edit, or else only the old and the new text.

    An edit may change part of a line, and the rest of that line may complete a match or exempt it.
    """
    edited = None if edit.is_scattered else _apply("\n".join(on_disk), edit.replacements)
    if edited is not None:
        return Versions(path, on_disk, edited.split("\n"))
    before = [line for one in edit.replacements for line in (one.old or "").split("\n")]
    after = [line for one in edit.replacements for line in one.new.split("\n")]
    return Versions(path, before, after, rest=on_disk)


def _apply(content: str, replacements: Sequence[Replacement]) -> str | None:
    """Return the edited text, or None if an old text is not in it or the result is too large."""
    for old, new in replacements:
        if old is None:
            content = new
        elif old and 0 < content.count(old) * (len(new) + 1) <= versions.MAX_FILE_BYTES:
            # The agents' tools fail on an old text that occurs twice, unless told to replace all.
            content = content.replace(old, new)
        else:
            return None
    return content
