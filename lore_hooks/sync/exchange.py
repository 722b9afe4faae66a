"""Sync one project: merge the remote into the store, record that, and then push the result.

Because of that order, a sync that stops at any point leaves a state from which the next one can
continue.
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
    sides,
)
from lore_hooks.sync import remote as sync_remote
from lore_hooks.sync.identity import Folder
from lore_hooks.sync.merging import Files, Merged
from lore_hooks.sync.remote import Entry, Remote
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import changes
from lore_hooks.writer.changes import ChangedMeanwhile, FileChange

MAX_ATTEMPTS = 8


class Choices(NamedTuple):
    """The options of `lore sync`."""

    name: str | None = None
    dry_run: bool = False
    # For a store that has lost most of its memories: delete them everywhere, or fetch them back.
    force: bool = False
    restore: bool = False


@dataclass
class Outcome:
    """What a sync did, or would do in a dry run."""

    # These two map a file's name to "added", "changed" or "deleted".
    received: dict[str, str] = field(default_factory=dict)
    sent: dict[str, str] = field(default_factory=dict)
    # These two are as in `Merged`.
    copies: dict[str, str] = field(default_factory=dict)
    revived: list[str] = field(default_factory=list)
    # The files that were not sent, each with the kind of secret that it holds.
    refused: dict[str, str] = field(default_factory=dict)
    # The files that could not be written here, each with the reason. The next attempt skips them.
    blocked: dict[str, str] = field(default_factory=dict)


def sync(project: Project, remote: Remote, choices: Choices) -> Outcome:
    """Sync the project with `remote`, which the caller has locked and fetched."""
    outcome = Outcome()
    for _ in range(MAX_ATTEMPTS):
        tip = remote.tip
        try:
            if _Attempt(project, remote, choices, outcome).run():
                return outcome
        except git.GitError:
            remote.fetch()
            # Trying again only helps if another machine has pushed in the meantime.
            if remote.tip == tip:
                raise
    raise LoreError(
        "the memories keep changing, here or on the remote. Nothing is lost: sync again."
    )


def write_merged(
    project: Project, store: Store, old: Files, merged: Merged, dates: Mapping[str, float]
) -> dict[str, Exception]:
    """Write the merged files to the store, and return the error of each that was not written."""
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


class _Attempt:
    """One attempt to sync with the remote's current tip. It adds what it does to `out`."""

    def __init__(self, project: Project, remote: Remote, choices: Choices, out: Outcome) -> None:
        self._project = project
        self._remote = remote
        self._choices = choices
        self._out = out
        self._store = shared.writable_store(project)
        # The record as the last sync left it, and the one that this attempt will save.
        self._previous = last_sync.read(project.id)
        self._folder, self._state = _prepare(
            project, remote, self._store, self._previous, choices.name
        )
        self._has_merged_cues_and_mutes = False

    def run(self) -> bool:
        """Merge, write and push. Return False if a file was not written and a retry is needed."""
        project = self._project
        base_tree = self._base_tree()
        ours, theirs, merged, skipped = self._merge(base_tree)
        remote_metadata = metadata.RemoteMetadata(project, self._remote, self._folder.name)
        own_stamps = metadata.local_stamps(project, self._store, ours)
        their_stamps = remote_metadata.stamps(theirs)
        stamps = metadata.merge_stamps(merged, ours, theirs, own_stamps, their_stamps)

        unwritten = set()
        if not self._choices.dry_run:
            metadata.record_branches(project, self._store, stamps, own_stamps)
            failures = write_merged(project, self._store, ours, merged, metadata.file_times(stamps))
            unwritten = set(failures)
            for name, error in failures.items():
                if not isinstance(error, ChangedMeanwhile):
                    self._out.blocked[name] = explain(error)
        self._report(merged, ours, unwritten)
        if unwritten:
            self._record(base_tree, behind=skipped | unwritten)
            return False
        outgoing = self._outgoing(theirs, merged.files)
        outgoing |= self._merge_cues_and_mutes(base_tree)
        if self._choices.dry_run:
            return True
        self._record(base_tree, behind=skipped)
        # What is not sent stays on the remote as it is, and so does its stamp.
        after = {name: theirs[name] for name in theirs.keys() - self._out.sent.keys()}
        after |= {name: merged.files[name] for name in merged.files.keys() & self._out.sent.keys()}
        stamps |= {
            name: their_stamps[name] for name in after if after[name] != merged.files.get(name)
        }
        outgoing |= remote_metadata.update(after, stamps, skipped) | self._bookkeeping()
        if outgoing:
            self._remote.push(outgoing, f"Sync {self._folder.name}", project.warn)
        self._state = self._state._replace(time=time.time())
        self._record(base_tree, behind=skipped)
        return True

    def _merge(self, base_tree: dict[str, Entry]) -> tuple[Files, Files, Merged, set[str]]:
        """Return our files, the remote's, their merge, and the names that are left out of all."""
        warn = self._project.warn
        base = sides.read_remote(
            self._remote, base_tree, self._folder.name, lambda warning: None
        ).files
        theirs, skipped = sides.read_remote(
            self._remote, self._remote.tree, self._folder.name, warn
        )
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
        return sync_remote.project_path(self._folder.name, sync_remote.MEMORY_FOLDER, name)

    def _base_tree(self) -> dict[str, Entry]:
        """Return the remote's files as they were when each was last merged into the store."""
        tree = self._remote.tree_of(self._state.commit)
        for path, older in self._state.behind.items():
            tree.pop(path, None)
            if older:
                tree[path] = Entry(*older)
        return tree

    def _record(self, base_tree: dict[str, Entry], behind: set[str]) -> None:
        """Record that the store has merged the remote's tip, except for the files in `behind`."""
        paths = [self._path(name) for name in behind]
        if not self._has_merged_cues_and_mutes:
            paths += cues_and_mutes.remote_paths(self._folder.name)
        older = {path: base_tree.get(path) for path in paths}
        last_sync.put(self._project.id, self._state._replace(commit=self._remote.tip, behind=older))
        last_sync.mark_clone(self._project.layout, self._state)

    def _report(self, merged: Merged, ours: Files, unwritten: set[str]) -> None:
        """Add to the outcome what the merge changed in the store."""
        actions = _changes(ours, merged.files)
        self._out.received |= {name: actions[name] for name in actions.keys() - unwritten}
        self._out.copies |= {
            name: copy for name, copy in merged.copies.items() if copy not in unwritten
        }
        self._out.revived += [name for name in merged.revived if name not in self._out.revived]

    def _outgoing(self, theirs: Files, merged: Files) -> dict[str, bytes | None]:
        """Return the memories to push, with None for a deletion. Those with a secret stay here."""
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

    def _merge_cues_and_mutes(self, base_tree: dict[str, Entry]) -> dict[str, bytes | None]:
        """Merge the cues and mutes, report the changes, and return the files to push."""
        result = cues_and_mutes.merge(
            self._project,
            self._remote,
            self._folder.name,
            base_tree,
            self._previous,
            dry_run=self._choices.dry_run,
        )
        if result is None:
            return {}
        self._has_merged_cues_and_mutes = True
        self._out.received |= result.received
        self._out.sent |= result.sent
        return result.outgoing

    def _bookkeeping(self) -> dict[str, bytes | None]:
        """Return the marker and the project file, if the remote lacks them or needs an update."""
        files: dict[str, bytes | None] = {}
        if sync_remote.MARKER not in self._remote.tree:
            files[sync_remote.MARKER] = sync_remote.to_json({"version": sync_remote.VERSION})
        own, stored = self._folder.identity, self._folder.stored_identity
        if not stored or (own.remote and not stored.remote and not stored.name):
            path = sync_remote.project_path(self._folder.name, sync_remote.PROJECT_FILE)
            files[path] = sync_remote.to_json(own.to_json())
        return files


