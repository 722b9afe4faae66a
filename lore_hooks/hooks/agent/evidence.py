"""Extract what to search for from an agent's tool call or prompt: paths, edits and words.

Shell commands are only read. Nothing in them is run or expanded.
"""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lore_hooks import masking
from lore_hooks.hooks.agent import events, failures
from lore_hooks.search import terms
from lore_hooks.search.change import MAX_ABOUT, Edit
from lore_hooks.search.terms import STOP_WORDS
from lore_hooks.util import system

MAX_TEXT = 16 * 1024
MAX_PATCH = 256 * 1024
MAX_PROMPT = 20_000
MAX_EDITS = 50
MAX_WORDS = 300
MAX_FILES = 50

# The format of the patches that Codex and opencode edit files with.
PATCH_BEGIN = "*** Begin Patch"
PATCH_ADD = "*** Add File: "
PATCH_DELETE = "*** Delete File: "
_PATCH_HEADINGS = (PATCH_ADD, "*** Update File: ", PATCH_DELETE, "*** Move to: ")

# What the agents' editing tools call their arguments.
PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")
WHOLE_TEXT_KEYS = ("content", "file_text")
NEW_TEXT_KEYS = ("new_string", "newString", "newText", "new_str", *WHOLE_TEXT_KEYS, "new_source")
OLD_TEXT_KEYS = ("old_string", "oldString", "oldText", "old_str")

# Quoted text is one word. Brackets may be part of a path, as in `app/[id]/page.tsx`.
_WORD = r"""'[^'\n]{1,300}'|"[^"\n]{1,300}"|(?:\\ |[^\s'"`;|&<>()=,])+"""
_BARE_WORD = r"""[^\s'"`;|&<>()=,]+"""
_LORE_SHOW = r"\blore +show +([^\n;|&)`]{1,300})"
_PRINTING_COMMAND = r"\b(?:cat|bat|sed|head|tail|nl|less|more|Get-Content)\s"
# On Windows, the colon after a drive letter is part of the path.
_COLON = re.compile(r"(?<!\b[A-Za-z]):|:(?![/\\])" if system.IS_WINDOWS else ":")

# Blocks that an agent adds to the prompt, or sends in place of one.
_NOT_THE_USER = ("hook_context", "system-reminder")
_NOT_A_PROMPT = "<task-notification>"


class ToolCall(NamedTuple):
    """What a tool call read, edited or ran."""

    # The paths are as the agent spelled them.
    paths: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    command: str = ""
    # Whether the model has seen, or written, the text of those files.
    has_seen_files: bool = True
    # The names of the memories that the model asked lore for.
    names: Sequence[str] = ()
    # The end of the output of a shell command that failed. It must never be stored.
    error: str = ""


def parse_tool_call(kind: str, event: dict[str, Any], folder: str) -> ToolCall:
    """Return what a tool call touched, whichever agent's names its arguments have."""
    arguments = event.get("tool_input")
    if not isinstance(arguments, dict):
        return ToolCall()
    if kind == events.MEMORY_READ:
        return ToolCall(names=[events.first_text(arguments, "name", "id")])
    command = _command(arguments)
    edits = _patch_edits(command[:MAX_PATCH], folder)
    if edits:
        return ToolCall([edit.path for edit in edits], edits)
    if kind == events.SHELL:
        return _parse_command(command[:MAX_TEXT], folder)._replace(error=failures.output(event))
    path = events.first_text(arguments, *PATH_KEYS)
    if not path:
        return ToolCall()
    if kind == events.READ:
        return ToolCall([path])
    return ToolCall([path], [_truncate(_parse_edit(path, arguments))])


def parse_patch(patch: str) -> list[Edit]:
    """Return one edit for each file in a patch of Codex or opencode."""
    lines_by_path: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.splitlines():
        if line.startswith(_PATCH_HEADINGS):
            path = line.partition(": ")[2].strip()
            lines = lines_by_path.setdefault(path, [])
        else:
            lines.append(line)
    return [
        Edit(path, _lines_with_sign(own, "+"), _lines_with_sign(own, "-"))
        for path, own in lines_by_path.items()
    ]


