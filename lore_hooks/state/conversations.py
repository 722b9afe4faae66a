"""Record what each conversation has been shown and refused, and its latest prompt's terms.

These records expire. One that cannot be read counts as empty, which at worst repeats a memory.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.state import storage
from lore_hooks.util import dirs, text

VERSION = 1
# How many memories are shown in full and as a line: in a conversation, and at one event.
MAX_TEXTS = 12
MAX_TEXTS_AT_ONCE = 2
MAX_LINES = 20
MAX_LINES_AT_ONCE = 3
RECORD_TTL_SECONDS = 7 * 86_400
PROMPT_SECONDS = 2 * 3600
LOCK_SECONDS = 1
MAX_PLAIN_ID = 64
MAX_REFUSALS = 2000

_PROMPT_SUFFIX = ".prompt"


class Conversation(NamedTuple):
    agent: str
    session: str
    subagent: str = ""


class Claim(NamedTuple):
    """The memories that one event may show."""

    texts: list[str]
    lines: list[str]


def prompt_terms(conversation: Conversation) -> list[str]:
    """Return the search terms of the conversation's latest prompt, unless they have expired."""
    return _strings(_read(_prompt_path(conversation), PROMPT_SECONDS), "terms")


def save_prompt_terms(conversation: Conversation, words: Sequence[str]) -> None:
    path = _prompt_path(conversation)
    with storage.locked(path, LOCK_SECONDS):
        _write(path, terms=words)


def claim_reminders(
    conversation: Conversation,
    likely: Sequence[str],
    possible: Sequence[str],
    opened: Sequence[str] = (),
) -> Claim:
    """Choose the memories to show in full and as lines, and record them as shown.

    A likely memory that finds no room is offered as a line, and can still come in full later. None
    comes twice in one form, or after the agent has `opened` it. If calls run in parallel, each
    memory goes to only one of them.
    """
    path = _record_path(conversation)
    with storage.locked(path, LOCK_SECONDS):
        record = _read(path, RECORD_TTL_SECONDS)
        shown = _strings(record, "shown")
        lines = _strings(record, "lines")
        all_opened = list(dict.fromkeys([*_strings(record, "opened"), *opened]))
        known = {*shown, *all_opened}
        room = min(MAX_TEXTS_AT_ONCE, max(MAX_TEXTS - len(shown), 0))
        new_texts = [one for one in likely if one not in known][:room]
        known.update(new_texts, lines)
        room = min(MAX_LINES_AT_ONCE, max(MAX_LINES - len(lines), 0))
        new_lines = [one for one in [*likely, *possible] if one not in known][:room]
        if new_texts or new_lines or opened:
            _write(path, shown=shown + new_texts, lines=lines + new_lines, opened=all_opened)
    return Claim(new_texts, new_lines)


def claim_cue_requests(conversation: Conversation, wanted: Sequence[str], most: int) -> list[str]:
    """Return up to `most` of the memories whose cues were not yet asked for, and record them."""
    path = _folder() / f"for.{_file_name(*conversation)}.cues.json"
    with storage.locked(path, LOCK_SECONDS):
        asked = _strings(_read(path, RECORD_TTL_SECONDS), "asked")
        fresh = [one for one in wanted if one not in asked][:most]
        if fresh:
            _write(path, asked=asked + fresh)
    return fresh


def claim_refusal(conversation: Conversation, keys: Sequence[str]) -> bool:
    """Return whether any of the keys is new to the conversation, and record them all.

    A key may hold a command, so only its digest is stored.
    """
    path = _folder() / f"for.{_file_name(*conversation)}.refused.json"
    digests = [text.digest(text.encodable(f"{conversation.session} {key}")) for key in keys]
    with storage.locked(path, LOCK_SECONDS):
        refused = _strings(_read(path, RECORD_TTL_SECONDS), "refused")
        fresh = [one for one in digests if one not in refused]
        if fresh:
            _write(path, refused=refused[-MAX_REFUSALS:] + fresh)
    return bool(fresh)


def forget_shown(conversation: Conversation) -> None:
    """Forget what a conversation was shown, because the model has lost that context."""
    with suppress(FileNotFoundError):
        os.unlink(_record_path(conversation))


def delete_expired() -> None:
    """Delete the expired records of all conversations."""
    now = time.time()
    with suppress(OSError), os.scandir(_folder()) as entries:
        for entry in entries:
            seconds = PROMPT_SECONDS if entry.name.endswith(_PROMPT_SUFFIX) else RECORD_TTL_SECONDS
            with suppress(OSError):
                if now - entry.stat().st_mtime > seconds:
                    os.unlink(entry.path)


def _folder() -> Path:
    return dirs.state() / "conversations"


def _file_name(*ids: str) -> str:
    return ".".join(_safe_file_name(one) for one in ids)


def _safe_file_name(identifier: str) -> str:
    """Return the identifier if it is safe in a file name, or else its digest."""
    letters = identifier.replace("-", "").replace("_", "") or "none"
    if letters.isascii() and letters.isalnum() and len(identifier) <= MAX_PLAIN_ID:
        return identifier

    return text.digest(text.encodable(identifier))


def _record_path(conversation: Conversation) -> Path:
    return _folder() / f"for.{_file_name(*conversation)}.json"


def _prompt_path(conversation: Conversation) -> Path:
    """Return the path of the prompt's terms, which a subagent shares with its parent."""
    name = _file_name(conversation.agent, conversation.session)
    return _folder() / f"for.{name}{_PROMPT_SUFFIX}"


def _read(path: Path, seconds: int) -> dict[str, Any]:
    """Return a record, or an empty one if it is unusable or more than `seconds` old."""
    try:
        if time.time() - os.stat(path).st_mtime > seconds:
            return {}
    except OSError:
        return {}
    record = storage.read_json(path)
    return record if record.get("version") == VERSION else {}


def _strings(record: dict[str, Any], key: str) -> list[str]:
    values = record.get(key)
    if not isinstance(values, list):
        return []
    return [value for value in values if isinstance(value, str)]


def _write(path: Path, **lists: Sequence[str]) -> None:
    """Write a record even if it is unchanged, because its modification time sets its expiry."""
    storage.write_json(path, {"version": VERSION, **lists}, durable=False)