def _prepare(
    project: Project, remote: Remote, store: Store, previous: LastSync | None, name: str | None
) -> tuple[Folder, LastSync]:
    """Return the project's folder on the remote, and the record that the sync starts from.

    Raise LoreError if this project must not sync with that remote or folder.
    """
    destination.refuse_own_commits(project, remote)
    own = identity.identify(project)
    known = identity.remote_projects(remote)
    if previous and not name:
        identity.refuse_other_repository(project, store.folder, own, known, previous)
    folder = identity.choose_folder(own, known, previous, name)

    told = list(previous.told) if previous else []
    # A user who names a folder has already chosen between it and the others.
    told = identity.warn_of_lookalikes(project, folder, known, told, quietly=bool(name))

    if previous and _can_continue(previous, remote, folder, store):
        state = previous
    else:
        # A first sync has no base commit, so it deletes nothing.
        state = LastSync(remote.url, folder.name, str(store.folder), name=None)
    return folder, state._replace(name=folder.identity.name, repository=own.to_json(), told=told)


def _can_continue(previous: LastSync, remote: Remote, folder: Folder, store: Store) -> bool:
    """Return whether the previous sync's commit can be the base of this merge."""
    return bool(
        previous.url == remote.url
        and previous.folder == folder.name
        and previous.store == str(store.folder)
        and folder.stored_identity
        and previous.commit
        and remote.descends_from(previous.commit)
    )


def _is_mostly_in(old: bytes, new: bytes) -> bool:
    """Return whether over half of the bytes of `old` are in lines that `new` has too."""
    kept = set(old.splitlines()) & set(new.splitlines())
    return 2 * sum(map(len, kept)) > len(old)


def _changes(old: Mapping[str, object], new: Mapping[str, object]) -> dict[str, str]:
    """Return "added", "changed" or "deleted" for each name whose value differs."""
    found = {}
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            found[name] = "added"
        elif name not in new:
            found[name] = "deleted"
        elif old[name] != new[name]:
            found[name] = "changed"
    return found


def _prerequisites(name: str, merged: Merged) -> list[str]:
    """Return the files that must be written before this one."""
    # Once the memory is written, a later sync sees no conflict or revival. So our text must be in
    # its copy by then, and the index must have the pointer.
    if name in merged.copies:
        return [merged.copies[name], INDEX_FILE]
    return [INDEX_FILE] if name in merged.revived else []
