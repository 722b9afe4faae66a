"""The cues and mutes of the shared store's memories, as the remote holds them: by the memory's path."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lore_hooks import masking
from lore_hooks.agents import shared
from lore_hooks.cues import rows
from lore_hooks.project import Project
from lore_hooks.state import cues, marks
from lore_hooks.state.cues import Cues
from lore_hooks.sync import remote as sync_remote
from lore_hooks.sync.remote import Entry, Remote

Entries = dict[str, Any]


class Table(NamedTuple):
    file: str
    # What an entry must be, for a warning.
    expected: str
    problem: Callable[[str], str | None]
    read: Callable[[Project], Entries]
    # What arrived, as far as it may be stored. None if nothing of it may.
    clean: Callable[[Any], Any]
    # None removes the entry.
    put: Callable[[Project, str, Any], None]


class _RemoteEntries(NamedTuple):
    entries: Entries
    # Those that cannot be taken, as they stand. A slip of the hand is not a deletion.
    skipped: Entries


def _read_remote(remote: Remote, tree: dict[str, Entry], path: str, table: Table) -> _RemoteEntries:
    values = sync_remote.from_json(remote.small_file(tree, path), f"{path} in {remote.url}")
    held = _RemoteEntries({}, {})
    for key, entry in values.items():
        if not _is_key(key) or entry is None or entry is False:
            continue
        cleaned = table.clean(entry)
        if cleaned:
            held.entries[key] = cleaned
        else:
            held.skipped[key] = entry
    return held


def _is_key(key: str) -> bool:
    return sync_remote.is_portable_name(f"{key}.md") and not masking.find_secrets(key)


def _shared_entries(entries: Entries) -> Entries:
    found = {}
    for memory_id, entry in entries.items():
        key = memory_id.removeprefix(shared.PREFIX)
        if key != memory_id and _is_key(key):
            found[key] = entry
    return found


def _read_cues(project: Project) -> Entries:
    return _shared_entries(
        {memory_id: one._asdict() for memory_id, one in cues.read(project.id).items()}
    )


def _clean_cues(entry: Any) -> Entries | None:
    if not isinstance(entry, dict) or entry.get("scope") not in cues.SCOPES:
        return None
    cleaned = {"scope": entry["scope"], "digest": str(entry.get("digest", ""))[:64]}
    try:
        for field in rows.MAX_COUNT:
            cleaned[field] = rows.clean_items(field, entry.get(field), lambda warning: None)
    except ValueError:
        return None
    return cleaned


def _put_cues(project: Project, key: str, entry: Entries | None) -> None:
    if entry is None:
        cues.remove(project.id, shared.PREFIX + key)
    else:
        cues.put(project.id, {shared.PREFIX + key: Cues(**entry)})


def _read_mutes(project: Project) -> Entries:
    return _shared_entries(dict.fromkeys(marks.muted_ids(project.id), True))


def _clean_mute(entry: Any) -> bool | None:
    return entry is True or None


def _put_mute(project: Project, key: str, entry: bool | None) -> None:
    if entry:
        marks.mute(project.id, shared.PREFIX + key)
    else:
        marks.unmute(project.id, shared.PREFIX + key)


_CUES_SHAPE = (
    f"an object with a scope ({', '.join(cues.SCOPES)}) and lists of paths, words and tasks"
)
TABLES = (
    Table(sync_remote.CUES_FILE, _CUES_SHAPE, cues.problem, _read_cues, _clean_cues, _put_cues),
    Table(
        sync_remote.MUTES_FILE,
        "true or false",
        marks.mutes_problem,
        _read_mutes,
        _clean_mute,
        _put_mute,
    ),
)
