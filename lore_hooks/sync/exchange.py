"""One project's sync: merge the remote into the store, record that, and then send the result.

In that order, a sync that stops at any point leaves a state from which the next one goes on.

Put a merge into the store.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.agents import shared
from lore_hooks.memories import pointers
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state import last_sync
from lore_hooks.state.last_sync import LastSync
from lore_hooks.sync import (
    cues_and_mutes,
    destination,
    git,
    identity,
    merging,
    metadata,
    remote,
    sides,
)
from lore_hooks.sync.merging import Files, Merged
from lore_hooks.sync.remote import Entry, Remote
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import changes
from lore_hooks.writer.changes import ChangedMeanwhile, FileChange

MAX_ATTEMPTS = 8


class Choices(NamedTuple):
    name: str | None = None
    dry_run: bool = False
    # For a store that has lost most of its memories: delete them everywhere, or fetch them back.
    force: bool = False
    restore: bool = False


@dataclass
class Outcome:
    # By the file's name: "added", "changed" or "deleted".
    received: dict[str, str] = field(default_factory=dict)
    sent: dict[str, str] = field(default_factory=dict)
    copies: dict[str, str] = field(default_factory=dict)
    revived: list[str] = field(default_factory=list)
    # By the file's name, the kind of secret that kept it here.
    refused: dict[str, str] = field(default_factory=dict)
    # By the file's name, why it could not be written here. The next attempt leaves it out.
    blocked: dict[str, str] = field(default_factory=dict)


def sync(project: Project, remote: Remote, choices: Choices) -> Outcome:
    """The remote is locked and fetched."""
    outcome = Outcome()
    for _ in range(MAX_ATTEMPTS):
        tip = remote.tip
        try:
            if _Attempt(project, remote, choices, outcome).run():
                return outcome
        except git.GitError:
            remote.fetch()
            # Only a push that another machine got ahead of is worth trying again.
            if remote.tip == tip:
                raise
    raise LoreError(
        "the memories keep changing, here or on the remote. Nothing is lost: sync again."
    )


class _Attempt:
    def __init__(self, project: Project, remote: Remote, choices: Choices, out: Outcome) -> None:
        self._project = project
        self._remote = remote
        self._choices = choices
        self._out = out
        self._has_merged_tuning = False
        self._store = shared.writable_store(project)
        destination.refuse_own_commits(project, remote)
        own = identity.identify(project)
        known = identity.remote_projects(remote)
        last = self._previous = last_sync.read(project.id)
        if last and not choices.name:
            identity.refuse_other_repository(project, self._store.folder, own, known, last)
        folder = identity.choose_folder(own, known, last, choices.name)
        self._folder, self._identity, self._held_as = folder
        told = list(last.told) if last else []
        # Whoever names a folder has already chosen between it and the others.
        told = identity.warn_of_lookalikes(project, folder, known, told, quietly=bool(choices.name))
        self._last = LastSync(
            remote.url, folder.name, str(self._store.folder), folder.identity.name
        )
        if last and self._goes_on_from(last):
            self._last = last._replace(name=folder.identity.name)
        self._last = self._last._replace(repository=own.to_json(), told=told)

    def _goes_on_from(self, last: LastSync) -> bool:
        """Otherwise this is a first sync, which deletes nothing."""
        if (last.url, last.folder, last.store) != self._last[:3] or not self._held_as:
            return False
        return bool(last.commit and self._remote.descends_from(last.commit))

    def run(self) -> bool:
        """Return False if a file could not be written, so that another attempt is needed."""
        project = self._project
        base_tree = self._base_tree()
        ours, theirs, merged, skipped = self._merge(base_tree)
        held = metadata.RemoteMetadata(project, self._remote, self._folder)
        own_stamps = metadata.local_stamps(project, self._store, ours)
        their_stamps = held.stamps(theirs)
        stamps = metadata.merge_stamps(merged, ours, theirs, own_stamps, their_stamps)

        left = set()
        if not self._choices.dry_run:
            metadata.record_branches(project, self._store, stamps, own_stamps)
            failures = write_merged(project, self._store, ours, merged, metadata.file_times(stamps))
            left = set(failures)
            for name, error in failures.items():
                if not isinstance(error, ChangedMeanwhile):
                    self._out.blocked[name] = explain(error)
        self._report(merged, ours, left)
        if left:
            self._record(base_tree, behind=skipped | left)
            return False
        outgoing = self._outgoing(theirs, merged.files) | self._exchange_tuning(base_tree)
        if self._choices.dry_run:
            return True
        self._record(base_tree, behind=skipped)
        # What is not sent stays on the remote as it is, and so does its stamp.
        after = {name: theirs[name] for name in theirs.keys() - self._out.sent.keys()}
        after |= {name: merged.files[name] for name in merged.files.keys() & self._out.sent.keys()}
        stamps |= {
            name: their_stamps[name] for name in after if after[name] != merged.files.get(name)
        }
        outgoing |= held.update(after, stamps, skipped) | self._bookkeeping()
        if outgoing:
            self._remote.push(outgoing, f"Sync {self._folder}", project.warn)
        self._last = self._last._replace(time=time.time())
        self._record(base_tree, behind=skipped)
        return True

    def _merge(self, base_tree: dict[str, Entry]) -> tuple[Files, Files, merging.Merged, set[str]]:
        """Return our files, the remote's, their merge, and the names that are left out of all."""
        warn = self._project.warn
        base = sides.read_remote(self._remote, base_tree, self._folder, lambda warning: None).files
        theirs, skipped = sides.read_remote(self._remote, self._remote.tree, self._folder, warn)
        ours, unread = sides.read_local(self._store, base.keys() | theirs.keys(), warn)
        skipped |= unread | self._out.blocked.keys()
        for name, twin in sides.case_twins(self._store, ours, set(theirs)).items():
            if {name, twin} <= merging.merge_dicts(base, ours, theirs).keys():
                warn(f"did not sync {name!r}: this disk cannot hold it beside {twin!r}")
                skipped.add(name)
        for side in (base, ours, theirs):
            for name in skipped:
                side.pop(name, None)
        restored = []
        if self._choices.restore:
            restored = sides.prepare_restore(base, ours, theirs)
        elif not self._choices.force:
            sides.refuse_mass_deletion(self._store.folder, base, ours, theirs)
        merged = merging.merge_stores(
            base, ours, theirs, restored, pointers.index_files(self._store)
        )
        if INDEX_FILE in skipped:
            merged.files.pop(INDEX_FILE, None)
        return ours, theirs, merged, skipped

    def _path(self, name: str) -> str:
        return remote.project_path(self._folder, remote.MEMORY_FOLDER, name)

    def _base_tree(self) -> dict[str, Entry]:
        tree = self._remote.tree_of(self._last.commit)
        for path, older in self._last.behind.items():
            tree.pop(path, None)
            if older:
                tree[path] = Entry(*older)
        return tree

    def _record(self, base_tree: dict[str, Entry], behind: set[str]) -> None:
        """The store now builds on the remote's tip, but for the files that are `behind`."""
        paths = [self._path(name) for name in behind]
        if not self._has_merged_tuning:
            paths += [
                remote.project_path(self._folder, table.file) for table in cues_and_mutes.TABLES
            ]
        older = {path: base_tree.get(path) for path in paths}
        last_sync.put(self._project.id, self._last._replace(commit=self._remote.tip, behind=older))
        last_sync.mark_clone(self._project.layout, self._last)

    def _report(self, merged: merging.Merged, ours: Files, left: set[str]) -> None:
        changes = _changes(ours, merged.files)
        self._out.received |= {name: changes[name] for name in changes.keys() - left}
        self._out.copies |= {name: copy for name, copy in merged.copies.items() if copy not in left}
        self._out.revived += [name for name in merged.revived if name not in self._out.revived]

    def _outgoing(self, theirs: Files, merged: Files) -> dict[str, bytes | None]:
        self._out.sent = _changes(theirs, merged)
        self._out.refused = {}
        for name in self._out.sent.keys() & merged.keys():
            secret = masking.find_in_file(name, merged[name])
            if secret:
                self._out.refused[name] = secret.kind
                del self._out.sent[name]
        # If a refused memory was also renamed, the others must keep it under its old name.
        for name in self._out.sent.keys() - merged.keys():
            if any(_is_mostly_in(theirs[name], merged[new]) for new in self._out.refused):
                del self._out.sent[name]
        return {self._path(name): merged.get(name) for name in self._out.sent}

    def _exchange_tuning(self, base_tree: dict[str, Entry]) -> dict[str, bytes | None]:
        outgoing: dict[str, bytes | None] = {}
        problems = [table.problem(self._project.id) for table in cues_and_mutes.TABLES]
        if any(problems):
            self._project.warn(f"cues and mutes were not synced: {next(filter(None, problems))}")
            return outgoing
        for table in cues_and_mutes.TABLES:
            path = remote.project_path(self._folder, table.file)
            theirs, skipped = cues_and_mutes._read_remote(
                self._remote, self._remote.tree, path, table
            )
            base = cues_and_mutes._read_remote(self._remote, base_tree, path, table).entries
            ours = table.read(self._project)
            record = table.file.removesuffix(".json")
            if self._previous and not last_sync.is_same_file(
                self._project.id, record, self._previous
            ):
                # What was lost with a damaged file was not deleted.
                base = {key: base[key] for key in base.keys() & ours.keys()}
            for key in skipped:
                self._project.warn(
                    f"left {key!r} in {path} on the remote: it must be {table.expected}"
                )
                ours.pop(key, None)
            merged = merging.merge_dicts(base, ours, theirs)
            if merged != ours:
                self._out.received[table.file] = "changed"
            for key in _changes(ours, merged):
                if not self._choices.dry_run:
                    table.put(self._project, key, merged.get(key))
            if merged and not self._choices.dry_run:
                last_sync.mark_file(self._project.id, record)
            if merged != theirs:
                self._out.sent[table.file] = "added"
                if path in self._remote.tree:
                    self._out.sent[table.file] = "changed"
                outgoing[path] = remote.to_json(merged | skipped)
        self._has_merged_tuning = True
        return outgoing

    def _bookkeeping(self) -> dict[str, bytes | None]:
        files: dict[str, bytes | None] = {}
        if remote.MARKER not in self._remote.tree:
            files[remote.MARKER] = remote.to_json({"version": remote.VERSION})
        held = self._held_as
        if not held or (self._identity.remote and not held.remote and not held.name):
            path = remote.project_path(self._folder, remote.PROJECT_FILE)
            files[path] = remote.to_json(self._identity.to_json())
        return files