def edit_parts(arguments: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the objects that may hold an old and a new text. Some tools take a list of them."""
    parts = [arguments]
    if isinstance(arguments.get("edits"), list):
        parts += [part for part in arguments["edits"] if isinstance(part, dict)]
    return parts


def user_text(prompt: str) -> str:
    """Return the prompt without the blocks that the agent added, or "" if no user wrote it."""
    for tag in _NOT_THE_USER:
        first, *others = prompt.split(f"<{tag}>")
        after_blocks = [other.partition(f"</{tag}>")[2] for other in others]
        prompt = " ".join([first, *after_blocks]).strip()
    if prompt.startswith(_NOT_A_PROMPT):
        return ""
    if len(prompt) <= MAX_PROMPT:
        return prompt
    # The request stands before or after whatever was pasted.
    return f"{prompt[: MAX_PROMPT // 2]}\n{prompt[-MAX_PROMPT // 2 :]}"


def paths_in_prose(prompt: str, folder: str) -> list[str]:
    """Return the words that look like paths, and exist or have both a folder and an extension."""
    found = []
    masked = masking.mask(prompt)
    for word in _words(prompt):
        # Outside its URL, `password@host/a.json` looks like a path, and would not be masked.
        if masked != prompt and masking.mask(word) not in masked:
            continue
        drive, rest = os.path.splitdrive(system.with_slashes(word.lstrip("@")))
        path = drive + rest.rstrip(".!?").partition(":")[0].partition("#")[0]
        has_folder = "/" in path.strip("/") or path.endswith("/")
        has_extension = "." in path.rpartition("/")[2]
        if not path.strip("./") or not (has_folder or has_extension):
            continue
        if os.path.exists(_resolve(path, folder)) or (has_folder and has_extension):
            found.append(_resolve(path, folder))
    return list(dict.fromkeys(found))[:MAX_FILES]


def prompt_terms(prompt: str) -> list[str]:
    """Return the prompt's search terms, in a form that is safe to store.

    They are sorted, so that no sentence is kept, and have no secrets, whatever the settings say.
    """
    masked = masking.replace_masks(masking.mask(prompt), " ")
    words = terms.chunks(masked[:MAX_ABOUT])
    return sorted(word for word in words if word.lower() not in STOP_WORDS)


def _command(arguments: dict[str, Any]) -> str:
    command = arguments.get("command")
    if isinstance(command, list):
        return " ".join(map(str, command))
    return events.first_text(arguments, "command", "patchText")


def _patch_edits(command: str, folder: str) -> list[Edit]:
    """Return the edits of the patch in a command, if it holds one, with full paths."""
    before, _, patch = command.partition(PATCH_BEGIN)
    folder = folder_after_cd(before, folder)
    edits = parse_patch(patch)[:MAX_EDITS]
    return [_truncate(edit)._replace(path=os.path.join(folder, edit.path)) for edit in edits]


def _lines_with_sign(lines: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(sign))


def _parse_edit(path: str, arguments: dict[str, Any]) -> Edit:
    """Return the lines that a call of an editing tool adds and removes."""
    new = []
    old = []
    for part in edit_parts(arguments):
        added = events.first_text(part, *NEW_TEXT_KEYS)
        new += added[:MAX_PATCH].splitlines()
        old += events.first_text(part, *OLD_TEXT_KEYS)[:MAX_PATCH].splitlines()
    # An edit repeats the lines around it, to say where it goes.
    kept = set(new) & set(old)
    added = "\n".join(line for line in new if line not in kept)
    removed = "\n".join(line for line in old if line not in kept)
    return Edit(path, added, removed)


def _truncate(edit: Edit) -> Edit:
    """Return the edit with at most MAX_TEXT characters, preferring the added text."""
    added = edit.added[:MAX_TEXT]
    return Edit(edit.path, added, edit.removed[: MAX_TEXT - len(added)])


def _parse_command(command: str, folder: str) -> ToolCall:
    return ToolCall(
        paths=_files_in_command(command, folder),
        command=command,
        has_seen_files=bool(re.search(_PRINTING_COMMAND, command)),
        names=_lore_show_arguments(command),
    )


def _files_in_command(command: str, folder: str) -> list[str]:
    """Return the existing files that a command names, relative to `folder` or to its `cd`."""
    folders = dict.fromkeys([folder, folder_after_cd(command, folder)])
    found = []
    for word in _words(command):
        for start in folders:
            if os.path.isfile(_resolve(word, start)):
                found.append(_resolve(word, start))
    return list(dict.fromkeys(found))[:MAX_FILES]


def _lore_show_arguments(command: str) -> list[str]:
    """Return the words that a command passes to `lore show`."""
    return _words(" ".join(re.findall(_LORE_SHOW, command)))


def folder_after_cd(command: str, folder: str) -> str:
    """Return the folder that the command's first `cd` leads to, or else `folder`."""
    match = re.search(r"""\bcd +('[^'\n]+'|"[^"\n]+"|[^\s;&|]+)""", command)
    if not match:
        return folder
    return _resolve(match[1].strip("'\""), folder)


def full_path(folder: str, path: str) -> str | None:
    """Return the path that a tool's argument names, or None if no file could have that name."""
    try:
        if b"\0" in os.fsencode(os.path.join(folder, path)):
            return None
    except UnicodeEncodeError:
        return None
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def full_paths(folder: str, paths: Iterable[str]) -> list[str]:
    """Return the `full_path` of each path that has one."""
    return [full for path in paths if (full := full_path(folder, path))]


def _words(text: str) -> list[str]:
    """Return the distinct words of a command or prompt.

    Quoted text may be a path with spaces or a whole command, so it is read both ways.
    """
    found = [word.strip("'\"").replace("\\ ", " ") for word in re.findall(_WORD, text)]
    found += re.findall(_BARE_WORD, _COLON.sub(" ", text))
    # Where there are too many, those that look like paths are kept.
    found.sort(key=lambda word: ("/" not in word, "." not in word))
    return list(dict.fromkeys(found))[:MAX_WORDS]


def _resolve(word: str, folder: str) -> str:
    if word.startswith("~/"):
        return os.path.expanduser(word)
    return os.path.join(folder, system.from_shell(word))
