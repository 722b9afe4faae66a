"""What each conversation with an agent has been shown, and its latest prompt's terms.

These records expire. One that cannot be read counts as empty, which at worst repeats a memory.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.util import dirs, files, locking, text

VERSION = 1
MAX_SHOWN = 12
RECORD_SECONDS = 7 * 86_400
PROMPT_SECONDS = 2 * 3600
LOCK_SECONDS = 1
MAX_PLAIN_ID = 64

_PROMPT = ".prompt"


class Conversation(NamedTuple):
    agent: str
    session: str
    subagent: str = ""


def _folder() -> Path:
    return dirs.state() / "conversations"


def _file_name(*ids: str) -> str:
    return ".".join(_safe_file_name(one) for one in ids)


def _safe_file_name(identifier: str) -> str:
    letters = identifier.replace("-", "").replace("_", "") or "none"
    if letters.isascii() and letters.isalnum() and len(identifier) <= MAX_PLAIN_ID:
        return identifier

    return text.digest(text.encodable(identifier))


def _record_path(conversation: Conversation) -> Path:
    return _folder() / f"for.{_file_name(*conversation)}.json"


def _prompt_path(conversation: Conversation) -> Path:
    """A subagent works on its parent's prompt."""
    return _folder() / f"for.{_file_name(conversation.agent, conversation.session)}{_PROMPT}"


def _read(path: Path, seconds: int) -> dict[str, Any]:
    try:
        if time.time() - os.stat(path).st_mtime > seconds:
            return {}
        record = json.loads(files.read(path))
    except (OSError, ValueError, RecursionError):
        return {}
    if isinstance(record, dict) and record.get("version") == VERSION:
        return record
    return {}


def _strings(record: dict[str, Any], key: str) -> list[str]:
    values = record.get(key)
    if not isinstance(values, list):
        return []
    return [value for value in values if isinstance(value, str)]


def _make_folder() -> None:
    files.make_folder(dirs.state(), 0o700)
    files.make_folder(_folder(), 0o700)


def _write(path: Path, **lists: Sequence[str]) -> None:
    data = json.dumps({"version": VERSION, **lists}).encode()
    files.replace(path, data, 0o600, durable=False)


def prompt_terms(conversation: Conversation) -> list[str]:
    return _strings(_read(_prompt_path(conversation), PROMPT_SECONDS), "terms")


def save_prompt_terms(conversation: Conversation, words: Sequence[str]) -> None:
    _make_folder()
    with locking.locked(_folder(), LOCK_SECONDS):
        _write(_prompt_path(conversation), terms=words)


def claim_reminders(
    conversation: Conversation, wanted: Sequence[str], most: int, opened: Sequence[str] = ()
) -> list[str]:
    """Those of the wanted memories that may be shown now. Of parallel calls, only one gets each."""
    path = _record_path(conversation)
    _make_folder()
    with locking.locked(_folder(), LOCK_SECONDS):
        record = _read(path, RECORD_SECONDS)
        shown = _strings(record, "shown")
        all_opened = list(dict.fromkeys([*_strings(record, "opened"), *opened]))
        fresh = [note for note in wanted if note not in shown and note not in all_opened]
        room = max(MAX_SHOWN - len(shown), 0)
        given = fresh[: min(most, room)]
        if given or opened:
            _write(path, shown=shown + given, opened=all_opened)
    return given


def forget_shown(conversation: Conversation) -> None:
    """The model has lost what it was shown."""
    with suppress(FileNotFoundError):
        os.unlink(_record_path(conversation))


def delete_expired() -> None:
    """Erase what has expired."""
    now = time.time()
    with suppress(OSError), os.scandir(_folder()) as entries:
        for entry in entries:
            seconds = RECORD_SECONDS
            if entry.name.endswith(_PROMPT):
                seconds = PROMPT_SECONDS
            with suppress(OSError):
                if now - entry.stat().st_mtime > seconds:
                    os.unlink(entry.path)