def _is_mostly_in(old: bytes, new: bytes) -> bool:
    kept = set(old.splitlines()) & set(new.splitlines())
    return 2 * sum(map(len, kept)) > len(old)


def _changes(old: Mapping[str, object], new: Mapping[str, object]) -> dict[str, str]:
    found = {}
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            found[name] = "added"
        elif name not in new:
            found[name] = "deleted"
        elif old[name] != new[name]:
            found[name] = "changed"
    return found


def write_merged(
    project: Project, store: Store, old: Files, merged: Merged, dates: Mapping[str, float]
) -> dict[str, Exception]:
    """Return the files that are left unwritten, each with the reason."""
    new = merged.files
    names = [name for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)]
    if not names:
        return {}
    # Deletions go first, since `A.md` and `a.md` may be one file. Then come the conflict copies.
    copies = set(merged.copies.values())
    names.sort(key=lambda name: (name in new, name not in copies))
    planned = [
        FileChange(
            name,
            old.get(name),
            new.get(name),
            modified=dates.get(name),
            requires=_prerequisites(name, merged),
        )
        for name in names
    ]
    with changes.writing(project, store) as writer:
        outcome = writer.apply(planned)
    for name, old_text in sorted(outcome.old_texts.items()):
        if old_text.copy and name != INDEX_FILE:
            project.warn(
                f"the history does not have the old {name}. To get it back: {old_text.command}"
            )
    return outcome.failures


def _prerequisites(name: str, merged: Merged) -> list[str]:
    # Once the memory is written, a later sync sees no conflict or revival. So our text must be in
    # its copy by then, and the index must have the pointer.
    if name in merged.copies:
        return [merged.copies[name], INDEX_FILE]
    return [INDEX_FILE] if name in merged.revived else []
