"""Sync the cues and mutes of the shared store's memories.

The remote has one JSON file of each per project, keyed by the memory's path without `.md`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from lore_hooks import masking
from lore_hooks.agents import shared
from lore_hooks.cues import rows
from lore_hooks.memories import rules
from lore_hooks.project import Project
from lore_hooks.state import cues, last_sync, marks
from lore_hooks.state.cues import Cues
from lore_hooks.state.last_sync import LastSync
from lore_hooks.sync import merging
from lore_hooks.sync import remote as sync_remote
from lore_hooks.sync.remote import Entry, Remote

_Entries = dict[str, Any]


class Result(NamedTuple):
    """What merging the cues and mutes changed."""

    # These two map a file's name to "added" or "changed".
    received: dict[str, str]
    sent: dict[str, str]
    # The new contents of the files to push, by their paths on the remote.
    outgoing: dict[str, bytes | None]


class _Table(NamedTuple):
    """How to read, validate and store one kind of entry: cues or mutes."""

    file: str
    # What a valid entry looks like, in the words of a warning.
    expected: str
    # Returns why the local file of the project with this id cannot be used, if it cannot.
    problem: Callable[[str], str | None]
    read: Callable[[Project], _Entries]
    # Returns the valid part of a remote entry, or None if the entry is invalid.
    clean: Callable[[Any], Any]
    # Stores an entry locally, or removes it if the value is None.
    put: Callable[[Project, str, Any], None]

    @property
    def record(self) -> str:
        """Return the name of the local record that holds the entries."""
        return self.file.removesuffix(".json")


class _RemoteEntries(NamedTuple):
    entries: _Entries
    # The invalid entries, unchanged. A mistake made by hand must not count as a deletion.
    skipped: _Entries


def remote_paths(folder: str) -> list[str]:
    """Return the paths of the files that hold a project's cues and mutes on the remote."""
    return [sync_remote.project_path(folder, table.file) for table in _TABLES]


def merge(
    project: Project,
    remote: Remote,
    folder: str,
    base_tree: dict[str, Entry],
    previous: LastSync | None,
    *,
    dry_run: bool,
) -> Result | None:
    """Merge the remote's cues and mutes into the local ones, and return what changed.

    If a local file cannot be used, warn, merge nothing and return None.
    """
    problems = [problem for table in _TABLES if (problem := table.problem(project.id))]
    if problems:
        project.warn(f"cues and mutes were not synced: {problems[0]}")
        return None

    result = Result({}, {}, {})
    for table in _TABLES:
        path = sync_remote.project_path(folder, table.file)
        theirs, skipped = _read_remote(remote, remote.tree, path, table)
        base = _read_remote(remote, base_tree, path, table).entries
        ours = table.read(project)
        if previous and not last_sync.is_same_file(project.id, table.record, previous):
            # Entries that were lost with a damaged file must not count as deleted.
            base = {key: base[key] for key in base.keys() & ours.keys()}
        for key in skipped:
            project.warn(f"left {key!r} in {path} on the remote: it must be {table.expected}")
            ours.pop(key, None)

        merged = merging.merge_dicts(base, ours, theirs)
        if not dry_run:
            _save(project, table, ours, merged)
        if merged != ours:
            result.received[table.file] = "changed"
        if merged != theirs:
            result.sent[table.file] = "changed" if path in remote.tree else "added"
            result.outgoing[path] = sync_remote.to_json(merged | skipped)
    return result


def _save(project: Project, table: _Table, old: _Entries, new: _Entries) -> None:
    """Store the entries that changed, and mark the local file as synced."""
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            table.put(project, key, new.get(key))
    if new:
        last_sync.mark_file(project.id, table.record)


def _read_remote(
    remote: Remote, tree: dict[str, Entry], path: str, table: _Table
) -> _RemoteEntries:
    """Return the valid and the invalid entries of the file at `path` in `tree`."""
    values = sync_remote.from_json(remote.small_file(tree, path), f"{path} in {remote.url}")
    found = _RemoteEntries({}, {})
    for key, entry in values.items():
        if not _is_key(key) or entry is None or entry is False:
            continue
        cleaned = table.clean(entry)
        if cleaned:
            found.entries[key] = cleaned
        else:
            found.skipped[key] = entry
    return found


def _is_key(key: str) -> bool:
    """Return whether the key names a memory that can be synced, and holds no secret."""
    return sync_remote.is_portable_name(f"{key}.md") and not masking.find_secrets(key)


def _shared_entries(entries: _Entries) -> _Entries:
    """Return the entries of the shared store's memories, keyed as on the remote."""
    found = {}
    for memory_id, entry in entries.items():
        key = memory_id.removeprefix(shared.PREFIX)
        if key != memory_id and _is_key(key):
            found[key] = entry
    return found


def _read_cues(project: Project) -> _Entries:
    return _shared_entries(
        {memory_id: one.entry() for memory_id, one in cues.read(project.id).items()}
    )


def _clean_cues(entry: Any) -> _Entries | None:
    if not isinstance(entry, dict) or entry.get("scope") not in cues.SCOPES:
        return None
    cleaned = {"scope": entry["scope"], "digest": str(entry.get("digest", ""))[:64]}
    try:
        for field in rows.MAX_COUNT:
            cleaned[field] = rows.clean_items(field, entry.get(field), lambda warning: None)
    except ValueError:
        return None
    if valid := rules.parse(entry.get("rules"), lambda warning: None):
        cleaned["rules"] = [rule.record() for rule in valid]
    return cleaned


def _put_cues(project: Project, key: str, entry: _Entries | None) -> None:
    if entry is None:
        cues.remove(project.id, shared.PREFIX + key)
    else:
        cues.put(project.id, {shared.PREFIX + key: Cues(**entry)})


def _read_mutes(project: Project) -> _Entries:
    return _shared_entries(dict.fromkeys(marks.muted_ids(project.id), True))


def _clean_mute(entry: Any) -> bool | None:
    return True if entry is True else None


def _put_mute(project: Project, key: str, entry: bool | None) -> None:
    if entry:
        marks.mute(project.id, shared.PREFIX + key)
    else:
        marks.unmute(project.id, shared.PREFIX + key)


_CUES_SHAPE = (
    f"an object with a scope ({', '.join(cues.SCOPES)}) and lists of paths, words and tasks"
)
_TABLES = (
    _Table(sync_remote.CUES_FILE, _CUES_SHAPE, cues.problem, _read_cues, _clean_cues, _put_cues),
    _Table(
        sync_remote.MUTES_FILE,
        "true or false",
        marks.mutes_problem,
        _read_mutes,
        _clean_mute,
        _put_mute,
    ),
)
